package hiera

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A comparison judges the edits to one file by the node's lookups before and after them.
type comparison struct {
	before, after *Hierarchy
	old, now      *yamledit.Node // the top of the file
	problems      problem.List
}

// levelProblems returns what is wrong with the edits in the hierarchy that they go through.
func (f *File) levelProblems() problem.List {
	if f == nil || f.hierarchy == nil {
		return nil
	}
	old, _ := (&File{reader: f.reader}).open(f.file.Original(), nil) // its reader has passed once
	h := *f.hierarchy
	h.options.Allow = f.file.Allowed()
	c := comparison{h.with(f.file.Path, old), h.with(f.file.Path, f), old.root(), f.root(), undecrypted(f).Since(undecrypted(old))}
	set := map[string][][]rules.Segment{} // the paths inside each top-level key
	for _, key := range f.set {
		set[key[0].Name] = append(set[key[0].Name], key[1:])
	}
	for key, now := range c.now.Entries() {
		name, ok := key.Name()
		changed := !sameValue(c.old.Get(name), now)
		if changed && f.replaced {
			set[name] = append(set[name], nil)
		}
		if ok && (changed || set[name] != nil) {
			c.problems.Add(c.judgeKey(name, set[name])...)
		}
	}
	if key := rules.LookupOptionsKey; set[key] != nil || !sameValue(c.old.Get(key), c.now.Get(key)) {
		c.judgeOptions(f.named)
	}
	return unique(c.problems).Allow(f.file.Allowed())
}

func sameValue(a, b *yamledit.Node) bool { return (a == nil) == (b == nil) && a.Equal(b.Value()) }

// judgeKey judges a top-level key, in which the paths were set. It returns the warnings
// of its lookup.
func (c *comparison) judgeKey(name string, paths [][]rules.Segment) problem.List {
	s, key := c.after.newSearch(withLookups), []rules.Segment{{Name: name}}
	after, before := s.find(nil, key), c.before.newSearch(withLookups).find(nil, key)
	switch {
	case after.absent(), after.err != nil && before.err != nil && paths == nil:
	case paths == nil && (errors.Is(after.err, ErrUnsupported) || errors.Is(after.err, ErrBackend)):
		c.problems.Warn(problem.Of(after.err)...) // only Puppet can tell
	case after.err != nil:
		c.problems.Add(problem.Of(after.err)...)
	default:
		if paths != nil {
			c.judgePaths(s, c.now.Get(name), after, paths)
		}
		c.judgeLosses(name, before, after)
	}
	return s.warnings
}

// judgePaths finds out whether the parts of n's own value are in force. One is if
// merging that value over the lookup's changes nothing there.
func (c *comparison) judgePaths(s *search, n *yamledit.Node, got result, paths [][]rules.Segment) {
	own, err := rules.Decode(n, s.interpolate)
	if err != nil {
		c.problems.Add(problem.Of(err)...)
		return
	}
	merged := own
	if got.merge() == MergeUnique {
		merged, _ = got.strategy.Apply(got.value, own)
		got.value, _ = got.strategy.Apply(got.value, []any{})
		paths = [][]rules.Segment{nil} // its items have moved, so judge it whole
	} else if len(got.nodes) > 1 {
		merged, _ = got.strategy.Apply(own, got.value)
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
		case wanted == nil && have != nil && got.merge() == MergeDeep:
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

// judgeLosses finds what the node had of a key and has no more, though a level still
// gives it: entries, items that were merged, encrypted values, and options.
func (c *comparison) judgeLosses(name string, before, after result) {
	old, now, module := c.old.Get(name), c.now.Get(name), moduleOf(name)
	all := values(name, append(c.after.layersOf(moduleID{module, false}), c.after.layersOf(moduleID{module, true})...)...)
	var hidden []*yamledit.Node // by now, unless it is merged with them
	if slices.Contains(after.nodes, now) {
		if hidden = all[slices.Index(all, now)+1:]; after.merge() == MergeFirst {
			hidden = hidden[:min(len(hidden), 1)]
		}
	}
	for _, n := range hidden {
		c.problems.Add(rules.Downgrades(n, now).Since(rules.Downgrades(n, old))...)
	}
	if before.err != nil {
		return
	}
	was, is := before.options.Node, after.options.Node
	if is != nil && missingEntries(was, is) > 0 && is.File() == c.now.File() && was.File() != c.now.File() {
		c.problems.Add(is.Problem(ErrHiddenEntries, "these options hide all of those at "+positionOf(was), "repeat them here"))
		return
	}
	hider, otherMerge := now, before.merge() != MergeFirst && after.merge() != before.merge()
	if otherMerge {
		hider, hidden = after.nodes[0], all
	}
	for _, n := range hidden {
		value, _ := rules.Decode(n, c.after.newSearch(withLookups).interpolate) // what fails was not in force
		if lost := countLost(value, before.value, after.value, otherMerge); lost > 0 {
			c.problems.Add(hiddenEntries(hider, n, lost))
			break
		}
	}
}

// countLost counts the entries of lower, at any depth, that before has and after lacks.
// It counts the items of lists too if asked: one list is mostly meant to replace another.
func countLost(lower, before, after any, items bool) (lost int) {
	parts := ruby.Entries
	if _, isList := before.([]any); isList && items {
		parts = ruby.Items
	}
	had, has := parts(before), parts(after)
	for key, value := range parts(lower) {
		if now, kept := has[key]; kept {
			lost += countLost(value, had[key], now, items)
		} else if _, ok := had[key]; ok {
			lost++
		}
	}
	return lost
}

// judgeOptions judges each key, as a pattern may reach any, and finds out whether the
// entries of lookup_options that were named or changed are in force.
func (c *comparison) judgeOptions(named map[string]bool) {
	layers := c.after.layersOf(moduleID{})
	for _, module := range environment.Modules(c.after.options.ModulePath) {
		layers = append(layers, c.after.layersOf(moduleID{name: module})[2])
	}
	names := namesIn(layers...)
	for _, name := range names {
		c.judgeKey(name, nil)
	}
	for key, own := range c.now.Get(rules.LookupOptionsKey).Entries() {
		name, _ := key.Name()
		if own.IsNull() || !named[name] && sameValue(c.old.Get(rules.LookupOptionsKey, name), own) {
			continue
		}
		if got := c.after.optionsOf(name); got.Node != nil && !sameValue(got.Node, own) {
			c.problems.Add(hiddenValue(own, got.Node))
		} else if first := c.earlierPattern(got, names); first != nil {
			c.problems.Add(own.Problem(ErrHiddenValue, "Puppet takes the first pattern that matches, and that is another for each key that this one matches",
				"change the one at "+positionOf(first)+" instead, or give the keys options of their own"))
		}
	}
}

// earlierPattern returns one of the patterns that take all the keys of own, if some do.
func (c *comparison) earlierPattern(own *rules.Options, names []string) (first *yamledit.Node) {
	for _, name := range names {
		if !own.Matches(name) {
			continue
		}
		if got := c.after.optionsOf(name).Node; sameValue(got, own.Node) {
			return nil
		} else if strings.HasPrefix(got.Key().Text(), "^") {
			first = cmp.Or(first, got)
		}
	}
	return first
}

// missingEntries counts the entries of the mapping low that high lacks.
func missingEntries(low, high *yamledit.Node) (count int) {
	for key := range low.Entries() {
		if high.GetLike(key) == nil {
			count++
		}
	}
	return count
}

func hiddenValue(n, higher *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrHiddenValue, "a higher level hides the value from this node", "set it at "+positionOf(higher)+" instead, or remove it there")
}

func hiddenEntries(n, lower *yamledit.Node, count int) safecfg.Problem {
	return n.Problem(ErrHiddenEntries, fmt.Sprintf("the value hides %d of the entries of the value at %s", count, positionOf(lower)),
		"give the key merge: deep in lookup_options, or repeat those entries here")
}

func positionOf(n *yamledit.Node) string { return fmt.Sprint(n.File(), ":", n.Line()) }

func (h *Hierarchy) optionsOf(name string) *rules.Options {
	options, _ := optionsIn(h.layersOf(moduleID{name: moduleOf(name)}), name)
	return cmp.Or(options, new(rules.Options))
}
