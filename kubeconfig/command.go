package kubeconfig

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/privatedir"
	"github.com/safecfg/safecfg/kubeconfig/internal/client"
)

// Command returns a command that runs kubectl, oc or helm against the target.
// Another program, such as a script that calls them, is pinned through its
// environment.
//
// The command reads a private kubeconfig (mode 0600) that holds the target and
// nothing else, and has a private discovery cache. Its environment is this
// process's, less all that could steer it elsewhere; of a kuberc, only the policy on
// plugins applies. To add a variable or a file, append to the command's Env or
// ExtraFiles. No credential is on the command line. Each command has its own copy
// until [Target.Close], so one that switches context or project does not move the next.
//
// A client's arguments that choose another server, user or namespace, such as
// --server, --context, --as and -n, fail with [ErrRetarget], also behind a wrapper
// such as timeout; so do sudo and ssh, which drop the environment. Another
// program's flags are its own, except --kubeconfig, --context, --kube-context and
// --server. A pin is no sandbox: --all-namespaces, and a manifest that names its
// namespace, work as usual.
func (t *Target) Command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	if err := t.ready(); err != nil {
		return nil, err
	}
	if err := t.file.unlessAllowed(problemsIn(client.CheckArgs(name, args, t.namespace))); err != nil {
		return nil, err
	}
	policy, err := client.PluginPolicy()
	if err != nil && t.file.get(ref{userKind, t.user}).has("exec") {
		return nil, fmt.Errorf("the kuberc may forbid this user's plugin, but cannot be read: %w", err)
	}

	c := t.commands
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open(); err != nil {
		return nil, err
	}
	kubeconfig, kuberc := filepath.Join(c.dir.Path, fmt.Sprint("config-", len(c.cancels))), client.NoKuberc
	err = os.WriteFile(kubeconfig, []byte(t.file.first().Doc.Source()), privateMode)
	if policy != nil {
		kuberc = kubeconfig + ".kuberc"
		err = errors.Join(err, os.WriteFile(kuberc, policy, privateMode))
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	c.cancels = append(c.cancels, cancel)

	// The variable is enough, but the flag survives a caller who replaces Env.
	cmd := exec.CommandContext(ctx, name, client.WithKubeconfig(name, args, kubeconfig)...)
	cmd.Env = client.Environment(kubeconfig, filepath.Join(c.dir.Path, "cache"), kuberc, t.namespace)
	c.dir.Share(cmd)
	return cmd, nil
}

// Close kills the target's commands that still run, keeps the rest from starting,
// and removes their private files. A client that found its kubeconfig gone would
// fall back to localhost, so if a command has left a process running, the files stay.
// The next target that makes a command removes them once they are unused, and also
// those of a program that was killed.
//
// Close does not affect [Target.RESTConfig], and may be called more than once.
func (t *Target) Close() error {
	if t == nil || t.commands == nil {
		return nil
	}
	c := t.commands
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.cancels {
		cancel()
	}
	c.cancels, c.closed = nil, true
	return c.dir.Close()
}

// commands holds what a target's commands need until it is closed.
type commands struct {
	mu      sync.Mutex
	dir     *privatedir.Dir // made for the first
	cancels []context.CancelFunc
	closed  bool
}

func (c *commands) open() (err error) {
	switch {
	case c.closed:
		return fmt.Errorf("the target was closed: %w", fs.ErrClosed)
	case c.dir != nil:
		return nil
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	if strings.ContainsRune(parent, filepath.ListSeparator) {
		return invalid(fmt.Sprintf("clients would read the temporary directory %q as a list of files", parent), "set TMPDIR to another")
	}
	c.dir, err = privatedir.New(parent)
	return err
}
