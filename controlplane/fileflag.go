package controlplane

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
)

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

// SetFileFlag points a flag at a file. In a static pod that is a path on the host:
// unless the container can see it already, the call adds a mount named after the
// flag, read-only for a file that the program reads and of the whole directory for a
// log. The pod will not start while a file that it reads is missing, so write that
// first.
//
// Elsewhere it is a path in the container, and no mount is added.
func (c *Command) SetFileFlag(name, file string) error {
	return c.editFlag(name, func(name string) error {
		if name == "audit-log-path" && slices.Contains([]string{"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, path.Clean(file)) {
			file = "-" // which the API server does not try to rotate
		}
		switch {
		case c.access(name) == writesFile && (file == "-" || file == "/dev/stderr" || file == "/dev/null"): // the container's own
			return c.repoint(name, file)
		case !isWholePath(file):
			return c.invalid("the path for --"+name+" is not absolute, or holds ..", "give the file's whole path")
		case !c.base.Static:
			return c.repoint(name, path.Clean(file))
		}
		return c.mountFile(name, path.Clean(file))
	})
}

// RemoveFileFlag undoes [Command.SetFileFlag]. The mount stays if another flag needs it.
func (c *Command) RemoveFileFlag(name string) error {
	return c.editFlag(name, func(name string) error { return c.repoint(name) })
}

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

// file returns what to give SetFileFlag for a flag to stay as it is.
func (c *Command) file(name string) string {
	value := c.text(name)
	if !c.base.Static || !path.IsAbs(value) {
		return value
	}
	return cmp.Or(c.HostPath(value), value)
}

// mountFor returns the mount that we make for a flag with a path.
func (c *Command) mountFor(name, hostPath string) Mount {
	volume := strings.TrimSuffix(strings.TrimSuffix(name, "-file"), "-path")
	volume = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(volume), "_", "-"), ".", "-")
	m := Mount{Name: volume, HostPath: hostPath, Type: PathDirectoryOrCreate}
	switch c.access(name) {
	case writesFile:
		m.HostPath = path.Dir(hostPath) // logs are rotated by renaming
	case writesDirectory:
	default:
		m.ReadOnly, m.Type = true, PathFile
	}
	m.MountPath = m.HostPath
	return m
}

func (c *Command) mountFile(name, hostPath string) error {
	want := c.mountFor(name, hostPath)
	if inside := c.locate(name, hostPath, want); inside != "" {
		return c.repoint(name, inside)
	}
	if err := c.repoint(name, hostPath); err != nil {
		return err
	}
	mounts := c.mounts.indexed()
	if m, seen := mounts.onHost(want.MountPath); m != nil && (seen != want.HostPath || path.Clean(m.MountPath) == want.MountPath) {
		return c.invalid("the path for --"+name+" lies in the mount "+m.Name+", which is read-only or shows something else",
			"choose a path outside "+m.MountPath)
	}
	for base, n := want.Name, 2; len(mounts.byName[want.Name]) > 0; n++ {
		want.Name = base + "-" + strconv.Itoa(n)
	}
	return c.SetMount(want)
}

// locate returns the path at which the container already has hostPath, as well as
// it would through want, or "". The flag's present value comes first.
func (c *Command) locate(name, hostPath string, want Mount) string {
	mounts, candidates := c.mounts.indexed(), []string{c.text(name), hostPath}
	for top, rest := range ancestors(hostPath) {
		for _, m := range mounts.byHostPath[top] {
			candidates = append(candidates, path.Join(m.MountPath, rest))
		}
	}
	for _, inside := range candidates {
		if m, seen := mounts.onHost(inside); path.IsAbs(inside) && seen == hostPath && (want.ReadOnly || !m.ReadOnly) {
			return inside
		}
	}
	return ""
}

// repoint gives a file flag one value or none, and removes the mount that was made
// for its old value unless some flag still needs it.
func (c *Command) repoint(name string, file ...string) error {
	old := c.text(name)
	if err := c.write(name, convert(file, reference.Escape)); err != nil || !path.IsAbs(old) || old == c.text(name) {
		return err
	}
	mounts, made := c.mounts.indexed(), c.mountFor(name, path.Clean(old))
	m, _ := mounts.through(made.MountPath)
	if m == nil || m.Name != made.Name && strings.TrimRight(m.Name, "-0123456789") != made.Name {
		return nil
	}
	if made.Name = m.Name; made != *m {
		return nil
	}
	for a := range c.line.withValues {
		if !strings.Contains(a.value, reference.Escape(m.MountPath)) {
			continue
		}
		for _, file := range filesIn(a.name, reference.Text(a.value)) {
			if user, _ := mounts.onHost(file); user == m {
				return nil
			}
		}
	}
	return c.RemoveMount(m.Name)
}

// filesIn returns the paths that a flag's value may hold.
func filesIn(name, value string) []string {
	if name != "tls-sni-cert-key" {
		return []string{value}
	}
	files, _, _ := strings.Cut(value, ":") // cert,key:domains
	return convert(strings.Split(files, ","), strings.TrimSpace)
}
