package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A directory is what some files in it say of those below it.
type directory struct {
	path   string // absolute
	parent *directory

	isRepository bool // it has a .git

	// inRepository is the path with slashes, less the directories above a repository:
	// where a checkout is kept says nothing of its files.
	inRepository string

	inTree   bool     // it is, or is below, a checked directory, the working directory or a repository
	written  settings // in files
	settings settings // with the command line's
	excluded bool

	site      func() *hiera.Site               // the Puppet code that uses its data; may return nil
	hierarchy func() (*hiera.Hierarchy, error) // of its hiera.yaml
	patches   func() map[string]bool           // the absolute paths that its kustomization merges into objects
}

func (r *run) directoryAt(path string) *directory {
	if d := r.directories[path]; d != nil {
		return d
	}
	d := &directory{path: path, isRepository: exists(path, ".git"), inRepository: "/"}
	r.directories[path] = d
	d.patches = sync.OnceValue(d.readPatches)
	d.site = sync.OnceValue(func() *hiera.Site { return r.findSite(d) })
	d.hierarchy = sync.OnceValues(func() (*hiera.Hierarchy, error) {
		return hiera.LoadHierarchy(r.relative(filepath.Join(path, "hiera.yaml")), hiera.Options{Reader: d.reader()})
	})
	own := filepath.Join(path, SettingsName)
	if above := filepath.Dir(path); above != path {
		d.parent = r.directoryAt(above)
		d.inTree, d.written, d.settings = d.parent.inTree, d.parent.written, d.parent.settings
		d.excluded = d.parent.excluded || d.settings.excludes(path, true, false)
	} else if d.settings = r.withCommandLine(d.written); r.SettingsFile != "" {
		r.readSettings(d, r.SettingsFile, r.bases())
	}
	if d.parent != nil && !d.isRepository {
		d.inRepository = d.parent.inRepository
	}
	d.inRepository += filepath.Base(path) + "/"
	d.inTree = d.inTree || path == r.workingDir || slices.Contains(r.roots, path) || d.isRepository
	if r.SettingsFile == "" && d.inTree && !d.excluded && exists(own) {
		r.readSettings(d, own, []string{path})
	}
	return d
}

// upward yields d and each directory above it.
func (d *directory) upward(yield func(*directory) bool) {
	for d != nil && yield(d) {
		d = d.parent
	}
}

// slashed returns the path with slashes, and ending in one.
func (d *directory) slashed() string { return strings.TrimSuffix(filepath.ToSlash(d.path), "/") + "/" }

func (d *directory) readPatches() map[string]bool {
	patches := map[string]bool{}
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		kustomization, _ := readYAML(filepath.Join(d.path, name)) // without one there are no patches
		for _, key := range []string{"patches", "patchesStrategicMerge"} {
			for patch := range kustomization.Get(key).Items() {
				patches[filepath.Join(d.path, cmp.Or(patch.Get("path").Text(), patch.Text()))] = true
			}
		}
	}
	return patches
}

func readYAML(path string) (*yamledit.Node, error) {
	data, _, err := atomicfile.Read(path, maxUnknownSize)
	if err != nil {
		return nil, err
	}
	doc, err := yamledit.Parse(path, data, yamledit.Kubernetes())
	if err != nil {
		return nil, err
	}
	return doc.Root(), problem.List(doc.Duplicates(safecfg.Error)).Err()
}
