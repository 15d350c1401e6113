package hiera

import (
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// manifests are what an environment's Puppet code says about merges.
type manifests struct {
	merged     map[string]bool // the keys that are looked up with a merge, or with one in a variable
	modules    map[string]bool // those whose code is here
	puppetfile bool            // other modules come from elsewhere
}

var explicitMerge = lazy.Regexp(`hiera_hash\(\s*["']([\w:]+)|lookup\([\s{]*(?:["']?name["']?\s*=>\s*)?["']([\w:]+)[^)]*(?:deep|hash|merge|, *\$)`)

func (h *Hierarchy) readManifests() manifests {
	m := manifests{map[string]bool{}, map[string]bool{}, exists(filepath.Join(h.config.dir, "Puppetfile"))}
	paths, _ := ruby.Glob(h.config.dir, "**/*.pp")
	for _, path := range paths {
		module, _, _ := strings.Cut(filepath.ToSlash(path), "/manifests/")
		m.modules[filepath.Base(module)] = true
		data, _, _ := atomicfile.Read(path, yamledit.MaxSize)
		for _, match := range explicitMerge().FindAllSubmatch(data, -1) {
			m.merged[string(match[1])+string(match[2])] = true
		}
	}
	return m
}

// mayMerge reports whether code merges a key, or code that is not here may.
func (m manifests) mayMerge(name string) bool {
	module, _, qualified := strings.Cut(name, "::")
	return m.merged[name] || qualified && m.puppetfile && !m.modules[module]
}
