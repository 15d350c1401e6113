package controlplane

import (
	"path"
	"slices"

	"github.com/safecfg/safecfg/internal/reference"
)

// A fileIndex keeps many edits of file flags linear. It is built for the first, and
// only grows, so what it gives may have gone.
type fileIndex struct {
	flags  map[string]map[string]bool // that point to a path, or below it
	mounts map[string][]string        // where a host path is mounted
}

func (c *Command) fileIndex() *fileIndex {
	if c.index == nil {
		c.index = &fileIndex{map[string]map[string]bool{}, map[string][]string{}}
		for a := range c.withValues {
			c.index.addFlag(a.Name, a.Value)
		}
		for m := range c.mounts.All {
			c.index.addMount(m)
		}
		c.pending.record(func() { c.index = nil }) // it lacks what an undo brings back
	}
	return c.index
}

// addFlag notes the values of a flag, unless x is nil.
func (x *fileIndex) addFlag(name string, values ...string) {
	if x == nil {
		return
	}
	for _, file := range pathsIn(name, values) {
		for top := range ancestors(path.Clean(file)) {
			if x.flags[top] == nil {
				x.flags[top] = map[string]bool{}
			}
			x.flags[top][name] = true
		}
	}
}

// addMount notes a mount, unless x is nil.
func (x *fileIndex) addMount(m Mount) {
	if x == nil || m.HostPath == "" {
		return
	}
	if at := x.mounts[m.cleanHostPath()]; len(at) == 0 || at[len(at)-1] != m.MountPath {
		x.mounts[m.cleanHostPath()] = append(at, m.MountPath)
	}
}

// pathsIn returns the absolute paths in the written values of any flag.
func pathsIn(name string, values []string) (files []string) {
	for _, value := range values {
		files = append(files, filesIn(name, reference.Text(value))...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return !path.IsAbs(file) })
}
