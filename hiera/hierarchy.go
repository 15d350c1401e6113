package hiera

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Options describe a node, and the Puppet that looks its data up.
type Options struct {
	// Reader's Backend is not used, since each level names its own. Its Site is by
	// default the directory of hiera.yaml.
	Reader Reader

	// FactsFile holds facts as JSON or YAML, and Facts those that go over them, in
	// types that encoding/json can write. Each fact is a top-scope variable too.
	FactsFile string
	Facts     map[string]any

	// Variables are other top-scope variables, such as trusted and environment.
	Variables map[string]any

	// Global is the hiera.yaml of the global layer, if there is one.
	Global string

	// ModulePath is the directories of modules. By default they are those that the
	// environment.conf beside hiera.yaml names, or else modules.
	ModulePath []string

	// Allow lets lookups pass over levels with [ErrBackend], with a warning.
	Allow []safecfg.Code
}

// A Hierarchy is an environment's data as one node sees it. It runs neither Ruby nor
// Facter. It reads each file once, so load it again to see what others have changed.
// It may be read by many goroutines, or edited by one.
type Hierarchy struct {
	options   Options
	config    *config
	variables map[any]any
	lenient   bool // an undefined variable is empty

	replaced map[string]*File // stand in for the files at these paths

	// What has been read.
	global, environment func() *layer
	modules             *cache[moduleID, *layer]
	files               *cache[fileID, *File]
	dataFiles           func() map[string]environment.DataFile
}

// LoadHierarchy reads an environment's hiera.yaml, which must be of version 5. The
// faults in it are found by [Hierarchy.Check], and fail each lookup.
func LoadHierarchy(path string, options Options) (*Hierarchy, error) {
	options.Reader.Site = cmp.Or(options.Reader.Site, NewSite(filepath.Dir(path)))
	config, err := loadConfig(path, options.Reader)
	if err != nil {
		return nil, err
	}
	h := &Hierarchy{options: options, config: config, lenient: options.Reader.Puppet == 7}
	if h.variables, err = options.variables(); err != nil {
		return nil, err
	}
	config.file.mapped = config.Mapped
	if options.ModulePath == nil {
		h.options.ModulePath, err = environment.ModulePath(config.dir)
	}
	h.forget()
	return h, err
}

// forget drops what has been read of the data.
func (h *Hierarchy) forget() {
	h.global = sync.OnceValue(func() *layer { return h.loadLayer(h.options.Global, moduleID{}) })
	h.environment = sync.OnceValue(func() *layer { return h.loadLevels(h.config, moduleID{}) })
	h.modules, h.files = new(cache[moduleID, *layer]), new(cache[fileID, *File])
	h.dataFiles = sync.OnceValue(func() map[string]environment.DataFile { return environment.DataFiles(h.config.dir, h.config.Settings) })
}

// with returns h as it would be if file were at path.
func (h *Hierarchy) with(path string, file *File) *Hierarchy {
	view := *h
	view.forget()
	view.files, view.dataFiles, view.replaced = h.files, h.dataFiles, map[string]*File{path: file}
	return &view
}

func (h *Hierarchy) ready() error {
	if h == nil || h.config == nil {
		return problem.New(safecfg.ErrInvalidValue, "", "the Hierarchy is nil or was never read", "get one from LoadHierarchy")
	}
	return nil
}

// variables returns the node's top scope.
func (o Options) variables() (map[any]any, error) {
	facts, variables := ruby.NewHash(0), ruby.NewHash(0)
	if o.FactsFile != "" {
		f, err := Load(o.FactsFile)
		if err != nil {
			return nil, err
		}
		if f.root().IsNull() {
			return nil, problem.InFile(o.FactsFile, safecfg.ErrInvalidValue, "the file of facts is empty", "check what should have written it")
		}
		if err := addEntries(facts, f); err != nil {
			return nil, err
		}
	}
	err := cmp.Or(addValues(facts, o.Facts), addValues(variables, o.Variables))
	all := map[any]any{"module_name": nil, "caller_module_name": nil}
	maps.Copy(all, facts.Values)
	all["facts"] = facts
	maps.Copy(all, variables.Values)
	return all, err
}

// addValues gives values the types that they have once an agent has sent them as JSON.
func addValues(to *ruby.Hash, values map[string]any) error {
	data, err := json.Marshal(values)
	if err != nil {
		return problem.New(safecfg.ErrWrongType, "", "a fact or a variable cannot be written as JSON", "use strings, numbers, booleans, slices and maps")
	}
	f, err := Reader{Backend: JSON}.Parse(data)
	if err != nil {
		return err
	}
	return addEntries(to, f)
}

func addEntries(to *ruby.Hash, f *File) error {
	for key, n := range f.root().Entries() {
		value, err := rules.Decode(n, func(_ *yamledit.Node, text string) (any, error) { return text, nil })
		if err != nil {
			return err
		}
		to.Put(key.Text(), value)
	}
	return nil
}

// Keys returns, sorted, the top-level keys that the global layer and the environment
// have for the node. Levels that need Ruby are left out.
func (h *Hierarchy) Keys() ([]string, error) {
	if err := h.ready(); err != nil {
		return nil, err
	}
	keys := namesIn(h.global(), h.environment())
	for i, name := range keys {
		keys[i] = Key(name)
	}
	slices.Sort(keys)
	return keys, cmp.Or(h.global().err, h.environment().err)
}

// A cache computes each value once, whichever goroutine asks first.
type cache[K comparable, V any] struct{ entries sync.Map }

func (c *cache[K, V]) get(key K, compute func() (V, error)) (V, error) {
	entry, ok := c.entries.Load(key)
	if !ok {
		entry, _ = c.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}

// A config is one hiera.yaml.
type config struct {
	*rules.Settings
	file *File
	dir  string
}

func loadConfig(path string, reader Reader) (*config, error) {
	reader.Backend = YAML
	f, err := reader.Load(path)
	if err != nil {
		return nil, err
	}
	f.Reveal() // its keys are no secret
	s, err := rules.ReadSettings(f.root())
	if err != nil {
		return nil, err
	}
	return &config{s, f, filepath.Dir(path)}, nil
}
