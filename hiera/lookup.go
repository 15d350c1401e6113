package hiera

import (
	"cmp"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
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
		stated := New()
		if err := stated.SetLookupOptions("key", merge); err != nil {
			return Answer{}, err
		}
		s.stated, _ = stated.optionsOf("key")
	}
	found := s.lookup(nil, segments)
	switch err = found.err; {
	case found.absent() && found.merge() == MergeFirst && len(found.nodes) > 0:
		err = found.nodes[0].Problem(ErrNotFound, "the value has no "+rules.PathOf(segments[1:])+", and Puppet looks no further down", "")
	case found.absent():
		err = h.config.file.refuse(ErrNotFound, rules.PathOf(segments), "no level has this key", "")
	}
	if err != nil {
		return Answer{Warnings: s.warnings}, err
	}
	return Answer{export(found.value), found.merge(), s.sourcesOf(segments), s.warnings}, nil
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
