package kubeconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Context holds the fields to set in a context. Those left empty stay as they
// are.
type Context struct {
	Cluster   string // the name of a cluster entry; a new context needs one
	Namespace string
	User      string // the name of a user entry; if empty, [File.SetContext] finds it

	// Identity is who the user must be. A user's identity is the common name in
	// its certificate, or else its entry's name up to the last slash. It is not
	// written to the file.
	Identity string
}

// SetContext adds or changes a context, and leaves it with a cluster and a user
// that exist.
//
// If c names no user, the context keeps the one it has, provided that the file
// already pairs that user with the same cluster: one with the same server URL
// and CA, under any name. Otherwise the candidates are the users with the wanted
// identity (c.Identity, or else that of the user which the context named, or
// else any) that are neither empty nor expired. The first of these groups that
// has any decides:
//
//  1. those that a context pairs with the same cluster;
//  2. those with a certificate that the cluster's CA signed, and no token,
//     password or plugin, which one server could replay to another;
//  3. the only user of a file with one cluster, if no context uses it.
//
// A certificate that another CA signed proves no identity, even in the third.
// None is [ErrNoUser] and several is [ErrAmbiguous]; both list the users.
//
// A context that has no user stays so if only its namespace is set, or if no user
// fits. A new one may be made so if [ErrAnonymous] is allowed.
func (f *File) SetContext(name string, c Context) error {
	return f.transact(func(t *transaction) {
		r := ref{contextKind, name}
		t.try(f.checkUnique(r))
		if c.Cluster == "" && !f.get(r).has("cluster") {
			t.try(f.problemAt(r, safecfg.ErrInvalidValue, fmt.Sprintf("the context names no cluster (%s)", f.listNames(clusterKind)), "name one"))
		}
		cluster, err := f.find(ref{clusterKind, cmp.Or(c.Cluster, f.get(r).text("cluster"))})
		if !t.try(err) {
			return
		}
		user, err := f.userFor(r, c, cluster)
		t.try(err)
		var p patch
		p.text(cluster.name(), "cluster")
		p.text(c.Namespace, "namespace")
		p.text(user.name(), "user")
		t.set(r, p)
	})
}

// userFor returns the user that the context r is to have. It may be absent.
func (f *File) userFor(r ref, c Context, cluster entry) (entry, error) {
	if c.User != "" {
		user, err := f.find(ref{userKind, c.User})
		if err == nil && c.Identity != "" && f.profile(c.User).identity != c.Identity {
			err = f.problemAt(r, ErrNoUser, fmt.Sprintf("user %q is %q, not %q", c.User, f.profile(c.User).identity, c.Identity), "name another user")
		}
		return user, err
	}
	old := f.get(r)
	mayHaveNone := c.Identity == "" && !old.has("user") && (old.text("cluster") == cluster.name() || f.first().Allows(ErrAnonymous))
	if mayHaveNone && c.Cluster == "" && c.Namespace != "" {
		return entry{}, nil
	}
	search := &choice{File: f, old: old, cluster: cluster, identity: c.Identity}
	switch names := search.candidates(); {
	case len(names) == 1:
		return f.find(ref{userKind, names[0]})
	case len(names) > 1:
		return entry{}, f.problemAt(r, ErrAmbiguous, fmt.Sprintf("several users fit %s: %s", cluster.ref(), quoteNames(names)), "name the user, or its identity")
	case mayHaveNone:
		return entry{}, nil
	}
	return entry{}, f.problemAt(r, ErrNoUser, search.whyNone(), "add a user for this cluster, or name the user if you are sure of it")
}

// Use makes a context the current one. An empty name leaves none current, in any
// file of a list.
func (f *File) Use(context string) error {
	return f.transact(func(t *transaction) {
		if context == "" {
			t.clearCurrent()
		} else if _, err := f.findContext(context); t.try(err) && context != f.current().Text() {
			t.setCurrent(f.first(), context)
		}
	})
}

// current returns the current-context that is in force, or nil.
func (f *File) current() *yamledit.Node {
	for _, s := range f.sources {
		if s.current().Text() != "" {
			return s.current()
		}
	}
	return nil
}

// currentIn returns the files whose own current-context has this name.
func (f *File) currentIn(name string) []*source {
	return slices.DeleteFunc(slices.Clone(f.everCurrent[name]), func(s *source) bool { return s.current().Text() != name })
}

func (f *File) noteCurrent(s *source) {
	if name := s.current().Text(); name != "" && !slices.Contains(f.everCurrent[name], s) {
		f.everCurrent[name] = append(f.everCurrent[name], s)
	}
}

// clearCurrent leaves no context current in any file, or a later file's would take over.
func (t *transaction) clearCurrent() {
	for _, s := range t.sources {
		if s.current().Text() != "" {
			t.setCurrent(s, "")
		}
	}
}

// A route is a context with its cluster and user. The user is absent if the context
// names none.
type route struct{ context, cluster, user entry }

// entries returns those that are not absent, in the order of kubectl's files.
func (r route) entries() []entry {
	if r.user.item == nil {
		return []entry{r.cluster, r.context}
	}
	return []entry{r.cluster, r.context, r.user}
}

// findContext takes an empty name for the only context.
func (f *File) findContext(name string) (route, error) {
	if err := f.ready(); err != nil {
		return route{}, err
	}
	if name == "" {
		contexts := f.inForce(contextKind)
		if len(contexts) == 0 {
			return route{}, f.first().root().Problem(safecfg.ErrNotFound, "the file has no context", "add one")
		}
		if name = contexts[0].name(); len(contexts) > 1 {
			return route{}, contexts[0].item.Parent().Problem(ErrAmbiguous,
				"there are several contexts: "+quoteNames(namesOf(contexts)), "name one; current-context is not trusted")
		}
	}
	context, err := f.find(ref{contextKind, name})
	if err != nil {
		return route{}, err
	}
	p := context.pairing()
	found := route{context, f.get(p.cluster), entry{kind: userKind}}
	if p.user.name != "" {
		found.user = f.get(p.user)
	}
	return found, cmp.Or(f.dangling(context).Err(), f.checkUnique(p.cluster), f.checkUnique(found.user.ref()))
}
