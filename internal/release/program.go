package release

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Program is a part of Kubernetes, by the name of its executable. The empty
// Program is any other.
type Program string

// The programs of the control plane.
const (
	APIServer         Program = "kube-apiserver"
	ControllerManager Program = "kube-controller-manager"
	Scheduler         Program = "kube-scheduler"
	Etcd              Program = "etcd"
)

// The programs of a node, of which only the feature gates are known, and the names and
// types of the kubelet's flags.
const (
	Kubelet Program = "kubelet"
	Proxy   Program = "kube-proxy"
)

// ProgramNamed returns the control-plane Program with the given name, or "".
func ProgramNamed(name string) Program {
	switch p := Program(name); p {
	case APIServer, ControllerManager, Scheduler, Etcd:
		return p
	}
	return ""
}

// Canonical returns the name under which p knows a flag: the Kubernetes programs
// take underscores for dashes. So do we for etcd, which would refuse them.
func (p Program) Canonical(flag string) string {
	if p == "" {
		return flag
	}
	return strings.ReplaceAll(flag, "_", "-")
}

// Variable returns the environment variable that etcd reads in the place of a
// flag. For other programs it returns "".
func (p Program) Variable(flag string) string {
	if p != Etcd {
		return ""
	}
	return "ETCD_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// A Version is a release of Kubernetes, whose Major is 1, or of etcd, whose Major
// is 3. The zero Version is unknown.
type Version struct{ Major, Minor, Patch int }

var versionPattern = lazy.Regexp(`^v?([13])\.(\d{1,3})(?:\.(\d{1,3}))?(?:$|[-+_])`)

// ParseVersion reads an image tag or a kubernetesVersion, such as v1.30.3-eks-1,
// 3.6.5-0 or 1.37. Any other text gives the zero Version.
func ParseVersion(s string) Version {
	m := versionPattern().FindStringSubmatch(s)
	if m == nil {
		return Version{}
	}
	major, _ := strconv.Atoi(m[1]) // the pattern admits only digits
	minor, _ := strconv.Atoi(m[2])
	patch, _ := strconv.Atoi(m[3])
	return Version{major, minor, patch}
}

// ParseKubernetes is [ParseVersion] for a release of Kubernetes that a caller states.
func ParseKubernetes(name string) (Version, error) {
	if v := ParseVersion(name); v.Major == 1 {
		return v, nil
	}
	return Version{}, problem.New(safecfg.ErrInvalidValue, "", strconv.Quote(name)+" is not a release of Kubernetes", "give one such as 1.37 or v1.37.2")
}

// String returns the minor release, as in 1.30.
func (v Version) String() string { return strconv.Itoa(v.Major) + "." + strconv.Itoa(v.Minor) }

// Known reports whether v is a release.
func (v Version) Known() bool { return v.Minor > 0 }

// AtLeast reports whether v has the given minor number or a later one. An unknown
// version counts as the newest.
func (v Version) AtLeast(minor int) bool { return !v.Known() || v.Minor >= minor }

// Etcd returns the minor release of etcd that kubeadm v installs. It returns v
// itself if that is unknown, or a release of etcd.
func (v Version) Etcd() Version {
	switch {
	case v.Major != 1:
		return v
	case v.Minor < 22:
		return Version{Major: 3, Minor: 4}
	case v.Minor < 34:
		return Version{Major: 3, Minor: 5}
	case v.Minor < 37:
		return Version{Major: 3, Minor: 6}
	case v.Minor == 37:
		return Version{Major: 3, Minor: 7}
	}
	return Version{}
}

// own returns v as a release of p.
func (p Program) own(v Version) Version {
	switch {
	case p == Etcd:
		return v.Etcd()
	case v.Major != 1:
		return Version{}
	}
	return v
}
