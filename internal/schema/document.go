package schema

import (
	"errors"
	"reflect"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Document is one document of a file, as a release reads it. Its apiVersion and
// kind choose the schema. An edit that fails leaves it as it was.
type Document struct {
	Doc     *yamledit.Doc
	Root    *yamledit.Node // one of Doc's roots
	Version release.Version
	Allowed []safecfg.Code // the errors that do not stop an edit
}

// A target is where a path leads.
type target struct {
	place
	parent *yamledit.Node
	isItem bool
}

// find follows path. With add, it adds what is missing on the way, as null.
func (d Document) find(path string, add bool) (target, error) {
	steps, err := parsePath(path)
	t := target{place: top(d.Root, d.Version)}
	for ; len(steps) > 0 && err == nil; steps = steps[1:] {
		p := t.place
		steps = p.joinKey(steps)
		t.parent, t.isItem = p.node, p.isList(steps[0])
		if t.isItem {
			var item *yamledit.Node
			item, err = findItem(p.node, steps[0], add)
			t.place = p.item(item)
		} else {
			t.place, err = d.findKey(p, steps[0].text, path, add)
		}
	}
	return t, err
}

func (d Document) findKey(p place, key, path string, add bool) (place, error) {
	c, known := p.child(key)
	if c.node != nil {
		return c, nil
	}
	if !known {
		unknown := p.unknown(d.Root, key)
		unknown.Path, unknown.Line, unknown.Column = path, 0, 0
		if err := (problem.List{unknown}).Allow(d.Allowed).Err(); err != nil {
			return c, err
		}
	}
	if !add {
		return c, nil
	}
	err := p.node.Put(key, yamledit.Value{})
	c.node = p.node.Get(key)
	return c, err
}

// Get decodes the value at path into what into points to, by its JSON tags. It
// reads whatever Set writes. A field that is not set gives [safecfg.ErrNotFound].
func (d Document) Get(path string, into any) error {
	t, err := d.find(path, false)
	if err != nil {
		return err
	}
	if t.node.IsNull() {
		missing := problem.New(safecfg.ErrNotFound, path, "the field is not set", "its reader uses the default")
		missing.File = d.Doc.Name()
		return missing
	}
	return t.decode(into)
}

// Set makes path read as value, and adds what is missing on the way. It refuses a
// value with an unknown field or of the wrong type. See [Encode] for the values;
// nil removes the field.
func (d Document) Set(path string, value any) error { return d.write(path, value, false) }

// Overlay is like Set, but keeps the entries of mappings that value does not have.
// A nil in a map removes that entry. Lists are replaced.
func (d Document) Overlay(path string, value any) error { return d.write(path, value, true) }

func (d Document) write(path string, value any, overlay bool) error {
	if isNil(reflect.ValueOf(value)) {
		return d.Delete(path)
	}
	kind := d.Root.Get("kind").Value()
	return d.Doc.Atomically(func() error {
		t, err := d.find(path, true)
		if err != nil {
			return err
		}
		var old problem.List
		if !t.node.IsNull() {
			old = t.problems()
		}
		v, err := t.encodeAny(value, overlay)
		if errors.As(err, new(safecfg.Problem)) { // value is a File that cannot be written
			return err
		} else if err != nil {
			return t.node.Problem(safecfg.ErrInvalidValue, "the value cannot be written: "+err.Error(), "give what encoding/json can encode")
		}
		if err := t.set(v); err != nil {
			return err
		}
		return d.keepsKind(kind, t.resolve(t.node).problems().Since(old))
	})
}

func (t *target) set(v yamledit.Value) error {
	if t.parent == nil || t.isItem {
		return t.node.Set(v)
	}
	err := t.parent.Put(t.name, v) // which overrides an entry that is only merged in
	t.node = t.parent.Get(t.name)
	return err
}

// keepsKind returns the errors among found, or that the document is no longer of its kind.
func (d Document) keepsKind(kind yamledit.Value, found problem.List) error {
	if !d.Root.Get("kind").Equal(kind) || d.Root.Get("apiVersion").IsNull() {
		return d.Root.Problem(safecfg.ErrWrongType, "the edit would change the document's kind, or remove its apiVersion", "make a new file for another kind")
	}
	return found.Allow(d.Allowed).Err()
}

// Delete removes the entries and items at the paths, which all refer to the
// document as it is before the call. One that is not there is no error, unless the
// schema has no such field.
func (d Document) Delete(paths ...string) error {
	var targets []target
	for _, path := range paths {
		t, err := d.find(path, false)
		if err != nil {
			return err
		}
		if t.node != nil {
			targets = append(targets, t)
		}
	}
	kind := d.Root.Get("kind").Value()
	return d.Doc.Atomically(func() error {
		for _, t := range targets {
			if err := t.remove(); err != nil {
				return err
			}
		}
		return d.keepsKind(kind, nil)
	})
}

func (t target) remove() error {
	switch {
	case !t.node.InFile(): // it was named twice, or went with its parent
		return nil
	case t.parent == nil:
		return t.node.Problem(safecfg.ErrLayout, "a whole document cannot be removed", "remove its fields, and its reader takes the defaults")
	case t.isItem:
		return t.node.Remove()
	}
	return t.parent.Delete(t.name)
}
