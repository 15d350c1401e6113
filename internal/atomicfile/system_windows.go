package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// createPrivate creates a file that nobody can read who cannot read the one that
// it will replace. Modes do not say that here, so it takes that file's access list.
func createPrivate(path, replaces string) (*os.File, error) {
	descriptor, err := windows.GetNamedSecurityInfo(replaces, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil && !isAny(err, fs.ErrNotExist, errors.ErrUnsupported) {
		return nil, err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	security := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	security.Length = uint32(unsafe.Sizeof(security))
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ,
		&security, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// Access lists, not owners, decide who may use a file, and a FileInfo tells
// neither the owner nor the links.

// PermissionsOf returns those of the file that info describes.
func PermissionsOf(info fs.FileInfo) Permissions { return Permissions{info.Mode(), -1, -1} }

func setOwner(*os.File, Permissions) error   { return nil }
func followParent(string) error              { return nil }
func shareWithWriters(*os.File, fs.FileInfo) {}
func hardLinks(fs.FileInfo) int              { return 1 }

// inUse reports whether err may only mean that another process has the file open.
func inUse(err error) bool {
	return isAny(err, windows.ERROR_SHARING_VIOLATION, windows.ERROR_ACCESS_DENIED)
}

// rename tries for a while, as any reader or virus scanner makes it fail.
func rename(from, to string) error {
	fromName, fromErr := windows.UTF16PtrFromString(from)
	toName, toErr := windows.UTF16PtrFromString(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		err := windows.MoveFileEx(fromName, toName, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		if !inUse(err) || time.Now().After(deadline) {
			return err
		}
	}
}

// syncDirectory has nothing to do, as rename writes through.
func syncDirectory(string) error { return nil }
