package kubeconfig

import (
	"cmp"
	"fmt"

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
	r := ref{contextKind, name}
	old, err := f.lookup(r)
	if err != nil {
		return err
	}
	if c.Cluster == "" && !old.has("cluster") {
		return f.problemAt(r, safecfg.ErrInvalidValue,
			fmt.Sprintf("the context names no cluster (clusters: %s)", listNames(f.names(clusterKind))), "name one")
	}
	cluster, err := f.find(ref{clusterKind, cmp.Or(c.Cluster, old.text("cluster"))})
	if err != nil {
		return err
	}
	user, err := f.userFor(r, c, old, cluster)
	if err != nil {
		return err
	}
	var p patch
	p.text(cluster.name(), "cluster")
	p.text(c.Namespace, "namespace")
	p.text(user.name(), "user")
	return f.set(r, p)
}

// userFor returns the user that the context r is to have. It may be absent.
func (f *File) userFor(r ref, c Context, old, cluster entry) (entry, error) {
	if c.User != "" {
		user, err := f.find(ref{userKind, c.User})
		if err == nil && c.Identity != "" && f.profile(c.User).identity != c.Identity {
			err = f.problemAt(r, ErrNoUser, fmt.Sprintf("user %q is %q, not %q", c.User, f.profile(c.User).identity, c.Identity), "name another user")
		}
		return user, err
	}
	mayHaveNone := c.Identity == "" && !old.has("user") && (old.text("cluster") == cluster.name() || f.first().Allows(ErrAnonymous))
	if mayHaveNone && c.Cluster == "" && c.Namespace != "" {
		return entry{}, nil
	}
	search := &choice{file: f, old: old, cluster: cluster, identity: c.Identity}
	switch names := search.candidates(); {
	case len(names) == 1:
		return f.find(ref{userKind, names[0]})
	case len(names) > 1:
		return entry{}, f.problemAt(r, ErrAmbiguous, fmt.Sprintf("several users fit %s: %s", cluster.ref(), listNames(names)), "name the user, or its identity")
	case mayHaveNone:
		return entry{}, nil
	}
	return entry{}, f.problemAt(r, ErrNoUser, search.whyNone(), "add a user for this cluster, or name the user if you are sure of it")
}

// Use makes a context the current one. An empty name leaves none current, in any
// file of a list.
func (f *File) Use(context string) error {
	return f.atomically(func() error {
		if context == "" {
			return f.renameCurrent("", "")
		}
		if _, _, _, err := f.findContext(context); err != nil || context == f.current().Text() {
			return err
		}
		return f.first().setCurrent(context)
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

// renameCurrent rewrites each file's current-context if it is from, or if from is empty.
func (f *File) renameCurrent(from, to string) error {
	for _, s := range f.sources {
		if name := s.current().Text(); name != "" && name == cmp.Or(from, name) {
			if err := s.setCurrent(to); err != nil {
				return err
			}
		}
	}
	return nil
}

// onlyContext returns the name of the file's one context.
func (f *File) onlyContext() (string, error) {
	switch names := f.names(contextKind); len(names) {
	case 0:
		return "", f.first().root().Problem(safecfg.ErrNotFound, "the file has no context", "add one")
	case 1:
		return names[0], nil
	default:
		return "", f.get(ref{contextKind, names[0]}).item.Parent().Problem(ErrAmbiguous,
			"there are several contexts: "+listNames(names), "name one; current-context is not trusted")
	}
}

// findContext returns a context with its cluster and user. The user is absent if
// the context names none. An empty name stands for the only context.
func (f *File) findContext(name string) (context, cluster, user entry, err error) {
	if name == "" && f.ready() == nil {
		if name, err = f.onlyContext(); err != nil {
			return context, cluster, user, err
		}
	}
	if context, err = f.find(ref{contextKind, name}); err == nil {
		err = f.dangling(context).Err()
	}
	if err == nil {
		cluster, err = f.find(context.refersTo(clusterKind))
	}
	if user = (entry{kind: userKind}); err == nil && context.has("user") {
		user, err = f.find(context.refersTo(userKind))
	}
	return context, cluster, user, err
}
