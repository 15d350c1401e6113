package kubeadm

import (
	"errors"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Get decodes the value at path into what into points to, by its JSON tags. A
// field that is not set gives [safecfg.ErrNotFound].
//
// A path begins with the kind of its document, unless only one of the file's
// documents can have its first field:
//
//	networking.podSubnet
//	apiServer.extraVolumes[audit].readOnly    an item by its name, or its index
//	apiServer.certSANs[+]                     a new last item
//	KubeletConfiguration.maxPods
//	KubeProxyConfiguration                    a whole document
func (f *File) Get(path string, into any) error {
	c, err := f.config()
	if err != nil {
		return err
	}
	kind, rest, err := c.splitPath(path)
	if err != nil {
		return err
	}
	if c.byKind[kind] == nil {
		return c.doc.Root().Problem(safecfg.ErrNotFound, "the file has no "+kind, "kubeadm uses its defaults")
	}
	return f.schemaOf(c, c.byKind[kind]).Get(rest, into)
}

// Set makes path read as value, and adds what is missing on the way, the document
// too. The value is whatever encoding/json can encode; a cpuset.Set, a netip value
// and a time.Duration are written as their reader needs. An unknown field or a wrong
// type fails at once, and a value that kubeadm would refuse fails in [File.Bytes].
func (f *File) Set(path string, value any) error {
	return f.editAt(path, func(d schema.Document, rest string) error { return d.Set(rest, value) })
}

// Overlay is like [File.Set], but keeps the entries of mappings that value does not
// have. The value may be one of upstream's own structs.
func (f *File) Overlay(path string, value any) error {
	return f.editAt(path, func(d schema.Document, rest string) error { return d.Overlay(rest, value) })
}

// Delete removes the fields and items at the paths, which all refer to the file as
// it is before the call. One that is not there is no error.
func (f *File) Delete(paths ...string) error {
	return f.edit(func(c config) error {
		byKind := map[string][]string{}
		for _, path := range paths {
			kind, rest, err := c.splitPath(path)
			if err != nil {
				return err
			}
			byKind[kind] = append(byKind[kind], rest)
		}
		var errs []error
		for _, kind := range kinds {
			if c.byKind[kind] != nil && byKind[kind] != nil {
				errs = append(errs, f.schemaOf(c, c.byKind[kind]).Delete(byKind[kind]...))
			}
		}
		return errors.Join(errs...)
	})
}

func (f *File) editAt(path string, edit func(d schema.Document, rest string) error) error {
	return f.edit(func(c config) error {
		kind, rest, err := c.splitPath(path)
		if err != nil {
			return err
		}
		root, err := c.ensure(kind)
		if err != nil {
			return err
		}
		if err := understood(root); err != nil {
			return err
		}
		return edit(f.schemaOf(c, root), rest)
	})
}

func (f *File) schemaOf(c config, root *yamledit.Node) schema.Document {
	return schema.Document{Doc: c.doc, Root: root, Version: c.version, Allowed: f.file.Allowed()}
}

// splitPath returns the kind of document that path leads into, and the path within it.
func (c config) splitPath(path string) (kind, rest string, err error) {
	first := path[:strings.IndexAny(path+".", ".[")]
	if slices.Contains(kinds, first) {
		return first, strings.TrimPrefix(path[len(first):], "."), nil
	}
	having := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		d := schema.Document{Doc: c.doc, Root: c.byKind[kind], Version: c.version}
		// The schema of a file's only document will name the nearest field.
		return d.Root == nil || len(c.byKind) > 1 && d.Root.Get(first) == nil && errors.Is(d.Get(first, new(any)), safecfg.ErrUnknownField)
	})
	if len(having) == 1 {
		return having[0], path, nil
	}
	p := c.doc.Root().Problem(safecfg.ErrInvalidValue, "the path fits several documents", "begin it with one of "+strings.Join(having, ", "))
	if p.Path, p.Line, p.Column = path, 0, 0; len(having) == 0 {
		p.Code, p.Message = safecfg.ErrUnknownField, "no document in the file has such a field"
		p.Remedy = "check its spelling, or begin the path with a kind, as in KubeletConfiguration.maxPods"
	}
	return "", "", p
}
