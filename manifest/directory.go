package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// CheckFolder reports each file that defines the same pod as another in dir. The
// kubelet loads every file there whose name does not begin with a dot, so
// kube-apiserver.yaml.bak overrides kube-apiserver.yaml.
//
// A static-pod directory has a name that ends in "manifests", or is "kubelet.d". For
// any other, CheckFolder reports nothing. A file from which one of parsed was read is
// not parsed again.
func CheckFolder(dir string, parsed ...*File) ([]safecfg.Problem, error) {
	definitions, err := readDirectory(dir, "", parsed)
	first := map[string]string{}
	var problems []safecfg.Problem
	for _, d := range definitions {
		if other, taken := first[d.pod]; taken {
			problems = append(problems, d.duplicates(other))
		} else {
			first[d.pod] = d.place.File
		}
	}
	return problems, err
}

// findDuplicates returns the files that the kubelet could run in the place of f.
func findDuplicates(f *configfile.File) (found problem.List, err error) {
	if !isStatic(f.Doc) {
		return nil, nil
	}
	self := realPath(f.Resolved)
	var errs []error
	dirs := []string{filepath.Dir(f.Path)}
	if dir := filepath.Dir(self); dir != realPath(dirs[0]) { // f.Path is a link from elsewhere
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		definitions, err := readDirectory(dir, self, nil)
		errs = append(errs, err)
		for _, d := range definitions {
			if d.pod == podName(f.Doc) {
				found.Add(d.duplicates(f.Path))
			}
		}
	}
	return found, errors.Join(errs...)
}

// realPath returns path made absolute and free of links, as far as that can be done.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// A definition is a file that the kubelet takes for a pod.
type definition struct {
	pod   string
	place safecfg.Problem // at the pod's name
}

func (d definition) duplicates(other string) safecfg.Problem {
	p := d.place
	p.Message = fmt.Sprintf("this file defines the pod %s, as %s does, and the kubelet runs only one of them", d.pod, filepath.Base(other))
	return p
}

func podName(doc *yamledit.Doc) string {
	metadata := doc.Root().Get("metadata")
	return cmp.Or(metadata.Get("namespace").Text(), "default") + "/" + metadata.Get("name").Text()
}

func holdsStaticPods(dir string) bool {
	abs, _ := filepath.Abs(dir) // if that fails, so will reading it
	return slices.ContainsFunc([]string{filepath.Base(abs), filepath.Base(realPath(dir))}, func(name string) bool {
		return strings.HasSuffix(name, "manifests") || name == "kubelet.d"
	})
}

// readDirectory returns the pods of a static-pod directory, in the order of their files'
// names, but for the one whose real path is skip. Like the kubelet it passes over what
// is no pod; a file that only we may not read is an error.
func readDirectory(dir string, skip string, parsed []*File) ([]definition, error) {
	if !holdsStaticPods(dir) {
		return nil, nil
	}
	byText := map[string]*File{}
	for _, f := range parsed {
		if f.inner() != nil && !f.file.Doc.Edited() {
			byText[f.file.Doc.Source()] = f
		}
	}
	entries, err := os.ReadDir(dir)
	errs := []error{err}
	var definitions []definition
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.IsDir() || skip != "" && realPath(path) == skip {
			continue
		}
		data, _, err := atomicfile.Read(path, maxSize)
		f := byText[string(data)]
		if err == nil && f == nil {
			f, err = Parse(data)
		}
		switch {
		case err == nil && f.pod.isStatic():
			place := field(field(f.pod.root, "metadata"), "name").Problem(ErrDuplicatePod, "", "move backups out of the directory")
			place.File = path
			definitions = append(definitions, definition{podName(f.file.Doc), place})
		case errors.Is(err, fs.ErrPermission):
			errs = append(errs, err)
		}
	}
	return definitions, errors.Join(errs...)
}
