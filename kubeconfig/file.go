package kubeconfig

import (
	"fmt"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// A File is a kubeconfig and the edits made to it. Get one from [New], [Parse],
// [Load] or [Edit]; one from [LoadList] or [EditList] stands for several files. A
// call that fails leaves it as it was. A File may be read by many goroutines, or
// edited by one. The zero File holds nothing, and every call that can fail does.
type File struct {
	sources []*source // the earlier hides the later
	*index

	edited        map[ref]bool // the names of the entries that came, went or changed; nil if any may have
	allowedErrors problem.List // what verbs would have refused
}

// ready fails for the zero File.
func (f *File) ready() error {
	if f.all() == nil {
		return (*configfile.File)(nil).Ready()
	}
	return nil
}

func (f *File) all() []*source {
	if f == nil {
		return nil
	}
	return f.sources
}

// first returns the file that takes new entries and the current context, as with kubectl.
func (f *File) first() *source { return f.sources[0] }

// Allow lets errors with these codes pass as warnings, in all that is done with f
// from now on.
func (f *File) Allow(codes ...safecfg.Code) {
	for _, s := range f.all() {
		s.Allow(codes...)
	}
	if f.ready() == nil && slices.Contains(codes, ErrLocalFile) {
		f.buildIndex() // more certificates can be read now
	}
}

// unlessAllowed joins the errors that the caller has not allowed.
func (f *File) unlessAllowed(found problem.List) error { return found.Allow(f.first().Allowed()).Err() }

// Replace makes f a copy of other. If other was loaded from another directory, its
// relative paths are made absolute, so that they name the same files. A list cannot
// be replaced.
func (f *File) Replace(other *File) error {
	from, err := other.flatten()
	if err != nil {
		return err
	}
	return f.transact(func(t *transaction) {
		if len(f.sources) > 1 {
			t.try(invalid("a list of files cannot be replaced as a whole", "replace one of its files"))
		}
		replaced := t.try(f.first().Replace(from.File, func(next *configfile.File) error {
			if t.checkTrust(from); from.dir != "" && from.dir != f.first().dir {
				t.try(from.makeAbsolute(next.Doc.Root()))
			}
			return t.err
		}))
		if replaced {
			f.edited = nil
			f.buildIndex()
		}
	})
}

// Bytes returns the file with its edits, verified. It refuses a result with an
// error that the edits brought in. For a list it returns one kubeconfig with the
// clusters, users, contexts and current context that are in force.
func (f *File) Bytes() ([]byte, error) {
	s, err := f.flatten()
	if err != nil {
		return nil, err
	}
	if err := f.broughtIn(safecfg.Error).Err(); err != nil {
		return nil, err
	}
	return s.Bytes()
}

// Warnings returns the warnings that the edits brought in, and the errors that were allowed.
func (f *File) Warnings() []safecfg.Problem { return f.broughtIn(safecfg.Warning) }

// Changes returns what the edits changed, file by file, with credentials redacted.
func (f *File) Changes() (changes []safecfg.Change) {
	for _, s := range f.all() {
		changes = append(changes, s.Changes()...)
	}
	return changes
}

// Diff returns the edits as a unified diff, with credentials and comments redacted.
func (f *File) Diff() (diff string) {
	for _, s := range f.all() {
		diff += s.Diff()
	}
	return diff
}

// Config returns the file as clientcmd reads it, with relative paths resolved if
// it came from disk. The result is a copy, and holds the credentials. A client made
// from it reads every file and runs every plugin that it names, so use [File.Pin]
// for a kubeconfig that you do not trust.
func (f *File) Config() (*api.Config, error) {
	s, err := f.flatten()
	if err != nil {
		return nil, err
	}
	data, err := s.Doc.Bytes()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		return nil, f.whyUnusable() // clientcmd's own message quotes tokens and keys
	}
	if s.dir == "" {
		return config, nil
	}
	return config, clientcmd.ResolveConfigPaths(config, s.dir)
}

// whyUnusable says why clientcmd does not take the file.
func (f *File) whyUnusable() error {
	if err := f.checkText().Err(); err != nil {
		return err
	}
	return f.first().root().Problem(safecfg.ErrWrongType, "client-go cannot use the file",
		"look in extensions and unknown fields for what JSON cannot hold, such as .inf or a list as a key")
}

// Format prints a summary of f, with no credentials, for every verb.
func (f File) Format(s fmt.State, _ rune) {
	fmt.Fprintf(s, "kubeconfig (clusters: %d, users: %d, contexts: %d)", f.count(clusterKind), f.count(userKind), f.count(contextKind))
}
