package check

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
)

// ErrUnrecognized is for a named file of no kind that can be checked.
const ErrUnrecognized safecfg.Code = "unrecognized"

// In a directory, a file that is not named as data is passed over if it is larger
// than this: it is most likely a program or a log.
const maxUnknownSize = 16 << 20

const (
	noKind     = "the file is of no kind that can be checked"
	isTemplate = "the file is a template"
	render     = "pipe what it renders to safecfg check -, or insist with --kind"
)

// A file is one path to check, and what came of it.
type file struct {
	run            *run
	path, absolute string
	dir            *directory
	named          bool // by the caller, so it must not be skipped

	kinds    []Kind
	problems problem.List
	sweep    *sweep.Report
	pod      *manifest.File // if its neighbors may define the same pod
	ignored  ignoredLines
	skipped  string // why
}

func (f *file) check() {
	unknown := !f.named && !namedAsData(f.path)
	data, err := f.read(unknown)
	switch {
	case f.named && errors.Is(err, fs.ErrNotExist) && slices.ContainsFunc(kubeconfig.SplitList(f.path), isFile):
		f.checkAs(Kubeconfig, nil, true)
	case f.named && err != nil:
		f.problems = problem.Of(err)
	case errors.Is(err, safecfg.ErrNotRegular), errors.Is(err, fs.ErrNotExist), unknown && err != nil && !isFile(f.path):
		f.skipped = "this is no regular file, nor a link to one"
	case unknown && errors.Is(err, safecfg.ErrLimit):
		f.skipped = "the file is large, and not named as YAML or JSON"
	case err != nil && namedAsKey(f.path):
		f.skipped = "the file is a key or a certificate"
	case err != nil:
		f.problems = problem.Of(err)
	case f.run.Kind != "" && !unknown:
		f.checkByKind(f.run.Kind, data)
	case !namedAsData(f.path) && sweep.IsScript(f.path, data):
		f.checkByKind(Script, data)
	case namedAsTemplate(f.path):
		f.skip(isTemplate, render)
	case unknown && !mayBeConfig(data):
		f.skipped, f.sweep = noKind, sweep.Sourced(f.path, data)
	default:
		f.checkByContent(data)
	}
}

func (f *file) read(unknown bool) (data []byte, err error) {
	switch {
	case f.path == Stdin:
		return f.run.ReadStdin()
	case unknown:
		data, _, err = atomicfile.Read(f.path, maxUnknownSize)
	default:
		data, _, err = atomicfile.Read(f.path, yamledit.MaxSize)
	}
	return data, err
}

func (f *file) checkByKind(kind Kind, data []byte) {
	text := sweep.Text(data)
	if f.ignored = findIgnored(text, kind != Script); kind == Script {
		f.kinds, f.sweep = []Kind{Script}, sweep.Script(f.path, text, f.run.variables())
	} else {
		f.checkAs(kind, data, true)
	}
}

func (f *file) checkByContent(data []byte) {
	text := sweep.Text(data)
	f.ignored = findIgnored(text, true)
	for _, kind := range f.likelyKinds(text) {
		f.checkAs(kind, data, false)
	}
	meantAsYAML := namedAsData(f.path) || f.path == Stdin
	if f.named && meantAsYAML && f.kinds == nil && f.problems == nil && f.skipped == "" { // its syntax may be why
		_, err := yamledit.Parse(f.path, data, yamledit.Kubernetes())
		f.problems = problem.Of(err)
	}
	unparsed := f.kinds == nil && f.problems != nil
	switch {
	case f.skipped != "":
	case f.kinds == nil && f.problems == nil, unparsed && !meantAsYAML && !namedAsConfig(f.path):
		f.skip(noKind, "if it is, say which with --kind")
	case f.problems.Err() == nil || f.isFinal():
	case unparsed && f.failsAsTemplate(text), !unparsed && f.holdsPlaceholders(text):
		f.skip(isTemplate, render)
	case !unparsed && f.isPatch(text):
		f.skip("the file is a patch", "pipe the patched result to safecfg check -")
	}
}

// skip passes over a file in a directory, and reports one that was named.
func (f *file) skip(cause, remedy string) {
	if f.kinds, f.problems = nil, nil; f.named {
		f.problems.Add(problem.New(ErrUnrecognized, "", cause, remedy))
	} else {
		f.skipped = cause
	}
}

// checkAs has a package check the file. Unless the kind is sure, the package may
// find that the file is not of it.
func (f *file) checkAs(kind Kind, data []byte, sure bool) {
	problems, err := f.problemsAs(kind, data, sure)
	switch {
	case err == nil:
		f.kinds = append(f.kinds, kind)
		f.problems.Add(problems...)
	case errors.Is(err, errNotJudged):
		if f.skipped = err.Error(); f.named {
			f.skipped = ""
			f.problems.Warn(problem.New(ErrUnrecognized, "", err.Error(), "if Puppet does read it as YAML, say --kind hiera"))
		}
	case errors.Is(err, errOtherKind), !sure && errors.Is(err, safecfg.ErrWrongType):
	default:
		f.problems.Add(problem.Of(err)...)
	}
}

func (f *file) is(kind Kind) bool { return slices.Contains(f.kinds, kind) }
