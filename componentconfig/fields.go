package componentconfig

import "github.com/safecfg/safecfg/internal/schema"

// use calls do with f's document, unless f is nil or zero.
func (f *File) use(do func(schema.Document) error) error {
	if err := f.inner().Ready(); err != nil {
		return err
	}
	return do(schema.Document{Doc: f.file.Doc, Root: f.file.Doc.Root(), Version: f.reader.Version, Allowed: f.file.Allowed()})
}

// Get stores the value at path in what into points to. A field that is not set
// gives [safecfg.ErrNotFound], and not its reader's default.
func (f *File) Get(path string, into any) error {
	return f.use(func(d schema.Document) error { return d.Get(path, into) })
}

// Set makes path read as value, and adds what is missing on the way. A nil value
// removes the field. An unknown field or a wrong type is refused at once, unless
// already allowed. The rules on values wait for [File.Bytes], as one edit may need another.
func (f *File) Set(path string, value any) error {
	return f.use(func(d schema.Document) error { return d.Set(path, value) })
}

// Overlay is like [File.Set], but keeps the entries of mappings that value does not
// have, at any depth. A nil in a map removes that entry. Lists are replaced.
func (f *File) Overlay(path string, value any) error {
	return f.use(func(d schema.Document) error { return d.Overlay(path, value) })
}

// Delete removes fields and items. All the paths refer to the file as it is before
// the call. A field that is not set is no error, but one that is misspelt is.
func (f *File) Delete(paths ...string) error {
	return f.use(func(d schema.Document) error { return d.Delete(paths...) })
}
