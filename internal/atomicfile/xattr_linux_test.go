package atomicfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// aclWithReader is the kernel's form of u::rw,u:12345:r,g::-,m::r,o::-.
func aclWithReader(t *testing.T) []byte {
	t.Helper()
	const version, nobody = 2, ^uint32(0)
	acl, err := binary.Append(binary.LittleEndian.AppendUint32(nil, version), binary.LittleEndian, []struct {
		Tag, Permissions uint16
		ID               uint32
	}{{0x01, 6, nobody}, {0x02, 4, 12345}, {0x04, 0, nobody}, {0x10, 4, nobody}, {0x20, 0, nobody}})
	must(t, err)
	return acl
}

func setAttribute(t *testing.T, path, name string, value []byte) {
	t.Helper()
	err := unix.Setxattr(path, name, value, 0)
	if isAny(err, errors.ErrUnsupported, unix.EINVAL) {
		t.Skipf("the file system does not take %s: %v", name, err)
	}
	must(t, err)
}

func attribute(path, name string) ([]byte, error) {
	return sized(func(buf []byte) (int, error) { return unix.Getxattr(path, name, buf) })
}

func TestExtendedAttributesAreKept(t *testing.T) {
	path := newFile(t, "old")
	attributes := map[string][]byte{"user.note": []byte("a\x00b"), "user.empty": nil, aclAttribute: aclWithReader(t)}
	for name, value := range attributes {
		setAttribute(t, path, name, value)
	}
	must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
	for name, want := range attributes {
		if got, err := attribute(path, name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestTheDirectorysDefaultACLAddsNoReader(t *testing.T) {
	path := newFile(t, "old")
	setAttribute(t, filepath.Dir(path), "system.posix_acl_default", aclWithReader(t))
	must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
	_, err := attribute(path, aclAttribute)
	wantError(t, err, unix.ENODATA)
}

func TestAFileThatLiesAboutItsSizeIsStillLimited(t *testing.T) {
	if data, _, err := Read("/proc/self/status", 10); err == nil {
		t.Errorf("read %d bytes", len(data))
	}
}
