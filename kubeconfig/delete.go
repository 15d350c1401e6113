package kubeconfig

import (
	"cmp"
	"slices"
)

// DeleteCluster removes a cluster, unless a context uses it ([ErrInUse]).
//
// The three Delete methods do nothing if there is no such entry. Of entries that
// share a name in one file they remove the last, and leave the references with the
// others. In a list they remove equal entries of that name from later files too, and
// refuse to put a different one in force ([ErrShadowed]).
func (f *File) DeleteCluster(name string) error { return f.delete(ref{clusterKind, name}) }

// DeleteUser is like [File.DeleteCluster] for a user.
func (f *File) DeleteUser(name string) error { return f.delete(ref{userKind, name}) }

// DeleteContext removes a context, and leaves its cluster and user. If it was
// the current context, then none is.
func (f *File) DeleteContext(name string) error { return f.delete(ref{contextKind, name}) }

func (f *File) delete(r ref) error { return f.transact(func(t *transaction) { t.delete(r) }) }

func (t *transaction) delete(r ref) {
	removed, all := t.holders(r)
	switch {
	case !all:
	case t.used(r):
		t.refuse(t.problemAt(r, ErrInUse, "contexts still use it: "+quoteNames(namesOf(t.contextsUsing(r))), "set or delete those contexts first"))
	case r.kind == contextKind && len(t.currentIn(r.name)) > 0 && r.name == t.current().Text():
		t.clearCurrent()
	default:
		t.renameReferences(r, "")
	}
	for _, e := range removed {
		t.remove(e)
	}
}

// PruneContext is like [File.DeleteContext], and also removes the context's
// cluster and its user, each unless another context uses it.
func (f *File) PruneContext(name string) error {
	r := ref{contextKind, name}
	return f.transact(func(t *transaction) { t.prune(f.named[r], func() { t.delete(r) }) })
}

// PruneCluster removes a cluster, its contexts, and the users that only they use.
func (f *File) PruneCluster(name string) error {
	cluster := ref{clusterKind, name}
	return f.transact(func(t *transaction) {
		t.try(cmp.Or(f.checkUnique(cluster), cluster.check()))
		contexts := f.contextsUsing(cluster)
		t.prune(contexts, func() {
			for _, context := range slices.Backward(contexts) {
				if t.try(f.checkUnique(context.ref())); f.hidden(context) {
					t.remove(context)
				} else {
					t.delete(context.ref())
				}
			}
			t.delete(cluster)
		})
	})
}

// prune calls removeContexts, and then removes the clusters and users that only they used.
func (t *transaction) prune(contexts []entry, removeContexts func()) {
	var refs []ref
	going, misused := map[entry]bool{}, map[ref]bool{}
	for _, context := range contexts {
		going[context], refs = true, append(refs, context.references()...)
	}
	for _, r := range refs {
		if _, seen := misused[r]; !seen {
			misused[r] = t.usedOnlyByMistake(r, going)
		}
	}
	removeContexts()
	for _, r := range refs {
		if misused[r] {
			t.remove(t.get(r))
			misused[r] = false // what it hid is in force now
		} else if !t.used(r) {
			t.delete(r)
		}
	}
}

// usedOnlyByMistake reports whether the contexts that stay get the entry r only in
// place of their own file's. Left with no use in its file, it would pass for an override.
func (f *File) usedOnlyByMistake(r ref, going map[entry]bool) (mistaken bool) {
	for context := range f.contexts.get(r) {
		if going[context] {
			continue
		}
		if mistaken = f.shadowedIn(context.source.position, r) && f.crossWired(context) != nil; !mistaken {
			break
		}
	}
	return mistaken
}

// Prune removes every cluster and user that no context uses. It refuses while a
// context dangles, as one of them may be what that context needs.
func (f *File) Prune() error {
	return f.transact(func(t *transaction) {
		for _, context := range f.inForce(contextKind) {
			t.try(f.dangling(context).Err())
		}
		for _, e := range f.inForce(clusterKind, userKind) {
			if !f.used(e.ref()) {
				t.delete(e.ref())
			}
		}
	})
}
