package kubeconfig

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// An index answers the questions of an edit in time that does not grow with the
// file. Every edit of an entry is followed by a call of update.
type index struct {
	entries map[ref][]entry // the first is in force; the rest are duplicates, or hidden
	updates int

	contexts   cache[ref, entry]          // by the cluster and the user that they name
	usersOn    cache[string, string]      // the users that contexts name, by the cluster that they name
	servers    cache[string, string]      // clusters
	endpoints  cache[endpoint, string]    // clusters
	profiles   cache[userGroup, *profile] // users
	numbered   cache[numberedCopy, string]
	lastNumber map[ref]int // where Merge's search for a free name-N goes on
}

func (f *File) reindex() {
	x := &index{entries: make(map[ref][]entry, len(kinds)*f.count(contextKind)), lastNumber: map[ref]int{}}
	for e := range entries(f.sources, kinds...) {
		r := e.ref()
		x.entries[r] = append(x.entries[r], e)
	}
	x.contexts.entries, x.contexts.derive = entries(f.sources, contextKind), func(e entry) (entry, []ref) {
		return e, []ref{e.refersTo(clusterKind), e.refersTo(userKind)}
	}
	x.usersOn.entries, x.usersOn.derive = entries(f.sources, contextKind), func(e entry) (string, []string) {
		if !f.asWritten(e) {
			return "", nil
		}
		return e.text("user"), []string{e.text("cluster")}
	}
	x.servers.entries, x.servers.derive = f.inForce(clusterKind), func(e entry) (string, []string) {
		return e.name(), []string{serverurl.Normalize(e.text("server"))}
	}
	x.endpoints.entries, x.endpoints.derive = f.inForce(clusterKind), func(e entry) (string, []endpoint) {
		return e.name(), []endpoint{e.endpoint()}
	}
	x.profiles.entries, x.profiles.derive = f.inForce(userKind), groupUser
	x.numbered.entries, x.numbered.derive = f.inForce(kinds...), groupNumbered
	f.index = x
}

// update records that e has changed, and what its name was if it had one. It may
// have been removed.
func (f *File) update(e entry, was ...ref) {
	x := f.index
	x.updates++
	f.edited[e.ref()] = true
	for _, r := range was {
		f.edited[r] = true
		x.entries[r] = slices.DeleteFunc(x.entries[r], func(other entry) bool { return other == e })
	}
	if r := e.ref(); e.item.InFile() && !slices.Contains(x.entries[r], e) {
		x.entries[r] = append(x.entries[r], e)
	}
	if e.kind == contextKind {
		x.contexts.invalidate(e)
		x.usersOn.invalidate(e)
	} else if len(x.entries[e.ref()]) > 1 {
		x.usersOn.groups = nil // e may no longer equal what it hides
	}
	if e.item.InFile() && f.get(e.ref()).source != e.source {
		return // hidden, and so in none of the other caches
	}
	x.numbered.invalidate(e)
	switch e.kind {
	case clusterKind:
		x.servers.invalidate(e)
		x.endpoints.invalidate(e)
	case userKind:
		x.profiles.invalidate(e)
	}
}

// get returns the entry that is in force for r. It may be absent.
func (f *File) get(r ref) entry {
	if f.ready() != nil || !f.has(r) {
		return entry{kind: r.kind}
	}
	return f.index.entries[r][0]
}

func (f *File) has(r ref) bool { return len(f.index.entries[r]) > 0 }

// lookup is like get, but refuses a name that its file has twice.
func (f *File) lookup(r ref) (entry, error) {
	if err := f.ready(); err != nil {
		return entry{}, err
	}
	if same := f.index.entries[r]; len(same) > 1 && same[0].source == same[1].source {
		return entry{}, shape.DuplicateName(same[0].item, same[1].item)
	}
	return f.get(r), nil
}

// find is like lookup, but the entry must exist.
func (f *File) find(r ref) (entry, error) {
	e, err := f.lookup(r)
	if err == nil && e.item == nil {
		err = problem.InFile(f.first().Path, safecfg.ErrNotFound,
			fmt.Sprintf("there is no %s (%s: %s)", r, r.kind.list(), listNames(f.names(r.kind))), "name one that the file has, or add it first")
	}
	return e, err
}

// inForce yields the entries that no earlier file hides.
func (f *File) inForce(kinds ...kind) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for e := range entries(f.sources, kinds...) {
			if (e.source.position == 0 || f.get(e.ref()).source == e.source) && !yield(e) {
				return
			}
		}
	}
}

func (f *File) names(k kind) (names []string) {
	for e := range f.inForce(k) {
		names = append(names, e.name())
	}
	return names
}

func (f *File) used(r ref) bool { return len(f.index.contexts.get(r)) > 0 }

// contextsUsing returns the contexts that name any of refs, hidden ones too, in
// their order, so that the first error among them is always the same.
func (f *File) contextsUsing(refs ...ref) []entry {
	using := map[entry]int{}
	for _, r := range refs {
		maps.Copy(using, f.index.contexts.get(r))
	}
	return slices.SortedFunc(maps.Keys(using), func(a, b entry) int {
		return cmp.Or(a.source.position-b.source.position, a.item.Line()-b.item.Line(), cmp.Compare(a.name(), b.name()))
	})
}

// problemAt returns a problem at the entry r, which need not exist.
func (f *File) problemAt(r ref, code safecfg.Code, cause, remedy string) safecfg.Problem {
	if f.has(r) {
		return f.get(r).item.Problem(code, cause, remedy)
	}
	p := problem.InFile(f.first().Path, code, cause, remedy)
	p.Path = yamledit.ItemPath(r.kind.list(), r.name)
	return p
}

// count includes duplicates and hidden entries.
func (f *File) count(k kind) (n int) {
	for _, s := range f.all() {
		n += s.root().Get(k.list()).Len()
	}
	return n
}
