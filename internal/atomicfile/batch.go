package atomicfile

import (
	"context"
	"path/filepath"
	"slices"
)

// A Batch is several files that stay locked together, and are replaced only once
// the new content of every one is on the disk. It is for one goroutine at a time.
type Batch struct {
	locks       []*lock
	directories []string // made for new files, outermost first
	editing     []string // the targets whose edit is running
	writes      []*Write
	cache       map[any]any // of Once
}

type batchKey struct{}

// Begin starts a batch, which the caller must release. An [Update] with the
// returned context keeps its lock, sees what earlier ones left, and writes nothing
// before Commit.
func Begin(ctx context.Context) (context.Context, *Batch) {
	b := &Batch{cache: map[any]any{}}
	return context.WithValue(ctx, batchKey{}, b), b
}

// Once returns what read finds on the disk. In a batch, which changes nothing there
// before Commit, it calls read once for each key. Keys are as for [context.WithValue].
func Once[T any](ctx context.Context, key any, read func() T) T {
	b, ok := ctx.Value(batchKey{}).(*Batch)
	if !ok {
		return read()
	}
	value, ok := b.cache[key].(T)
	if !ok {
		value = read()
		b.cache[key] = value
	}
	return value
}

// Lock takes the locks of all the files at once. Batches that begin with it cannot
// deadlock, in whatever order they name their files. One that leaves the locking
// to Update waits while it holds locks, so only one such may run among those files.
func (b *Batch) Lock(ctx context.Context, opts Options, paths ...string) error {
	_, err := b.acquire(ctx, opts, maxWait, paths...)
	return err
}

// Writes returns what Commit will do, in its order: that in which the files were
// last changed.
func (b *Batch) Writes() []*Write { return slices.Clone(b.writes) }

// Prepare writes each new file beside the old one, and so meets every refusal that
// can be foreseen. Commit calls it too.
func (b *Batch) Prepare(ctx context.Context) error {
	for _, w := range b.writes {
		if err := stopped(ctx, w.name); err != nil {
			return err
		}
		if err := w.prepare(); err != nil {
			if !w.undisturbed() {
				return changedMeanwhile(w.name)
			}
			return err
		}
	}
	for _, w := range b.writes {
		if !w.undisturbed() {
			return changedMeanwhile(w.name)
		}
	}
	return nil
}

// Commit replaces the files, each durably before the next, and keeps the locks. If
// it fails, the batch forgets the rest. In a [DryRun] it only prepares.
func (b *Batch) Commit(ctx context.Context) error {
	defer b.discard()
	if err := b.Prepare(ctx); err != nil || IsDryRun(ctx) || len(b.writes) == 0 {
		return err
	}
	for _, dir := range b.directories {
		if err := SyncDirectory(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	for _, w := range b.writes {
		if err := w.install(); err != nil {
			return err
		}
	}
	return nil
}

// Release forgets what was not committed, and gives up the locks.
func (b *Batch) Release() {
	b.discard()
	b.releaseFrom(0, 0)
}

func (b *Batch) discard() {
	for _, w := range b.writes {
		w.discard()
	}
	b.writes = nil
	clear(b.cache)
}
