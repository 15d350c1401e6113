package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// A busyError says that a lock is taken, and may not be in a moment.
type busyError struct {
	lock    string
	foreign bool // it is not ours, so we cannot tell whether its holder lives
}

func (e busyError) Error() string { return e.lock + " is held" }

// A lock is the right to write one name. protocol.go has the rules.
type lock struct {
	path    string
	flock   *flock.Flock
	info    fs.FileInfo
	kubectl fs.FileInfo // nil unless kubectl's lock is held too
}

// tryLock takes the lock of path without waiting.
func tryLock(path string) (*lock, error) {
	name := lockName(path)
	if err := createLock(name); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, busyError{lock: name, foreign: true}
	}
	l := &lock{path: path, flock: flock.New(name, flock.SetFlag(os.O_RDWR))}
	locked, err := l.flock.TryLock()
	switch {
	case isAny(err, syscall.ENOLCK, errors.ErrUnsupported):
		_ = os.Remove(name) // this file system has no locks, so nobody holds it
		return nil, err
	case errors.Is(err, fs.ErrPermission): // another user's, and perhaps not yet shared
		return nil, busyError{lock: name, foreign: true}
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !inUse(err):
		return nil, err
	case !locked:
		return nil, busyError{lock: name}
	}
	// The last holder may have removed the file between our open and our flock.
	if l.info, err = l.flock.Stat(); err != nil || !names(name, l.info) {
		_ = l.flock.Unlock()
		return nil, busyError{lock: name}
	}
	_ = os.Remove(tempName(path)) // a dead holder's; if it stays, the write says so
	return l, nil
}

// createLock makes the lock file unless it exists. Whoever may write its directory,
// and nobody else, can open it: the former must be able to recover it, and the
// latter could block every edit by holding it.
func createLock(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	// The lock works without any of this, which a full disk may refuse.
	prepare := func(f *os.File) {
		if directory, err := os.Stat(filepath.Dir(name)); err == nil {
			shareWithWriters(f, directory)
		}
		_, _ = f.WriteString(marker)
	}
	if createPrepared(name, prepare) {
		return nil
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		if errors.Is(err, fs.ErrExist) || inUse(err) && exists(name) {
			return nil
		}
		return err
	}
	prepare(f)
	_ = f.Close()
	return nil
}

// excludeKubectl takes the lock that kubectl does: a file that must not exist yet.
func (l *lock) excludeKubectl() error {
	name := kubectlLockName(l.path)
	if names(name, l.info) {
		l.kubectl = l.info
		return nil
	}
	if startsWith(name, []byte(markerLine)) {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	// A link appears already known as ours, so no kill can leave a lock that looks
	// like kubectl's. Windows could not remove a link to a file that is open.
	if runtime.GOOS != "windows" && os.Link(l.flock.Path(), name) == nil {
		l.kubectl = l.info
		return nil
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	switch {
	case errors.Is(err, fs.ErrExist):
		return busyError{lock: name, foreign: true}
	case errors.Is(err, syscall.ENAMETOOLONG): // nor can kubectl make it, so it will not write
		return nil
	case err != nil:
		return err
	}
	l.kubectl, err = f.Stat()
	_, writeErr := f.WriteString(marker)
	return errors.Join(err, writeErr, f.Close())
}

// release removes the lock's files, if they are still its own. One that it fails
// to remove is a dead holder's to the next writer.
func (l *lock) release() {
	if name := kubectlLockName(l.path); l.kubectl != nil && names(name, l.kubectl) {
		_ = os.Remove(name)
	}
	if runtime.GOOS == "windows" {
		// An open file cannot be removed, which also protects the next holder's.
		_ = l.flock.Unlock()
	}
	if names(l.flock.Path(), l.info) {
		_ = os.Remove(l.flock.Path())
	}
	_ = l.flock.Unlock()
}

// Held reports whether a living writer holds the lock of path.
func Held(path string) bool {
	l, err := tryLock(path)
	if err == nil {
		l.release()
	}
	return errors.As(err, new(busyError))
}

// RemoveAbandoned removes what writers that were killed have left in dir.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be removed now, the file's next writer removes
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock || len(name) < 2 || name[0] != '.' {
			continue
		}
		if l, err := tryLock(filepath.Join(dir, name[1:])); err == nil {
			if exists(kubectlLockName(l.path)) {
				_ = l.excludeKubectl()
			}
			l.release()
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
