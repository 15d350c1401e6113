package controlplane

import (
	"path"
	"slices"
	"strings"
)

// hostInternals returns the directories in which any write gives control of the node.
func hostInternals() []string {
	return []string{
		"/dev", "/proc", "/sys", "/boot", "/root/.ssh", "/root/.kube", "/etc/ssh", "/etc/ssl", "/etc/pki", "/etc/systemd",
		"/etc/kubernetes/pki", "/etc/kubernetes/manifests", "/var/lib/kubelet/pki", "/var/lib/kubelet/pods",
		"/run/containerd", "/run/crio", "/var/run/containerd", "/var/run/crio",
	}
}

// checkWritableMounts refuses to let the container write to keys or devices that it
// could not write to before.
func (ch *change) checkWritableMounts() {
	writable := func(m *Mount) bool { return m.HostPath != "" && !m.ReadOnly }
	had := map[string]bool{}
	for _, m := range ch.before.mounts.all {
		if writable(m) {
			had[resolve("", m.HostPath)] = true
		}
	}
	var guarded map[string]bool
	for _, m := range ch.after.mounts.all {
		top := resolve("", m.HostPath)
		if !writable(m) || hasAncestor(had, top) {
			continue
		}
		if guarded == nil {
			guarded = ch.after.guardedPaths()
		}
		if guarded[top] || slices.ContainsFunc(hostInternals(), func(dir string) bool { return within(top, dir) }) {
			ch.refuse("", ErrOpenAccess, "the mount "+m.Name+" would let the container write to keys or devices of the host",
				"make it read-only or choose a directory of its own, such as /var/log/kubernetes")
		}
	}
}

func hasAncestor(set map[string]bool, p string) bool {
	for top := range ancestors(p) {
		if set[top] {
			return true
		}
	}
	return false
}

// guardedPaths returns the host's keys and devices, and every directory above one.
func (p *process) guardedPaths() map[string]bool {
	paths := append(hostInternals(), "/etc/kubernetes/admin.conf", "/etc/kubernetes/super-admin.conf", "/etc/kubernetes/kubelet.conf")
	if p.base.Program != Etcd {
		paths = append(paths, "/var/lib/etcd")
	}
	for _, f := range p.files() {
		if f.Read && path.IsAbs(f.HostPath) && !strings.HasPrefix(f.Flag, "audit-") {
			paths = append(paths, f.HostPath)
		}
	}
	guarded := map[string]bool{}
	for _, file := range paths {
		for top := range ancestors(file) {
			guarded[top] = true
		}
	}
	return guarded
}
