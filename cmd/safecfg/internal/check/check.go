// Package check walks files and directories, tells which kind of configuration each
// file is, and has the package that knows that kind check it. It holds no rule
// about what a good file is.
package check

import (
	"cmp"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
)

// Options say how to check.
type Options struct {
	// Kind, unless empty, is the kind of each file that is named, and of the YAML
	// and JSON files in directories.
	Kind Kind

	// SkipUnrecognized treats a named file as one found in a directory.
	SkipUnrecognized bool

	// SettingsFile is read in place of each [SettingsName] in the tree.
	SettingsFile string

	// Settings are applied after those of any file.
	Settings []Setting

	// ReadStdin is called for the path [Stdin].
	ReadStdin func() ([]byte, error)
}

// A Report is what [Run] found.
type Report struct {
	Problems problem.List // by file and line
	Checked  map[Kind]int // how many files of each kind
	Skipped  []Skip       // in the order of the walk
	Failed   bool         // there is an error, or a warning where the settings are strict
}

// A Skip is a file or directory that was not checked.
type Skip struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}

// A run is what the files of one call of Run share.
type run struct {
	Options
	workingDir    string
	roots         []string              // the named directories, absolute
	directories   map[string]*directory // by absolute path
	files         []*file
	byPath        map[string]*file // by absolute path, with and without links
	withHierarchy []*directory     // those that have a hiera.yaml
	variables     func() sweep.Variables
	problems      problem.List // with the settings
}

// Run checks the files at the paths and below them, on all cores.
func Run(paths []string, options Options) Report {
	r := &run{Options: options, directories: map[string]*directory{}, byPath: map[string]*file{}}
	if r.list(paths); len(r.problems) > 0 { // what is excluded or allowed is not known
		return Report{Problems: r.problems, Checked: map[Kind]int{}, Failed: true}
	}
	r.variables = sync.OnceValue(r.readVariables)

	// Next to nothing outlives a file's check, so the collector would run for every
	// 4 MiB. These pages count as heap, but are never touched. Unlike a higher GOGC,
	// they cost 16 MiB at most, however large the files are.
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	defer runtime.KeepAlive(make([]byte, min(len(r.files), 1024)*16<<10))

	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(r.files)) {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for i := int(next.Add(1)) - 1; i < len(r.files); i = int(next.Add(1)) - 1 {
				if f := r.files[i]; f.skipped == "" && f.problems == nil {
					f.check()
				}
			}
		}()
	}
	workers.Wait()
	r.checkAcrossFiles()
	return r.summarize()
}

func (r *run) readVariables() sweep.Variables {
	variables := sweep.Variables{}
	for _, f := range r.files {
		if !sweep.HoldsVariables(f.path) {
			continue
		}
		if data, _, err := atomicfile.Read(f.path, maxUnknownSize); err == nil {
			variables.Add(f.path, data)
		}
	}
	return variables
}

// checkAcrossFiles finds what no file shows alone.
func (r *run) checkAcrossFiles() {
	sweeps := make([]*sweep.Report, len(r.files))
	pods := map[*directory][]*manifest.File{}
	for i, f := range r.files {
		if sweeps[i] = f.sweep; f.is(StaticPod) && f.path != Stdin {
			pods[f.dir] = append(pods[f.dir], f.pod)
		}
	}
	for _, f := range r.files {
		if f.is(StaticPod) && f.path != Stdin && pods[f.dir] != nil {
			problems, err := manifest.CheckFolder(filepath.Dir(f.path), pods[f.dir]...)
			delete(pods, f.dir)
			f.problems = slices.Concat(f.problems, problems, problem.Of(err))
		}
	}
	for i, warnings := range sweep.Warnings(sweeps) {
		r.files[i].problems.Add(warnings...)
	}
}

func (r *run) summarize() Report {
	report := Report{Checked: map[Kind]int{}}
	for _, f := range r.files {
		if f.skipped != "" {
			report.Skipped = append(report.Skipped, Skip{f.path, f.skipped})
		} else if len(f.kinds) > 0 {
			report.Checked[f.kinds[0]]++
		}
		for _, p := range f.problems {
			in := f // one file's check may find a fault in another
			if p.File != "" && p.File != f.path {
				in = r.fileAt(p.File)
			}
			if p.File = in.path; in != f && in.skipped != "" || slices.Contains(in.dir.settings.allow, p.Code) || in.ignored.covers(p) {
				continue
			}
			report.Problems.Add(p)
			report.Failed = report.Failed || p.Severity == safecfg.Error || in.dir.settings.strict
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b safecfg.Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	report.Problems = slices.Compact(report.Problems) // each kind of a file reports its syntax
	return report
}
