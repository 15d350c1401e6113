package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// OnClash says what [File.Merge] does with an entry whose name is taken by a
// different one.
type OnClash int

// The ways to settle a clash.
const (
	RefuseClash  OnClash = iota // fail with [ErrClash]
	RenameClash                 // add the entry as name-2, name-3, and so on
	ReplaceClash                // put the entry in the other's place
)

// Merge adds the clusters, users and contexts of other to f. It returns, for the
// name of each context in other, its name in f.
//
// An entry that f already has is shared, so merging a file again changes nothing.
// References follow an entry that is renamed, and relative paths name the same
// files as before. The current context is taken only if f had none, and no contexts.
//
// Merge fails with [ErrCrossWired] if one of f's contexts would be left with a
// cluster and a user that neither file pairs, and it refuses a file with
// dangling references or duplicate names, which could mean anything in f.
//
// A kubeconfig that came from bytes may bring no local file or plugin into one on
// disk, unless either allows it. One in memory is then no more trusted than it is.
func (f *File) Merge(other *File, onClash OnClash) (contexts map[string]string, err error) {
	if err := cmp.Or(f.ready(), other.ready()); err != nil {
		return nil, err
	}
	if onClash < RefuseClash || onClash > ReplaceClash {
		return nil, invalid(fmt.Sprintf("%d is no way to settle a clash", onClash), "use one of the OnClash constants")
	}
	m := merger{into: f, from: other, onClash: onClash, names: map[ref]string{}, arriving: map[ref]entry{}}
	if err := m.plan(); err != nil {
		return nil, err
	}
	if err := f.atomically(m.apply); err != nil {
		return nil, err
	}
	contexts = map[string]string{}
	for e := range other.inForce(contextKind) {
		contexts[e.name()] = m.names[e.ref()]
	}
	return contexts, nil
}

// A merger decides all of a merge before it changes anything.
type merger struct {
	into, from *File
	onClash    OnClash
	names      map[ref]string // for each entry of from, its name in into
	arriving   map[ref]entry  // the entries to write, by that name
}

func (m *merger) plan() error {
	if err := m.into.unlessAllowed((&checker{file: m.from}).sources()); err != nil {
		return err
	}
	var errs []error
	for _, f := range []*File{m.into, m.from} {
		if nameless := (ref{userKind, ""}); f.has(nameless) {
			errs = append(errs, f.problemAt(nameless, ErrCrossWired, "a user with no name serves every context that names none", "rename it"))
		}
	}
	for e := range m.from.inForce(kinds...) {
		to, theirs := e.ref(), e.fingerprint(m.names)
		switch ours, err := m.into.lookup(to); {
		case err != nil:
			errs = append(errs, err)
		case m.holds(to, theirs):
		case m.onClash == RenameClash && m.taken(to):
			to = m.freeName(to, theirs)
		case m.onClash == RefuseClash && ours.item != nil:
			errs = append(errs, ours.item.Problem(ErrClash,
				fmt.Sprintf("the file to merge has a different %s of this name", e.kind), "merge again, and say whether to rename the new one or to replace this one"))
		}
		if m.names[e.ref()] = to.name; !m.holds(to, theirs) {
			m.arriving[to] = e
		}
	}
	return errors.Join(errs...)
}

// taken counts a name that a context dangles on: the entry is not the one it means.
func (m *merger) taken(r ref) bool { return m.into.has(r) || m.into.used(r) }

func (m *merger) holds(r ref, theirs shape.Fingerprint) bool {
	return m.into.has(r) && m.into.get(r).fingerprint(nil) == theirs
}

// A numberedCopy stands for the entries name-2, name-3 and so on that mean one thing.
type numberedCopy struct {
	of          ref
	fingerprint shape.Fingerprint
}

func groupNumbered(e entry) (string, []numberedCopy) {
	name, numbered := strings.CutSuffix(strings.TrimRight(e.name(), "0123456789"), "-")
	if !numbered {
		return "", nil
	}
	return e.name(), []numberedCopy{{ref{e.kind, name}, e.fingerprint(nil)}}
}

// freeName returns a name in place of r that an equal entry has, or that is free.
func (m *merger) freeName(r ref, theirs shape.Fingerprint) ref {
	x := m.into.index
	for _, name := range slices.Sorted(maps.Keys(x.numbered.get(numberedCopy{r, theirs}))) {
		if to := (ref{r.kind, name}); !m.from.has(to) {
			return to
		}
	}
	for n := max(x.lastNumber[r], 2); ; n++ {
		if to := (ref{r.kind, r.name + "-" + strconv.Itoa(n)}); !m.taken(to) && !m.from.has(to) {
			x.lastNumber[r] = n
			return to
		}
	}
}

// crossWired looks at the contexts that stay while their cluster or user changes.
// The other file's contexts bring both with them, unless it is a list that mixes them up.
func (m *merger) crossWired() (found problem.List) {
	type pair struct {
		cluster endpoint
		user    string
	}
	affected, theirs := m.into.contextsUsing(slices.Collect(maps.Keys(m.arriving))...), map[pair]bool{}
	for context := range m.from.inForce(contextKind) {
		if found.Add(m.from.crossWired(context)...); len(affected) > 0 {
			theirs[pair{m.from.get(context.refersTo(clusterKind)).endpoint(), m.names[context.refersTo(userKind)]}] = true
		}
	}
	for _, context := range affected {
		cluster, user := context.refersTo(clusterKind), context.refersTo(userKind)
		old := m.into.get(cluster)
		now := cmp.Or(m.arriving[cluster], old).endpoint()
		_, replaced := m.arriving[context.ref()]
		_, newUser := m.arriving[user]
		if replaced || user.name == "" || theirs[pair{now, user.name}] || old.item != nil && now == old.endpoint() && !newUser {
			continue
		}
		found.Add(context.item.Problem(ErrCrossWired,
			fmt.Sprintf("the merge would pair %s with a %s that it was not made for", user, cluster), "merge again, and rename what clashes"))
	}
	return found
}

func (m *merger) apply() error {
	if err := m.into.refuse(m.crossWired()...); err != nil {
		return err
	}
	hadContexts := m.into.count(contextKind) > 0
	for e := range m.from.inForce(kinds...) {
		if to := (ref{e.kind, m.names[e.ref()]}); m.arriving[to] == e {
			if err := m.write(to, e); err != nil {
				return err
			}
		}
	}
	if current := m.from.current().Text(); current != "" && !hadContexts && m.into.current() == nil {
		if err := m.into.first().setCurrent(m.names[ref{contextKind, current}]); err != nil {
			return err
		}
	}
	return m.into.checkTrust(m.from.first())
}

func (m *merger) write(to ref, e entry) error {
	// The entry is made right in a file of its own, so that one which it replaces
	// is changed only where they differ.
	ours, scratch := m.into.get(to), New().first()
	destination := cmp.Or(ours.source, m.into.first())
	scratch.dir = destination.dir
	draft, err := scratch.appendCopy(e)
	if err != nil {
		return err
	}
	var p patch
	if e.kind == contextKind {
		p.text(m.names[e.refersTo(clusterKind)], "cluster")
		p.text(m.names[e.refersTo(userKind)], "user")
	}
	if err := errors.Join(p.apply(draft), draft.item.Put("name", yamledit.String(to.name))); err != nil {
		return err
	}
	if ours.item != nil {
		err = ours.item.Set(draft.item.Value())
	} else {
		ours, err = destination.append(e.kind, draft.item.Value())
	}
	if err == nil {
		m.into.update(ours)
	}
	return err
}
