//go:build unix

package privatedir

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// Share keeps the directory for as long as cmd runs, or anything that it starts.
func (d *Dir) Share(cmd *exec.Cmd) { cmd.ExtraFiles = append(cmd.ExtraFiles, d.lock) }

// hold does nothing on a file system with no locks, where isHeld then says no.
func hold(lock *os.File) { _ = unix.Flock(int(lock.Fd()), unix.LOCK_SH) }

func isHeld(name string) bool {
	lock, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer lock.Close() //nolint:errcheck // nothing was written
	return errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func isOwnDirectory(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// inSomeEnvironment finds a process that lost the lock, as Python's children do.
// Without /proc it finds none.
func inSomeEnvironment(path string) bool {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		environment, _ := os.ReadFile(filepath.Join("/proc", process.Name(), "environ")) // not ours, or gone
		if bytes.Contains(environment, []byte("="+path+"/")) {
			return true
		}
	}
	return false
}
