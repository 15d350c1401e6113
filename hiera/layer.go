package hiera

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A layer is the levels of one hiera.yaml as the node has them, highest first.
type layer struct {
	levels  []*level
	options []*rules.OptionSet // of the levels that have any
	empty   *yamledit.Node     // a lookup_options that is null
	err     error              // fails every lookup
}

// A moduleID is a module's hierarchy, or its default_hierarchy.
type moduleID struct {
	name     string
	defaults bool
}

func moduleOf(key string) string { return key[:max(0, strings.Index(key, "::"))] }

// layersOf returns the global layer, the environment's and the module's, or only the
// module's defaults.
func (h *Hierarchy) layersOf(id moduleID) []*layer {
	module, _ := h.modules.get(id, func() (*layer, error) {
		return h.loadLayer(environment.ModuleConfig(h.options.ModulePath, id.name), id), nil
	})
	if id.defaults {
		return []*layer{module}
	}
	return []*layer{h.global(), h.environment(), module}
}

func (h *Hierarchy) loadLayer(path string, id moduleID) *layer {
	if path == "" {
		return new(layer)
	}
	c, err := loadConfig(path, h.options.Reader)
	if err != nil {
		return &layer{err: err}
	}
	return h.loadLevels(c, id)
}

// loadLevels reads as many levels at a time as there are processors.
func (h *Hierarchy) loadLevels(c *config, id moduleID) *layer {
	err := cmp.Or(c.file.failure("hierarchy"), c.Problems.Err())
	if err == nil && id.name == "" {
		err = c.CheckOutsideModule().Err()
	}
	if err != nil {
		return &layer{err: err}
	}
	specs := c.Levels["hierarchy"]
	if id.defaults {
		specs = c.Levels["default_hierarchy"]
	}
	levels, errs := make([]*level, len(specs)), make([]error, len(specs))
	var done sync.WaitGroup
	busy := make(chan bool, runtime.GOMAXPROCS(0))
	for i, spec := range slices.Backward(specs) { // the lowest is mostly the largest
		levels[i] = &level{LevelSpec: spec}
		busy <- true
		done.Add(1)
		go func() {
			defer done.Done()
			errs[i] = cmp.Or(h.locate(c.dir, levels[i]), h.read(levels[i]))
			<-busy
		}()
	}
	done.Wait()
	loaded := h.newLayer(levels, id.name)
	loaded.err = cmp.Or(cmp.Or(errs...), loaded.err)
	return loaded
}

// newLayer gathers the lookup_options of the levels of a module or, for "", of another layer.
func (h *Hierarchy) newLayer(levels []*level, module string) *layer {
	made, count := &layer{levels: levels}, 0
	for _, l := range levels {
		files := l.byKey[rules.LookupOptionsKey]
		if count += len(files); files == nil {
			continue
		}
		if l.options == nil {
			l.options = rules.ReadOptions(h.newSearch(withoutLookups).interpolate, files...)
		}
		made.options, made.err = append(made.options, l.options), cmp.Or(made.err, l.options.Err)
		for _, all := range files {
			if all.IsNull() {
				made.empty = all
			} else if module != "" {
				made.err = cmp.Or(made.err, rules.CheckModuleOptions(all, module))
			}
		}
	}
	if made.empty != nil && count > 1 {
		made.err = made.empty.Problem(ErrMerge, "lookup_options is empty here and set in another file, which fails every lookup", "remove it here")
	}
	return made
}

// optionsIn returns the options of a top-level key, or why the layers fail every lookup.
func optionsIn(layers []*layer, name string) (*rules.Options, error) {
	var sets []*rules.OptionSet
	for _, l := range layers {
		if sets = append(sets, l.options...); l.err != nil {
			return nil, l.err
		}
	}
	if layers[len(layers)-1].empty != nil { // in a module, it cancels the environment's
		sets = nil
	}
	return rules.FindOptions(name, sets...)
}

// values returns those that the layers have for a top-level key, highest first.
func values(name string, layers ...*layer) (nodes []*yamledit.Node) {
	for _, from := range layers {
		for _, l := range from.levels {
			nodes = append(nodes, l.byKey[name]...)
		}
	}
	return nodes
}

// namesIn returns, sorted, the top-level keys of the layers.
func namesIn(layers ...*layer) (names []string) {
	for _, from := range layers {
		for _, l := range from.levels {
			names = slices.AppendSeq(names, maps.Keys(l.byKey))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == rules.LookupOptionsKey })
}
