package controlplane

import (
	"path"
	"slices"
	"strconv"
	"strings"

	public "github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A PathType is the type of a hostPath volume.
type PathType = public.PathType

// The types that the editor chooses by itself.
const (
	File              PathType = "File"
	DirectoryOrCreate PathType = "DirectoryOrCreate"
)

func validType(t PathType) bool {
	switch t {
	case "", File, "FileOrCreate", "Directory", DirectoryOrCreate, "Socket", "CharDevice", "BlockDevice":
		return true
	}
	return false
}

// A Mount converts to and from manifest.Mount.
type Mount struct {
	Name      string
	HostPath  string
	MountPath string
	ReadOnly  bool
	Type      PathType
}

// Mounted is a mount that a Store has. Its HostPath is empty if the volume is of
// another kind.
type Mounted struct {
	Mount
	Node *yamledit.Node // nil for one that kubeadm supplies
}

// IsDNSLabel reports whether s can name a volume or a container.
func IsDNSLabel(s string) bool { return len(s) <= 63 && isLabel(s) }

// IsDNSSubdomain reports whether s can name a pod.
func IsDNSSubdomain(s string) bool {
	return len(s) <= 253 && !slices.ContainsFunc(strings.Split(s, "."), func(part string) bool { return !isLabel(part) })
}

func isLabel(s string) bool {
	return s != "" && s[0] != '-' && s[len(s)-1] != '-' &&
		!strings.ContainsFunc(s, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
}

// HostPathFault returns why the kubelet would refuse a hostPath volume, and the way out.
func HostPathFault(path string, t PathType) (cause, remedy string) {
	switch {
	case path == "" || hasBackstep(path):
		return "the host path is empty or holds ..", "give the whole path"
	case !validType(t):
		return "the host path has the unknown type " + strconv.Quote(string(t)), "use one such as File or DirectoryOrCreate"
	}
	return "", ""
}

// Fault is HostPathFault for all of m.
func (m Mount) Fault() (cause, remedy string) {
	switch {
	case !IsDNSLabel(m.Name):
		return "the volume's name " + strconv.Quote(m.Name) + " is not a DNS label", "use at most 63 lower-case letters, digits and dashes"
	case m.MountPath == "":
		return "the mount path is empty", "give the whole path"
	}
	return HostPathFault(m.HostPath, m.Type)
}

func hasBackstep(p string) bool {
	return strings.Contains(p, "..") && strings.Contains("/"+p+"/", "/../")
}

func isWholePath(p string) bool { return path.IsAbs(p) && !hasBackstep(p) && !hasNUL(p) }

// SetMount adds a mount, or replaces the one with its name.
func (e Editor) SetMount(m Mount) error {
	if m.MountPath == "" {
		m.MountPath = m.HostPath
	}
	if message, remedy := m.Fault(); message != "" {
		return e.invalid(message, remedy)
	}
	if !isWholePath(m.HostPath) || !isWholePath(m.MountPath) || path.Clean(m.MountPath) == "/" {
		return e.invalid("the paths of the volume "+m.Name+" must be absolute, and it cannot be mounted at /", "give the whole path of a file or folder")
	}
	return e.PutMount(m)
}

// A view is a container's mounts, by their clean mount paths.
type view map[string]*Mounted

func newView(mounts []Mounted) view {
	v := make(view, len(mounts))
	for i := range mounts {
		v[resolve("", mounts[i].MountPath)] = &mounts[i]
	}
	return v
}

// resolve returns the clean, absolute form of a path in the container.
func resolve(workingDir, p string) string {
	if path.IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join("/", workingDir, p)
}

// through returns the mount by which the container sees the clean path p, or nil,
// and the rest of p below it.
func (v view) through(p string) (m *Mounted, rest string) {
	const longestPath = 4096 // that Linux can mount
	for top := p; top != ""; top = top[:strings.LastIndexByte(top[:min(len(top), longestPath)], '/')] {
		if m := v[top]; m != nil {
			return m, p[len(top):]
		}
	}
	return nil, ""
}

// onHost is like through, but returns where p is on the host, or "".
func (v view) onHost(p string) (m *Mounted, hostPath string) {
	m, rest := v.through(resolve("", p))
	if m == nil || m.HostPath == "" {
		return m, ""
	}
	return m, path.Join(m.HostPath, rest)
}
