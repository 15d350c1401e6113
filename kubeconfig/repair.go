package kubeconfig

import (
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// Repair mends the faults that have one right answer:
//
//   - it quotes names and values that YAML takes for booleans or numbers;
//   - it removes an entry that exactly repeats the first of its name in its file;
//   - it gives a context with a dangling user the one that [File.SetContext] finds;
//   - it leaves no context current in place of one that does not exist, unless there
//     are no contexts at all: such a file chooses among those of others in a list.
//
// The rest need a decision. They are no error here, and [File.Check] still
// reports them.
func (f *File) Repair() error {
	return f.atomically(func() error {
		for _, s := range f.sources {
			if err := s.repairText(); err != nil {
				return err
			}
		}
		f.reindex()
		if err := f.restoreUsers(); err != nil || f.count(contextKind) == 0 || f.has(ref{contextKind, f.current().Text()}) {
			return err
		}
		return f.Use("")
	})
}

func (s *source) repairText() error {
	for _, n := range shape.Retyped(s.root()) {
		n.Quote()
	}
	first := map[ref]*yamledit.Node{}
	for e := range entries([]*source{s}, kinds...) {
		if first[e.ref()] == nil {
			first[e.ref()] = e.item
		} else if e.item.Equal(first[e.ref()].Value()) {
			if err := e.item.Remove(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) restoreUsers() error {
	for context := range f.inForce(contextKind) {
		cluster, _ := f.lookup(context.refersTo(clusterKind))
		if cluster.item == nil || !context.has("user") || f.has(context.refersTo(userKind)) || !f.asWritten(context) {
			continue
		}
		names := (&choice{file: f, old: context, cluster: cluster, quick: true}).candidates()
		if len(names) != 1 {
			continue
		}
		if user, duplicate := f.lookup(ref{userKind, names[0]}); duplicate == nil {
			if err := f.setReference(context, user.ref()); err != nil {
				return err
			}
		}
	}
	return nil
}
