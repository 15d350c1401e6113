package controlplane

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// newlyExposing returns the mounts that let the container write to keys or devices
// that it could not write to before.
func (ch change) newlyExposing() []Mount {
	now, had := ch.after.exposingMounts(), map[string]bool{}
	if len(now) == 0 {
		return nil
	}
	for _, m := range ch.before.exposingMounts() {
		had[m.cleanHostPath()] = true
	}
	return slices.DeleteFunc(now, func(m Mount) bool { return hasAncestor(had, m.cleanHostPath()) })
}

// exposingMounts returns the writable mounts that hold keys or devices of the host.
func (p *process) exposingMounts() []Mount {
	var writable []Mount
	for m := range p.mounts.All {
		if m.HostPath != "" && !m.ReadOnly {
			writable = append(writable, m)
		}
	}
	if len(writable) == 0 {
		return nil
	}
	// All that is inside these is guarded.
	trees := map[string]bool{
		"/dev": true, "/proc": true, "/sys": true, "/root/.ssh": true, "/etc/ssl/private": true, "/etc/pki/tls/private": true,
		"/etc/kubernetes/pki": true, "/etc/kubernetes/manifests": true, "/var/lib/kubelet/pki": true, "/var/lib/kubelet/pods": true,
	}
	if p.base.Program != Etcd {
		trees["/var/lib/etcd"] = true
	}
	above := map[string]bool{}
	for _, file := range slices.AppendSeq(p.keyFiles(), maps.Keys(trees)) {
		for top := range ancestors(file) {
			above[top] = true
		}
	}
	return slices.DeleteFunc(writable, func(m Mount) bool {
		top := m.cleanHostPath()
		return !above[top] && !hasAncestor(trees, top)
	})
}

// keyFiles returns where on the host kubeadm's credentials are, and the program's own.
func (p *process) keyFiles() []string {
	var files []string
	for _, name := range [...]string{"admin", "super-admin", "kubelet", "controller-manager", "scheduler"} {
		files = append(files, "/etc/kubernetes/"+name+".conf")
	}
	for f := range p.files {
		isSecret := func(word string) bool { return strings.Contains(f.Flag, word) }
		if path.IsAbs(f.HostPath) && slices.ContainsFunc([]string{"key", "kubeconfig", "token-auth", "encryption"}, isSecret) {
			files = append(files, f.HostPath)
		}
	}
	return files
}

func hasAncestor(set map[string]bool, p string) bool {
	for top := range ancestors(p) {
		if set[top] {
			return true
		}
	}
	return false
}
