package privatedir

import (
	"errors"
	"os"
	"os/exec"
)

// Share does nothing here, where children inherit no files: the directory lasts as
// long as its maker.
func (*Dir) Share(*exec.Cmd) {}

// hold has nothing to do, as a file that is open cannot be removed.
func hold(*os.File) {}

func isHeld(name string) bool {
	err := os.Remove(name)
	return err != nil && !errors.Is(err, os.ErrNotExist)
}

// isOwnDirectory goes by the temporary directory being the user's own.
func isOwnDirectory(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func inSomeEnvironment(string) bool { return false }
