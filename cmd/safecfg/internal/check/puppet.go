package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

var (
	classParameter = lazy.Regexp(`^[a-z]\w*(::\w+)+$`)
	hieraDirectory = lazy.Regexp(`/(hiera|hieradata|hiera_data)/([^./][^/]*/)*$`)
)

func (f *file) isHieradata(o outline) bool {
	if !namedAsData(f.path) && f.path != stdinPath {
		return false
	}
	return f.placedAsHieradata() || slices.ContainsFunc(o.keys, func(key string) bool {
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
	return hieraDirectory().MatchString(d.slashed()) && !strings.Contains(d.slashed(), "/roles/hiera/")
}

// mayHoldHieradata reports whether d is inside Hiera's data, by the usual names.
func (d *directory) mayHoldHieradata() bool {
	for above := range d.parent.upward {
		if filepath.Base(above.path) == "data" && exists(above.path, "..", "hiera.yaml") {
			return true
		}
	}
	return d.namedForHiera()
}
