package environment

import (
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Manifests are what an environment's Puppet code says about merges and variables.
type Manifests struct {
	defined    map[string]bool // the variables that the main manifests set, and custom facts
	merged     map[string]bool // the keys that are looked up with a merge, or with one in a variable
	modules    map[string]bool // those whose code is here
	puppetfile bool            // other modules come from elsewhere
}

var (
	explicitMerge = lazy.Regexp(`hiera_hash\(\s*["']([\w:]+)|lookup\([\s{]*(?:["']?name["']?\s*=>\s*)?["']([\w:]+)[^)]*(?:deep|hash|merge|, *\$)`)
	assignment    = lazy.Regexp(`(?m)^\$(\w+)\s*=`)
	customFact    = lazy.Regexp(`(?m)^\s*Facter\.add[( ]+[:"'](\w+)`)
)

// ReadManifests reads the code below dir.
func ReadManifests(dir string) Manifests {
	dir = Absolute(dir)
	m := Manifests{map[string]bool{}, map[string]bool{}, map[string]bool{}, Exists(filepath.Join(dir, "Puppetfile"))}
	paths, _ := ruby.Glob(dir, "**/{*.pp,lib/facter/*.rb}")
	for _, path := range paths {
		module, _, _ := strings.Cut(filepath.ToSlash(path), "/manifests/")
		m.modules[filepath.Base(module)] = true
		data, _, _ := atomicfile.Read(path, yamledit.MaxSize)
		for _, match := range explicitMerge().FindAllSubmatch(data, -1) {
			m.merged[string(match[1])+string(match[2])] = true
		}
		if filepath.Ext(path) == ".rb" {
			for _, match := range customFact().FindAllSubmatch(data, -1) {
				m.defined[string(match[1])], m.defined["facts."+string(match[1])] = true, true
			}
		} else if module == filepath.ToSlash(dir) {
			for _, match := range assignment().FindAllSubmatch(data, -1) {
				m.defined[string(match[1])] = true
			}
		}
	}
	return m
}

// Defines reports whether the code sets a top-scope variable, or a fact such as facts.role.
func (m Manifests) Defines(variable string) bool { return m.defined[variable] }

// MayMerge reports whether code merges a key, or code that is not here may.
func (m Manifests) MayMerge(name string) bool {
	module, _, qualified := strings.Cut(name, "::")
	return m.merged[name] || qualified && m.puppetfile && !m.modules[module]
}
