package hiera

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A level is a level of a hierarchy as one node has it.
type level struct {
	rules.LevelSpec
	places   []location
	byKey    map[string][]*yamledit.Node // the values of each top-level key, highest first
	unread   bool                        // it may have data, which only Ruby can read
	warnings problem.List
}

type location struct {
	path     string
	complete bool // no variable in it was empty, or led out of its directory
}

// A layerID is a hierarchy of a module, or of the global layer or the environment.
type layerID struct{ owner, hierarchy string }

const globalLayer, environmentLayer = "(global)", "(environment)"

// layersOf returns the layers that are searched together, highest first.
func (h *Hierarchy) layersOf(id optionsID) (layers [][]*level, err error) {
	if err := h.ready(); err != nil {
		return nil, err
	}
	ids := []layerID{{globalLayer, "hierarchy"}, {environmentLayer, "hierarchy"}, {id.module, "hierarchy"}}
	if id.defaults {
		ids = []layerID{{id.module, "default_hierarchy"}}
	}
	layers = make([][]*level, 0, len(ids))
	for _, id := range ids {
		levels := h.environment
		if levels == nil || id.owner != environmentLayer {
			if levels, err = h.layers.get(id, func() ([]*level, error) { return h.loadLayer(id) }); err != nil {
				return nil, err
			}
		}
		layers = append(layers, levels)
	}
	return layers, nil
}

// configOf returns the hiera.yaml of a layer's owner, or nil.
func (h *Hierarchy) configOf(owner string) (*config, error) {
	switch {
	case owner == environmentLayer:
		return h.config, nil
	case owner == globalLayer && h.options.Global != "":
		return loadConfig(h.options.Global, h.options.Reader)
	case !className().MatchString(owner):
		return nil, nil
	}
	for _, dir := range h.options.ModulePath {
		if dir = filepath.Join(dir, owner); !exists(dir) {
			continue
		}
		if !exists(filepath.Join(dir, configName)) {
			break
		}
		return loadConfig(filepath.Join(dir, configName), h.options.Reader)
	}
	return nil, nil
}

func (h *Hierarchy) loadLayer(id layerID) (levels []*level, _ error) {
	c, err := h.configOf(id.owner)
	if c == nil {
		return nil, err
	}
	if err = cmp.Or(c.file.failure("hierarchy"), c.Problems.Err()); err == nil && !className().MatchString(id.owner) {
		err = c.CheckOutsideModule().Err()
	}
	for i := 0; i < len(c.Levels[id.hierarchy]) && err == nil; i++ {
		l := &level{LevelSpec: c.Levels[id.hierarchy][i]}
		if err = h.locate(c.dir, l); err == nil {
			err = h.read(l)
		}
		levels = append(levels, l)
	}
	return levels, err
}

// locate finds where a level's files would be. Puppet 8 forgives an undefined
// variable in a path, though not in datadir or the options.
func (h *Hierarchy) locate(dir string, l *level) error {
	s := h.newSearch(withoutLookups)
	defer func() { l.warnings = s.warnings }()
	datadir, err := s.text(l.Node, join(dir, l.Datadir))
	if _, optionsErr := rules.Decode(l.Options, s.interpolate); err != nil || optionsErr != nil {
		return cmp.Or(err, optionsErr)
	}
	s.lenient = true
	incomplete, templates, items := s.incomplete, l.Locations, []any{nil}
	if l.Kind == "mapped_paths" {
		if items, err = s.mappedItems(templates[0]); err != nil {
			return err
		}
		templates = templates[2:]
	}
	for _, item := range items {
		for _, template := range templates {
			if s.incomplete = incomplete; l.Kind == "mapped_paths" {
				s.local = map[string]any{l.Locations[1].Text(): item}
			}
			text, err := s.text(template, template.Text())
			if err != nil {
				return err
			}
			paths := []string{join(datadir, text)}
			if strings.HasPrefix(l.Kind, "glob") {
				if paths, err = ruby.Glob(datadir, text); err != nil {
					return template.Problem(safecfg.ErrLimit, err.Error(), "make it narrower")
				}
				if strings.Contains(text, "**/") && !strings.Contains(text, "{") && !slices.IsSorted(paths) {
					s.warn(template.Problem(ErrJRuby, "Puppet Server puts these files in another order: a.yaml before a/b.yaml",
						"give no directory the first letters of a file beside it"))
				}
			}
			for _, path := range paths {
				l.places = append(l.places, location{path, !s.incomplete && strings.Count(text, "..") <= strings.Count(template.Text(), "..")})
			}
		}
	}
	return nil
}

// mappedItems returns the items of the variable that n names.
func (s *search) mappedItems(n *yamledit.Node) ([]any, error) {
	value, err := s.variable(n, n.Text())
	switch v := value.(type) {
	case nil:
		return nil, err
	case []any:
		return v, nil
	case *ruby.Hash:
		return v.Pairs(), nil
	case string:
		return []any{v}[:min(len(v), 1)], nil
	}
	return nil, n.Problem(safecfg.ErrWrongType, "the variable is neither a list nor a string", "name one that is")
}

// read loads a level's files. Puppet reads them all for their lookup_options, so one
// that it refuses fails every lookup.
func (h *Hierarchy) read(l *level) error {
	l.unread = l.Kind == "" || strings.HasPrefix(l.Kind, "uri")
	for _, at := range l.places {
		if h.replaced[at.path] == nil && !exists(at.path) {
			continue
		}
		if l.unread = rules.NeedsRuby(l.Backend); l.unread {
			break
		}
		f, err := h.load(at.path, l.Backend)
		if errors.Is(err, safecfg.ErrWrongType) && h.options.Reader.Puppet == 7 && Backend(l.Backend) != JSON {
			continue // it takes a file that is no mapping for an empty one
		}
		if err == nil && f.reader.Backend == JSON && h.replaced[at.path] == nil {
			err = rules.CheckJSON(f.file.Doc).Err()
		}
		if err != nil {
			return err
		}
		if err := cmp.Or(f.failure(rules.LookupOptionsKey), l.CheckOptions().Err()); err != nil {
			return err
		}
		l.add(f)
	}
	if l.unread {
		l.warnings.Warn(l.unreadProblem())
	}
	return nil
}

func (l *level) add(f *File) {
	if l.byKey == nil {
		l.byKey = make(map[string][]*yamledit.Node, f.root().Len())
	}
	for key, value := range f.root().Entries() {
		if name, ok := key.Name(); ok {
			l.byKey[name] = append(l.byKey[name], value)
		}
	}
}

func (l *level) unreadProblem() safecfg.Problem {
	return l.Node.Problem(ErrBackend, "the level "+strconv.Quote(l.Name)+" has the backend "+l.Backend+", which only Puppet can run",
		"ask puppet lookup or, to go on as if the level were empty, allow "+string(ErrBackend))
}

type fileID struct {
	path, backend string
}

func (h *Hierarchy) load(path, backend string) (*File, error) {
	if f := h.replaced[path]; f != nil {
		return f, nil
	}
	return h.files.get(fileID{path, backend}, func() (*File, error) { return h.reader(backend).Load(path) })
}

func (h *Hierarchy) reader(backend string) Reader {
	r := h.options.Reader
	r.Backend = Backend(backend)
	return r
}

// exists is true for a path that we may not look at, so that reading it tells why.
func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// join is Ruby's, in which an absolute path stays as it is.
func join(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
