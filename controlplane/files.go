package controlplane

import (
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A FileFlag is a path that a flag points to.
type FileFlag struct {
	Flag     string
	Path     string // in the container; absolute
	HostPath string // empty if no host path is mounted there
	Mount    Mount  // that covers Path; zero if none does
	Read     bool   // the program needs the file to be there, unlike a log or its data
}

// Files returns the paths in the flags that the program heeds, in order. It leaves
// out those that depend on a variable of unknown value.
func (c *Command) Files() []FileFlag {
	if c.flagsReady() != nil {
		return nil
	}
	return c.process().files()
}

func (p *process) files() (files []FileFlag) {
	add := func(a release.Arg) {
		for _, file := range p.paths(a) {
			f := FileFlag{Flag: a.Name, Path: file, Read: p.access(a.Name) == readsFile}
			if m, hostPath := p.view.onHost(file); m != nil {
				f.Mount, f.HostPath = *m, hostPath
			}
			files = append(files, f)
		}
	}
	for a := range p.line.withValues {
		if p.access(a.name) != notAPath && p.heeds(a) {
			add(p.expand(a.name, a.value))
		}
	}
	if p.program() != release.Etcd {
		return files
	}
	for _, v := range p.env.all {
		if flag := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(v.Name, "ETCD_"), "_", "-")); !p.has(flag) && p.program().Variable(flag) == v.Name {
			add(p.setting(flag))
		}
	}
	return files
}

// paths returns the absolute paths in a flag that is known to hold some.
func (c *Command) paths(a release.Arg) []string {
	access := c.access(a.Name)
	if access == notAPath || a.Unknown || a.Value == "" || access == writesFile && a.Value == "-" {
		return nil
	}
	return convert(filesIn(a.Name, a.Value), func(file string) string { return resolve(c.base.WorkingDir, file) })
}

// HostPath returns where on the host a path in the container is, or "" if no host
// path is mounted there.
func (c *Command) HostPath(file string) string {
	if c == nil {
		return ""
	}
	_, hostPath := newView(c.mounts.all).onHost(resolve(c.base.WorkingDir, file))
	return hostPath
}

// filesIn returns the paths that a flag's value may hold.
func filesIn(name, value string) []string {
	if name != "tls-sni-cert-key" {
		return []string{value}
	}
	files, _, _ := strings.Cut(value, ":") // cert,key:domains
	return convert(strings.Split(files, ","), strings.TrimSpace)
}

// An access is what a program does with the path in a flag.
type access uint8

const (
	notAPath        access = iota
	readsFile              // and exits without it
	writesFile             // and creates it
	writesDirectory        // likewise
)

func (c *Command) access(flag string) access {
	if c.program() == "" {
		return notAPath
	}
	switch flag {
	case "audit-log-path", "log-file":
		return writesFile
	case "data-dir", "wal-dir", "cert-dir", "log-dir", "flex-volume-plugin-dir":
		return writesDirectory
	case "config", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "kubelet-certificate-authority",
		"kubelet-client-certificate", "kubelet-client-key", "allow-metric-labels-manifest", "tls-sni-cert-key",
		"pv-recycler-pod-template-filepath-hostpath", "pv-recycler-pod-template-filepath-nfs":
		return readsFile
	}
	if strings.HasSuffix(flag, "-file") || strings.HasSuffix(flag, "-config") && flag != "runtime-config" ||
		strings.HasSuffix(flag, "kubeconfig") {
		return readsFile
	}
	return notAPath
}
