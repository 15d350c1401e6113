package hiera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Edit is [Edit] for the file that a level of the environment has for the node: the
// one that [Hierarchy.Path] returns. It then looks up each key that was set, and
// writes nothing if a lookup fails, if a higher level hides the value
// ([ErrHiddenValue]), or if the value newly hides entries of a lower hash
// ([ErrHiddenEntries]) or a lower encrypted value ([ErrPlainSecret]).
func (h *Hierarchy) Edit(ctx context.Context, level string, edit func(*File) error) ([]safecfg.Change, error) {
	path, backend, err := h.target(level)
	if err != nil {
		return nil, err
	}
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	h.forget() // the files may have changed since, and one is about to
	defer h.forget()
	return h.reader(backend).Edit(ctx, path, func(f *File) error {
		f.level = &levelEdit{h: h, path: path}
		f.Allow(h.options.Allow...)
		if err := edit(f); err != nil {
			return err
		}
		return f.levelProblems().Err()
	})
}

// Path returns the file that the named level has for the node, which need not exist.
// Of a list of paths, it is the first. To choose another, or one of several that a
// glob finds, give that file's path in place of the name.
func (h *Hierarchy) Path(level string) (string, error) {
	path, _, err := h.target(level)
	return path, err
}

func (h *Hierarchy) target(name string) (path, backend string, _ error) {
	if err := h.ready(); err != nil {
		return "", "", err
	}
	if err := h.config.Problems.Err(); err != nil {
		return "", "", err
	}
	var names []string
	for _, spec := range h.config.Levels["hierarchy"] {
		l := &level{LevelSpec: spec}
		if err := h.locate(h.config.dir, l); err != nil {
			return "", "", err
		}
		i := slices.IndexFunc(l.places, func(at location) bool { return absolute(at.path) == absolute(name) })
		switch names = append(names, strconv.Quote(l.Name)); {
		case i < 0 && l.Name != name:
			continue
		case rules.NeedsRuby(l.Backend):
			return "", "", l.Node.Problem(ErrBackend, "only Puppet can read this level", "choose another")
		case i < 0 && len(l.places) != 1 && !strings.HasPrefix(l.Kind, "path"):
			return "", "", l.Node.Problem(safecfg.ErrInvalidValue, fmt.Sprintf("the level has %d files for this node", len(l.places)),
				"give the path of one in place of the level's name; for a glob, create the file first")
		case !l.places[max(i, 0)].complete:
			return "", "", l.Node.Problem(ErrBadVariable, "a variable in the level's path is not defined, is empty or has .. in it",
				"give the fact or variable that the node has")
		}
		return l.places[max(i, 0)].path, l.Backend, nil
	}
	return "", "", h.config.file.refuse(ErrNotFound, "", "there is no level "+strconv.Quote(name), "give one of "+strings.Join(names, ", "))
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return abs
}

// A levelEdit is what a File knows of the hierarchy through which it is edited.
type levelEdit struct {
	h    *Hierarchy
	path string
	set  [][]rules.Segment
}

// levelProblems judges the keys that were set, by lookups with and without the edits.
func (f *File) levelProblems() (problems problem.List) {
	if f == nil || f.level == nil {
		return nil
	}
	old, _ := (&File{reader: f.reader}).open(f.file.Original(), nil) // its reader has passed once
	keys := slices.Clone(f.level.set)
	for key, value := range f.root().Entries() { // by Replace
		if name, _ := key.Name(); f.file.Doc.Source() != old.file.Doc.Source() && !old.root().Get(name).Equal(value.Value()) {
			keys = append(keys, []rules.Segment{{Name: name}})
		}
	}
	search := func(file *File) *search {
		h := f.level.h.with(f.level.path, file)
		h.options.Allow = f.file.Allowed()
		return h.newSearch(withLookups)
	}
	c := comparison{after: search(f), before: search(old), without: search(New())}
	judged := map[string]bool{}
	for _, key := range keys {
		name := key[0].Name
		if own := f.root().Get(name); own != nil && name != rules.LookupOptionsKey {
			problems.Add(c.hiddenValue(own, key)...)
			if !judged[name] {
				problems.Add(c.hiddenBelow(old.root().Get(name), own, name)...)
			}
		}
		judged[name] = true
	}
	problems.Add(undecrypted(f).Since(undecrypted(old))...)
	return append(slices.Compact(problems), c.after.warnings...).Allow(f.file.Allowed())
}

// A comparison looks keys up after an edit, before it, and without the edited file.
type comparison struct{ after, before, without *search }

// hiddenValue finds out whether the value at key is in force: it is if merging the
// file's value over the lookup's changes nothing there.
func (c comparison) hiddenValue(n *yamledit.Node, key []rules.Segment) problem.List {
	got := c.after.topLevel(nil, key[0].Name, false)
	own, err := rules.Decode(n, c.after.interpolate)
	if err = cmp.Or(got.err, err); err != nil {
		return problem.Of(err)
	}
	path, merged := slices.Clone(key[1:]), own
	for i := range path {
		name, _ := c.after.text(n, path[i].Name)
		path[i].Name = name
	}
	if got.merge == MergeUnique {
		path = nil
		merged, _ = got.apply(got.value, own)
		got.value, _ = got.apply(got.value, []any{})
	} else if len(got.nodes) > 1 {
		merged, _ = got.apply(own, got.value)
	}
	wanted, _ := rules.Dig(n, own, path)
	want, _ := rules.Dig(n, merged, path)
	have, err := rules.Dig(n, got.value, path)
	at, _ := rules.Descend(n, key[1:])
	switch {
	case wanted == nil && have != nil && got.merge == MergeDeep:
		return problem.List{at.Problem(ErrHiddenValue, "a deep merge ignores a null", "set another value")}
	case got.nodes[0] == n, err == nil && ruby.Equal(want, have):
		return nil
	}
	higher := got.nodes[max(0, slices.IndexFunc(got.nodes, func(n *yamledit.Node) bool { _, missing := rules.Descend(n, key[1:]); return len(missing) == 0 }))]
	if higher == n {
		higher = got.nodes[0]
	}
	return problem.List{at.Problem(ErrHiddenValue, "a higher level hides the value from this node",
		"set it at "+positionOf(higher)+" instead, or remove it there")}
}

// hiddenBelow finds what the value now hides of lower levels, and old did not.
func (c comparison) hiddenBelow(old, now *yamledit.Node, name string) (problems problem.List) {
	after, before, others := c.after.topLevel(nil, name, false), c.before.topLevel(nil, name, false), c.without.topLevel(nil, name, false)
	if errors.Is(others.err, rules.ErrAbsent) {
		if others = c.without.topLevel(nil, name, true); old == nil {
			before = others
		}
	}
	if after.err != nil || others.err != nil || !slices.Contains(after.nodes, now) {
		return nil
	}
	if lost := countLost(others.value, before.value, after.value); lost > 0 {
		problems.Add(hiddenEntries(now, others.nodes[len(others.nodes)-1], lost))
	}
	for _, lower := range others.nodes {
		if i := slices.Index(after.nodes, lower); i < 0 || i > slices.Index(after.nodes, now) {
			problems.Add(rules.Downgrades(lower, now).Since(rules.Downgrades(lower, old))...)
		}
	}
	return problems
}

// countLost counts the entries of lower, at any depth, that before has and after lacks.
func countLost(lower, before, after any) (lost int) {
	entries := func(v any) map[any]any {
		if hash, ok := v.(*ruby.Hash); ok {
			return hash.Values
		}
		return nil
	}
	for key, value := range entries(lower) {
		old, had := entries(before)[key]
		if now, has := entries(after)[key]; has {
			lost += countLost(value, old, now)
		} else if had {
			lost++
		}
	}
	return lost
}

func hiddenEntries(n, lower *yamledit.Node, count int) safecfg.Problem {
	return n.Problem(ErrHiddenEntries, fmt.Sprintf("the value hides %d of the entries of the hash at %s", count, positionOf(lower)),
		"give the key merge: deep in lookup_options, or repeat those entries here")
}

func positionOf(n *yamledit.Node) string { return fmt.Sprint(n.File(), ":", n.Line()) }
