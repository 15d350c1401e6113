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
