package kubeconfig

import "github.com/safecfg/safecfg/kubeconfig/internal/shape"

// Repair mends the faults that have one right answer:
//
//   - it quotes names and values that YAML takes for booleans or numbers;
//   - it removes an entry that exactly repeats the first of its name in its file;
//   - it gives a context with a dangling user the one that [File.SetContext] finds;
//   - it leaves no context current in place of one that does not exist, unless there
//     are no contexts or no clusters: such a file is of use only as part of a list.
//
// Any other file is taken for the whole kubeconfig, as by kubectl --kubeconfig. So
// repair a list as a whole, with [EditList]: one file's current context may be another's.
//
// Other faults need a decision. They are no error here, and [File.Check] still
// reports them.
func (f *File) Repair() error {
	return f.transact(func(t *transaction) {
		for _, s := range f.sources {
			t.repairText(s)
		}
		for _, context := range f.inForce(contextKind) {
			t.restoreUser(context)
		}
		if f.count(contextKind) > 0 && f.count(clusterKind) > 0 && !f.has(ref{contextKind, f.current().Text()}) {
			t.clearCurrent()
		}
	})
}

func (t *transaction) repairText(s *source) {
	first := map[ref]entry{}
	for _, e := range entries([]*source{s}, kinds...) {
		if name := e.item.Get("name"); name != nil && name.IsNull() { // quoted, it is another name
			t.change(e, func() error { name.Quote(); return nil })
		}
	}
	for _, n := range shape.Retyped(t.open(s)) {
		n.Quote()
	}
	for _, e := range entries([]*source{s}, kinds...) {
		if original, repeated := first[e.ref()]; !repeated {
			first[e.ref()] = e
		} else if e.item.Equal(original.item.Value()) {
			t.remove(e)
		}
	}
}

func (t *transaction) restoreUser(context entry) {
	p := context.pairing()
	if !t.has(p.cluster) || t.checkUnique(p.cluster) != nil || p.user.name == "" || t.has(p.user) || !t.asWritten(p) {
		return
	}
	names := (&choice{File: t.File, old: context, cluster: t.get(p.cluster), quick: true}).candidates()
	if len(names) == 1 && t.checkUnique(ref{userKind, names[0]}) == nil {
		t.put(context, names[0], "context", "user")
	}
}
