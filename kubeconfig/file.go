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
	index   *index

	edited        map[ref]bool // the names of the entries that came, went or changed
	replaced      bool         // any entry may have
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

// atomically takes back all that edit did if it fails.
func (f *File) atomically(edit func() error) error {
	if err := f.ready(); err != nil {
		return err
	}
	for _, s := range f.sources {
		inner := edit
		edit = func() error { return s.Doc.Atomically(inner) }
	}
	index, updates, allowed := f.index, f.index.updates, f.allowedErrors
	err := edit()
	if err != nil {
		// A new index costs a pass over the file, so verbs refuse before they update it.
		if f.allowedErrors = allowed; f.index != index || index.updates != updates {
			f.reindex()
		}
	}
	return err
}

// Allow lets errors with these codes pass as warnings, in all that is done with f
// from now on.
func (f *File) Allow(codes ...safecfg.Code) {
	for _, s := range f.all() {
		s.Allow(codes...)
	}
	if f.ready() == nil && slices.Contains(codes, ErrLocalFile) {
		f.reindex() // more certificates can be read now
	}
}

// unlessAllowed joins the errors that the caller has not allowed.
func (f *File) unlessAllowed(found problem.List) error { return found.Allow(f.first().Allowed()).Err() }

// refuse is like unlessAllowed, for an edit whose error does not show in the result.
func (f *File) refuse(found ...safecfg.Problem) error {
	f.allowedErrors.Warn(found...)
	return f.unlessAllowed(found)
}

// Replace makes f a copy of other. If other was loaded from another directory, its
// relative paths are made absolute, so that they name the same files. A list cannot
// be replaced.
func (f *File) Replace(other *File) error {
	from, err := other.flatten()
	if err != nil {
		return err
	}
	return f.atomically(func() error {
		if len(f.sources) > 1 {
			return invalid("a list of files cannot be replaced as a whole", "replace one of its files")
		}
		err := f.first().Replace(from.File, func(next *configfile.File) error {
			if from.dir != "" && from.dir != f.first().dir {
				return from.makeAbsolute(next.Doc.Root())
			}
			return f.checkTrust(from)
		})
		if err == nil {
			f.replaced = true
			f.reindex()
		}
		return err
	})
}

// checkTrust judges the files and plugins of an untrusted kubeconfig that is copied into f.
// On disk they would be trusted from then on; in memory, f loses its own trust. Those
// that f has already count too, as they would go to the other's server.
func (f *File) checkTrust(from *source) error {
	uses := from.untrustedUses(from.root()).Allow(from.Allowed()).Only(safecfg.Error)
	if f.first().dir != "" {
		return f.refuse(uses...)
	}
	f.first().untrusted = f.first().untrusted || len(uses) > 0
	return nil
}

// Bytes returns the file with its edits, verified. It refuses a result with an
// error that the edits brought in. For a list it returns one kubeconfig with the
// clusters, users, contexts and current context that are in force.
func (f *File) Bytes() ([]byte, error) {
	s, err := f.flatten()
	if err != nil {
		return nil, err
	}
	if err := f.newProblems().Err(); err != nil {
		return nil, err
	}
	return s.Bytes()
}

// Warnings returns the warnings that the edits brought in, and the errors that were allowed.
func (f *File) Warnings() []safecfg.Problem { return f.newProblems().Only(safecfg.Warning) }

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
	if err := (&checker{file: f}).sources().Err(); err != nil {
		return err
	}
	return f.first().root().Problem(safecfg.ErrWrongType, "client-go cannot use the file",
		"look in extensions and unknown fields for what JSON cannot hold, such as .inf or a list as a key")
}

// Format prints a summary of f, with no credentials, for every verb.
func (f File) Format(s fmt.State, _ rune) {
	fmt.Fprintf(s, "kubeconfig (clusters: %d, users: %d, contexts: %d)", f.count(clusterKind), f.count(userKind), f.count(contextKind))
}
