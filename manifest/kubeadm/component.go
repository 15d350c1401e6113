package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Component is one program's part of the ClusterConfiguration, as the command that
// kubeadm will make of it. Its verbs write extraArgs, extraVolumes and extraEnvs.
// They see kubeadm's own flags and mounts too, so adding to a list keeps the default
// items, and a file under certificatesDir needs no mount. A flag whose value only
// the node can tell reads as absent.
//
// An edit fails with
//   - [ErrPerNode] if it would give every node one node's address, port or name;
//   - [ErrDefault] if it removes a flag or a mount that kubeadm would add again;
//   - [ErrUnsupported] if it needs extraVolumes for etcd, or extraEnvs before v1beta4;
//   - [controlplane.ErrRepeatedFlag] if kubeadm would drop or reorder a flag's repeats:
//     v1beta2 and v1beta3 hold one value a flag, and kubeadm sorts repeats before
//     1.32.12, 1.33.8, 1.34.4 and 1.35.1.
type Component struct {
	*controlplane.Command
	file *File
}

// Component returns a program's part of the ClusterConfiguration. If the file has
// none, the methods fail with [safecfg.ErrNotFound].
func (f *File) Component(program controlplane.Program) Component {
	if f.inner() == nil {
		return Component{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.commands == nil {
		f.commands = map[controlplane.Program]*controlplane.Command{}
	}
	if f.commands[program] == nil {
		f.commands[program] = controlplane.FromContainer(f.container(program))
	}
	return Component{f.commands[program], f}
}

// APIServer is short for Component([controlplane.APIServer]).
func (f *File) APIServer() Component { return f.Component(controlplane.APIServer) }

// ResetFlag removes a flag from extraArgs, so that kubeadm's own value holds, if it has one.
func (c Component) ResetFlag(name string) error {
	if _, err := c.Flag(name); err != nil {
		return err
	}
	return c.file.edit(func(config) error {
		s, err := c.file.section(c.Program())
		if err != nil {
			return err
		}
		return s.extraArgs.set(arg{name: name}.flag(), nil)
	})
}

// reload reads anew the commands that have been handed out.
func (f *File) reload() {
	for program, command := range f.commands {
		controlplane.Reset(command, f.container(program))
	}
}

func (f *File) section(program controlplane.Program) (*section, error) {
	c, err := f.withCluster()
	if !slices.Contains(programs, program) {
		err = cmp.Or[error](f.inner().Ready(), problem.New(safecfg.ErrInvalidValue, "", "the program is no part of the control plane",
			"name kube-apiserver, kube-controller-manager, kube-scheduler or etcd"))
	}
	if err != nil {
		return &section{file: f, unreadable: err}, err
	}
	s := newSection(c.pod(program, c.identity()))
	s.file = f
	return s, s.unreadable
}

func (f *File) container(program controlplane.Program) controlplane.Container {
	s, err := f.section(program)
	if err != nil {
		return controlplane.Container{Program: program, Origin: s.origin()}
	}
	s.words = slices.DeleteFunc(s.words, func(a arg) bool { return a.node == nil && strings.Contains(a.value, unknown) })
	return s.container()
}
