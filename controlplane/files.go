package controlplane

import (
	"path"
	"slices"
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
	return slices.Collect(c.process().files)
}

func (p *process) files(yield func(FileFlag) bool) {
	for a := range p.withValues {
		if p.access(a.Name) != notAPath && p.heeds(a) && !p.filesOf(p.expand(a.Name, a.Value), yield) {
			return
		}
	}
	if p.program() != release.Etcd {
		return
	}
	for v := range p.env.All {
		flag := strings.ToLower(release.Etcd.Canonical(strings.TrimPrefix(v.Name, "ETCD_")))
		if !p.flags.Has(flag) && release.Etcd.Variable(flag) == v.Name && !p.filesOf(p.setting(flag), yield) {
			return
		}
	}
}

func (p *process) filesOf(a release.Arg, yield func(FileFlag) bool) bool {
	access := p.access(a.Name)
	if access == notAPath || a.Unknown || a.Value == "" || access == writesFile && a.Value == "-" {
		return true
	}
	for _, file := range filesIn(a.Name, a.Value) {
		f := p.find(file)
		if f.Flag, f.Read = a.Name, access == readsFile; !yield(f) {
			return false
		}
	}
	return true
}

// HostPath returns where on the host a path in the container is, or "" if no host
// path is mounted there.
func (c *Command) HostPath(file string) string {
	if c == nil {
		return ""
	}
	return c.find(file).HostPath
}

// find returns a path in the container, with its mount and its place on the host.
func (c *Command) find(file string) FileFlag {
	f := FileFlag{Path: resolve(c.base.WorkingDir, file)}
	for top, rest := range ancestors(f.Path) {
		switch m := c.byMountPath.Last(top); {
		case m.MountPath == "":
			continue
		case m.HostPath == top:
			f.Mount, f.HostPath = m, f.Path
		case m.HostPath == "":
			f.Mount = m
		default:
			f.Mount, f.HostPath = m, path.Join(m.HostPath, rest)
		}
		break
	}
	return f
}

// filesIn returns the paths that a flag's value may hold.
func filesIn(name, value string) []string {
	if name != "tls-sni-cert-key" {
		return []string{value}
	}
	pair, _, _ := strings.Cut(value, ":") // cert,key:domains
	return convert(strings.SplitN(pair, ",", 2), strings.TrimSpace)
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
