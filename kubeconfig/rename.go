package kubeconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/safecfg/safecfg/internal/problem"
)

// RenameCluster renames a cluster, also in the contexts that use it. It refuses
// a name that another cluster has, or that a context dangles on.
//
// The three Rename methods treat entries that share a name as [File.DeleteCluster] does.
func (f *File) RenameCluster(from, to string) error { return f.rename(ref{clusterKind, from}, to) }

// RenameUser is like [File.RenameCluster] for a user.
func (f *File) RenameUser(from, to string) error { return f.rename(ref{userKind, from}, to) }

// RenameContext is like [File.RenameCluster] for a context. The current context
// stays current.
func (f *File) RenameContext(from, to string) error { return f.rename(ref{contextKind, from}, to) }

func (f *File) rename(from ref, name string) error {
	return f.transact(func(t *transaction) {
		to := ref{from.kind, name}
		switch {
		case !t.try(cmp.Or(to.check(), f.checkExists(from))), from == to:
			return
		case f.has(to):
			t.try(f.problemAt(to, ErrClash, "the name is taken", "choose another"))
		case f.used(to):
			t.try(f.problemAt(from, ErrCrossWired,
				fmt.Sprintf("the name %q would give this %s to contexts that were made for another: %s", name, from.kind, quoteNames(namesOf(f.contextsUsing(to)))),
				"choose another, or set those contexts first"))
		}
		renamed, all := t.holders(from)
		if all { // first, as the references may be aliases of the name
			t.renameReferences(from, name)
		}
		for _, e := range renamed {
			t.put(e, name, "name")
		}
	})
}

func (t *transaction) renameReferences(from ref, to string) {
	if from.kind == contextKind {
		for _, s := range t.currentIn(from.name) {
			t.setCurrent(s, to)
		}
	}
	for _, context := range t.contextsUsing(from) {
		t.put(context, to, "context", string(from.kind))
	}
}

// holders returns the entries from which a rename or a delete takes the name r, and
// whether the references to it lose their meaning by that.
func (t *transaction) holders(r ref) (holders []entry, all bool) {
	if t.checkUnique(r) != nil {
		duplicates := slices.DeleteFunc(slices.Clone(t.named[r]), t.hidden)
		return duplicates[len(duplicates)-1:], false
	}
	var revealed problem.List
	for _, e := range t.named[r] {
		if t.shadowed(e) {
			revealed.Add(e.item.Problem(ErrShadowed, fmt.Sprintf("this different %s would take the place of the one in %s", r, t.get(r).source.Path), remedyForHidden))
		} else {
			holders = append(holders, e)
		}
	}
	t.refuse(revealed...)
	return holders, t.has(r)
}
