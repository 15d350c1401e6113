package podyaml

import (
	"net/netip"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Dialect returns the YAML that kubeadm writes, in which a flag goes by its name.
func Dialect() yamledit.Dialect {
	dialect := yamledit.Kubernetes()
	dialect.LikeKubeadm = true
	dialect.Label = func(item *yamledit.Node) string {
		spelling, _, _ := strings.Cut(item.Text(), "=")
		if name, isFlag := strings.CutPrefix(spelling, "--"); isFlag && names.IsFlag(name) {
			return spelling
		}
		return item.Get("name").Text()
	}
	return dialect
}

// SortsFlags reports whether the kubeadm of a release sorts extra arguments in among
// its own, and repeats by value. Later ones append them as given. An unknown release
// may sort, and so may the kubeadm that installs an etcd before 3.6.8.
//
// The change is kubernetes/kubernetes#135400. Its backports, #135850 to #135853,
// first shipped in the patch releases of February 2026.
func SortsFlags(v release.Version) bool {
	if v.Major == 3 {
		return v.Minor < 6 || v.Minor == 6 && v.Patch < 8
	}
	switch v.Minor {
	case 32:
		return v.Patch < 12
	case 33:
		return v.Patch < 8
	case 34:
		return v.Patch < 4
	case 35:
		return v.Patch < 1
	}
	return v.Minor < 32
}

// IdentityFlags returns the flags that set one node's program apart from another's.
// The controller manager and the scheduler have --bind-address too, while that is an
// address that other nodes can reach.
func IdentityFlags(p controlplane.Program) []string {
	switch p {
	case controlplane.APIServer:
		return []string{"advertise-address", "secure-port"}
	case controlplane.ControllerManager, controlplane.Scheduler:
		return []string{"secure-port"}
	case controlplane.Etcd: // with a config file it ignores all the others
		return []string{
			"advertise-client-urls", "config-file", "initial-advertise-peer-urls", "initial-cluster",
			"listen-client-urls", "listen-peer-urls", "name",
		}
	}
	return nil
}

// CanAdvertise reports whether other nodes could reach a server at this address.
func CanAdvertise(address netip.Addr) bool { return address.Zone() == "" && address.IsGlobalUnicast() }
