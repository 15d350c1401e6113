package environment

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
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

	// firstArgument matches the key in a call of lookup or its like, in code or in a string of data.
	firstArgument = lazy.Regexp(`\([\s{[]*(?:["']?name["']?\s*=>\s*)?[\\"']+([\w:-]+)`)
)

// ReadManifests reads the code below dir, which is absolute.
func ReadManifests(dir string) Manifests {
	m := Manifests{map[string]bool{}, map[string]bool{}, map[string]bool{}, Exists(filepath.Join(dir, "Puppetfile"))}
	paths, _ := ruby.Glob(dir, "**/{*.pp,lib/facter/*.rb}")
	for _, path := range paths {
		module, _, _ := strings.Cut(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/manifests/")
		m.modules[filepath.Base(dir+module)] = true
		data, _, _ := atomicfile.Read(path, yamledit.MaxSize)
		for _, match := range explicitMerge().FindAllSubmatch(data, -1) {
			m.merged[string(match[1])+string(match[2])] = true
		}
		if filepath.Ext(path) == ".rb" {
			for _, match := range customFact().FindAllSubmatch(data, -1) {
				m.defined[string(match[1])], m.defined["facts."+string(match[1])] = true, true
			}
		} else if module == "" {
			for _, match := range assignment().FindAllSubmatch(data, -1) {
				m.defined[string(match[1])] = true
			}
		}
	}
	return m
}

// OddKeys returns the keys with a stray colon that the code or the data below dir looks up.
func OddKeys(dir string) map[string]bool {
	keys := map[string]bool{}
	paths, _ := ruby.Glob(dir, "**/*.*")
	for _, path := range paths {
		if !slices.Contains([]string{".pp", ".epp", ".yaml", ".yml", ".eyaml", ".json"}, filepath.Ext(path)) {
			continue
		}
		data, _, _ := atomicfile.Read(path, yamledit.MaxSize)
		for _, match := range firstArgument().FindAllSubmatch(data, -1) {
			if key := string(match[1]); rules.HasStrayColon(key) {
				keys[key] = true
			}
		}
	}
	return keys
}

// Defines reports whether the code sets a top-scope variable, or a fact such as facts.role.
func (m Manifests) Defines(variable string) bool { return m.defined[variable] }

// MayMerge reports whether code merges a key, or code that is not here may.
func (m Manifests) MayMerge(name string) bool {
	module, _, qualified := strings.Cut(name, "::")
	return m.merged[name] || qualified && m.puppetfile && !m.modules[module]
}
