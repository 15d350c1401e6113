package kubeconfig

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// An index answers the questions of an edit in time that does not grow with the
// file. A [transaction] keeps it true.
type index struct {
	named   map[ref][]entry // the first is in force; the rest are duplicates, or hidden
	changed []entry         // each time that one came, went or changed

	everCurrent map[string][]*source // the files whose current context is, or was, this one

	contexts   *cache[ref, entry]   // by the cluster and the user that they name
	pairings   *cache[ref, pairing] // likewise, but many contexts count as one
	uses       *cache[use, pairing]
	servers    *cache[string, entry]       // clusters
	endpoints  *cache[endpoint, entry]     // clusters
	profiles   *cache[userGroup, *profile] // users
	numbered   *cache[numberedCopy, string]
	lastNumber map[ref]int // where Merge's search for a free name-N goes on
}

// buildIndex is for a File whose sources have just been read or replaced.
func (f *File) buildIndex() {
	all := entries(f.sources, kinds...)
	f.index = &index{
		named:      make(map[ref][]entry, len(all)),
		contexts:   newCache(f, func(e entry) (entry, []ref) { return e, e.references() }, contextKind),
		pairings:   newCache(f, func(e entry) (pairing, []ref) { return e.pairing(), e.references() }, contextKind),
		uses:       newCache(f, groupUses, contextKind),
		servers:    newCache(f, func(e entry) (entry, []string) { return e, []string{e.server()} }, clusterKind),
		endpoints:  newCache(f, func(e entry) (entry, []endpoint) { return e, []endpoint{e.endpoint()} }, clusterKind),
		profiles:   newCache(f, groupUser, userKind),
		numbered:   newCache(f, groupNumbered, kinds...),
		lastNumber: map[ref]int{},

		everCurrent: map[string][]*source{},
	}
	for _, s := range f.sources {
		f.noteCurrent(s)
	}
	for _, e := range all {
		r := e.ref()
		f.named[r] = append(f.named[r], e)
	}
}

// get returns the entry that is in force for r. It may be absent.
func (f *File) get(r ref) entry {
	if !f.has(r) {
		return entry{kind: r.kind}
	}
	return f.named[r][0]
}

func (f *File) has(r ref) bool { return len(f.named[r]) > 0 }

// checkUnique refuses a name that its file has twice.
func (f *File) checkUnique(r ref) error {
	if same := f.named[r]; len(same) > 1 && same[0].source == same[1].source {
		return shape.DuplicateName(same[0].item, same[1].item)
	}
	return nil
}

// checkExists refuses a name that no entry has.
func (f *File) checkExists(r ref) error {
	if f.has(r) {
		return nil
	}
	return problem.InFile(f.first().Path, safecfg.ErrNotFound,
		fmt.Sprintf("there is no %s (%s)", r, f.listNames(r.kind)), "name one that the file has, or add it first")
}

// find returns the one entry that r names.
func (f *File) find(r ref) (entry, error) {
	return f.get(r), cmp.Or(f.checkExists(r), f.checkUnique(r))
}

// hidden reports whether an earlier file has an entry of the same name as e.
func (f *File) hidden(e entry) bool {
	return e.source.position > 0 && f.get(e.ref()).source.position != e.source.position
}

func (f *File) inForce(kinds ...kind) []entry {
	return slices.DeleteFunc(entries(f.sources, kinds...), f.hidden)
}

// listNames gives the entries of a kind, for a message.
func (f *File) listNames(k kind) string { return k.list() + ": " + quoteNames(namesOf(f.inForce(k))) }

func (f *File) used(r ref) bool { return len(f.contexts.get(r)) > 0 }

// contextsUsing returns the contexts that name any of refs, hidden ones too, in
// their order, so that the first error among them is always the same.
func (f *File) contextsUsing(refs ...ref) []entry {
	using := map[entry]int{}
	for _, r := range refs {
		maps.Copy(using, f.contexts.get(r))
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
	for _, s := range f.sources {
		n += s.root().Get(k.list()).Len()
	}
	return n
}
