package controlplane

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Mount is a file or directory that the container sees: a volume together with
// its volumeMount.
type Mount struct {
	Name      string // the volume's name, a DNS label
	HostPath  string // empty for a volume of another kind, such as a Secret
	MountPath string // in the container; empty means the same as HostPath
	ReadOnly  bool
	Type      PathType
}

// A PathType says what the kubelet must find at a [Mount]'s HostPath before it
// starts the pod. The empty PathType checks nothing.
type PathType string

// The path types that a control plane needs.
const (
	PathFile              PathType = "File"
	PathFileOrCreate      PathType = "FileOrCreate"
	PathDirectory         PathType = "Directory"
	PathDirectoryOrCreate PathType = "DirectoryOrCreate"
	PathSocket            PathType = "Socket"
)

// Check returns why the kubelet would refuse m as a hostPath volume and its mount.
func (m Mount) Check() []safecfg.Problem {
	var found problem.List
	if !names.IsDNSLabel(m.Name) {
		found.Add(problem.New(safecfg.ErrInvalidValue, "name", "the volume's name "+strconv.Quote(m.Name)+" is not a DNS label",
			"use at most 63 lower-case letters, digits and dashes"))
	}
	if m.HostPath == "" || hasBackstep(m.HostPath) {
		found.Add(problem.New(safecfg.ErrInvalidValue, "hostPath", "the host path is empty or holds ..", "give the whole path"))
	}
	switch m.Type {
	case "", PathFile, PathFileOrCreate, PathDirectory, PathDirectoryOrCreate, PathSocket, "CharDevice", "BlockDevice":
	default:
		found.Add(problem.New(safecfg.ErrInvalidValue, "type", "the host path has the unknown type "+strconv.Quote(string(m.Type)),
			"use one such as File or DirectoryOrCreate"))
	}
	return found
}

func (m Mount) cleanMountPath() string { return resolve("", m.MountPath) }
func (m Mount) cleanHostPath() string  { return resolve("", m.HostPath) }

// Mounts returns the container's mounts: those that it had in order, then those added.
func (c *Command) Mounts() []Mount {
	if c == nil {
		return nil
	}
	return slices.Collect(c.mounts.All)
}

// SetMount adds a volume and its mount, or changes the ones that have its name.
// Outside a static pod the HostPath may be empty, to mount a volume that the pod has.
func (c *Command) SetMount(m Mount) error {
	return c.Apply(func(*Command) error {
		m.MountPath = cmp.Or(m.MountPath, m.HostPath)
		if slices.Contains(c.mounts.Named(m.Name), m) {
			return nil
		}
		if err := c.mountRefusal(m); err != nil {
			return err
		}
		c.writeMounts(m.Name, withLast(c.mounts.Named(m.Name), m))
		return nil
	})
}

func (c *Command) mountRefusal(m Mount) error {
	if m.HostPath == "" && m.Type == "" && !c.base.Static {
		m.HostPath = "/" // there is none to judge
	}
	if faults := m.Check(); len(faults) > 0 {
		return c.invalid(faults[0].Message, faults[0].Remedy)
	}
	if !isWholePath(m.HostPath) || !isWholePath(m.MountPath) || path.Clean(m.MountPath) == "/" {
		return c.invalid("the paths of the volume "+m.Name+" must be absolute, and it cannot be mounted at /", "give the whole path of a file or directory")
	}
	return nil
}

// RemoveMount removes the mount with a name, and its volume unless another container
// mounts that too.
func (c *Command) RemoveMount(name string) error {
	return c.Apply(func(*Command) error {
		c.writeMounts(name, nil)
		return nil
	})
}

func (c *Command) writeMounts(name string, mounts []Mount) {
	old := c.mounts.Named(name)
	for _, m := range old {
		at := m.cleanMountPath()
		c.pending.record(c.byMountPath.Set(at, slices.DeleteFunc(c.byMountPath.Named(at), func(other Mount) bool { return other == m })...))
	}
	for _, m := range mounts {
		at := m.cleanMountPath()
		c.pending.record(c.byMountPath.Set(at, append(c.byMountPath.Named(at), m)...))
		c.index.addMount(m)
	}
	c.pending.record(c.mounts.Set(name, mounts...))
	c.pending.Mounts = append(c.pending.Mounts, Change[Mount]{name, old, mounts})
}
