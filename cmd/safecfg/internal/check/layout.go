package check

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A layout is what a folder's hiera.yaml and kustomization say of the files below
// it. Its paths are absolute.
type layout struct {
	datadirs []string
	patches  map[string]bool
}

// layouts reads each folder's once, whichever worker asks first.
type layouts struct{ byFolder sync.Map }

// above yields the layout of each folder that leads to an absolute path.
func (l *layouts) above(path string) iter.Seq[layout] {
	return func(yield func(layout) bool) {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			dir := filepath.Dir(path)
			get, _ := l.byFolder.LoadOrStore(dir, sync.OnceValue(func() layout { return readLayout(dir) }))
			if !yield(get.(func() layout)()) {
				return
			}
		}
	}
}

func readLayout(dir string) layout {
	l := layout{patches: map[string]bool{}}
	if config := readIfThere(dir, "hiera.yaml"); config != nil {
		l.addDatadir(dir, cmp.Or(config.Get("defaults", "datadir").Text(), "data"))
		for level := range config.Get("hierarchy").Items() {
			l.addDatadir(dir, level.Get("datadir").Text())
		}
	}
	kustomization := readIfThere(dir, "kustomization.yaml", "kustomization.yml", "Kustomization")
	for _, key := range []string{"patches", "patchesStrategicMerge"} {
		for patch := range kustomization.Get(key).Items() {
			l.patches[filepath.Join(dir, cmp.Or(patch.Get("path").Text(), patch.Text()))] = true
		}
	}
	return l
}

// addDatadir leaves out the folder itself, which holds much that is no data.
func (l *layout) addDatadir(dir, datadir string) {
	datadir, _, _ = strings.Cut(datadir, "%{")
	if !filepath.IsAbs(datadir) {
		datadir = filepath.Join(dir, datadir)
	}
	if datadir = filepath.Clean(datadir); datadir != dir {
		l.datadirs = append(l.datadirs, datadir+string(filepath.Separator))
	}
}

// readIfThere returns the root of the first of the files that parses, or nil.
func readIfThere(dir string, names ...string) *yamledit.Node {
	for _, name := range names {
		data, _, err := atomicfile.Read(filepath.Join(dir, name), maxStray)
		if err != nil {
			continue
		}
		if doc, err := yamledit.Parse(name, data, yamledit.Kubernetes()); err == nil {
			return doc.Root()
		}
	}
	return nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// folder returns the file's absolute folder, with slashes and ending in one.
// Standard input has none.
func (f *file) folder() string {
	if f.path == stdinPath {
		return ""
	}
	return filepath.ToSlash(filepath.Dir(absolute(f.path))) + "/"
}
