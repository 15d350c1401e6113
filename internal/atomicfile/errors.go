package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

func tooLarge(path, what string, maxSize int64) error {
	limit := fmt.Sprintf("%d bytes", maxSize)
	if maxSize > 0 && maxSize%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MiB", maxSize>>20)
	}
	return problem.InFile(path, safecfg.ErrLimit, what+" is past the limit of "+limit, "check that it is the right file, or make it smaller")
}

func notRegular(path string, mode fs.FileMode) error {
	kind := "a special file"
	switch {
	case mode.IsDir():
		kind = "a directory"
	case mode&fs.ModeNamedPipe != 0:
		kind = "a pipe"
	case mode&fs.ModeSocket != 0:
		kind = "a socket"
	case mode&fs.ModeDevice != 0:
		kind = "a device"
	}
	return problem.InFile(path, safecfg.ErrNotRegular, "this is "+kind+", not a regular file", "name a regular file, or a link to one")
}

// changedMeanwhile shares its code with a held lock, as both are cured by trying
// again.
func changedMeanwhile(path string) error {
	return problem.InFile(path, safecfg.ErrLocked,
		"a writer that ignores the lock changed the file during the edit, so the edit was not written", "try again")
}

// failed reports that the system refused an action, under the name by which the
// caller knows the file.
func failed(path, action string, err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr):
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	return fmt.Errorf("%s: cannot %s: %w; %s", path, action, err, remedyFor(err))
}

func remedyFor(err error) string {
	switch {
	case isAny(err, fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG, errTooManyLinks):
		return "check the path and any links in it"
	case isAny(err, fs.ErrPermission):
		return "run as the owner of the file and its directory, or as root"
	case isAny(err, syscall.EROFS):
		return "mount the file's whole directory writable, or edit the file where it comes from"
	case isAny(err, syscall.ENOSPC, syscall.EDQUOT):
		return "free some space and try again"
	default:
		return "check the file system and try again"
	}
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
