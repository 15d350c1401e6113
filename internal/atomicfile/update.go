package atomicfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Options say how [Update] treats one kind of file.
type Options struct {
	// MaxSize is the size of the largest file that is read or written.
	MaxSize int64

	// CreateMode is the mode of a file that Update creates, whatever the umask. If
	// it is 0, a missing file is an error that matches [fs.ErrNotExist]. Missing
	// directories are made too: private if this mode is, else like their parent.
	CreateMode fs.FileMode

	// Permissions, if not nil, is called after an edit that changed the file, and
	// may alter what the result gets: the old file's permissions, or for a new one
	// CreateMode and the owner and group that the system gives.
	Permissions func(*Permissions)

	// KubectlLock makes Update take kubectl's <file>.lock as well: beside the path
	// as given and, if that is a link, beside its target.
	KubectlLock bool
}

// Permissions say who may use a file. An Owner or Group of -1 is left to the system.
type Permissions struct {
	Mode         fs.FileMode
	Owner, Group int
}

// creates reports whether err only says that something Update may create is
// missing.
func (o Options) creates(err error) bool {
	return o.CreateMode != 0 && errors.Is(err, fs.ErrNotExist)
}

type dryRunKey struct{}

// DryRun returns a context in which [Update] and [Batch.Commit] take every step but
// the last: they are refused for the same reasons, and leave all files as they were.
func DryRun(ctx context.Context) context.Context { return context.WithValue(ctx, dryRunKey{}, true) }

// IsDryRun reports whether ctx comes from [DryRun].
func IsDryRun(ctx context.Context) bool { return ctx.Value(dryRunKey{}) != nil }

// ErrRemove is what an edit returns to have its file removed.
var ErrRemove = errors.New("remove the file")

// An Edit is given a file's absolute path after following links, and its content
// and description, which are nil if it is missing. It must not modify data.
type Edit = func(resolved string, data []byte, info fs.FileInfo) ([]byte, error)

// Update replaces the file at path with what edit returns, under a lock.
//
// It calls edit at most once. If that returns the same bytes, fails or panics,
// nothing is written or created; its error is returned as it is. An edit that
// changes nothing succeeds even where nothing can be written.
//
// Update waits for the lock until ctx ends, or for 30 seconds. Its error then
// matches both [safecfg.ErrLocked] and the context's. ErrLocked is also the code
// if a writer that ignores the lock changed the file meanwhile; that change stays.
func Update(ctx context.Context, path string, opts Options, edit Edit) error {
	if b, ok := ctx.Value(batchKey{}).(*Batch); ok {
		return b.update(ctx, path, opts, edit)
	}
	var b Batch
	defer b.Release()
	if err := b.update(ctx, path, opts, edit); err != nil {
		return err
	}
	return b.Commit(ctx)
}

func (b *Batch) update(ctx context.Context, path string, opts Options, edit Edit) error {
	if err := stopped(ctx, path); err != nil {
		return err
	}
	if opts.CreateMode == 0 && slices.ContainsFunc(b.writes, func(w *Write) bool { return w.OldInfo == nil && w.Path == Resolve(path) }) {
		opts.CreateMode = 0o600 // the file is not missing: the batch makes it, and has its mode
	}
	files, err := b.acquire(ctx, opts, maxWait, path)
	if err != nil {
		return err
	}
	f := files[0]
	if slices.Contains(b.editing, f.target) {
		return problem.InFile(path, safecfg.ErrInvalidValue, "the file is already being edited, perhaps under another name", "open it only once")
	}
	b.editing = append(b.editing, f.target)
	defer func() { b.editing = slices.DeleteFunc(b.editing, func(t string) bool { return t == f.target }) }()

	w, err := b.current(f, opts)
	if err != nil {
		return err
	}
	data, err := edit(f.target, w.New, w.OldInfo)
	remove := errors.Is(err, ErrRemove)
	switch {
	case !remove && (err != nil || bytes.Equal(data, w.New)):
		return err
	case f.unlockable != nil:
		return f.unlockable
	case int64(len(data)) > opts.MaxSize:
		return tooLarge(path, "the edited file", opts.MaxSize)
	}
	w.discard()
	w.New, w.Remove = data, remove
	if opts.Permissions != nil {
		opts.Permissions(&w.permissions)
	}
	b.writes = slices.DeleteFunc(b.writes, func(other *Write) bool { return other == w })
	if remove && w.OldInfo != nil || !bytes.Equal(w.New, w.Old) {
		b.writes = append(b.writes, w)
	}
	return nil
}

// current returns the write that the batch has for f, or one that changes nothing.
func (b *Batch) current(f file, opts Options) (*Write, error) {
	if i := slices.IndexFunc(b.writes, func(w *Write) bool { return w.Path == f.target }); i >= 0 {
		return b.writes[i], nil
	}
	data, info, err := read(f.name, f.target, opts.MaxSize)
	if err != nil && !opts.creates(err) {
		return nil, err
	}
	w := &Write{Path: f.target, Old: data, OldInfo: info, New: data, KubectlLock: opts.KubectlLock, name: f.name}
	if w.permissions = (Permissions{opts.CreateMode, -1, -1}); info != nil {
		w.permissions = PermissionsOf(info)
	}
	return w, nil
}

func stopped(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%s: left as it was: %w", path, err)
	}
	return nil
}
