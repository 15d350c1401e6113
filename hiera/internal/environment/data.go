package environment

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/lazy"
)

// A DataFile is a file that some node may read.
type DataFile struct {
	rules.LevelSpec
	Path      string
	Hierarchy string
	Rank      int  // from the highest
	Fixed     bool // every node reads it
	literal   int  // how much of the level's path is no variable
}

var (
	variables = lazy.Regexp(`(%\{[^}]*\}\**)+`)

	// deployed matches the directory that an environment has on its server.
	deployed = lazy.Regexp(`^/etc/puppet.*/environments/%\{[^}]*environment\}/`)
)

// DataFiles returns the files that the hiera.yaml in dir leads to, by absolute path.
// It takes each variable for a wildcard. A file that several levels match belongs
// to the one that spells most of its path.
func DataFiles(dir string, settings *rules.Settings) map[string]DataFile {
	all, rank := map[string]DataFile{}, 0
	for _, hierarchy := range rules.HierarchyFields {
		for _, l := range settings.Levels[hierarchy] {
			for i, n := range l.Locations {
				if l.Kind == "mapped_paths" && i < 2 || strings.HasPrefix(l.Kind, "uri") {
					continue
				}
				template := deployed().ReplaceAllString(filepath.ToSlash(ruby.Join(l.Datadir, n.Text())), "")
				pattern := variables().ReplaceAllString(template, "*")
				if rules.NeedsRuby(l.Backend) && filepath.Base(pattern) == "*" && filepath.Base(template) != "*" {
					continue // the path names no file, so the backend makes its own names from it
				}
				paths, _ := ruby.Glob(".", ruby.Join(ruby.QuoteGlob(dir), pattern)) // past the limit, the level has no files to check
				literal := len(filepath.Clean(pattern)) - strings.Count(pattern, "*")
				for _, path := range paths {
					rank++
					file := DataFile{l, path, hierarchy, rank, pattern == template, literal}
					if other := all[Absolute(path)]; file.literal > other.literal && filepath.Base(path) != configName {
						all[Absolute(path)] = file
					}
				}
			}
		}
	}
	return all
}

// NearestPermissions returns those that most data files in dir have, or else in the
// directories above it, up to the top of the data.
func NearestPermissions(dir string) (commonest atomicfile.Permissions, found bool) {
	const levels, sample = 5, 50
	for range levels {
		name := filepath.Base(dir)
		pattern, isTop := "*.{yaml,yml,eyaml,json}", name == "data" || strings.HasPrefix(name, "hiera")
		paths, _ := ruby.Glob(dir, pattern)
		if isTop && len(paths) == 0 {
			paths, _ = ruby.Glob(dir, "*/"+pattern)
		}
		counts := map[atomicfile.Permissions]int{}
		for _, path := range paths[:min(len(paths), sample)] {
			if info, err := os.Stat(path); err == nil && filepath.Base(path) != configName {
				p := atomicfile.PermissionsOf(info)
				if counts[p]++; counts[p] > counts[commonest] {
					commonest, found = p, true
				}
			}
		}
		_, noConfig := os.Stat(filepath.Join(dir, configName))
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); found || isTop || noConfig == nil || err != nil || info.Mode()&0o002 != 0 { // such as /tmp
			break
		}
	}
	return commonest, found
}
