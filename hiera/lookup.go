package hiera

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// An Answer is the result of a lookup.
type Answer struct {
	// Value is of the types that [File.Get] returns, with interpolations done, or
	// a [Sensitive].
	Value any `json:"value"`

	Merge   Merge    `json:"merge"`
	Sources []Source `json:"sources"` // highest first, each before those interpolated into it

	// Warnings tell of variables that were not defined, and of levels not read.
	Warnings []safecfg.Problem `json:"problems,omitempty"`
}

// A Source is a place from which an [Answer] took a value.
type Source struct {
	Key   string `json:"key"` // top-level: the one asked for, or one that is interpolated
	Level string `json:"level"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

// A Sensitive is a value that lookup_options convert to Puppet's type of that name.
// It does not print itself.
type Sensitive struct{ value func() any }

// Unwrap returns the value.
func (s Sensitive) Unwrap() any {
	if s.value == nil {
		return nil
	}
	return s.value()
}

// String returns what Puppet prints.
func (Sensitive) String() string { return ruby.Sensitive{}.String() }

// Lookup returns what Puppet's lookup of key gives the node: from the global layer,
// the environment and the key's module, merged and converted as lookup_options say.
// The key is as for [File.Get]. The error is [ErrNotFound], the problem for which
// Puppet's lookup fails, or one of [ErrBackend] and [ErrUnsupported], where only
// Puppet can answer. The answer has its warnings even then.
func (h *Hierarchy) Lookup(key string) (Answer, error) { return h.LookupMerged(key, LookupOptions{}) }

// LookupMerged is [Hierarchy.Lookup] with a merge of the caller's, as a manifest may
// give one. ConvertTo is not used.
func (h *Hierarchy) LookupMerged(key string, merge LookupOptions) (Answer, error) {
	if err := h.ready(); err != nil {
		return Answer{}, err
	}
	segments, err := parseKey(h.config.file.file.Path, key)
	if err != nil {
		return Answer{}, err
	}
	s := h.newSearch(withLookups)
	if merge != (LookupOptions{}) {
		stated, set := New(), rules.OptionSet{}
		if err := cmp.Or(stated.SetLookupOptions("key", merge), set.Add(stated.root().Get(rules.LookupOptionsKey), readLiteral)); err != nil {
			return Answer{}, err
		}
		s.stated, _ = set.Find("key")
	}
	found, err := s.lookup(nil, segments)
	if errors.Is(err, rules.ErrAbsent) {
		err = h.config.file.refuse(ErrNotFound, rules.PathOf(segments), "no level has this key", "")
		if found.merge() == MergeFirst && len(found.nodes) > 0 {
			err = found.nodes[0].Problem(ErrNotFound, "the value has no "+rules.PathOf(segments[1:])+", and Puppet looks no further down", "")
		}
	}
	if err != nil {
		return Answer{Warnings: s.warnings}, err
	}
	return Answer{export(found.value), found.merge(), s.sourcesOf(segments), s.warnings}, nil
}

// A search is one lookup, with those that its interpolations make.
type search struct {
	h       *Hierarchy
	lookups bool           // %{lookup()} may be used
	lenient bool           // an undefined variable is empty
	local   map[string]any // variables over the node's
	stated  *rules.Options // the caller's options

	active     []string          // the keys and variables that are being evaluated
	done       map[string]result // of the keys that are interpolated
	work       int
	sources    []source
	incomplete bool // a variable was empty, or an interpolated key was absent
	warnings   problem.List
}

const withLookups, withoutLookups = true, false

func (h *Hierarchy) newSearch(lookups bool) *search {
	return &search{h: h, lookups: lookups, lenient: h.lenient}
}

// A result is the merged value of a top-level key.
type result struct {
	options  *rules.Options
	strategy ruby.Merge // that of the options, or the caller's
	value    any
	nodes    []*yamledit.Node // that gave it, highest first
	err      error
}

func (r result) merge() Merge { return Merge(r.strategy.Strategy) }

type source struct {
	name, level string
	node        *yamledit.Node
}

// lookup finds a key for the interpolation at n, or for the caller if that is nil.
func (s *search) lookup(n *yamledit.Node, key []rules.Segment) (result, error) {
	if err := s.enter(n, rules.PathOf(key)); err != nil {
		return result{}, err
	}
	defer s.leave()
	found := s.topLevel(n, key[0].Name, false)
	options := found.options
	value, err := found.dig(key[1:])
	if errors.Is(err, rules.ErrAbsent) {
		if fallback := s.topLevel(n, key[0].Name, true); !errors.Is(fallback.err, rules.ErrAbsent) {
			found = fallback
			value, err = found.dig(key[1:])
		}
	}
	if err == nil {
		found.value, err = options.Convert(value)
	}
	return found, err
}

func (r result) dig(path []rules.Segment) (any, error) {
	if r.err != nil {
		return nil, r.err
	}
	return rules.Dig(r.nodes[0], r.value, path)
}

// topLevel merges a top-level key from all layers, or from its module's
// default_hierarchy.
func (s *search) topLevel(n *yamledit.Node, name string, defaults bool) (r result) {
	if name == rules.LookupOptionsKey {
		return result{err: rules.ErrAbsent}
	}
	if n != nil {
		id := strconv.FormatBool(defaults) + name
		if r, ok := s.done[id]; ok {
			return r
		} else if s.done == nil {
			s.done = map[string]result{}
		}
		defer func() { s.done[id] = r }()
	}
	layers, options, err := s.prepare(name, defaults)
	if err != nil {
		return result{err: err}
	}
	chosen := options
	if s.stated != nil && n == nil && !defaults {
		chosen = s.stated
	}
	if r = (result{options: options, strategy: chosen.Merge, err: chosen.Err}); r.err != nil {
		return r
	}
	r.value, r.err = combine(s, &r, len(layers), layers, func(levels []*level) (any, error) {
		return combine(s, &r, len(levels), levels, func(l *level) (any, error) {
			if l.unread && !slices.Contains(s.h.options.Allow, ErrBackend) {
				return nil, l.unreadProblem()
			}
			return combine(s, &r, len(l.places), l.byKey[name], func(n *yamledit.Node) (any, error) {
				r.nodes, s.sources = append(r.nodes, n), append(s.sources, source{name, l.Name, n})
				return rules.Decode(n, s.interpolate)
			})
		})
	})
	return r
}

// prepare returns the layers to search for a top-level key, and its options.
func (s *search) prepare(name string, defaults bool) ([][]*level, *rules.Options, error) {
	id := layersID{moduleOf(name), defaults}
	layers, err := s.h.layersOf(id)
	if err != nil {
		return nil, nil, err
	}
	for _, levels := range layers {
		for _, l := range levels {
			s.warn(l.warnings...)
		}
	}
	set, err := s.h.optionsOf(id, layers)
	if err != nil {
		return nil, nil, err
	}
	options, err := set.Find(name)
	return layers, options, err
}

func moduleOf(name string) string { return name[:max(0, strings.Index(name, "::"))] }

// enter notes that a key or variable is being evaluated for n, until leave.
func (s *search) enter(n *yamledit.Node, id string) error {
	switch {
	case slices.Contains(s.active, id):
		return n.Problem(ErrLoop, "the value is interpolated from itself", "move the shared part to a top-level key of its own")
	case len(s.active) >= yamledit.MaxDepth:
		return n.Problem(safecfg.ErrLimit, "interpolations nest more than 200 deep", "shorten the chain")
	}
	s.active = append(s.active, id)
	return nil
}

func (s *search) leave() { s.active = s.active[:len(s.active)-1] }

// spend counts a value that is copied or merged for n.
func (s *search) spend(n *yamledit.Node, value any) error {
	const maxWork, bytesPerValue = 4_000_000, 16
	if ruby.Every(value, func(v any, _ bool) bool {
		text, _ := v.(string)
		s.work += 1 + len(text)/bytesPerValue
		return s.work <= maxWork
	}) {
		return nil
	}
	return n.Problem(safecfg.ErrLimit, "the lookup interpolates or merges more than 4,000,000 values or 64 MB", "use fewer aliases of aliases, or merge fewer files")
}

// warn keeps each warning once, and only the first of many undefined variables.
func (s *search) warn(problems ...safecfg.Problem) {
	const maxWarnings = 100
	for _, p := range problems {
		if p.Severity = safecfg.Warning; (len(s.warnings) < maxWarnings || p.Code != ErrBadVariable) && !slices.Contains(s.warnings, p) {
			s.warnings.Add(p)
		}
	}
}

// sourcesOf gives the key itself the lines of its last part, where files have that.
func (s *search) sourcesOf(key []rules.Segment) (sources []Source) {
	for _, from := range s.sources {
		n, missing := from.node, []rules.Segment(nil)
		if from.name == key[0].Name {
			n, missing = rules.Descend(n, key[1:])
		}
		if len(missing) == 0 || n.Kind() != yamledit.Mapping || strings.Contains(missing[0].Name, "%{") {
			sources = append(sources, Source{from.name, from.level, n.File(), cmp.Or(n.Key(), n).Line()})
		}
	}
	return sources
}
