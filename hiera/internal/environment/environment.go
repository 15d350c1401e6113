// Package environment finds what the directory of a Puppet environment holds, whatever
// the node: its data files, its modules, and what its manifests say.
package environment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// The files at the top of an environment. A module may have the first.
const (
	configName   = "hiera.yaml"
	SettingsName = "environment.conf"
)

var modulePathLine = lazy.Regexp(`(?m)^\x{FEFF}?\s*modulepath\s*=[ \t]*["']?([^"'\r\n]*)`)

// ModulePath returns the directories of modules. It leaves out $basemodulepath, which only the server knows.
func ModulePath(environment string) (dirs []string, _ error) {
	data, _, err := atomicfile.Read(filepath.Join(environment, SettingsName), yamledit.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	list := "modules"
	if m := modulePathLine().FindSubmatch(data); m != nil {
		list = string(m[1])
	}
	for dir := range strings.SplitSeq(list, ":") {
		if !strings.Contains(dir, "$") {
			dirs = append(dirs, filepath.Clean(ruby.Join(filepath.ToSlash(environment), strings.TrimSpace(dir))))
		}
	}
	return dirs, nil
}

var moduleName = lazy.Regexp(`^[a-z][a-z0-9_]*$`)

// ModuleConfig returns the path of a module's hiera.yaml, or "".
func ModuleConfig(modulePath []string, module string) string {
	for _, dir := range modulePath {
		if dir = filepath.Join(dir, module); module == "" || !Exists(dir) {
			continue
		}
		if path := filepath.Join(dir, configName); moduleName().MatchString(module) && Exists(path) {
			return path
		}
		break // the first directory is the module
	}
	return ""
}

// Modules returns the names of the modules that have a hiera.yaml.
func Modules(modulePath []string) (names []string) {
	for _, dir := range modulePath {
		paths, _ := ruby.Glob(dir, "*/"+configName)
		for _, path := range paths {
			names = append(names, filepath.Base(filepath.Dir(path)))
		}
	}
	return names
}

// Exists is true for a path that we may not look at, so that reading it tells why.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// Absolute is the path by which [DataFiles] knows a file.
func Absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return abs
}
