package controlplane

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/reference"
)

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
	if f := c.find(want.MountPath); f.Mount != (Mount{}) && (f.HostPath != want.HostPath || f.Mount.cleanMountPath() == want.MountPath) {
		return c.invalid("the path for --"+name+" lies in the mount "+f.Mount.Name+", which is read-only or shows something else",
			"choose a path outside "+f.Mount.MountPath)
	}
	for base, n := want.Name, 2; c.mounts.Has(want.Name); n++ {
		want.Name = base + "-" + strconv.Itoa(n)
	}
	return c.SetMount(want)
}

// locate returns the path at which the container already has hostPath, as well as
// it would through want, or "". The flag's present value comes first.
func (c *Command) locate(name, hostPath string, want Mount) string {
	candidates := []string{c.text(name), hostPath}
	for top, rest := range ancestors(hostPath) {
		for _, mountPath := range c.fileIndex().mounts[top] {
			candidates = append(candidates, path.Join(mountPath, rest))
		}
	}
	for _, inside := range candidates {
		if f := c.find(inside); path.IsAbs(inside) && f.HostPath == hostPath && (want.ReadOnly || !f.Mount.ReadOnly) {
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
	made := c.mountFor(name, path.Clean(old))
	m := c.find(made.MountPath).Mount
	if strings.TrimRight(m.Name, "-0123456789") == made.Name {
		made.Name = m.Name
	}
	if m != made || c.needs(m) {
		return nil
	}
	return c.RemoveMount(m.Name)
}

// needs reports whether the path in any flag lies in m.
func (c *Command) needs(m Mount) bool {
	for name := range c.fileIndex().flags[m.MountPath] {
		if slices.ContainsFunc(pathsIn(name, c.raw(name)), func(file string) bool { return c.find(file).Mount == m }) {
			return true
		}
	}
	return false
}
