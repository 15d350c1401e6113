package hiera

import (
	"strconv"

	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Key joins names into a key for [File.Get], [File.Set] and [File.Delete], and
// quotes each that needs it. Use it for any name that is not a constant:
//
//	hiera.Key("profile::hosts", "db.example.com", "port") // profile::hosts."db.example.com".port
//
// Puppet's lookup takes the same key, unless a name is empty or has both kinds of
// quote in it, for which Puppet has no spelling.
func Key(names ...string) string { return rules.JoinKey(names...) }

// parseKey takes a caller's key apart.
func parseKey(file, key string) ([]rules.Segment, error) {
	segments, ok := rules.SplitKey(key)
	switch {
	case key == "":
		return nil, problem.InFile(file, ErrBadKey, "the key is empty", "give a key, such as ntp::servers")
	case !ok, segments[0].Number, len(segments) > yamledit.MaxDepth:
		return nil, problem.InFile(file, ErrBadKey, "the key "+strconv.Quote(key)+" is no path that Puppet can follow",
			`put dots only between names, and quote a name that has a dot or a quote in it or is a number, as in hosts."db.example.com"`)
	}
	return segments, nil
}

// parseKey gives names as they stand in the file: Puppet interpolates nested keys,
// so those are escaped.
func (f *File) parseKey(key string) ([]rules.Segment, error) {
	if err := f.config().Ready(); err != nil {
		return nil, err
	}
	segments, err := parseKey(f.file.Path, key)
	for i := 1; i < len(segments); i++ {
		segments[i].Name = rules.Escape(segments[i].Name)
	}
	return segments, err
}

// parseTarget is parseKey for a key that is to be edited. It stops a.b from quietly
// nesting, or missing, beside a top-level key that is spelled a.b.
func (f *File) parseTarget(key string) ([]rules.Segment, error) {
	segments, err := f.parseKey(key)
	if err != nil {
		return nil, err
	}
	if n := f.root().Get(key); n != nil && len(segments) > 1 {
		if _, missing := rules.Descend(f.root(), segments); len(missing) > 0 {
			return nil, n.Key().Problem(ErrBadKey, lookalikeCause, "to mean that key, write it as "+Key(key))
		}
	}
	f.noteTarget(segments)
	return segments, nil
}

const lookalikeCause = "the dots lead into nested values, past the top-level key that is spelled the same"

func (f *File) noteTarget(key []rules.Segment) {
	for _, s := range key[1:] {
		f.named[s.Name] = true
	}
	if key[0].Name == rules.LookupOptionsKey {
		f.options.Store(nil)
	}
}
