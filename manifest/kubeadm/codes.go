package kubeadm

import "github.com/safecfg/safecfg"

// The codes that callers branch on, with [errors.Is], beside those of package manifest.
const (
	ErrPerNode     safecfg.Code = "per-node-value"       // one node's value in what all nodes share
	ErrNoAddress   safecfg.Code = "no-advertise-address" // kubeadm would take the default route's address
	ErrDefault     safecfg.Code = "kubeadm-default"      // kubeadm adds this flag or mount by itself
	ErrUnsupported safecfg.Code = "unsupported"          // this version of the configuration cannot say that
)
