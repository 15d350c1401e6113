package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/internal/lazy"
)

var (
	classParameter = lazy.Regexp(`^[a-z]\w*(::\w+)+$`)
	hieraDirectory = lazy.Regexp(`/(hiera|hieradata|hiera_data)/([^./][^/]*/)*$`)
)

// errNotJudged is for a file that looks like Hiera's data, but has another reader.
var errNotJudged = errors.New("the file belongs to a custom backend or to a module's files, so Hiera's rules do not apply")

func (d *directory) reader() hiera.Reader {
	return hiera.Reader{Puppet: d.settings.puppet, Site: d.site()}
}

// findSite returns the nearest site at or above d or, without one, the highest checked directory.
func (r *run) findSite(d *directory) (site *hiera.Site) {
	if d.isSite() {
		return hiera.NewSite(d.path)
	}
	if d.parent != nil {
		site = d.parent.site()
	}
	if site == nil && slices.Contains(r.roots, d.path) {
		return hiera.NewSite(d.path)
	}
	return site
}

// isSite is true of an environment or a repository, but not of a module: its data sees
// the facts of all the others.
func (d *directory) isSite() bool {
	has := func(name string) bool { return exists(d.path, name) }
	mayBeSite := d.isRepository || has("hiera.yaml") && has("manifests")
	if mayBeSite && !has("metadata.json") && !strings.Contains(filepath.Base(filepath.Dir(d.path)), "modules") {
		return true
	}
	return has("environment.conf") || has("Puppetfile")
}

// backend returns the nearest hierarchy that reads the file, and how.
func (f *file) backend() (*hiera.Hierarchy, hiera.Backend) {
	for d := range f.dir.upward {
		if h, err := d.hierarchy(); err == nil && f.path != Stdin {
			if backend := h.Backend(f.absolute); backend != "" {
				return h, backend
			}
		}
	}
	return nil, ""
}

func isBuiltIn(b hiera.Backend) bool { return b == hiera.YAML || b == hiera.JSON || b == hiera.EYAML }

// hasCustomBackendElsewhere is for a hiera.yaml that is not kept above its data.
func (f *file) hasCustomBackendElsewhere() bool {
	return slices.ContainsFunc(f.run.withHierarchy, func(d *directory) bool {
		h, err := d.hierarchy()
		if err != nil {
			return false
		}
		backend := h.Backend(f.absolute)
		return backend != "" && !isBuiltIn(backend)
	})
}

func (f *file) checkHieradata(data []byte, sure bool) ([]safecfg.Problem, error) {
	switch h, backend := f.backend(); {
	case isBuiltIn(backend):
		return problemsOf(h.Load(f.absolute))
	case !sure && (backend != "" || f.hasCustomBackendElsewhere() || f.dir.inModuleFiles() && !f.placedAsHieradata()):
		return nil, errNotJudged
	}
	reader := f.dir.reader()
	if f.path == Stdin {
		reader.Site = nil // the working directory says nothing of it
	}
	return problemsOf(open(f.path, data, reader.Load, reader.Parse))
}

func (f *file) checkHierarchy() ([]safecfg.Problem, error) {
	h, err := f.dir.hierarchy()
	if errors.Is(err, hiera.ErrUnsupported) { // an older version, or another program's file
		return nil, errOtherKind
	}
	return problemsOf(h, err)
}

// inModuleFiles reports whether d holds what a Puppet module serves to other programs.
func (d *directory) inModuleFiles() bool {
	for above := range d.upward {
		if name := filepath.Base(above.path); name == "files" || name == "templates" {
			module := filepath.Dir(above.path)
			if exists(module, "manifests") || exists(module, "metadata.json") || strings.Contains(filepath.ToSlash(filepath.Dir(module)), "modules") {
				return true
			}
		}
	}
	return false
}

func (f *file) isHieradata(o outline) bool {
	if !namedAsData(f.path) && f.path != Stdin {
		return false
	}
	_, backend := f.backend()
	return backend != "" || f.placedAsHieradata() || slices.ContainsFunc(o.keys, func(key string) bool {
		return key == "lookup_options" || strings.Contains(key, "::") && classParameter().MatchString(key)
	})
}

// placedAsHieradata goes by the file's name and its directories.
func (f *file) placedAsHieradata() bool {
	if base := filepath.Base(f.path); !namedAsData(base) || base == "hiera.yaml" || strings.HasPrefix(base, ".") {
		return false
	}
	return filepath.Ext(f.path) == ".eyaml" || f.dir.namedForHiera()
}

func (d *directory) namedForHiera() bool {
	return hieraDirectory().MatchString(d.inRepository) && !strings.Contains(d.inRepository, "/roles/hiera/")
}

// mayHoldHieradata reports whether d is inside Hiera's data, by the usual names.
func (d *directory) mayHoldHieradata() bool {
	for above := range d.parent.upward {
		if strings.HasSuffix(above.path, "data") && exists(above.path, "..", "hiera.yaml") {
			return true
		}
	}
	return d.namedForHiera()
}
