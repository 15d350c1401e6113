package hiera

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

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
	incomplete bool // a variable was empty or left its directory, or an interpolated key was absent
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

func (r result) absent() bool { return errors.Is(r.err, rules.ErrAbsent) }

func (r result) dig(path []rules.Segment) result {
	if r.err == nil {
		r.value, r.err = rules.Dig(r.nodes[0], r.value, path)
	}
	return r
}

type source struct {
	name, level string
	node        *yamledit.Node
}

// lookup finds and converts a key for the interpolation at n, or for the caller if that is nil.
func (s *search) lookup(n *yamledit.Node, key []rules.Segment) result {
	if err := s.enter(n, rules.PathOf(key)); err != nil {
		return result{err: err}
	}
	defer s.leave()
	found := s.find(n, key)
	if found.err == nil {
		found.value, found.err = found.options.Convert(found.value)
	}
	return found
}

// find looks in the layers, and then in the module's default_hierarchy.
func (s *search) find(n *yamledit.Node, key []rules.Segment) result {
	found := s.topLevel(n, key[0].Name, false).dig(key[1:])
	if found.absent() {
		if fallback := s.topLevel(n, key[0].Name, true); !fallback.absent() {
			fallback.options = found.options // the defaults' own say only how they merge
			return fallback.dig(key[1:])
		}
	}
	return found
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
	layers := s.h.layersOf(moduleID{moduleOf(name), defaults})
	for _, from := range layers {
		for _, l := range from.levels {
			s.warn(l.warnings...)
		}
	}
	options, err := optionsIn(layers, name)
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
	r.value, r.err = combine(s, &r, len(layers), layers, func(from *layer) (any, error) {
		return combine(s, &r, len(from.levels), from.levels, func(l *level) (any, error) {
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

// combine merges the values that get finds in some places: layers, levels or files.
// Puppet treats a value differently if there was only one place to look in.
func combine[T any](s *search, r *result, total int, places []T, get func(T) (any, error)) (merged any, err error) {
	err = rules.ErrAbsent
	for _, place := range places {
		next := len(r.nodes)
		value, getErr := get(place)
		list, isList := value.([]any)
		switch {
		case errors.Is(getErr, rules.ErrAbsent):
		case getErr != nil, r.merge() == MergeFirst:
			return value, getErr
		case err == nil:
			if err := s.spend(r.nodes[next], []any{merged, value}); err != nil {
				return nil, err
			}
			var ok bool
			if merged, ok = r.strategy.Apply(merged, value); !ok {
				return nil, r.nodes[0].Problem(ErrMerge, fmt.Sprintf("a %s merge with the value at %s fails", r.merge(), positionOf(r.nodes[next])),
					"a hash merge takes hashes with strings for keys, a unique merge no hash and no null, and a sorted list items of one type")
			}
		case r.merge() == MergeUnique && total > 1:
			merged, err = ruby.Flatten([]any{}, value), nil
		case r.merge() == MergeUnique && isList:
			merged, err = ruby.Unique(list), nil
		default:
			merged, err = value, nil
		}
	}
	return merged, err
}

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
