package manifest

import "github.com/safecfg/safecfg/controlplane"

// Program is [controlplane.Program].
type Program = controlplane.Program

// Mount is [controlplane.Mount].
type Mount = controlplane.Mount

// PathType is [controlplane.PathType].
type PathType = controlplane.PathType

// OIDC is [controlplane.OIDC].
type OIDC = controlplane.OIDC

// Audit is [controlplane.Audit].
type Audit = controlplane.Audit

// The programs, and the path types that a control plane needs.
const (
	APIServer         = controlplane.APIServer
	ControllerManager = controlplane.ControllerManager
	Scheduler         = controlplane.Scheduler
	Etcd              = controlplane.Etcd

	PathFile              = controlplane.PathFile
	PathFileOrCreate      = controlplane.PathFileOrCreate
	PathDirectory         = controlplane.PathDirectory
	PathDirectoryOrCreate = controlplane.PathDirectoryOrCreate
	PathSocket            = controlplane.PathSocket
)

// Apply calls edit with the container's command, and writes the difference into the
// manifest. If either fails, nothing changes. Keep the command no longer than the call,
// and make no other edit of f during it.
//
// A flag that is there keeps its place, and a new flag or mount goes where kubeadm
// would put it. The call fails with [ErrIdentity] if it would change the node's
// identity, and an edit of a flag with [ErrShellScript] if that is inside a script.
func (f *File) Apply(edit func(*controlplane.Command) error) error { return f.command().Apply(edit) }

// Command returns a copy of the container's command.
func (f *File) Command() (*controlplane.Command, error) {
	p := f.current()
	if p.noFlags != nil {
		return nil, p.noFlags
	}
	return controlplane.FromContainer(p.describe(words(p.container)[p.start:])), nil
}

func (f *File) command() *controlplane.Command { return f.current().command }

// Program returns the part of the control plane that the container runs, or "" for
// any other pod. Such a pod can be edited too, but has no identity.
func (f *File) Program() Program { return f.command().Program() }

// The methods below are short for a call inside Apply. They are written out because
// those of an embedded Command would panic on a nil File.

// Flag is [controlplane.Command.Flag].
func (f *File) Flag(name string) ([]string, error) { return f.command().Flag(name) }

// Flags is [controlplane.Command.Flags].
func (f *File) Flags() (map[string][]string, error) { return f.command().Flags() }

// SetFlag is [controlplane.Command.SetFlag].
func (f *File) SetFlag(name string, values ...string) error {
	return f.command().SetFlag(name, values...)
}

// SetFlagIfAbsent is [controlplane.Command.SetFlagIfAbsent].
func (f *File) SetFlagIfAbsent(name string, values ...string) error {
	return f.command().SetFlagIfAbsent(name, values...)
}

// AppendFlag is [controlplane.Command.AppendFlag].
func (f *File) AppendFlag(name, value string) error { return f.command().AppendFlag(name, value) }

// SetFlagFromEnv is [controlplane.Command.SetFlagFromEnv].
func (f *File) SetFlagFromEnv(name, variable string) error {
	return f.command().SetFlagFromEnv(name, variable)
}

// RemoveFlag is [controlplane.Command.RemoveFlag].
func (f *File) RemoveFlag(name string) error { return f.command().RemoveFlag(name) }

// AddFlagItem is [controlplane.Command.AddFlagItem].
func (f *File) AddFlagItem(name, item string) error { return f.command().AddFlagItem(name, item) }

// RemoveFlagItem is [controlplane.Command.RemoveFlagItem].
func (f *File) RemoveFlagItem(name, item string) error { return f.command().RemoveFlagItem(name, item) }

// Mounts is [controlplane.Command.Mounts], in the order of the manifest.
func (f *File) Mounts() []Mount { return f.current().readMounts() }

// SetMount is [controlplane.Command.SetMount].
func (f *File) SetMount(m Mount) error { return f.command().SetMount(m) }

// RemoveMount is [controlplane.Command.RemoveMount].
func (f *File) RemoveMount(name string) error { return f.command().RemoveMount(name) }

// SetFileFlag is [controlplane.Command.SetFileFlag].
func (f *File) SetFileFlag(name, file string) error { return f.command().SetFileFlag(name, file) }

// RemoveFileFlag is [controlplane.Command.RemoveFileFlag].
func (f *File) RemoveFileFlag(name string) error { return f.command().RemoveFileFlag(name) }

// Env is [controlplane.Command.Env].
func (f *File) Env() []controlplane.Variable { return f.command().Env() }

// SetEnv is [controlplane.Command.SetEnv].
func (f *File) SetEnv(name, value string) error { return f.command().SetEnv(name, value) }

// RemoveEnv is [controlplane.Command.RemoveEnv].
func (f *File) RemoveEnv(name string) error { return f.command().RemoveEnv(name) }

// OIDC is [controlplane.Command.OIDC].
func (f *File) OIDC() (OIDC, error) { return f.command().OIDC() }

// SetOIDC is [controlplane.Command.SetOIDC].
func (f *File) SetOIDC(o OIDC) error { return f.command().SetOIDC(o) }

// RemoveOIDC is [controlplane.Command.RemoveOIDC].
func (f *File) RemoveOIDC() error { return f.command().RemoveOIDC() }

// Audit is [controlplane.Command.Audit].
func (f *File) Audit() (Audit, error) { return f.command().Audit() }

// SetAudit is [controlplane.Command.SetAudit].
func (f *File) SetAudit(a Audit) error { return f.command().SetAudit(a) }

// RemoveAudit is [controlplane.Command.RemoveAudit].
func (f *File) RemoveAudit() error { return f.command().RemoveAudit() }
