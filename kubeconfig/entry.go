package kubeconfig

import (
	"fmt"
	"iter"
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

// fingerprint takes the entries that a context refers to by their new names, if they have any.
func (e entry) fingerprint(newNames map[ref]string) shape.Fingerprint {
	var overrides map[string]string
	if e.kind == contextKind && newNames != nil {
		overrides = map[string]string{"cluster": newNames[e.refersTo(clusterKind)], "user": newNames[e.refersTo(userKind)]}
	}
	return shape.FingerprintOf(string(e.kind), e.body(), e.source.dir, overrides)
}

// entries yields the entries of the given kinds in the sources.
func entries(sources []*source, kinds ...kind) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, k := range kinds {
			for _, s := range sources {
				for item := range s.root().Get(k.list()).Items() {
					if !yield(entry{k, item, s}) {
						return
					}
				}
			}
		}
	}
}

// append adds an entry to the file, but not to the index.
func (s *source) append(k kind, v yamledit.Value) (entry, error) {
	root := s.root()
	if root.Len() == 0 {
		if err := root.Set(New().first().root().Value()); err != nil {
			return entry{}, err
		}
	}
	if root.Get(k.list()) == nil {
		if err := root.Put(k.list(), yamledit.Seq()); err != nil {
			return entry{}, err
		}
	}
	item, err := root.Get(k.list()).Append(v)
	return entry{k, item, s}, err
}

// appendCopy appends an entry of another file, so that its paths name the same files.
func (s *source) appendCopy(e entry) (entry, error) {
	copied, err := s.append(e.kind, e.item.Value())
	if err != nil || e.source.dir == s.dir {
		return copied, err
	}
	return copied, e.source.makeAbsolute(copied.item)
}
