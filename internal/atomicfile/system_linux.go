package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createPrepared creates a file that gets its name only after prepare has run, and
// reports whether it could. So a kill cannot leave a lock of root's that the
// directory's owner may not open.
func createPrepared(name string, prepare func(*os.File)) bool {
	f, err := os.OpenFile(filepath.Dir(name), unix.O_TMPFILE|os.O_WRONLY, 0o600)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // its content does not matter
	prepare(f)
	return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW) == nil
}

// foreseeRename returns the error that a rename over path would meet because of
// what that file is: a mount point, or one that chattr has protected.
func foreseeRename(path string) error {
	var stat unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat) // if it cannot tell, the rename will
	switch {
	case stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return unix.EBUSY
	case stat.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return unix.EPERM
	}
	return nil
}
