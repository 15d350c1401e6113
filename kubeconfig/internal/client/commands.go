package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/privatedir"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Commands makes commands that reach one context, and keeps their private files
// until it is closed. It is safe for concurrent use.
type Commands struct {
	Kubeconfig *yamledit.Doc // with only that context; a pointer, which fmt does not follow
	Namespace  string
	HasPlugin  bool

	mu      sync.Mutex
	dir     *privatedir.Dir // made for the first command
	cancels []context.CancelFunc
	closed  bool
}

// New returns a command with a copy of the kubeconfig to itself.
func (c *Commands) New(ctx context.Context, name string, args []string) (*exec.Cmd, error) {
	policy, err := pluginPolicy()
	if err != nil && c.HasPlugin {
		return nil, fmt.Errorf("the kuberc may forbid this user's plugin, but cannot be read: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open(); err != nil {
		return nil, err
	}
	kubeconfig, kuberc := filepath.Join(c.dir.Path, fmt.Sprint("config-", len(c.cancels))), noKuberc
	err = os.WriteFile(kubeconfig, []byte(c.Kubeconfig.Source()), 0o600)
	if policy != nil {
		kuberc = kubeconfig + ".kuberc"
		err = errors.Join(err, os.WriteFile(kuberc, policy, 0o600))
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	c.cancels = append(c.cancels, cancel)

	// The variable is enough, but the flag survives a caller who replaces Env.
	if toolOf(name).takesKubeconfigFlag(args) {
		args = append([]string{"--kubeconfig=" + kubeconfig}, args...)
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), choosesTarget),
		"KUBECONFIG="+kubeconfig,
		"KUBECACHEDIR="+filepath.Join(c.dir.Path, "cache"),
		"KUBERC="+kuberc,
		"HELM_NAMESPACE="+c.Namespace,
	)
	c.dir.Share(cmd)
	return cmd, nil
}

func (c *Commands) open() error {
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
		return problem.New(safecfg.ErrInvalidValue, "",
			fmt.Sprintf("clients would read the temporary directory %q as a list of files", parent), "set TMPDIR to another")
	}
	c.dir, err = privatedir.New(parent)
	return err
}

// Close ends the commands, and removes their files unless a process still uses them.
func (c *Commands) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.cancels {
		cancel()
	}
	c.cancels, c.closed = nil, true
	return c.dir.Close()
}

// choosesTarget reports whether a variable, given as NAME=value, can choose a client's
// server, user or namespace. The rest stay, as exec plugins need them.
func choosesTarget(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=") // Windows ignores case
	switch name {
	case "KUBECONFIG", "KUBECACHEDIR", "KUBERC", "KUBECTL_KUBERC", "HELM_NAMESPACE", "POD_NAMESPACE",
		"KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT":
		return true
	}
	return strings.HasPrefix(name, "HELM_KUBE")
}
