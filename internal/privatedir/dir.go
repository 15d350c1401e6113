// Package privatedir makes temporary directories for credentials. One lasts for as
// long as its maker, or any process that was started with it, and no longer than
// the next call of [New] after that.
//
// A directory is in use while the file "lock" in it is held. Children inherit that
// file, and so do theirs. On Linux a process that has closed it still counts if its
// environment names the directory.
package privatedir

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const prefix, lockName = "safecfg-private-", "lock"

// A Dir is a directory that only this user may enter.
type Dir struct {
	Path string
	lock *os.File
}

// New makes a directory in parent, and removes this user's unused ones there.
func New(parent string) (*Dir, error) {
	entries, _ := os.ReadDir(parent) // it may be open only for writing
	for _, entry := range entries {
		_, _ = removeIfUnused(filepath.Join(parent, entry.Name())) // its fault is not this caller's
	}
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(path, lockName), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		hold(lock)
		_, err = lock.WriteString("1\n") // until now, others leave the directory alone
	}
	if err != nil {
		_ = lock.Close()
		return nil, errors.Join(err, os.RemoveAll(path))
	}
	return &Dir{path, lock}, nil
}

// Close removes the directory, unless a process still uses it. It allows a moment
// for one that was just killed. A nil Dir is closed already.
func (d *Dir) Close() error {
	if d == nil {
		return nil
	}
	_ = d.lock.Close() // it holds nothing of value, and may be closed already
	return removeWithin(d.Path, 250*time.Millisecond)
}

// RemoveWhenUnused waits until no process uses the directory at path, and removes it.
// It does nothing to a path that did not come from [New].
func RemoveWhenUnused(path string) error { return removeWithin(path, math.MaxInt64) }

func removeWithin(path string, limit time.Duration) error {
	const longestPause = 2 * time.Second
	for start := time.Now(); ; time.Sleep(min(time.Millisecond+time.Since(start)/2, longestPause)) {
		if inUse, err := removeIfUnused(path); !inUse || time.Since(start) > limit {
			return err
		}
	}
}

func removeIfUnused(path string) (inUse bool, err error) {
	if !strings.HasPrefix(filepath.Base(path), prefix) || !isOwnDirectory(path) {
		return false, nil
	}
	lock := filepath.Join(path, lockName)
	if info, _ := os.Lstat(lock); info == nil || info.Size() == 0 {
		return false, nil
	}
	if isHeld(lock) || inSomeEnvironment(path) {
		return true, nil
	}
	return false, os.RemoveAll(path)
}
