package kubeconfig

import (
	"fmt"
	"slices"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A kind is cluster, user or context. Its text is the key of an entry's body, and
// the key by which a context refers to such an entry.
type kind string

const (
	clusterKind kind = "cluster"
	userKind    kind = "user"
	contextKind kind = "context"
)

// kinds has those first that a context refers to.
var kinds = []kind{clusterKind, userKind, contextKind}

func (k kind) list() string { return string(k) + "s" }

// A ref is the name of an entry, which may not exist.
type ref struct {
	kind kind
	name string
}

func (r ref) String() string { return fmt.Sprintf("%s %q", r.kind, r.name) }

func (r ref) check() error {
	if r.name == "" || !scalar.Printable(r.name) {
		return invalid(fmt.Sprintf("%q cannot name a %s", r.name, r.kind), "give a name of one line of text")
	}
	return nil
}

// An entry is a cluster, a user or a context. One with a nil item is absent, and
// all its fields read as null.
type entry struct {
	kind   kind
	item   *yamledit.Node
	source *source
}

func (e entry) name() string { return e.item.Get("name").Text() }

func (e entry) ref() ref { return ref{e.kind, e.name()} }

// refersTo returns the cluster or user that the context e names.
func (e entry) refersTo(k kind) ref { return ref{k, e.text(string(k))} }

func (e entry) body() *yamledit.Node { return e.item.Get(string(e.kind)) }

func (e entry) text(keys ...string) string { return e.body().Get(keys...).Text() }

// has reports whether any of the fields holds something.
func (e entry) has(keys ...string) bool {
	body := e.body()
	return slices.ContainsFunc(keys, func(key string) bool { return !shape.IsZero(body.Get(key)) })
}

// at returns the place for a problem with a field: the field, or e if it has none.
func (e entry) at(keys ...string) *yamledit.Node {
	if n := e.body().Get(keys...); n != nil {
		return n
	}
	return e.item
}

func (e entry) fingerprint() shape.Fingerprint {
	return shape.FingerprintOf(string(e.kind), e.body(), e.source.dir)
}

// entries returns those of the given kinds in the sources.
func entries(sources []*source, kinds ...kind) (all []entry) {
	for _, k := range kinds {
		for _, s := range sources {
			for item := range s.root().Get(k.list()).Items() {
				all = append(all, entry{k, item, s})
			}
		}
	}
	return all
}

func namesOf(entries []entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.name())
	}
	return names
}
