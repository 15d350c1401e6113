package atomicfile

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const aclAttribute = "system.posix_acl_access"

// keepAttributes gives f the extended attributes of the file at path, which
// include its ACL and its SELinux label.
func keepAttributes(f *os.File, path string) error {
	list, err := sized(func(buf []byte) (int, error) { return unix.Listxattr(path, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(string(list), "\x00") {
		switch name {
		case "", aclAttribute:
		case "security.ima", "security.evm": // these sign the old content
		default:
			if err := keepAttribute(int(f.Fd()), path, name); err != nil {
				return err
			}
		}
	}
	// Last, as it may take away our right to set the others. And also if the old
	// file has none, as f may have inherited one from the directory.
	return keepAttribute(int(f.Fd()), path, aclAttribute)
}

// keepAttribute writes only what differs: setting a label can be forbidden even
// if it is the one that the file has.
func keepAttribute(fd int, path, name string) error {
	want, wantErr := sized(func(buf []byte) (int, error) { return unix.Getxattr(path, name, buf) })
	have, haveErr := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) })
	absent := isAny(wantErr, unix.ENODATA, errors.ErrUnsupported)
	switch {
	case absent && haveErr == nil:
		return unix.Fremovexattr(fd, name)
	case absent:
		return nil
	case wantErr != nil:
		return wantErr
	case haveErr == nil && bytes.Equal(have, want):
		return nil
	default:
		return unix.Fsetxattr(fd, name, want, 0)
	}
}

// sized makes a system call that, given no buffer, tells the size it needs.
func sized(call func(buf []byte) (int, error)) ([]byte, error) {
	n, err := call(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	if n, err = call(buf); err != nil {
		return nil, err
	}
	return buf[:n], nil
}
