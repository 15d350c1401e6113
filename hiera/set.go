package hiera

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Set makes Puppet's lookup of key return value, and changes no other text. It
// does nothing if that is so already. The key is as for [File.Get]; mappings that
// are missing on the way to it are added. A new top-level key goes after the
// others of its class.
//
// A value may be:
//
//   - nil, a boolean, a number or a string. Strings are literal.
//   - an [Interpolated], for text in which Puppet should evaluate %{...}.
//   - a [cpuset.Set], which is written in quotes: "0,20".
//   - an [encoding.TextMarshaler], such as a netip.Addr or a time.Time, or a
//     time.Duration or a url.URL. These become strings. A type with only a
//     MarshalJSON or a MarshalYAML method becomes what that returns.
//   - a slice, an array, or a map with text for keys. Nil ones are empty. A
//     map[any]any may also have the numbers for keys that Get returns.
//   - a struct. A field goes by its hiera, yaml or json tag, in that order, or else
//     by its name in lower case. Tags know "-", omitempty, omitzero and inline, and
//     an embedded struct with no name in its tag is inline.
//   - a pointer to one of these.
//
// Anything else, bytes too, is an error that names its path. eyaml's ENC[...] is a
// string like any other, but [File.Bytes] refuses plain text in its place.
func (f *File) Set(key string, value any) error {
	segments, err := f.parseTarget(key)
	if err != nil {
		return err
	}
	v, err := f.encode(segments, value)
	if err != nil {
		return err
	}
	return f.edit(func() error { return f.put(segments, v) })
}

var (
	className     = lazy.Regexp(`^[a-z][a-z0-9_]*(::[a-z][a-z0-9_]*)*$`)
	parameterName = lazy.Regexp(`^[a-z_]\w*$`)
)

// SetClass sets the parameters of a Puppet class from a struct or a map: each
// field becomes the key class::field. Other keys of the class stay, those of
// omitted fields too.
func (f *File) SetClass(class string, parameters any) error {
	return f.edit(func() error {
		if !className().MatchString(class) {
			return f.refuse(ErrBadKey, "", strconv.Quote(class)+" is not the name of a Puppet class",
				"use lower-case words with :: between them, as in platform::kubernetes::params")
		}
		entries, p := new(encoder).topLevel(parameters)
		if p != nil {
			return f.refuse(p.Code, strings.TrimSuffix(class+"::"+p.Path, "::"), p.Message, p.Remedy)
		}
		for _, e := range entries {
			key := []rules.Segment{{Name: class + "::" + e.Key}}
			if !parameterName().MatchString(e.Key) {
				return f.refuse(ErrBadKey, rules.PathOf(key), "no Puppet parameter can have this name",
					"use letters, digits and underscores, with a lower-case letter first")
			}
			if err := f.put(key, e.Value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *File) put(key []rules.Segment, v yamledit.Value) error {
	f.set = append(f.set, key)
	old, missing := rules.Descend(f.root(), key)
	if len(key) == 1 && len(missing) == 1 {
		return f.addKey(key[0].Name, v)
	}
	if len(missing) == 0 {
		for kept := range old.Walk() { // it would pass for equal to the string, though Puppet refuses it
			if !kept.IsKey() && rules.EndsInBareColon(kept) {
				kept.Quote()
			}
		}
	}
	// Mappings can be added on the way, but list items cannot, so the path has to
	// exist up to its last number.
	n, names := f.root(), []string(nil)
	for i, s := range key {
		if names = append(names, s.Name); !s.Number {
			continue
		}
		if n, missing = rules.Descend(f.root(), key[:i+1]); len(missing) > 0 {
			p := n.Problem(ErrNotFound, "there is no such list item", "set the whole list, or put the number in quotes if it is the key of a mapping")
			p.Path = rules.PathOf(key[:i+1])
			return p
		}
		names = nil
	}
	return n.PutPath(names, v)
}

// addKey adds a top-level key after the last one of its class, or else at the end.
func (f *File) addKey(name string, v yamledit.Value) (err error) {
	root := f.root()
	classOf := func(name string) string { return name[:max(0, strings.LastIndex(name, "::"))] }
	if f.classes == nil || root.Len() == 0 {
		f.classes = map[string][]*yamledit.Node{}
		for n := root.First(); n != nil; n = n.Next() {
			class := classOf(n.Key().Text())
			f.classes[class] = append(f.classes[class], n)
		}
	}
	class := classOf(name)
	others := f.classes[class]
	for len(others) > 0 && !others[len(others)-1].InFile() {
		others = others[:len(others)-1]
	}
	if class == "" || len(others) == 0 {
		err = root.Put(name, v)
	} else {
		err = others[len(others)-1].PutAfter(name, v)
	}
	f.classes[class] = append(others, root.Get(name))
	return err
}
