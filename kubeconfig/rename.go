package kubeconfig

import (
	"fmt"

	"github.com/safecfg/safecfg/internal/yamledit"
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
	to := ref{from.kind, name}
	switch _, err := f.find(from); {
	case to.check() != nil:
		return to.check()
	case f.get(from).item == nil: // the error for a duplicate does not count
		return err
	case from == to:
		return nil
	case f.has(to):
		return f.problemAt(to, ErrClash, "the name is taken", "choose another")
	case f.used(to):
		return f.problemAt(from, ErrCrossWired,
			fmt.Sprintf("the name %q would give this %s to contexts that were made for another: %s", name, from.kind, f.listContextsUsing(to)),
			"choose another, or set those contexts first")
	}
	return f.releaseName(from, func(e entry) error {
		defer f.update(e, from)
		return e.item.Put("name", yamledit.String(name))
	}, func() error { return f.renameReferences(from, name) })
}

// renameReferences rewrites every reference to an entry.
func (f *File) renameReferences(from ref, to string) error {
	if from.kind == contextKind && from.name != "" {
		return f.renameCurrent(from.name, to)
	}
	for _, context := range f.contextsUsing(from) {
		if err := f.setReference(context, ref{from.kind, to}); err != nil {
			return err
		}
	}
	return nil
}

// setReference makes a context refer to a cluster or a user.
func (f *File) setReference(context entry, to ref) error {
	defer f.update(context)
	return context.item.PutPath([]string{string(contextKind), string(to.kind)}, yamledit.String(to.name))
}

func (f *File) listContextsUsing(r ref) string {
	var names []string
	for context := range f.index.contexts.get(r) {
		names = append(names, context.name())
	}
	return listNames(names)
}
