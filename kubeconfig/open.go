package kubeconfig

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

const privateMode = 0o600

// New returns an empty kubeconfig.
func New() *File {
	f, err := Parse([]byte("apiVersion: v1\nkind: Config\n"))
	if err != nil {
		panic(err) // the text is a constant
	}
	f.first().untrusted = false
	return f
}

// Parse reads a kubeconfig in YAML or JSON. It accepts faults that kubectl does
// not, so that they can be repaired; [File.Check] reports them.
//
// The bytes may be a tenant's, so the result reads no local file ([ErrLocalFile])
// and leads to no plugin ([ErrPlugin]) until [File.Allow] says so. It is in no
// directory: use [Load] for a kubeconfig with relative paths.
func Parse(data []byte) (f *File, err error) {
	s := &source{untrusted: true}
	f = &File{sources: []*source{s}, edited: map[ref]bool{}}
	if s.File, err = configfile.Parse(f.format(s), data); err != nil {
		return nil, err
	}
	f.buildIndex()
	return f, nil
}

// Load reads the kubeconfig at path, and trusts the files and plugins that it names.
func Load(path string) (*File, error) { return LoadList(path) }

// Edit locks and reads the file at path, calls edit, and replaces the file with
// the verified result in one step. It writes nothing if edit fails or changes
// nothing. A missing file gets mode 0600, as does an empty one that everyone can
// read. Another keeps its mode and owner, so Edit refuses to put a new credential
// where everyone can read it ([ErrExposed]).
//
// The lock is also kubectl's. Edit waits for it until ctx ends, 30 s at most.
func Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	if paths := SplitList(path); len(paths) > 1 && slices.ContainsFunc(paths, isFile) {
		return nil, invalid(fmt.Sprintf("%q is a list of files, not one", path), "give its elements to EditList")
	}
	return editFiles(ctx, []string{path}, edit)
}

func editFiles(ctx context.Context, paths []string, edit func(*File) error) ([]safecfg.Change, error) {
	f, err := onDisk(paths)
	if err != nil {
		return nil, err
	}
	if edit == nil {
		return nil, configfile.NilEdit(paths[0])
	}
	// Each file's edit runs inside that of the one before, so that all are open at once.
	changes := make([][]safecfg.Change, len(paths))
	var open func(i int) error
	open = func(i int) (err error) {
		if i == len(paths) {
			f.buildIndex()
			if err := edit(f); err != nil {
				return err
			}
			return f.broughtIn(safecfg.Error).Err()
		}
		changes[i], err = configfile.Edit(ctx, f.format(f.sources[i]), paths[i], func(file *configfile.File) error {
			f.sources[i].File = file
			return open(i + 1)
		})
		return err
	}
	if err := open(0); err != nil {
		return nil, err
	}
	return slices.Concat(changes...), nil
}

// onDisk returns a File whose sources are still to be read.
func onDisk(paths []string) (*File, error) {
	f := &File{edited: map[ref]bool{}}
	for i, path := range paths {
		dir, err := filepath.Abs(filepath.Dir(path)) // kubectl does not follow a link either
		if err = cmp.Or(checkPath(path), err); err != nil {
			return nil, err
		}
		f.sources = append(f.sources, &source{position: i, dir: dir})
	}
	return f, nil
}

func checkPath(path string) error {
	if path == "" {
		return invalid("the kubeconfig's path is empty", "name the file: KUBECONFIG and the home directory are never consulted")
	}
	return nil
}

func (f *File) format(s *source) configfile.Format {
	dialect := yamledit.Kubernetes()
	dialect.Label, dialect.JSONAsYAML = shape.Label, true
	return configfile.Format{
		Dialect:     dialect,
		CreateMode:  privateMode,
		KubectlLock: true,
		Permissions: func(_ *configfile.File, p *atomicfile.Permissions) { p.Mode = s.mode() },
		Accept:      shape.Accept,
		Check:       func(file *configfile.File) []safecfg.Problem { return f.check(s.with(file)) },
		Verify:      func(*configfile.File) []safecfg.Problem { return nil }, // broughtIn does it, for all files at once
		Redaction:   shape.Redaction(),
	}
}
