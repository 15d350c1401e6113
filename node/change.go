package node

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/netip"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Change is the edits that one call of [Node.Edit] makes. It and the files that
// it opens are for one goroutine, and of no use once that call has returned.
// Opening a file again gives the same value.
//
// A failed call that may have reached some files and not others fails the whole
// change, even if its error is ignored.
type Change struct {
	layout
	ctx   context.Context // stages every edit in batch
	batch *atomicfile.Batch

	open     []openFile
	allowed  []safecfg.Code
	files    []File                 // those staged so far, in order
	replaced map[string]replacement // by the path with its links followed
	problems problem.List           // with the allowed errors still errors
	failure  error

	interrupted bool // the node had a pending record
	recovered   int  // how many of files were written to take that back
	undo        bool
	movedTo     netip.Addr
}

// An editable is a *File of any package.
type editable interface {
	Allow(...safecfg.Code)
	Warnings() []safecfg.Problem
	Diff() string
}

// An openFile is one whose package's Edit is paused inside its callback.
type openFile struct {
	editable
	path, resolved string
	rank           int // its place in the order of writing
	finish         func() ([]safecfg.Change, error)
	abandon        func()
}

var errAbandoned = errors.New("the change has ended")

// open starts a package's own Edit, and pauses it until the change ends. So every
// rule of a plain edit holds, once, for the state in which the change leaves the file.
func open[F editable](c *Change, path func(layout) string, edit func(context.Context, string, func(F) error) ([]safecfg.Change, error)) (f F, err error) {
	if err := c.ready(); err != nil {
		return f, err
	}
	o := openFile{path: path(c.layout)}
	o.resolved = atomicfile.Resolve(o.path)
	for _, other := range c.open {
		if same, ok := other.editable.(F); ok && other.resolved == o.resolved {
			return same, nil
		}
	}
	var changes []safecfg.Change
	var editErr error
	resume, abandon := iter.Pull(func(pause func(F) bool) {
		changes, editErr = edit(c.ctx, o.path, func(f F) error {
			f.Allow(controlplane.ErrOtherFile) // until checkRedirectedFlags has read the files
			if f.Allow(c.allowed...); !pause(f) {
				return errAbandoned
			}
			return nil
		})
	})
	f, paused := resume()
	if !paused {
		return f, editErr
	}
	o.editable, o.abandon = f, abandon
	o.finish = func() ([]safecfg.Change, error) {
		resume()
		return changes, editErr
	}
	if program := c.program(o.path); program != "" {
		o.rank = 2 + slices.Index(programs(), program) // other pods first
	}
	c.open = append(c.open, o)
	return f, nil
}

func (c *Change) ready() error {
	if c == nil || c.batch == nil {
		return problem.New(safecfg.ErrInvalidValue, "", "this Change is not that of a running edit", "use the one that Node.Edit passes, until it returns")
	}
	return nil
}

// fail makes err, unless it is nil, the error of the whole change.
func (c *Change) fail(err error) error {
	c.failure = cmp.Or(c.failure, err)
	return err
}

// Allow makes errors with these codes warnings, in every file of the change and
// between them. [Result.Warnings] lists those.
func (c *Change) Allow(codes ...safecfg.Code) {
	if c.ready() != nil {
		return
	}
	c.allowed = append(c.allowed, codes...)
	for _, o := range c.open {
		o.Allow(codes...)
	}
}

// finish lets every Edit verify and stage its file, and judges the node that results.
func (c *Change) finish(diff bool) (Result, error) {
	if c.failure != nil {
		return Result{}, c.failure
	}
	var errs []error
	slices.SortStableFunc(c.open, func(a, b openFile) int { return a.rank - b.rank })
	for _, o := range c.open {
		changes, err := o.finish()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		// A change of comments or layout alone has a diff, and no changes.
		f := File{Path: o.path, Changes: changes}
		if diff || len(changes) == 0 {
			f.Diff = o.Diff()
		}
		if f.Diff != "" || len(changes) > 0 {
			c.files = append(c.files, f)
		}
		c.problems.Add(o.Warnings()...)
	}
	c.open = nil
	if err := errors.Join(errs...); err != nil {
		return Result{}, err
	}
	c.checkReplacements()
	if !c.interrupted { // else a dry run has staged what a real one has written
		c.dropUnchanged()
	}
	result := Result{Files: c.files}
	if len(c.files) > 0 {
		before, after := c.compare(c.batch.Writes())
		c.checkBetween(before, after)
		result.Restarts, result.NeedRestart = after.restarts(c.files)
	}
	problems := c.problems.Allow(c.allowed)
	result.Warnings = problems
	return result, problems.Err()
}

// dropUnchanged forgets the files that a later step has made what they were.
func (c *Change) dropUnchanged() {
	written := map[string]bool{}
	for _, w := range c.batch.Writes() {
		written[w.Path] = true
	}
	c.files = slices.DeleteFunc(c.files, func(f File) bool { return !written[atomicfile.Resolve(f.Path)] })
}

// checkBetween adds the problems between files that the change brings in.
func (c *Change) checkBetween(before, after *state) {
	if found := after.check(); len(found) > 0 {
		old := before.check()
		if c.movedTo.IsValid() && c.movedTo == before.address() { // the manifests have moved already, and the certificates must follow
			old = slices.DeleteFunc(old, func(p safecfg.Problem) bool { return p.Code == ErrUncoveredName })
		}
		c.problems.Add(found.Since(old)...)
	}
	c.checkRedirectedFlags(before, after)
}

func (c *Change) release() {
	for _, o := range c.open {
		o.abandon()
	}
	c.batch.Release()
	c.open, c.batch = nil, nil
}
