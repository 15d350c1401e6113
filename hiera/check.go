package hiera

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Check returns the faults of the file as it now is, in the order of their lines.
// No finding quotes a value or a nested key.
//
// Errors are what Puppet refuses, misreads or never sees: unquoted comma lists, base
// 60, symbols and dates, keys and interpolations that fail a lookup, legacy facts,
// lookup_options that it rejects, a second document, encodings that hide keys, and
// the tabs and size that JRuby refuses. Warnings are what it accepts though it is
// likely a mistake: a value quoted twice or taken for a tag, a misspelt interpolation,
// a duplicate key, a key that lookups miss, and lookup_options that it ignores.
//
// What people mean is no fault: true, yes, 8080, 0644, 1.5.
func (f *File) Check() []safecfg.Problem { return f.config().Check() }

func (f *File) check(file *configfile.File) []safecfg.Problem {
	return append(f.checkData(file.Doc, file.Doc.Root()), file.Doc.Duplicates(safecfg.Warning)...)
}

// verify looks at every node only if one may have a new fault. It leaves duplicate keys
// to the guard, since only Replace can bring one in.
func (f *File) verify(file *configfile.File) []safecfg.Problem {
	root := file.Doc.Root()
	if file.Doc.Edited() && !f.replaced && !f.repaired && f.setOnlySoundEntries() {
		root = nil // the faults of the other nodes are old
	}
	return strictly(f.checkData(file.Doc, root))
}

func (f *File) setOnlySoundEntries() bool {
	seen := map[*yamledit.Node]bool{nil: true}
	for _, key := range f.set {
		value := f.root().Get(key[0].Name)
		if !seen[value] && (f.site().HasFault(value.Key()) || f.site().HasFault(value)) {
			return false
		}
		seen[value] = true
	}
	return true
}

func (f *File) site() rules.Site {
	defines := func(variable string) bool { return f.mapped[variable] || f.reader.Site.defines(variable) }
	return rules.Site{Puppet7: f.reader.Puppet == 7, Defines: defines, LooksUp: f.reader.Site.looksUp}
}

// guard spares the second tree where neither fault can be new: only Replace can bring
// in a duplicate key.
func (f *File) guard(after *configfile.File) []safecfg.Problem {
	if !f.replaced && !strings.Contains(after.Doc.Text(), rules.EncryptedMark) {
		return nil
	}
	before := after.Original()
	duplicates := problem.List(after.Doc.Duplicates(safecfg.Error)).Since(before.Doc.Duplicates(safecfg.Error))
	return append(rules.Downgrades(before.Doc.Root(), after.Doc.Root()), duplicates...)
}

// strictly makes errors of the warnings that Puppet would not do what a file says.
// People's files may have those, but we write none.
func strictly(problems problem.List) problem.List {
	for i, p := range problems {
		if slices.Contains([]safecfg.Code{safecfg.ErrRetyped, ErrRubyTag, ErrLookupOptions, ErrBadVariable}, p.Code) {
			problems[i].Severity = safecfg.Error
		}
	}
	return problems
}

// checkNodes finds the faults of root's lookup_options, and of each node from top down.
func (f *File) checkNodes(root, top *yamledit.Node) problem.List {
	problems := rules.CheckLookupOptions(root.Get(rules.LookupOptionsKey))
	for n, fault := range f.site().FaultsIn(top) {
		problems.Add(fault.At(n))
	}
	return problems
}

// checkData is checkNodes, with the faults of doc as a whole.
func (f *File) checkData(doc *yamledit.Doc, top *yamledit.Node) problem.List {
	r, problems := f.reader, f.checkNodes(doc.Root(), top)
	for _, root := range doc.Roots()[1:] {
		if !root.IsNull() {
			problems.Add(root.Problem(safecfg.ErrExtraDocument, "Puppet reads only the first document of a file", "remove the --- above this line"))
		}
	}
	if e := rules.CheckEncoding(doc, r.Backend == JSON); e.Cause != "" {
		problems.Add(e.In(doc))
	}
	if r.Backend == JSON {
		problems.Add(rules.CheckJSON(doc)...)
	} else if r.Puppet != 7 {
		problems.Add(rules.CheckJRuby(doc)...)
	}
	return problems
}

// Repair puts quotes around each scalar that [File.Check] reports as [safecfg.ErrRetyped],
// so that Puppet reads the text that is written, and changes nothing else. It
// leaves a key that would then duplicate another.
func (f *File) Repair() error {
	return f.edit(func() error {
		for n, fault := range f.site().FaultsIn(f.root()) {
			if fault.Code == safecfg.ErrRetyped && n.Target() == nil && (!n.IsKey() || !wouldDuplicate(n)) {
				f.options.Store(nil)
				f.repaired = true
				n.Quote()
			}
		}
		return nil
	})
}

func wouldDuplicate(key *yamledit.Node) bool {
	text, _ := key.Name()
	other := key.Parent().Get(text)
	return other != nil && other.Key() != key
}
