package kubeconfig

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig/internal/client"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A Target is one server, user and namespace, as a kubeconfig had them when [Pin]
// read it. Later changes to that file, and to the certificates that it names, do
// not move the Target; only a token file is read afresh. Nothing is written back,
// not even a token that an auth-provider renews. It is safe for concurrent use.
type Target struct {
	context, server, user, namespace string

	file     *File // holds nothing else
	commands *client.Commands
}

// A PinOption adjusts [Pin]. An empty argument is refused, as it is most likely a
// variable that was never set.
type PinOption func(t *Target, cluster entry) error

// ExpectServer makes Pin fail with [ErrWrongServer] unless the context leads to
// the server at url. Letter case, a default port and a final slash do not count.
func ExpectServer(url string) PinOption {
	return func(t *Target, cluster entry) error {
		_, err := serverurl.ParseStrictly(url)
		if err != nil || serverurl.Normalize(url) == cluster.server() || cluster.source.Allows(ErrWrongServer) {
			return err
		}
		return cluster.at("server").Problem(ErrWrongServer,
			fmt.Sprintf("the server is %s, not %s", t.server, url), "name the context or the file that leads there")
	}
}

// InNamespace pins this namespace in place of the context's.
func InNamespace(namespace string) PinOption {
	return func(t *Target, _ entry) error {
		if t.namespace = namespace; namespace == "" {
			return invalid("the namespace to pin is empty", "name it, or leave the option out")
		}
		return checkNamespace(namespace)
	}
}

// Pin is [Load] followed by [File.Pin].
func Pin(path, context string, opts ...PinOption) (*Target, error) {
	f, err := Load(path)
	if err != nil {
		return nil, err
	}
	return f.Pin(context, opts...)
}

// Pin returns the target that a context leads to. The context may be empty only if
// the file has exactly one: current-context is never trusted. The namespace is the
// context's, or else "default".
//
// Pin refuses a context that has no user or would go anonymous over HTTPS, one in
// whose entries [File.Check] finds an error, and one that a list joins with another
// cluster's credentials. For a kubeconfig from [Parse] it also refuses local files
// and plugins. It connects to nothing and writes nothing.
func (f *File) Pin(context string, opts ...PinOption) (*Target, error) {
	r, err := f.findContext(context)
	if err != nil {
		return nil, err
	}
	t := &Target{
		context: r.context.name(), server: shape.ShowURL(r.cluster.text("server")), user: r.user.name(),
		namespace: cmp.Or(r.context.text("namespace"), "default"),
	}
	for _, opt := range opts {
		if opt != nil {
			err = errors.Join(err, opt(t, r.cluster))
		}
	}
	if err = cmp.Or(err, f.unlessAllowed(f.checkAccess(r))); err != nil {
		return nil, err
	}
	var p patch
	p.text(t.namespace, "namespace") // written out, it leaves no room for that of a pod
	if t.file, err = f.extract(r, map[kind]patch{contextKind: p}); err != nil {
		return nil, err
	}
	if _, err := t.RESTConfig(); err != nil {
		return nil, err
	}
	t.commands = &client.Commands{Kubeconfig: t.file.first().Doc, Namespace: t.namespace, HasPlugin: r.user.has("exec")}
	return t, nil
}

// checkAccess finds what keeps a context from reaching its server as its user.
func (f *File) checkAccess(r route) problem.List {
	server := r.cluster.text("server")
	_, err := serverurl.Parse(server, "https", "http")
	c := checker{found: placeAt(r.cluster.at("server"), err)}
	for _, e := range r.entries() {
		c.found.Add(e.source.untrustedUses(e.item)...)
		c.credentials(e)
	}
	if (r.user.item == nil || serverurl.IsHTTPS(server) && r.user.anonymous()) && !f.first().Allows(ErrAnonymous) {
		c.found.Add(r.context.at("user").Problem(ErrNoUser, "the context has no credentials", "give it a user that has some; allow the code anonymous if it is meant to have none"))
	}
	return c.found
}

// Context returns the name of the pinned context.
func (t *Target) Context() string { return t.context }

// Server returns the URL of the pinned server.
func (t *Target) Server() string { return t.server }

// User returns the name of the pinned user's entry.
func (t *Target) User() string { return t.user }

// Namespace returns the pinned namespace. A [rest.Config] has none, so pass this
// to the clients that are made from one.
func (t *Target) Namespace() string { return t.namespace }

// String returns "SERVER as USER in namespace NAMESPACE".
func (t Target) String() string {
	return fmt.Sprintf("%s as %s in namespace %s", t.server, t.user, t.namespace)
}

// Format prints [Target.String] for every verb.
func (t Target) Format(s fmt.State, verb rune) {
	if verb != 'q' {
		verb = 's'
	}
	fmt.Fprintf(s, fmt.FormatString(s, verb), t.String())
}

// MarshalText returns [Target.String], for JSON and logs.
func (t Target) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// RESTConfig returns a new client configuration for the target. It never falls
// back to the environment, the home directory, localhost or a pod's own cluster.
// As with any Go client, HTTPS_PROXY can choose the route to the server, unless
// the cluster has a proxy of its own.
func (t *Target) RESTConfig() (*rest.Config, error) {
	if err := t.ready(); err != nil {
		return nil, err
	}
	if _, err := t.file.get(ref{userKind, t.user}).token(); err != nil {
		return nil, err
	}
	config, err := t.file.Config()
	if err != nil {
		return nil, err
	}
	// Unlike the deferred loader, this one has no defaults to fall back to.
	restConfig, err := clientcmd.NewNonInteractiveClientConfig(*config, t.context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, t.file.whyUnusable()
	}
	return restConfig, nil
}

func (t *Target) ready() error {
	if t == nil || t.file == nil {
		return invalid("the target leads nowhere", "get one from Pin")
	}
	return nil
}
