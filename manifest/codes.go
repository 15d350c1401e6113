package manifest

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

// The codes of a pod. Test for one with [errors.Is].
const (
	ErrIdentity     safecfg.Code = "identity"      // the edit would change the node's identity
	ErrAddressDrift safecfg.Code = "address-drift" // the places that hold the identity disagree
	ErrInvalidPod   safecfg.Code = "invalid-pod"   // the kubelet would drop the pod, or it cannot work
	ErrProbeDenied  safecfg.Code = "probe-denied"  // the program would turn its own probes away
	ErrShellScript  safecfg.Code = "shell-script"  // the flags are inside a shell script
	ErrDuplicatePod safecfg.Code = "duplicate-pod" // another file in the directory defines the same pod
)

// The codes of package controlplane that a manifest gives most. It can give all.
const (
	ErrFatalFlag        = controlplane.ErrFatalFlag
	ErrFlagVersion      = controlplane.ErrFlagVersion
	ErrRepeatedFlag     = controlplane.ErrRepeatedFlag
	ErrNotMounted       = controlplane.ErrNotMounted
	ErrAmbiguousCommand = controlplane.ErrAmbiguousCommand
)
