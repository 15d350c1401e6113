package hiera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Edit is [Edit] for the file that a level of the environment has for the node: the
// one that [Hierarchy.Path] returns. It then looks up each key whose value or
// lookup_options were edited. It writes nothing if a lookup fails, if a higher level
// hides what was set ([ErrHiddenValue]), or if the file newly hides entries of a lower
// hash ([ErrHiddenEntries]) or a lower encrypted value ([ErrPlainSecret]).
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
		f.level, f.manifests = &levelEdit{h, map[string][][]rules.Segment{}}, h.manifests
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
		i := slices.IndexFunc(l.places, func(at location) bool { return environment.Absolute(at.path) == environment.Absolute(name) })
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

// A levelEdit is what a File knows of the hierarchy through which it is edited.
type levelEdit struct {
	h   *Hierarchy
	set map[string][][]rules.Segment // the paths that were set in each top-level key
}

// A comparison looks keys up after an edit, before it, and without the edited file.
type comparison struct {
	after, before, without *search
	problems               problem.List
}

// levelProblems judges the edits by lookups with and without them.
func (f *File) levelProblems() problem.List {
	if f == nil || f.level == nil {
		return nil
	}
	old, _ := (&File{reader: f.reader}).open(f.file.Original(), nil) // its reader has passed once
	search := func(file *File) *search {
		h := f.level.h.with(f.file.Path, file)
		h.options.Allow = f.file.Allowed()
		return h.newSearch(withLookups)
	}
	c := comparison{search(f), search(old), search(New()), undecrypted(f).Since(undecrypted(old))}
	for key, now := range f.root().Entries() {
		name, ok := key.Name()
		paths, changed := f.level.set[name], !old.root().Get(name).Equal(now.Value())
		if changed && f.replaced {
			paths = append(paths, nil)
		}
		if ok && name != rules.LookupOptionsKey && (changed || paths != nil) {
			c.judgeValue(old.root().Get(name), now, paths)
		}
	}
	c.problems.Add(c.after.warnings...)
	was, now := old.root().Get(rules.LookupOptionsKey), f.root().Get(rules.LookupOptionsKey)
	for key, options := range now.Entries() {
		if name, _ := key.Name(); f.named[name] || !was.Get(name).Equal(options.Value()) {
			c.judgeOptions(name, options)
		}
	}
	if (was == nil) != (now == nil) || !was.Equal(now.Value()) {
		keys, _ := c.before.h.Keys()     // if it fails, so did each lookup
		for key := range now.Entries() { // only a module may have these
			keys = append(keys, Key(key.Text()))
		}
		for _, key := range keys {
			segments, _ := rules.SplitKey(key)
			c.judgeMerge(segments[0].Name, f.file.Path)
		}
	}
	return unique(c.problems).Allow(f.file.Allowed())
}

// judgeValue judges a top-level value, in which the paths were set.
func (c *comparison) judgeValue(old, now *yamledit.Node, paths [][]rules.Segment) {
	name, _ := now.Key().Name()
	after, before, others := c.after.topLevel(nil, name, false), c.before.topLevel(nil, name, false), c.without.topLevel(nil, name, false)
	own, err := rules.Decode(now, c.after.interpolate)
	if err = cmp.Or(after.err, err); err != nil {
		if paths != nil || before.err == nil {
			c.problems.Add(problem.Of(err)...)
		}
		return
	}
	c.judgePaths(now, own, after, paths)
	if errors.Is(others.err, rules.ErrAbsent) {
		if others = c.without.topLevel(nil, name, true); old == nil {
			before = others
		}
	}
	if others.err != nil || !slices.Contains(after.nodes, now) {
		return
	}
	c.problems.Add(hiddenEntries(now, others.nodes[len(others.nodes)-1], countLost(others.value, before.value, after.value))...)
	for _, lower := range others.nodes {
		if i := slices.Index(after.nodes, lower); i < 0 || i > slices.Index(after.nodes, now) {
			c.problems.Add(rules.Downgrades(lower, now).Since(rules.Downgrades(lower, old))...)
		}
	}
}

// judgePaths finds out whether the parts of n's own value are in force. One is if
// merging that value over the lookup's changes nothing there.
func (c *comparison) judgePaths(n *yamledit.Node, own any, got result, paths [][]rules.Segment) {
	merged := own
	if got.merge == MergeUnique {
		merged, _ = got.apply(got.value, own)
		got.value, _ = got.apply(got.value, []any{})
		paths = make([][]rules.Segment, min(len(paths), 1)) // its items have moved, so judge it whole
	} else if len(got.nodes) > 1 {
		merged, _ = got.apply(own, got.value)
	}
	for _, written := range paths {
		path := slices.Clone(written)
		for i := range path {
			path[i].Name, _ = rules.Unescape(path[i].Name)
		}
		wanted, _ := rules.Dig(n, own, path)
		want, _ := rules.Dig(n, merged, path)
		have, err := rules.Dig(n, got.value, path)
		switch at, missing := rules.Descend(n, written); {
		case len(missing) > 0: // it was deleted again
		case wanted == nil && have != nil && got.merge == MergeDeep:
			c.problems.Add(at.Problem(ErrHiddenValue, "a deep merge ignores a null", "set another value"))
		case got.nodes[0] != n && (err != nil || !ruby.Equal(want, have)):
			i := slices.IndexFunc(got.nodes, func(n *yamledit.Node) bool { _, missing := rules.Descend(n, written); return len(missing) == 0 })
			if i < 0 || got.nodes[i] == n {
				i = 0
			}
			c.problems.Add(hiddenValue(at, got.nodes[i]))
		}
	}
}

// judgeOptions finds out whether an entry of lookup_options is in force.
func (c *comparison) judgeOptions(name string, own *yamledit.Node) {
	got := c.after.topLevel(nil, name, false).options
	if got != nil && got.Key().Text() == own.Key().Text() && !own.IsNull() && !got.Equal(own.Value()) {
		c.problems.Add(hiddenValue(own, got))
	}
}

// judgeMerge finds what the changed lookup_options of the file at path do to a key.
func (c *comparison) judgeMerge(name, path string) {
	after, before := c.after.topLevel(nil, name, false), c.before.topLevel(nil, name, false)
	switch {
	case before.err != nil, errors.Is(after.err, rules.ErrAbsent):
	case errors.Is(after.err, ErrUnsupported), errors.Is(after.err, ErrBackend):
		c.problems.Warn(problem.Of(after.err)...) // only Puppet can tell
	case after.err != nil:
		c.problems.Add(problem.Of(after.err)...)
	case after.options != nil && missingEntries(before.options, after.options) > 0 && after.options.File() == path && before.options.File() != path:
		c.problems.Add(after.options.Problem(ErrHiddenEntries, "these options hide all of those at "+positionOf(before.options), "repeat them here"))
	case before.merge != MergeFirst && after.merge != before.merge:
		merging := c.after.h.newSearch(withLookups) // the values as they now are, merged as before
		merging.stated = before.options
		if all := merging.topLevel(nil, name, false); all.err == nil {
			c.problems.Add(hiddenEntries(after.nodes[0], all.nodes[len(all.nodes)-1], countLost(all.value, before.value, after.value))...)
		}
	}
}

// countLost counts the entries of lower, at any depth, that before has and after lacks.
func countLost(lower, before, after any) (lost int) {
	for key, value := range ruby.Entries(lower) {
		old, had := ruby.Entries(before)[key]
		if now, has := ruby.Entries(after)[key]; has {
			lost += countLost(value, old, now)
		} else if had {
			lost++
		}
	}
	return lost
}

// missingEntries counts the entries of the mapping low that high lacks.
func missingEntries(low, high *yamledit.Node) (count int) {
	for key := range low.Entries() {
		if rules.EntryLike(key, high) == nil {
			count++
		}
	}
	return count
}

func hiddenValue(n, higher *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrHiddenValue, "a higher level hides the value from this node", "set it at "+positionOf(higher)+" instead, or remove it there")
}

func hiddenEntries(n, lower *yamledit.Node, count int) problem.List {
	if count == 0 {
		return nil
	}
	return problem.List{n.Problem(ErrHiddenEntries, fmt.Sprintf("the value hides %d of the entries of the hash at %s", count, positionOf(lower)),
		"give the key merge: deep in lookup_options, or repeat those entries here")}
}

func positionOf(n *yamledit.Node) string { return fmt.Sprint(n.File(), ":", n.Line()) }
