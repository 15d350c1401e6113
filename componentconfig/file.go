package componentconfig

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Kind is the kind of a configuration, as its kind field has it.
type Kind string

// The kinds.
const (
	Kubelet        Kind = component.Kubelet // its drop-ins too
	KubeProxy      Kind = component.KubeProxy
	Scheduler      Kind = component.Scheduler
	AuditPolicy    Kind = component.AuditPolicy
	Encryption     Kind = component.Encryption
	Authentication Kind = component.Authentication
	Authorization  Kind = component.Authorization
	Admission      Kind = component.Admission
	PodSecurity    Kind = component.PodSecurity // in a file of its own, which an Admission file names
)

const maxSize = 1 << 20 // as for a ConfigMap

// A File is a configuration, and the edits made to it. A call that fails leaves it
// as it was. Many goroutines may read a File, or one may edit it.
//
// Get one from [New], [Parse], [Load] or [Edit]. On the zero File every call fails.
type File struct {
	file   *configfile.File
	reader rules.Reader
	isNew  bool // the apiVersion is our choice
}

// inner is nil for a nil or zero File.
func (f *File) inner() *configfile.File {
	if f == nil {
		return nil
	}
	return f.file
}

// format describes a file of the given kind, which may be new, or of any if that is "".
func (f *File) format(kind Kind) configfile.Format {
	format := configfile.Format{
		Dialect: yamledit.Kubernetes(), MaxSize: maxSize, Redaction: component.Redaction(),
		Accept: func(doc *yamledit.Doc) error { return accept(doc, kind) },
		Check:  f.check, Verify: f.verify, Guard: f.guard,
	}
	format.Dialect.SortKeys = false // apiVersion and kind stay on top
	if kind != "" {
		format.CreateMode = 0o600
	}
	return format
}

func isEmpty(doc *yamledit.Doc) bool { return strings.TrimSpace(doc.Text()) == "" }

func accept(doc *yamledit.Doc, want Kind) error {
	for _, root := range doc.Roots() {
		if strings.HasPrefix(root.Get("apiVersion").Text(), "kubeadm.k8s.io/") {
			return root.Problem(safecfg.ErrWrongType, "this is kubeadm's configuration", "use package kubeadm, or leave out --kind")
		}
	}
	switch kind := Kind(component.KindOf(doc.Root())); {
	case want != "" && isEmpty(doc):
	case kind == "":
		return doc.Root().Problem(safecfg.ErrWrongType, "this is not the configuration of a part of Kubernetes", "check its apiVersion and its kind")
	case want != "" && kind != want:
		return doc.Root().Problem(safecfg.ErrWrongType, "the file is of kind "+string(kind)+", not "+string(want), "name another file")
	}
	return nil
}

// hold makes f stand for file, and begins it as a configuration of the kind if it is empty.
func (f *File) hold(file *configfile.File, kind Kind) error {
	f.file, f.reader.Partial = file, filepath.Ext(file.Path) == ".conf"
	if f.isNew = isEmpty(file.Doc); !f.isNew {
		return nil
	}
	text := "apiVersion: %s\nkind: %s\n"
	if f.isJSON() {
		text = "{\n  \"apiVersion\": %q,\n  \"kind\": %q\n}\n"
	}
	blank, err := Parse(fmt.Appendf(nil, text, schema.APIVersion(string(kind), f.reader.Version), kind))
	if err != nil || blank.Kind() != kind {
		return problem.New(safecfg.ErrInvalidValue, "", strconv.Quote(string(kind))+" is not a kind of configuration", "give one such as "+string(Kubelet))
	}
	return file.Replace(blank.file, nil)
}

func (f *File) isJSON() bool { return strings.EqualFold(filepath.Ext(f.file.Path), ".json") }

func open(kind Kind, read func(configfile.Format) (*configfile.File, error)) (*File, error) {
	f := &File{}
	file, err := read(f.format(kind))
	if err == nil {
		err = f.hold(file, kind)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// New returns a configuration that has only its apiVersion and its kind. The API
// version is the most stable one, and follows [File.SetRelease].
func New(kind Kind) (*File, error) {
	return open(kind, func(format configfile.Format) (*configfile.File, error) { return configfile.Parse(format, nil) })
}

// Parse reads a configuration in YAML or JSON, of 1 MiB at most. If it is of none
// of the kinds, the error is [safecfg.ErrWrongType].
func Parse(data []byte) (*File, error) {
	return open("", func(format configfile.Format) (*configfile.File, error) { return configfile.Parse(format, data) })
}

// Load is like [Parse] for the file at path. To change that file, use [Edit].
//
// A kubelet's file whose name ends in .conf is a drop-in: no rule is held against it
// that depends on a field which it leaves unset. [Merge] gives the whole.
func Load(path string) (*File, error) {
	return open("", func(format configfile.Format) (*configfile.File, error) { return configfile.Load(format, path) })
}

// Edit locks and reads the file at path, calls edit, and atomically replaces the
// file with the verified result. If edit fails or changes nothing, nothing is written.
func Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	return EditOrCreate(ctx, path, "", edit)
}

// EditOrCreate is like [Edit] for a file of the given kind. One that is missing
// begins as by [New], in JSON if its name ends in .json, and gets the mode 0600.
func EditOrCreate(ctx context.Context, path string, kind Kind, edit func(*File) error) ([]safecfg.Change, error) {
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	f := &File{}
	return configfile.Edit(ctx, f.format(kind), path, func(file *configfile.File) error {
		if err := f.hold(file, kind); err != nil {
			return err
		}
		return edit(f)
	})
}

// Save is [EditOrCreate] with [File.Replace]: it installs f at path, and judges that
// as a change of what is there. The codes that f allows are allowed.
func (f *File) Save(ctx context.Context, path string) ([]safecfg.Change, error) {
	if err := f.inner().Ready(); err != nil {
		return nil, err
	}
	return EditOrCreate(ctx, path, f.Kind(), func(old *File) error {
		old.reader.Version, old.reader.Flags = f.reader.Version, f.reader.Flags
		old.Allow(f.file.Allowed()...)
		return old.Replace(f)
	})
}

// Kind returns the kind of the configuration.
func (f *File) Kind() Kind {
	if f.inner() == nil {
		return ""
	}
	return Kind(component.KindOf(f.file.Doc.Root()))
}

// need returns an error unless f is of the given kind.
func (f *File) need(kind Kind) error {
	if err := f.inner().Ready(); err != nil {
		return err
	}
	return accept(f.file.Doc, kind)
}

// Replace makes f a copy of other, which must be of the same kind. Inside [Edit] it
// installs a file made elsewhere, and is judged as any other edit is. A file whose
// name ends in .json stays JSON.
func (f *File) Replace(other *File) error {
	if err := cmp.Or(f.inner().Ready(), other.need(f.Kind())); err != nil {
		return err
	}
	if data, _ := other.file.Doc.Bytes(); f.isJSON() && !json.Valid(data) {
		return f.file.Doc.Root().Set(other.file.Doc.Root().Value())
	}
	return f.file.Replace(other.file, nil)
}

// Allow lets the edits to f bring in errors with these codes, which become warnings.
func (f *File) Allow(codes ...safecfg.Code) { f.inner().Allow(codes...) }

// Bytes returns the file with its edits, verified. It refuses a result with an
// error that the edits brought in. One that the file already had does not block
// them; [File.Check] reports it.
func (f *File) Bytes() ([]byte, error) { return f.inner().Bytes() }

// Check returns the file's problems, in the order of their lines.
func (f *File) Check() []safecfg.Problem { return f.inner().Check() }

// Warnings returns the warnings that the edits brought in, and the errors that
// [File.Allow] let through.
func (f *File) Warnings() []safecfg.Problem { return f.inner().Warnings() }

// Changes returns what the edits have changed. Keys, HTTP headers, URLs with a user
// or a query, and all values that the kind's schema does not describe are redacted.
func (f *File) Changes() []safecfg.Change { return f.inner().Changes() }

// Diff returns the edits as a unified diff, redacted as [File.Changes] is.
func (f *File) Diff() string { return f.inner().Diff() }
