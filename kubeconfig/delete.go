package kubeconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/safecfg/safecfg/internal/problem"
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

func (f *File) delete(r ref) error {
	return f.releaseName(r, f.remove, func() error {
		switch {
		case r.kind != contextKind && f.used(r):
			return f.refuse(f.problemAt(r, ErrInUse, "contexts still use it: "+f.listContextsUsing(r), "set or delete those contexts first"))
		case r.kind == contextKind && r.name != "" && r.name == f.current().Text():
			return f.Use("") // or a later file's would take over
		}
		return f.renameReferences(r, "")
	})
}

// releaseName takes the name r away from its entries by calling change for each. If that
// leaves the name with no meaning, it first calls references.
func (f *File) releaseName(r ref, change func(entry) error, references func() error) error {
	return f.atomically(func() error {
		same := slices.Clone(f.index.entries[r])
		if len(same) == 0 {
			return nil
		}
		if _, duplicate := f.lookup(r); duplicate != nil {
			own := slices.DeleteFunc(same, func(e entry) bool { return e.source != f.get(r).source })
			return change(own[len(own)-1])
		}
		var revealed problem.List
		for _, e := range same {
			if f.shadowed(e) {
				revealed.Add(e.item.Problem(ErrShadowed, fmt.Sprintf("this different %s would take the place of the one in %s", r, same[0].source.Path),
					remedyForHidden))
			}
		}
		same = slices.DeleteFunc(same, f.shadowed)
		err := f.refuse(revealed...)
		if err == nil {
			err = references() // first, as they may be aliases of the name
		}
		for i := 0; i < len(same) && err == nil; i++ {
			err = change(same[i])
		}
		if len(revealed) > 0 && err == nil {
			f.reindex()
		}
		return err
	})
}

func (f *File) remove(e entry) error {
	defer f.update(e, e.ref())
	return e.item.Remove()
}

// PruneContext is like [File.DeleteContext], and also removes the context's
// cluster and its user, each unless another context uses it.
func (f *File) PruneContext(name string) error {
	return f.atomically(func() error {
		return f.prune(f.index.entries[ref{contextKind, name}], func() error { return f.DeleteContext(name) })
	})
}

// PruneCluster removes a cluster, its contexts, and the users that only they use.
func (f *File) PruneCluster(name string) error {
	cluster := ref{clusterKind, name}
	return f.atomically(func() error {
		_, err := f.lookup(cluster)
		if err = cmp.Or(err, cluster.check()); err != nil {
			return err
		}
		contexts := f.contextsUsing(cluster)
		return f.prune(contexts, func() error {
			for _, context := range slices.Backward(contexts) {
				first, err := f.lookup(context.ref())
				switch {
				case err != nil:
				case first == context:
					err = f.DeleteContext(context.name())
				default:
					err = f.remove(context)
				}
				if err != nil {
					return err
				}
			}
			return f.DeleteCluster(name)
		})
	})
}

// prune calls removeContexts, and then removes the clusters and users that only they used.
func (f *File) prune(contexts []entry, removeContexts func() error) error {
	var refs, misused []ref
	going, seen := map[entry]bool{}, map[ref]bool{}
	for _, context := range contexts {
		going[context], refs = true, append(refs, context.refersTo(clusterKind), context.refersTo(userKind))
	}
	for _, r := range refs {
		if !seen[r] && f.usedOnlyByMistake(r, going) {
			misused = append(misused, r)
		}
		seen[r] = true
	}
	if err := removeContexts(); err != nil {
		return err
	}
	for _, r := range misused {
		if err := f.remove(f.get(r)); err != nil {
			return err
		}
		f.reindex() // what it hid is in force now
	}
	return f.deleteUnused(refs...)
}

// usedOnlyByMistake reports whether the contexts that stay get the entry r only in
// place of their own file's. Left with no use in its file, it would pass for an override.
func (f *File) usedOnlyByMistake(r ref, going map[entry]bool) (mistaken bool) {
	for context := range f.index.contexts.get(r) {
		if going[context] {
			continue
		}
		if mistaken = f.ownIsHidden(context, r.kind) && f.crossWired(context) != nil; !mistaken {
			break
		}
	}
	return mistaken
}

// Prune removes every cluster and user that no context uses. It refuses while a
// context dangles, as one of them may be what that context needs.
func (f *File) Prune() error {
	return f.atomically(func() error {
		for context := range f.inForce(contextKind) {
			if err := f.dangling(context).Err(); err != nil {
				return err
			}
		}
		var all []ref
		for e := range f.inForce(clusterKind, userKind) {
			all = append(all, e.ref())
		}
		return f.deleteUnused(all...)
	})
}

func (f *File) deleteUnused(refs ...ref) error {
	for _, r := range slices.DeleteFunc(refs, f.used) {
		if err := f.delete(r); err != nil {
			return err
		}
	}
	return nil
}
