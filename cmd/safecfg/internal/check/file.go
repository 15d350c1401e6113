package check

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
	"github.com/safecfg/safecfg/service"
)

// codeUnrecognized is for a named file of no kind that can be checked.
const codeUnrecognized safecfg.Code = "unrecognized"

// In a folder, a file that is not named as data is passed over if it is larger
// than this: it is most likely a program or a log.
const maxStray = 16 << 20

const noKind = "the file is of no kind that can be checked"

// A file is one path to check, and what came of it.
type file struct {
	survey *survey
	path   string
	named  bool // by the caller, so it must not be skipped

	kinds    []Kind
	problems []safecfg.Problem
	skipped  string // why
	err      error
}

func (f *file) check() {
	stray := !f.named && !namedAsData(f.path)
	data, err := f.read(stray)
	switch {
	case f.named && err != nil:
		f.err = err
	case errors.Is(err, safecfg.ErrNotRegular), stray && errors.Is(err, fs.ErrNotExist):
		f.skipped = "this is no regular file, nor a link to one"
	case stray && errors.Is(err, safecfg.ErrLimit):
		f.skipped = "the file is large, and not named as YAML or JSON"
	case err != nil && namedAsKey(f.path):
		f.skipped = "the file is a key or a certificate"
	case err != nil:
		f.err = err
	case f.survey.forced != "" && !stray:
		f.checkAs(data, f.survey.forced)
	case isScript(f.path, data):
		f.checkAs(data, Script)
	case stray && !namedAsTemplate(f.path) && !mayBeConfig(data) && sweep.KindOf(f.path, data) != sweep.Ansible:
		f.skipped = noKind
	default:
		f.checkByContent(data)
	}
}

func (f *file) read(stray bool) ([]byte, error) {
	limit := int64(yamledit.MaxSize)
	if stray {
		limit = maxStray
	}
	if f.path == stdinPath {
		return io.ReadAll(io.LimitReader(f.survey.stdin, limit+1)) // each parser refuses one byte too many
	}
	data, _, err := atomicfile.Read(f.path, limit)
	return data, err
}

func (f *file) checkByContent(data []byte) {
	const isTemplate, render = "the file is a template", "pipe what it renders to safecfg check -, or insist with --kind"
	doc, err := yamledit.Parse(f.path, data, yamledit.Kubernetes())
	switch kinds := f.kindsOf(data, doc); {
	case slices.Contains(kinds, Ansible):
		f.checkAs(data, Ansible)
	case namedAsTemplate(f.path):
		f.skip(isTemplate, render)
	case err != nil && (f.named || f.seemsOurs(data) || namedAsData(f.path) && errors.Is(err, safecfg.ErrLimit)):
		if f.err = err; errors.Is(err, safecfg.ErrSyntax) && f.failsAsTemplate(data, problemIn(err)) {
			f.skip(isTemplate, render)
		}
	case len(kinds) == 0:
		f.skip(noKind, "if it is, say which with --kind")
	default:
		f.checkAs(data, kinds...)
		switch {
		case !slices.ContainsFunc(f.problems, isError) || f.isFinal():
		case f.holdsPlaceholders(doc.Text()):
			f.skip(isTemplate, render)
		case f.isPatch(doc.Text()):
			f.skip("the file is a patch", "pipe the patched result to safecfg check -")
		}
	}
}

func isError(p safecfg.Problem) bool { return p.Severity == safecfg.Error }

// skip passes over a file in a folder, and reports one that was named.
func (f *file) skip(cause, remedy string) {
	f.kinds, f.problems, f.skipped, f.err = nil, nil, cause, nil
	if f.named {
		f.err = safecfg.Problem{File: f.path, Code: codeUnrecognized, Severity: safecfg.Error, Message: cause, Remedy: remedy}
	}
}

func problemIn(err error) []safecfg.Problem {
	if p := (safecfg.Problem{}); errors.As(err, &p) {
		return []safecfg.Problem{p}
	}
	return nil
}

func (f *file) checkAs(data []byte, kinds ...Kind) {
	f.kinds = kinds
	for _, kind := range kinds {
		problems, err := f.problemsAs(kind, data)
		if err != nil && problemIn(err) == nil {
			f.err = err
		}
		for _, p := range append(problems, problemIn(err)...) {
			p.File = f.path
			f.problems = append(f.problems, p)
		}
	}
}

func (f *file) problemsAs(kind Kind, data []byte) ([]safecfg.Problem, error) {
	switch kind {
	case Hiera:
		return problemsOf(hiera.Parse(data))
	case Kubeconfig:
		if f.path == stdinPath {
			return problemsOf(kubeconfig.Parse(data))
		}
		return problemsOf(kubeconfig.Load(f.path)) // its mode and its folder count too
	case StaticPod:
		return problemsOf(manifest.Parse(data))
	case Kubeadm:
		return problemsOf(kubeadm.Parse(data))
	case Service:
		return service.CheckFile(data)
	case Script: // whatever its name
		return sweep.Check(f.path+".sh", data, f.survey.variables()), nil
	}
	return sweep.Check(f.path, data, f.survey.variables()), nil
}

func problemsOf[F interface{ Check() []safecfg.Problem }](f F, err error) ([]safecfg.Problem, error) {
	if err != nil {
		return nil, err
	}
	return f.Check(), nil
}
