package hiera

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A File is a Hiera data file and the edits made to it. A call that fails leaves
// it as it was. It may be read by many goroutines, or edited by one. The zero File
// is empty.
type File struct {
	file     *configfile.File // use config, which fills it in for the zero File
	fillOnce sync.Once
	reader   Reader

	mapped    map[string]bool // in a hiera.yaml, the variables that its mapped_paths set
	hierarchy *Hierarchy      // set during its Edit

	// What the calls so far have done.
	set      [][]rules.Segment // the keys that were set
	named    map[string]bool   // the nested keys that the caller has named, which are no secret
	revealed bool
	replaced bool
	repaired bool

	// What is known of the document, so that many calls take linear time.
	encoding rules.EncodingFault
	failures func() *rules.Failures
	options  atomic.Pointer[rules.OptionSet] // nil until needed
	classes  map[string][]*yamledit.Node     // the values of each class's keys; nil until needed
}

// New returns an empty file.
func New() *File { return new(File) }

func (f *File) open(file *configfile.File, err error) (*File, error) {
	if err = cmp.Or(f.reader.validate(), err); err != nil {
		return nil, err
	}
	f.file, f.named = file, map[string]bool{}
	f.reset()
	return f, nil
}

// reset forgets what was known of the document before.
func (f *File) reset() {
	doc := f.file.Doc
	f.encoding, f.classes = rules.CheckEncoding(doc, f.reader.Backend == JSON), nil
	f.failures = sync.OnceValue(func() *rules.Failures { return rules.FindFailures(doc.Root()) })
	f.options.Store(nil)
}

func (f *File) config() *configfile.File {
	if f == nil {
		return nil
	}
	f.fillOnce.Do(func() {
		if f.file == nil {
			_, _ = f.open(configfile.Parse(f.format(""), nil)) // there is nothing in it to refuse
		}
	})
	return f.file
}

// Replace makes f a copy of other. Inside [Edit], it installs a file that was made
// elsewhere.
func (f *File) Replace(other *File) error {
	err := f.config().Replace(other.config(), func(next *configfile.File) error {
		if rules.CheckEncoding(next.Doc, f.reader.Backend == JSON).Cause == "" {
			return nil
		}
		return f.reencode(next)
	})
	if err == nil {
		f.replaced = true
		f.reset()
	}
	return err
}

// Bytes returns the file with its edits, once it has been read again and found to
// say what was asked. It refuses a result with an error that the file did not have
// before, and one in which Puppet would ignore or misread something new. With no
// edits, it returns the bytes that were read.
func (f *File) Bytes() ([]byte, error) { return f.config().Bytes() }

// Allow lets the edits to f bring in problems with these codes, which then become
// warnings.
func (f *File) Allow(codes ...safecfg.Code) { f.config().Allow(codes...) }

// Warnings returns the warnings that the edits brought in, allowed errors included.
func (f *File) Warnings() []safecfg.Problem {
	return append(f.config().Warnings(), f.levelProblems().Only(safecfg.Warning)...)
}

// Changes returns what differs from the file that was read. Any key may hold a
// secret, so unless [File.Reveal] was called all reads [safecfg.Redacted] but
// top-level keys, keys that a call has named, booleans and CPU lists.
func (f *File) Changes() []safecfg.Change { return f.config().Changes() }

// Diff returns the edits as a unified diff. It hides what [File.Changes] hides,
// and comments, and has no lines of context.
func (f *File) Diff() string { return f.config().Diff() }

// Reveal makes changes and diffs show everything, and problems every key. Call it
// only for a file that holds no secret.
func (f *File) Reveal() {
	if file := f.config(); file != nil {
		f.revealed = true
		file.Reveal()
	}
}

func (f *File) root() *yamledit.Node { return f.config().Doc.Root() }

// edit makes all of a change or none of it, in an encoding that Puppet reads.
func (f *File) edit(change func() error) error {
	if err := f.config().Ready(); err != nil {
		return err
	}
	doc, earlier := f.file.Doc, len(f.set)
	// Even a value that the file has already is not set until Puppet can read it.
	isHidden := func(key []rules.Segment) bool { return f.encoding.Hides(doc, key[0].Name) }
	err := doc.Atomically(func() error {
		if err := change(); err != nil || !f.encoding.Harmful || !doc.Edited() && !slices.ContainsFunc(f.set[earlier:], isHidden) {
			return err
		}
		defer f.reset()
		return f.reencode(f.file)
	})
	if err != nil {
		f.set = f.set[:earlier]
	}
	return err
}

// refuse returns a problem with an argument.
func (f *File) refuse(code safecfg.Code, path, cause, remedy string) error {
	p := problem.New(code, path, cause, remedy)
	p.File = f.config().Path
	return p
}

// reencode makes file UTF-8 with no byte order mark.
func (f *File) reencode(file *configfile.File) error {
	data, err := file.Doc.Bytes()
	if err != nil {
		return err
	}
	if string(data) == file.Doc.Source() {
		data = []byte(file.Doc.Text())
	}
	doc, err := yamledit.Parse(file.Path, bytes.TrimPrefix(data, []byte("\uFEFF")), f.dialect())
	if err == nil {
		file.Doc = doc
	}
	return err
}
