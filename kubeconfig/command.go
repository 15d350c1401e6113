package kubeconfig

import (
	"context"
	"os/exec"

	"github.com/safecfg/safecfg/internal/problem"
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
// such as timeout; so do sudo and ssh, which drop the environment, and env if it
// touches the pin's variables. Another program's flags are its own, except
// --kubeconfig, --context, --kube-context and --server. A pin is no sandbox:
// --all-namespaces, and a manifest that names its namespace, work as usual.
func (t *Target) Command(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	if err := t.ready(); err != nil {
		return nil, err
	}
	if err := t.file.unlessAllowed(problem.Of(client.CheckArgs(name, args, t.namespace))); err != nil {
		return nil, err
	}
	return t.commands.New(ctx, name, args)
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
	return t.commands.Close()
}
