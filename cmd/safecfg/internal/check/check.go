// Package check walks files and folders, tells which kind of configuration each
// file is, and has the package that knows that kind check it. It holds no rule
// about what a good file is.
package check

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/manifest"
)

// A Report is what a survey found.
type Report struct {
	Problems []safecfg.Problem // by file and line
	Failures []error           // for files that could not be read or recognized
	Checked  map[Kind]int      // how many files of each kind
	Skipped  []Skip            // in the order of the walk
}

// A Skip is a file in a folder that was not checked.
type Skip struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}

// A survey is what the files of one run share.
type survey struct {
	forced    Kind
	stdin     io.Reader
	layouts   layouts
	variables func() sweep.Variables
}

// stdinPath stands for standard input.
const stdinPath = "-"

// Run checks the files at the paths and below them, on all cores. The path "-" is
// stdin. Unless forced is empty, it is the kind of each file among the paths
// themselves, and of the YAML and JSON files below them.
func Run(paths []string, forced Kind, stdin io.Reader) Report {
	s := &survey{forced: forced, stdin: stdin}
	files := s.list(paths)
	s.variables = sync.OnceValue(func() sweep.Variables { return variablesIn(files) })

	// Next to nothing outlives a file's check, so the collector would run for every
	// 4 MiB. These pages count as heap, but are never touched. Unlike a higher GOGC,
	// they cost 16 MiB at most, however large the files are.
	defer runtime.KeepAlive(make([]byte, min(len(files), 1024)*16<<10))

	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				if files[i].err == nil {
					files[i].check()
				}
			}
		}()
	}
	workers.Wait()
	return summarize(files)
}

// list returns each file once.
func (s *survey) list(paths []string) []*file {
	var files []*file
	seen := map[string]*file{}
	add := func(path string, named bool, err error) {
		if seen[path] == nil {
			seen[path] = &file{survey: s, path: path, err: err}
			files = append(files, seen[path])
		}
		seen[path].named = seen[path].named || named
	}
	for _, root := range paths {
		if root == stdinPath {
			add(root, true, nil)
			continue
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			add(clean(root), true, err)
			continue
		}
		// The separator makes the walk follow a root that is a link.
		_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error { // never fails
			switch {
			case err != nil || !entry.IsDir():
				add(clean(path), false, err)
			case slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name()):
				return fs.SkipDir
			}
			return nil
		})
	}
	return files
}

// clean is filepath.Clean, but never turns a file into standard input.
func clean(path string) string {
	if path = filepath.Clean(path); path == stdinPath {
		return "./" + path
	}
	return path
}

func variablesIn(files []*file) sweep.Variables {
	variables := sweep.Variables{}
	for _, f := range files {
		if !sweep.HoldsVariables(f.path) {
			continue
		}
		if data, _, err := atomicfile.Read(f.path, maxStray); err == nil {
			variables.Add(f.path, data)
		}
	}
	return variables
}

func summarize(files []*file) Report {
	r := Report{Checked: map[Kind]int{}}
	podFolders := map[string]bool{}
	for _, f := range files {
		r.Problems = append(r.Problems, f.problems...)
		switch {
		case f.err != nil:
			r.Failures = append(r.Failures, f.err)
		case f.skipped != "":
			r.Skipped = append(r.Skipped, Skip{f.path, f.skipped})
		default:
			r.Checked[f.kinds[0]]++
		}
		if dir := filepath.Dir(f.path); slices.Contains(f.kinds, StaticPod) && f.path != stdinPath && !podFolders[dir] {
			podFolders[dir] = true
			problems, err := manifest.CheckFolder(dir)
			r.Problems = append(r.Problems, problems...)
			if err != nil {
				r.Failures = append(r.Failures, err)
			}
		}
	}
	slices.SortStableFunc(r.Problems, func(a, b safecfg.Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return r
}
