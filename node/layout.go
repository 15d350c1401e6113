package node

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

// Where kubeadm and its packages put a node's files.
const (
	kubernetesDir = "/etc/kubernetes"
	manifestsDir  = kubernetesDir + "/manifests"
	kubeletConfig = "/var/lib/kubelet/config.yaml"
)

// programs lists each program after those that it needs.
func programs() []controlplane.Program {
	return []controlplane.Program{controlplane.Etcd, controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler}
}

func kubeconfigs() []string {
	return []string{
		kubernetesDir + "/admin.conf", kubernetesDir + "/super-admin.conf", kubernetesDir + "/kubelet.conf",
		kubernetesDir + "/controller-manager.conf", kubernetesDir + "/scheduler.conf",
	}
}

// kubeletFlagFiles lists the files from which systemd gives the kubelet its flags,
// the strongest last.
func kubeletFlagFiles() []string {
	return []string{"/var/lib/kubelet/kubeadm-flags.env", "/etc/default/kubelet", "/etc/sysconfig/kubelet"}
}

// A layout finds a node's files on this machine.
type layout struct {
	root    string // absolute, with links followed
	kubeadm string // the kubeadm configuration, or "" if there is none
}

func (n Node) layout() (layout, error) {
	root, err := filepath.Abs(n.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if info, statErr := os.Stat(root); n.Root == "" || cmp.Or(err, statErr) != nil || !info.IsDir() {
		return layout{}, problemIn(n.Root, "", safecfg.ErrInvalidValue, "the node's root is not a directory",
			"name the directory that holds its etc/kubernetes, which on the node itself is /")
	}
	l := layout{root: root}
	candidates := l.usualKubeadmConfigs()
	if name := n.KubeadmConfig; path.IsAbs(name) {
		candidates = []string{l.path(name), name}
	} else if name != "" {
		candidates = []string{name, l.path(name)}
	}
	if i := slices.IndexFunc(candidates, exists); i >= 0 {
		l.kubeadm = candidates[i]
	} else if n.KubeadmConfig != "" {
		return l, problemIn(n.KubeadmConfig, "", ErrMissingFile, "there is no such kubeadm configuration", "check its path")
	}
	return l, nil
}

func (l layout) usualKubeadmConfigs() []string {
	return []string{l.path(kubernetesDir + "/kubeadm.yaml"), l.path(kubernetesDir + "/kubeadm-config.yaml")}
}

// path returns where the node's file is on this machine. Links cannot lead out of
// the root: they are followed as the node itself would follow them.
func (l layout) path(name string) string {
	if filepath.Dir(l.root) != l.root {
		if inside, err := securejoin.SecureJoin(l.root, name); err == nil {
			return inside
		}
	}
	return filepath.Join(l.root, path.Clean("/"+name)) // if it could not be followed, opening it says why
}

func (l layout) manifest(program controlplane.Program) string {
	return l.path(manifestsDir + "/" + string(program) + ".yaml")
}

// program returns the name of the static pod whose manifest file is, or "".
func (l layout) program(file string) controlplane.Program {
	if file == l.kubeadm {
		return ""
	}
	if isSame(filepath.Dir(file), l.path(manifestsDir)) {
		return controlplane.Program(strings.TrimSuffix(filepath.Base(file), ".yaml"))
	}
	for _, program := range programs() { // it may be a link to elsewhere
		if isSame(file, l.manifest(program)) {
			return program
		}
	}
	return ""
}

func isSame(a, b string) bool {
	aInfo, aErr := os.Stat(a)
	bInfo, bErr := os.Stat(b)
	return aErr == nil && bErr == nil && os.SameFile(aInfo, bInfo)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !os.IsNotExist(err)
}
