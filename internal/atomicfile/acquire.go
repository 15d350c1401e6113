package atomicfile

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// maxWait is how long a writer waits for a lock if its context does not end first.
const maxWait = 30 * time.Second

// A file is one that a batch has locked.
type file struct {
	name   string // as the caller gave it, for errors
	target string // with its links followed

	// unlockable is why no lock could be made, if so. The file can then still be
	// read, and an edit that changes nothing succeeds.
	unlockable error
}

// acquire locks all of the files, and holds none of them while it waits. It polls,
// as kubectl's lock offers nothing to block on and a blocked flock cannot be
// cancelled.
func (b *Batch) acquire(ctx context.Context, opts Options, limit time.Duration, names ...string) ([]file, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	locks, directories := len(b.locks), len(b.directories)
	var files []file
	for pause, retries := time.Millisecond, 0; len(files) < len(names); {
		name := names[len(files)]
		f, err := b.tryAcquire(name, opts)
		if err == nil && opts.creates(f.unlockable) && retries < 100 {
			retries++ // the writer that made the directory had no use for it, and took it back
			continue
		}
		if err == nil {
			files = append(files, f)
			continue
		}
		files = nil
		b.releaseFrom(locks, directories)
		var busy busyError
		if !errors.As(err, &busy) {
			return nil, err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
			pause = min(2*pause, 32*time.Millisecond)
		case <-ctx.Done():
			return nil, gaveUp(name, busy, ctx.Err())
		}
	}
	return files, nil
}

func gaveUp(name string, busy busyError, cause error) error {
	remedy := "try again when that edit has ended"
	if busy.foreign {
		remedy = "try again, or remove the lock if no kubectl or other writer is running"
	}
	return problem.Caused(problem.InFile(name, safecfg.ErrLocked, "gave up waiting for the lock "+busy.lock, remedy), cause)
}

func (b *Batch) tryAcquire(name string, opts Options) (file, error) {
	path, err := absolute(name)
	if err != nil {
		return file{}, failed(name, "find the file", err)
	}
	// Asking the system first gives its rules on following links their say, and
	// keeps locks out of places like /dev.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return file{}, notRegular(name, info.Mode())
	}
	if err != nil && !opts.creates(err) {
		return file{}, failed(name, "read the file", err)
	}
	given, target, err := resolve(path)
	if err != nil {
		return file{}, failed(name, "find the file", err)
	}

	if info == nil {
		err = b.makeDirectory(filepath.Dir(target), opts.CreateMode&0o077 == 0)
	}
	if err == nil && opts.KubectlLock && given != target {
		// kubectl locks whichever name it was given. Where we may not make that lock,
		// it could not either.
		if err = b.lock(given, true); isAny(err, fs.ErrPermission, syscall.EROFS) {
			err = nil
		}
	}
	if err == nil {
		err = b.lock(target, opts.KubectlLock)
	}
	if err != nil && !errors.As(err, new(busyError)) {
		return file{name, target, failed(name, "make the lock "+lockName(target), err)}, nil
	}
	return file{name: name, target: target}, err
}

// lock takes the locks of path that the batch does not hold yet.
func (b *Batch) lock(path string, kubectl bool) error {
	i := slices.IndexFunc(b.locks, func(l *lock) bool { return l.path == path })
	if i < 0 {
		l, err := tryLock(path)
		if err != nil {
			return err
		}
		i, b.locks = len(b.locks), append(b.locks, l)
	}
	if kubectl && b.locks[i].kubectl == nil {
		return b.locks[i].excludeKubectl()
	}
	return nil
}

// makeDirectory is [os.MkdirAll] that remembers what it made.
func (b *Batch) makeDirectory(dir string, private bool) error {
	if exists(dir) || dir == filepath.Dir(dir) {
		return nil
	}
	if err := b.makeDirectory(filepath.Dir(dir), private); err != nil {
		return err
	}
	switch err := os.Mkdir(dir, 0o700); {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	b.directories = append(b.directories, dir)
	if private {
		return nil
	}
	return followParent(dir)
}

// releaseFrom gives up the locks past the given count, and removes the new
// directories past the other if they stayed empty.
func (b *Batch) releaseFrom(locks, directories int) {
	for _, l := range slices.Backward(b.locks[locks:]) {
		l.release()
	}
	for _, dir := range slices.Backward(b.directories[directories:]) {
		_ = os.Remove(dir)
	}
	b.locks, b.directories = b.locks[:locks], b.directories[:directories]
}
