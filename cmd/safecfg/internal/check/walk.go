package check

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/safecfg/safecfg/internal/problem"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const isExcluded = "it is excluded"

var (
	versionControl = []string{".git", ".hg", ".svn", ".bzr", ".jj"}
	vendored       = []string{"vendor", "_vendor", "third_party", "third-party", "node_modules", ".terraform", ".venv", ".tox", ".bundle"}
)

// list finds each file once, however many links lead to it. Links come last, so
// that a file keeps its own name.
func (r *run) list(paths []string) {
	r.workingDir, _ = os.Getwd() // without one, a relative path cannot be read either
	for _, path := range paths {
		if isDir(path) {
			r.roots = append(r.roots, r.absolute(path))
		}
	}
	w := walker{run: r, entered: map[string]bool{}}
	for _, path := range paths {
		if path == Stdin || !isDir(path) {
			w.follow(path, true)
		}
	}
	for _, path := range paths {
		if path != Stdin && isDir(path) {
			w.follow(path, true)
		}
	}
	for ; len(w.links) > 0; w.links = w.links[1:] { // following one may find more
		w.follow(w.links[0], false)
	}
}

type walker struct {
	*run
	entered map[string]bool // directories, by their paths without links
	links   []string
}

// follow visits a path that may lead through links.
func (w *walker) follow(path string, named bool) {
	resolved, _ := filepath.EvalSymlinks(w.absolute(path)) // reading it will say why not
	resolved = cmp.Or(resolved, w.absolute(path))
	switch {
	case path == Stdin:
		w.add(path, path, true)
	case isDir(path):
		w.enter(clean(path), resolved, named)
	default:
		w.add(clean(path), resolved, named)
	}
}

func (w *walker) enter(path, resolved string, named bool) {
	name, dir := filepath.Base(path), w.directoryAt(w.absolute(path))
	if w.entered[resolved] || !named && slices.Contains(versionControl, name) {
		return
	}
	switch {
	case dir.excluded:
		w.files = append(w.files, &file{path: path, skipped: isExcluded})
		return
	// In Hiera's data, "vendor" is a level of the hierarchy.
	case !named && slices.Contains(vendored, name) && dir.parent.settings.excludes(dir.path, true, true) && !dir.mayHoldHieradata():
		w.files = append(w.files, &file{path: path, skipped: "the directory holds other people's code"})
		return
	}
	w.entered[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		w.files = append(w.files, &file{path: path, dir: dir, problems: problem.Of(err)})
	}
	for _, entry := range entries {
		switch below := clean(filepath.Join(path, entry.Name())); {
		case entry.Type() == fs.ModeSymlink:
			w.links = append(w.links, below)
		case entry.IsDir():
			w.enter(below, filepath.Join(resolved, entry.Name()), false)
		default:
			w.add(below, filepath.Join(resolved, entry.Name()), false)
		}
	}
}

func (w *walker) add(path, resolved string, named bool) {
	if w.byPath[resolved] != nil {
		return
	}
	f := w.fileAt(path)
	if f.named = named && (!w.SkipUnrecognized || path == Stdin); f.skipped == "" {
		w.byPath[resolved], w.byPath[f.absolute] = f, f
	}
	if w.files = append(w.files, f); filepath.Base(path) == "hiera.yaml" {
		w.withHierarchy = append(w.withHierarchy, f.dir)
	}
}

// fileAt returns the file of this run at path, or one that is not among them.
func (r *run) fileAt(path string) *file {
	absolute := r.absolute(path)
	if f := r.byPath[absolute]; f != nil {
		return f
	}
	f := &file{run: r, path: path, absolute: absolute, dir: r.directoryAt(filepath.Dir(absolute))}
	if path != Stdin && (f.dir.excluded || f.dir.settings.excludes(absolute, false, false)) {
		f.skipped = isExcluded
	}
	return f
}

func (r *run) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.workingDir, path)
}

// relative shortens a path below the working directory, for messages.
func (r *run) relative(path string) string {
	if relative, err := filepath.Rel(r.workingDir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// clean is filepath.Clean, but never turns a file into standard input.
func clean(path string) string {
	if path = filepath.Clean(path); path == Stdin {
		return "./" + path
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}
