package hiera

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Backend is the function by which Puppet reads a level of its hierarchy.
type Backend string

// The backends that need no Ruby.
const (
	YAML  Backend = "yaml_data"
	JSON  Backend = "json_data"
	EYAML Backend = "eyaml_lookup_key" // read as YAML: ENC[...] stays encrypted
)

// A Reader describes the Puppet that will read a file. [Parse], [Load] and [Edit]
// are the methods of the zero Reader.
type Reader struct {
	// Puppet is 7 or 8. Zero means 8, on Ruby and on Puppet Server's JRuby.
	Puppet int

	// Backend is by default [JSON] for a name that ends in .json, and else [YAML].
	Backend Backend

	// Site, unless nil, is the code that uses the data.
	Site *Site

	// Mode and Group, a name or a number, are for a file that Edit creates. By
	// default it gets those of the nearest data files; if there are none, 0640 and
	// its directory's group.
	Mode  fs.FileMode
	Group string
}

// Parse reads a data file in YAML or JSON. It fails only on text that is not a
// mapping at all; [File.Check] finds the faults of one that is.
func Parse(data []byte) (*File, error) { return Reader{}.Parse(data) }

// Load is [Parse] for the file at path, which its problems then name. To change
// the file, use [Edit].
func Load(path string) (*File, error) { return Reader{}.Load(path) }

// Edit locks and reads the file at path, calls edit, and replaces the file with
// the verified result in one step. It writes nothing if edit fails or changes
// nothing. A missing file starts out empty, and is created as [Reader] says; an
// existing one keeps its mode and owner. ctx bounds the wait for the lock.
func Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	return Reader{}.Edit(ctx, path, edit)
}

// Parse is [Parse] for r.
func (r Reader) Parse(data []byte) (*File, error) {
	f := &File{reader: r}
	return f.open(configfile.Parse(f.format(""), data))
}

// Load is [Load] for r.
func (r Reader) Load(path string) (*File, error) {
	f := &File{reader: r}
	return f.open(configfile.Load(f.format(path), path))
}

// Edit is [Edit] for r.
func (r Reader) Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	f := &File{reader: r}
	format := f.format(path)
	var err error
	if format.Permissions, err = r.permissions(ctx); err != nil {
		return nil, err
	}
	return configfile.Edit(ctx, format, path, func(file *configfile.File) error {
		if _, err := f.open(file, nil); err != nil {
			return err
		}
		return edit(f)
	})
}

func (r Reader) validate() error {
	if r.Puppet != 0 && r.Puppet != 7 && r.Puppet != 8 || r.Backend != "" && rules.NeedsRuby(string(r.Backend)) || r.Mode&^fs.ModePerm != 0 {
		return problem.New(safecfg.ErrInvalidValue, "", "the version of Puppet, the backend or the mode is not known",
			"give Puppet 7 or 8; yaml_data, json_data or eyaml_lookup_key; and a mode up to 0777")
	}
	return nil
}

// format settles f's backend, and returns its rules.
func (f *File) format(path string) configfile.Format {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		f.reader.Backend = cmp.Or(f.reader.Backend, JSON)
	}
	return configfile.Format{
		Dialect:    f.dialect(),
		CreateMode: 0o640,
		Accept:     acceptMapping,
		Check:      f.check,
		Verify:     f.verify,
		Guard:      f.guard,
		Redaction:  configfile.Redaction{Hide: hide, HideKey: f.hideKey, HideComment: hideComment, NoContext: true},
	}
}

func (f *File) dialect() yamledit.Dialect {
	dialect := psych.Dialect()
	dialect.Canonical, dialect.HideKey = rules.Canonical, f.hideKey
	if f.reader.Backend == JSON {
		dialect.Read, dialect.JSON = psych.ReadJSON, true
	}
	return dialect
}

func acceptMapping(doc *yamledit.Doc) error {
	if root := doc.Root(); root.Kind() != yamledit.Mapping && !root.IsNull() {
		return root.Problem(safecfg.ErrWrongType, "the file holds "+root.Describe()+", and Hiera data is a mapping",
			"write each value under a key, as in ntp::servers: [...]")
	}
	return nil
}
