package controlplane

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/reference"
)

// A mountList holds the mounts in order. One that was removed is zero.
type mountList struct {
	all   []*Mount
	index *mountIndex // built for the first edit, which keeps many edits linear
}

// A mountIndex finds mounts by their names and their clean paths.
type mountIndex struct {
	byName, byHostPath groups
	view
}

type groups map[string][]*Mount

func (g groups) add(key string, m *Mount) { g[key] = append(g[key], m) }

func (g groups) remove(key string, m *Mount) {
	g[key] = slices.DeleteFunc(g[key], func(other *Mount) bool { return other == m })
}

func (l *mountList) indexed() *mountIndex {
	if l.index == nil {
		l.index = &mountIndex{groups{}, groups{}, view{}}
		for _, m := range l.all {
			l.index.add(m)
		}
	}
	return l.index
}

func (x *mountIndex) add(m *Mount)    { x.update(m, groups.add) }
func (x *mountIndex) remove(m *Mount) { x.update(m, groups.remove) }

func (x *mountIndex) update(m *Mount, change func(groups, string, *Mount)) {
	if *m != (Mount{}) {
		change(x.byName, m.Name, m)
		change(x.byHostPath, path.Clean(m.HostPath), m)
		change(groups(x.view), resolve("", m.MountPath), m)
	}
}

// A view is a container's mounts, by their clean mount paths.
type view groups

func newView(mounts []*Mount) view {
	v := make(view, len(mounts))
	for i, m := range mounts {
		if m.MountPath != "" {
			v[resolve("", m.MountPath)] = mounts[i : i+1]
		}
	}
	return v
}

// through returns the mount by which the container sees the clean path p, or nil,
// and the rest of p below it.
func (v view) through(p string) (m *Mount, rest string) {
	for top, rest := range ancestors(p) {
		if mounts := v[top]; len(mounts) > 0 {
			return mounts[len(mounts)-1], rest
		}
	}
	return nil, ""
}

// onHost is like through, but returns where p is on the host, or "".
func (v view) onHost(p string) (m *Mount, hostPath string) {
	p = resolve("", p)
	m, rest := v.through(p)
	return m, m.onHost(p, rest)
}

// onHost returns where on the host p is, which lies at rest below m. It is empty if m
// is nil, or has no host path.
func (m *Mount) onHost(p, rest string) string {
	switch {
	case m == nil || m.HostPath == "":
		return ""
	case m.HostPath == m.MountPath && path.IsAbs(m.HostPath):
		return p
	}
	return path.Join(m.HostPath, rest)
}

// resolve returns the clean, absolute form of a path in the container.
func resolve(workingDir, p string) string {
	if path.IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join("/", workingDir, p)
}

// ancestors yields the clean, absolute path p and each directory above it, with the
// rest of p below that.
func ancestors(p string) iter.Seq2[string, string] {
	const longestPath = 4096 // that Linux can mount
	return func(yield func(top, rest string) bool) {
		for top := p; len(top) > 1; top = top[:max(0, strings.LastIndexByte(top[:min(len(top), longestPath)], '/'))] {
			if !yield(top, p[len(top):]) {
				return
			}
		}
		yield("/", p)
	}
}

// within reports whether the clean path p is top or lies below it.
func within(p, top string) bool {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(top, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// fileUses says, for each path and each directory above it, how many flags point to
// which paths there.
type fileUses map[string]map[string]int

func (c *Command) fileUses() fileUses {
	if c.uses == nil {
		c.uses = fileUses{}
		for a := range c.line.withValues {
			if c.heeds(a) {
				c.uses.count(a.name, []string{a.value}, 1)
			}
		}
	}
	return c.uses
}

// count adds n for the paths in a flag's values, unless u is nil.
func (u fileUses) count(name string, values []string, n int) {
	for i := 0; u != nil && i < len(values); i++ {
		for file := range filesIn(name, reference.Text(values[i])) {
			if !path.IsAbs(file) {
				continue
			}
			file = path.Clean(file)
			for top := range ancestors(file) {
				if u[top] == nil {
					u[top] = map[string]int{}
				}
				if u[top][file] += n; u[top][file] == 0 {
					delete(u[top], file)
				}
			}
		}
	}
}
