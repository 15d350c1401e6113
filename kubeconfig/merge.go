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
	// Entries get their new names in a copy, where their references follow.
	theirs, err := other.copyTo(f.first().dir)
	if err = cmp.Or(f.unlessAllowed(other.checkText()), err); err != nil {
		return nil, err
	}
	contexts, errs := map[string]string{}, []error{f.checkNameless(), other.checkNameless()}
	var arriving []entry
	for _, e := range theirs.inForce(kinds...) {
		r := e.ref()
		switch ours := f.get(r); {
		case f.checkUnique(r) != nil:
			errs = append(errs, f.checkUnique(r))
		case f.holds(e):
		case onClash == RenameClash && f.taken(r):
			errs = append(errs, theirs.rename(r, f.freeName(e, other)))
		case onClash == RefuseClash && ours.item != nil:
			errs = append(errs, ours.item.Problem(ErrClash,
				fmt.Sprintf("the file to merge has a different %s of this name", e.kind), "merge again, and say whether to rename the new one or to replace this one"))
		}
		if !f.holds(e) {
			arriving = append(arriving, e)
		}
		if e.kind == contextKind {
			contexts[r.name] = e.name()
		}
	}
	err = f.transact(func(t *transaction) {
		t.try(errors.Join(errs...))
		for _, context := range other.inForce(contextKind) {
			t.refuse(other.crossWired(context)...)
		}
		t.refuse(f.rewired(theirs, arriving)...)
		takesCurrent := f.count(contextKind) == 0 && f.current() == nil && theirs.current() != nil
		for _, e := range arriving {
			t.putCopy(e)
		}
		if takesCurrent {
			t.setCurrent(f.first(), theirs.current().Text())
		}
		t.checkTrust(other.first())
	})
	if err != nil {
		return nil, err
	}
	return contexts, nil
}

func (f *File) checkNameless() error {
	if nameless := (ref{userKind, ""}); f.has(nameless) {
		return f.problemAt(nameless, ErrCrossWired, "a user with no name serves every context that names none", "rename it")
	}
	return nil
}

// taken counts a name that a context dangles on: the entry is not the one it means.
func (f *File) taken(r ref) bool { return f.has(r) || f.used(r) }

// holds reports whether f has an entry of the same name and meaning as e.
func (f *File) holds(e entry) bool {
	return f.has(e.ref()) && f.get(e.ref()).fingerprint() == e.fingerprint()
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
	return e.name(), []numberedCopy{{ref{e.kind, name}, e.fingerprint()}}
}

// freeName returns a name for the entry e of other: one that an equal entry has, or a free one.
func (f *File) freeName(e entry, other *File) string {
	r, theirs := e.ref(), e.fingerprint()
	for _, name := range slices.Sorted(maps.Keys(f.numbered.get(numberedCopy{r, theirs}))) {
		if to := (ref{r.kind, name}); !other.has(to) && f.get(to).fingerprint() == theirs { // the equal one may be hidden
			return name
		}
	}
	for n := max(f.lastNumber[r], 2); ; n++ {
		if to := (ref{r.kind, r.name + "-" + strconv.Itoa(n)}); !f.taken(to) && !other.has(to) {
			f.lastNumber[r] = n
			return to.name
		}
	}
}

// rewired finds the contexts that stay while their cluster or user changes, and so get
// a pair that neither file has.
func (f *File) rewired(theirs *File, arriving []entry) (found problem.List) {
	coming := map[ref]entry{}
	for _, e := range arriving {
		coming[e.ref()] = e
	}
	for _, context := range f.contextsUsing(slices.Collect(maps.Keys(coming))...) {
		p := context.pairing()
		if coming[context.ref()].item != nil || p.user.name == "" {
			continue
		}
		now := cmp.Or(coming[p.cluster], f.get(p.cluster)).endpoint()
		kept := f.has(p.cluster) && coming[p.user].item == nil && now == f.get(p.cluster).endpoint()
		if !kept && !theirs.pairs(theirs.endpoints.get(now), p.user) {
			found.Add(context.item.Problem(ErrCrossWired,
				fmt.Sprintf("the merge would pair %s with a %s that it was not made for", p.user, p.cluster), "merge again, and rename what clashes"))
		}
	}
	return found
}

// putCopy adds the entry e of a copy, or changes the one of its name where they differ.
func (t *transaction) putCopy(e entry) {
	ours := t.get(e.ref())
	if ours.item == nil {
		t.add(e.kind, e.item.Value())
		return
	}
	if ours.source.dir != e.source.dir {
		t.try(e.source.makeAbsolute(e.item))
	}
	t.change(ours, func() error { return ours.item.Set(e.item.Value()) })
}
