// Package hiera writes and edits Puppet's Hiera data so that a lookup returns the
// value that was given.
//
// Ordinary YAML encoders do not manage that. Puppet reads an unquoted 0,20 as 16
// and ::1 as a symbol, refuses a whole file for one unquoted date, and evaluates
// %{...} even inside quotes.
//
//	changes, err := hiera.Edit(ctx, "hieradata/controller-0.yaml", func(f *hiera.File) error {
//		return f.Set("platform::kubernetes::params::k8s_cpuset", cpuset.MustParse("0,20"))
//	})
//
// [Edit] locks the file, changes only the bytes of the values that differ, and
// replaces it in one step, or not at all if nothing differs. [File.SetClass] sets a
// struct as a class's parameters, and [Marshal] writes a whole file from a map or
// a struct.
//
// # Keys
//
// A key means what it means to Puppet's lookup, so that after Set(key, value),
// lookup(key) is value. Dots lead into nested values, and quotes keep a name with
// dots whole: hosts."db.example.com".port. Build a key from variables with [Key].
//
// # Strings
//
// Strings are literal: %{ is escaped as it is written. To have Puppet evaluate
// one, make it an [Interpolated].
//
// # Files that exist already
//
// [File.Get] answers as Puppet would from one file. [File.Check] finds what Puppet 8
// refuses or misreads, on Ruby or on JRuby, and [File.Repair] adds the quotes that
// are missing. A [Reader] states Puppet 7, a backend, or a new file's mode and group.
//
// # Hierarchies
//
// What a node gets depends on all its files. [LoadHierarchy] reads a hiera.yaml for
// the node's facts, [Hierarchy.Lookup] answers as Puppet does, and [Hierarchy.Edit]
// writes at one level, unless another would hide the value or be hidden by it.
//
// # Secrets
//
// Any value or nested key may be one. Problems, changes and diffs show only what is
// known to be harmless, until [File.Reveal] is called.
package hiera
