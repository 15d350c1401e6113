package hiera

import (
	"cmp"
	"reflect"

	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Merge is how Puppet combines the values that a key has at several levels of
// the hierarchy. The zero Merge leaves that unsaid.
type Merge string

// The strategies.
const (
	MergeFirst  Merge = "first"  // the value of the highest level
	MergeUnique Merge = "unique" // all levels' items in one flat list
	MergeHash   Merge = "hash"   // all levels' entries in one mapping
	MergeDeep   Merge = "deep"   // the same, and likewise for the values below
)

// LookupOptions is one entry of a file's lookup_options.
type LookupOptions struct {
	Merge Merge

	// These three need MergeDeep. KnockoutPrefix marks the items that remove their
	// like from lower levels; the customary "--" also takes flags such as --v=2.
	KnockoutPrefix   string
	SortMergedArrays bool
	MergeHashArrays  bool

	// ConvertTo is the Puppet type that the value is made into, such as "Sensitive".
	ConvertTo string
}

// SetLookupOptions sets how Puppet looks up the top-level key name, or all that
// match it if it is a regular expression that begins with ^. To remove them, delete
// Key("lookup_options", name).
func (f *File) SetLookupOptions(name string, options LookupOptions) error {
	key, err := f.parseKey(Key(rules.LookupOptionsKey, name))
	if err != nil {
		return err
	}
	v, err := f.encode(key, options)
	if err != nil {
		return err
	}
	problems := verifyEntry(rules.LookupOptionsKey, yamledit.Map(yamledit.Entry{Key: key[1].Name, Value: v}))
	if err := problems.Allow(f.file.Allowed()).Err(); err != nil {
		return err
	}
	known := f.options.Load()
	f.noteTarget(key)
	err = f.edit(func() error { return f.put(key, v) })
	if err == nil && known != nil && known.Err == nil && len(problems) == 0 { // spare the next Get all the others
		known.Put(f.root().Get(rules.LookupOptionsKey, key[1].Name), readLiteral)
		f.options.Store(known)
	}
	return err
}

func (e *encoder) lookupOptions(o LookupOptions) yamledit.Value {
	type merge struct {
		Strategy         Merge
		KnockoutPrefix   string `hiera:"knockout_prefix,omitempty"`
		SortMergedArrays bool   `hiera:"sort_merged_arrays,omitempty"`
		MergeHashArrays  bool   `hiera:"merge_hash_arrays,omitempty"`
	}
	written := struct {
		Merge     any    `hiera:",omitempty"`
		ConvertTo string `hiera:"convert_to,omitempty"`
	}{ConvertTo: o.ConvertTo}
	switch long := (merge{o.Merge, o.KnockoutPrefix, o.SortMergedArrays, o.MergeHashArrays}); {
	case long == merge{}:
	case long == merge{Strategy: o.Merge}:
		written.Merge = o.Merge
	case o.Merge == MergeDeep:
		written.Merge = long
	default:
		e.refuse(ErrLookupOptions, "only a deep merge takes options", "set Merge to MergeDeep")
	}
	return e.value(reflect.ValueOf(written))
}

// verifyEntry returns the problems that a top-level entry would have in a file of its own.
func verifyEntry(name string, value yamledit.Value) problem.List {
	f := New()
	f.Reveal() // the caller has named each key
	if err := f.root().Put(name, value); err != nil {
		return problem.Of(err)
	}
	return strictly(f.checkNodes(f.root(), f.root()))
}

// optionsOf returns the file's lookup_options for the top-level key name, or why they
// would fail a lookup of it.
func (f *File) optionsOf(name string) (*rules.Options, error) {
	set := f.options.Load()
	if set == nil {
		set = rules.ReadOptions(readLiteral, f.root().Get(rules.LookupOptionsKey))
		f.options.Store(set)
	}
	options, _ := rules.FindOptions(name, set) // a pattern that only Ruby can read is taken not to match
	return options, cmp.Or(set.Err, rules.CheckOptions(options.Node).Err())
}
