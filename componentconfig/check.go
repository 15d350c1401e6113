package componentconfig

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// SetRelease says which release of Kubernetes reads the file, as in "1.34".
func (f *File) SetRelease(name string) error {
	version, err := release.ParseKubernetes(name)
	if err := cmp.Or(f.inner().Ready(), err); err != nil {
		return err
	}
	kind, root := string(f.Kind()), f.file.Doc.Root()
	if f.isNew && root.Get("apiVersion").Text() == schema.APIVersion(kind, f.reader.Version) {
		if err := root.Put("apiVersion", yamledit.String(schema.APIVersion(kind, version))); err != nil {
			return err
		}
	}
	f.reader.Version = version
	return nil
}

// AssumeFlags says which flags the file's reader is started with, so that the file is
// judged together with feature-gates. The kubelet's flags for CPUs, reservations,
// cgroups and access count too, and beat the file.
func (f *File) AssumeFlags(flags map[string]string) error {
	if err := f.inner().Ready(); err != nil {
		return err
	}
	doc, err := yamledit.Parse(f.file.Path, nil, yamledit.Kubernetes())
	nodes := map[string]*yamledit.Node{}
	for name, value := range flags {
		name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
		err = cmp.Or(err, doc.Root().Put("--"+name, yamledit.String(value)))
		nodes[name] = doc.Root().Get("--" + name)
	}
	if err == nil {
		f.reader.Flags = nodes
	}
	return err
}

func (f *File) check(file *configfile.File) []safecfg.Problem { return f.problems(file, false) }

func (f *File) verify(file *configfile.File) []safecfg.Problem { return f.problems(file, true) }

func (f *File) problems(file *configfile.File, editing bool) problem.List {
	reader := f.reader
	reader.Editing = editing
	found := component.Check(file.Doc.Root(), reader)
	found.Add(file.Doc.Duplicates(safecfg.Error)...)
	found.Add(file.Doc.ExtraDocuments("only the first document is read", "move this one to a file of its own")...)
	switch component.KindOf(file.Doc.Root()) {
	case component.Scheduler, component.Encryption, component.Authentication, component.Authorization:
		found.Add(overriddenMerges(file.Doc)...)
	}
	if keys := exposedKeys(file); len(keys) > 0 {
		found.Warn(exposure(file, keys[0]))
	}
	return found
}

// overriddenMerges finds the keys that override what << brings in. A strict reader takes them for duplicates.
func overriddenMerges(doc *yamledit.Doc) (found problem.List) {
	for merged := range doc.Walk() {
		if key := merged.Key(); key == nil || !key.IsMerge() {
			continue
		}
		for key, value := range merged.Entries() {
			if own := merged.Parent().Get(key.Text()); own != value {
				found.Add(own.Problem(safecfg.ErrDuplicateKey, "the reader refuses a key that << brings in too", "write the merged entries out in place of <<"))
			}
		}
	}
	return found
}

func (f *File) guard(file *configfile.File) []safecfg.Problem {
	before := file.Original()
	found := component.Guard(before.Doc.Root(), file.Doc.Root(), f.reader, f.reader)
	old := map[string]bool{}
	for _, key := range exposedKeys(before) {
		old[key.Get("secret").Text()] = true
	}
	for _, key := range exposedKeys(file) {
		if !old[key.Get("secret").Text()] {
			return append(found, exposure(file, key))
		}
	}
	return found
}

// exposedKeys returns the encryption keys in a file that everyone may read. On
// Windows a mode says nothing.
func exposedKeys(file *configfile.File) []*yamledit.Node {
	if file.Info == nil || file.Info.Mode()&0o004 == 0 || runtime.GOOS == "windows" {
		return nil
	}
	return keysIn(file.Doc.Root().Get("resources"))
}

func exposure(file *configfile.File, key *yamledit.Node) safecfg.Problem {
	return cmp.Or(key.Get("secret"), key).Problem(ErrExposed, fmt.Sprintf("the file's mode %04o lets everyone read this key", file.Info.Mode().Perm()), "chmod 600 the file")
}
