package hiera

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A level is a level of a hierarchy as one node has it.
type level struct {
	rules.LevelSpec
	places   []location
	byKey    map[string][]*yamledit.Node // the values of each top-level key, highest first
	options  *rules.OptionSet            // nil until needed
	unread   bool                        // it may have data, which only Ruby can read
	warnings problem.List
}

type location struct {
	path     string
	complete bool // no variable in it was empty, or led out of its directory
}

func (l *level) hasGlobs() bool { return strings.HasPrefix(l.Kind, "glob") }

// locate finds where a level's files would be. Puppet 8 forgives an undefined
// variable in a path, though not in datadir or the options.
func (h *Hierarchy) locate(dir string, l *level) error {
	s := h.newSearch(withoutLookups)
	defer func() { l.warnings = s.warnings }()
	if dir = filepath.ToSlash(dir); l.hasGlobs() {
		dir = ruby.QuoteGlob(dir) // datadir is a part of the pattern, but not where hiera.yaml is kept
	}
	datadir, err := s.path(l.Node, ruby.Join(dir, l.Datadir))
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
		if l.Kind == "mapped_paths" {
			s.local = map[string]any{l.Locations[1].Text(): item}
		}
		for _, template := range templates {
			s.incomplete = incomplete
			if err := s.expand(l, datadir, template); err != nil {
				return err
			}
		}
	}
	return nil
}

// expand adds to l the places that one of its paths or globs stands for.
func (s *search) expand(l *level, datadir string, template *yamledit.Node) error {
	text, err := s.path(template, template.Text())
	if err != nil {
		return err
	}
	whole := ruby.Join(datadir, text)
	paths := make([]string, 1)
	if l.hasGlobs() {
		paths, err = ruby.Glob(".", whole)
	} else {
		paths[0], err = ruby.Resolve(whole)
	}
	switch {
	case errors.Is(err, ruby.ErrOddPath):
		return template.Problem(ErrUnsupported, err.Error(), "name the directories without those, or ask puppet lookup")
	case err != nil:
		return template.Problem(safecfg.ErrLimit, err.Error(), "make it narrower")
	case strings.Contains(whole, "**/") && !strings.Contains(whole, "{") && !slices.IsSorted(paths):
		s.warn(template.Problem(ErrJRuby, "Puppet Server puts these files in another order: a.yaml before a/b.yaml",
			"give no directory the first letters of a file beside it"))
	}
	for _, path := range paths {
		l.places = append(l.places, location{path, !s.incomplete})
	}
	return nil
}

// path interpolates a path, and notes if a variable leads out of its directory.
func (s *search) path(n *yamledit.Node, template string) (string, error) {
	text, err := s.text(n, template)
	if strings.Count(text, "..") > strings.Count(template, "..") || ruby.IsAbsolute(text) && !ruby.IsAbsolute(template) {
		s.incomplete = true
	}
	return text, err
}

// mappedItems returns the items of the variable that n names.
func (s *search) mappedItems(n *yamledit.Node) ([]any, error) {
	key, ok := rules.SplitKey(n.Text())
	if !ok {
		return nil, n.Problem(ErrBadInterpolation, "the variable's name has a stray dot or quote", "correct it")
	}
	value, err := s.variable(n, key)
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
		if h.replaced[at.path] == nil && !environment.Exists(at.path) {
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

type fileID struct{ path, backend string }

func (h *Hierarchy) load(path, backend string) (*File, error) {
	if f := h.replaced[path]; f != nil {
		return f, nil
	}
	return h.files.get(fileID{path, backend}, func() (*File, error) {
		f := &File{reader: h.reader(backend)}
		return f.open(configfile.Load(f.format(path), path))
	})
}

func (h *Hierarchy) reader(backend string) Reader {
	r := h.options.Reader
	r.Backend = Backend(backend)
	return r
}
