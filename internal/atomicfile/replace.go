package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Write is the replacement of one file.
type Write struct {
	Path        string // absolute, with links followed
	Old, New    []byte
	OldInfo     fs.FileInfo // nil if the file was missing
	Remove      bool
	KubectlLock bool

	name        string // the file as the caller gave it, for errors
	permissions Permissions
	temp        fs.FileInfo // the new file, once it is prepared
}

// prepare writes the new file beside the old one.
func (w *Write) prepare() error {
	if w.temp != nil || w.Remove {
		return nil
	}
	if w.OldInfo != nil && hardLinks(w.OldInfo) > 1 {
		return problem.InFile(w.name, safecfg.ErrNotRegular,
			fmt.Sprintf("the file has %d hard links, and replacing this one would leave the others with the old content", hardLinks(w.OldInfo)),
			"make the others symbolic links or copies")
	}
	if err := foreseeRename(w.Path); err != nil {
		return w.notReplaced(err)
	}
	temp := tempName(w.Path)
	f, err := createPrivate(temp, w.Path)
	if err != nil {
		return failed(w.name, "create "+temp, err)
	}
	if w.temp, err = f.Stat(); err != nil {
		err = failed(w.name, "create "+temp, err)
	} else {
		err = w.fill(f)
	}
	if closeErr := f.Close(); err == nil && closeErr != nil {
		err = failed(w.name, "write the new file", closeErr)
	}
	if err != nil {
		w.discard()
	}
	return err
}

// fill writes and syncs the new file. It becomes readable by others only once it
// has the old file's owner and ACL, so at no time by anyone who could not read that.
func (w *Write) fill(f *os.File) error {
	if _, err := f.Write(w.New); err != nil {
		return failed(w.name, "write the new file", err)
	}
	if err := setOwner(f, w.permissions); err != nil {
		return failed(w.name, "give the new file its owner and group", err)
	}
	if w.OldInfo != nil {
		if err := keepAttributes(f, w.Path); err != nil {
			return failed(w.name, "keep the file's extended attributes", err)
		}
	}
	// Some file systems have one mode for all files, and refuse any chmod.
	if info, err := f.Stat(); err != nil || info.Mode() != w.permissions.Mode {
		if err := f.Chmod(w.permissions.Mode); err != nil {
			return failed(w.name, "set the file's mode", err)
		}
	}
	if err := f.Sync(); err != nil {
		return failed(w.name, "write the new file", err)
	}
	return nil
}

// undisturbed reports whether the old file is as it was read, and the new one still
// ours: if our lock was removed by hand, it may be another's. It compares content,
// as an edit of the same length within one tick of the clock changes nothing else.
func (w *Write) undisturbed() bool {
	if w.temp != nil && !names(tempName(w.Path), w.temp) {
		return false
	}
	if w.OldInfo == nil {
		return !exists(w.Path)
	}
	now, err := os.Lstat(w.Path)
	return err == nil && os.SameFile(now, w.OldInfo) && now.Size() == int64(len(w.Old)) &&
		PermissionsOf(now) == PermissionsOf(w.OldInfo) && startsWith(w.Path, w.Old)
}

// install puts the new file in the place of the old one, durably and in one step.
func (w *Write) install() error {
	if w.Remove {
		if err := os.Remove(w.Path); err != nil {
			return failed(w.name, "remove the file", err)
		}
	} else if err := rename(tempName(w.Path), w.Path); err != nil {
		return w.notReplaced(err)
	}
	w.temp = nil
	return SyncDirectory(filepath.Dir(w.Path))
}

func (w *Write) notReplaced(err error) error {
	if isAny(err, syscall.EBUSY, syscall.EXDEV) {
		return problem.Caused(problem.InFile(w.name, safecfg.ErrNotRegular,
			"the file is a mount point, such as a bind mount, so a rename cannot replace it",
			"mount its directory instead, or edit the file that is mounted here"), err)
	}
	return failed(w.name, "replace the file", err)
}

// discard removes the new file, if it was prepared and is still ours.
func (w *Write) discard() {
	if temp := tempName(w.Path); w.temp != nil && names(temp, w.temp) {
		_ = os.Remove(temp)
	}
	w.temp = nil
}

// SyncDirectory makes a rename in dir survive a power cut.
func SyncDirectory(dir string) error {
	// Not every file system can sync a directory, nor every writer open one.
	if err := syncDirectory(dir); err != nil && !isAny(err, syscall.EINVAL, errors.ErrUnsupported, fs.ErrPermission) {
		return failed(dir, "sync the directory, so what was written there may not survive a power cut", err)
	}
	return nil
}
