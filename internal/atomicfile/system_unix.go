//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// createPrivate creates a file that nobody can read who cannot read the one that
// it will replace.
func createPrivate(path, _ string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// PermissionsOf returns those of the file that info describes.
func PermissionsOf(info fs.FileInfo) Permissions {
	stat := info.Sys().(*syscall.Stat_t)
	return Permissions{info.Mode(), int(stat.Uid), int(stat.Gid)}
}

func setOwner(f *os.File, want Permissions) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if have := PermissionsOf(info); (want.Owner < 0 || want.Owner == have.Owner) && (want.Group < 0 || want.Group == have.Group) {
		return nil
	}
	return f.Chown(want.Owner, want.Group)
}

// inherit gives f the owner and group of dir as far as it may, and reports whether
// it has the group.
func inherit(f *os.File, dir fs.FileInfo) bool {
	p := PermissionsOf(dir)
	return setOwner(f, p) == nil || f.Chown(-1, p.Group) == nil
}

// shareWithWriters opens f, as far as it may, to those who can write the directory.
func shareWithWriters(f *os.File, dir fs.FileInfo) {
	writers := dir.Mode() & 0o022
	if !inherit(f, dir) && writers&0o002 == 0 {
		writers = 0
	}
	_ = f.Chmod(0o600 | writers | writers<<1)
}

// followParent opens a new directory to those who can use its parent. One that
// anybody may write, such as /tmp, passes on only the right to read.
func followParent(dir string) error {
	parent, err := os.Stat(filepath.Dir(dir))
	if err != nil {
		return err
	}
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // nothing was written
	mode := 0o700 | parent.Mode()&(fs.ModePerm|fs.ModeSetgid)
	if mode&0o002 != 0 || !inherit(f, parent) {
		mode &^= 0o022
	}
	return f.Chmod(mode)
}

func hardLinks(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

// inUse reports whether err may only mean that another process has the file open.
func inUse(error) bool { return false }

func rename(from, to string) error { return os.Rename(from, to) }

func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // only read
	return dir.Sync()
}
