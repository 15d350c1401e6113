package kubeconfig

import (
	"cmp"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A transaction is the steps of one verb. It keeps the first error, so that they need not
// stop at one, and takes them all back if there was any.
type transaction struct {
	*File
	err     error
	opened  map[*source]yamledit.Savepoint // the files that a step may have edited
	before  map[ref][]entry                // what the index had for each name that a step touched
	allowed problem.List
}

func (f *File) transact(steps func(*transaction)) error {
	if err := f.ready(); err != nil {
		return err
	}
	t, changes := &transaction{File: f, before: map[ref][]entry{}, opened: map[*source]yamledit.Savepoint{}}, len(f.changed)
	steps(t)
	for _, savepoint := range t.opened {
		savepoint.End(t.err)
	}
	if t.err != nil {
		maps.Copy(f.named, t.before)
		f.changed = append(f.changed, f.changed[changes:]...) // they have changed back
		return t.err
	}
	for r := range t.before {
		if f.edited != nil {
			f.edited[r] = true
		}
	}
	f.allowedErrors.Add(t.allowed...)
	return nil
}

// open returns the top of s, and must come before an edit of it. A verb so costs
// nothing for the files of a list that it leaves alone.
func (t *transaction) open(s *source) *yamledit.Node {
	if _, ok := t.opened[s]; !ok {
		t.opened[s] = s.Doc.Begin()
	}
	return s.root()
}

// try keeps err if it is the first, and reports whether all is still well.
func (t *transaction) try(err error) bool {
	t.err = cmp.Or(t.err, err)
	return t.err == nil
}

// refuse fails with errors that would not show in the result. Those that the caller
// has allowed become warnings of the File.
func (t *transaction) refuse(found ...safecfg.Problem) {
	t.allowed.Warn(found...)
	t.try(t.unlessAllowed(found))
}

// change runs edit, which may alter, rename or remove e, and updates the index.
func (t *transaction) change(e entry, edit func() error) {
	t.open(e.source)
	was := e.ref()
	if t.err != nil || !t.try(edit()) {
		return
	}
	now := e.ref()
	for _, r := range []ref{was, now} {
		if _, saved := t.before[r]; !saved {
			t.before[r], t.named[r] = t.named[r], slices.Clone(t.named[r])
		}
	}
	if !e.item.InFile() || now != was {
		t.named[was] = slices.DeleteFunc(t.named[was], func(other entry) bool { return other == e })
	}
	if e.item.InFile() && !slices.Contains(t.named[now], e) {
		t.named[now] = append(t.named[now], e)
	}
	t.changed = append(t.changed, e)
}

func (t *transaction) remove(e entry) { t.change(e, e.item.Remove) }

// put writes text into e. The keys start from its item.
func (t *transaction) put(e entry, text string, keys ...string) {
	t.change(e, func() error { return e.item.PutPath(keys, yamledit.String(text)) })
}

// add appends an entry to the first file, as kubectl does.
func (t *transaction) add(k kind, v yamledit.Value) entry {
	e, root := entry{kind: k, source: t.first()}, t.open(t.first())
	if root.Len() == 0 {
		t.try(root.Set(New().first().root().Value()))
	}
	if root.Get(k.list()) == nil {
		t.try(root.Put(k.list(), yamledit.Seq()))
	}
	var err error
	e.item, err = root.Get(k.list()).Append(v)
	t.change(e, func() error { return err })
	return e
}

func (t *transaction) setCurrent(s *source, context string) {
	t.try(t.open(s).Put("current-context", yamledit.String(context)))
	t.noteCurrent(s)
}
