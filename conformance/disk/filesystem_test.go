package disk

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
)

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) {
	t.Helper()
	must(t, syscall.Mount(source, target, kind, flags, options))
	t.Cleanup(func() { must(t, syscall.Unmount(target, syscall.MNT_DETACH)) })
}

// tmpfs returns a file system of the test's own, which any user can reach.
func tmpfs(t *testing.T, options string) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "disk")
	must(t, err)
	t.Cleanup(func() { must(t, os.Remove(dir)) })
	mount(t, "tmpfs", dir, "tmpfs", 0, options)
	return dir
}

func wantError(t *testing.T, err, want error, says ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
	for _, text := range says {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("error %q does not say %q", err, text)
		}
	}
}

func TestAFullDisk(t *testing.T) {
	// Each file takes 17 pages of 4 KiB, and the root of a tmpfs one inode.
	for name, options := range map[string]string{
		"with no room":            "size=68k",
		"with room for half":      "size=100k",
		"with no inode":           "nr_inodes=2",
		"with an inode for locks": "nr_inodes=3",
	} {
		t.Run(name, func(t *testing.T) {
			forEachEdit(t, func(t *testing.T, f format) {
				dir := tmpfs(t, options)
				path := f.create(t, dir)
				must(t, f.set(t.Context(), path, oldValue))
				wantError(t, f.set(atomicfile.DryRun(t.Context()), path, newValue), syscall.ENOSPC)
				wantError(t, f.set(t.Context(), path, newValue), syscall.ENOSPC, path, "free some space")
				f.wantOnly(t, path, oldValue)

				must(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT, "size=1m,nr_inodes=10"))
				must(t, f.set(t.Context(), path, newValue))
				f.wantOnly(t, path, newValue)
			})
		})
	}
}

func TestAReadOnlyMount(t *testing.T) {
	forEachEdit(t, func(t *testing.T, f format) {
		dir := tmpfs(t, "")
		path := f.create(t, dir)
		must(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		must(t, f.set(t.Context(), path, oldValue))
		wantError(t, f.set(t.Context(), path, newValue), syscall.EROFS, path, "writable")
		f.wantOnly(t, path, oldValue)
	})
}

func TestALinkFromAReadOnlyMountToAnotherDisk(t *testing.T) {
	forEachEdit(t, func(t *testing.T, f format) {
		path, dir := f.create(t, t.TempDir()), tmpfs(t, "")
		link := filepath.Join(dir, "link.yaml")
		must(t, os.Symlink(path, link))
		for _, value := range []string{newValue, oldValue} {
			must(t, f.set(t.Context(), link, value))
			f.wantOnly(t, path, value)
			wantNoLitter(t, link)
			if to, err := os.Readlink(link); to != path {
				t.Errorf("the link leads to %q, %v", to, err)
			}
			must(t, syscall.Mount("", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		}
	})
}

func TestABindMount(t *testing.T) {
	forEachEdit(t, func(t *testing.T, f format) {
		source, path := f.create(t, t.TempDir()), f.create(t, t.TempDir())
		mount(t, source, path, "", syscall.MS_BIND, "")
		must(t, f.set(t.Context(), path, oldValue))
		wantError(t, f.set(atomicfile.DryRun(t.Context()), path, newValue), safecfg.ErrNotRegular, path, "bind mount")
		wantError(t, f.set(t.Context(), path, newValue), safecfg.ErrNotRegular, path, "bind mount", "mount its directory")
		f.wantOnly(t, path, oldValue)
		f.wantOnly(t, source, oldValue)

		// The way out that the error gives.
		dir := t.TempDir()
		mount(t, filepath.Dir(source), dir, "", syscall.MS_BIND, "")
		must(t, f.set(t.Context(), filepath.Join(dir, fileName), newValue))
		f.wantOnly(t, source, newValue)
	})
}

func TestAPipe(t *testing.T) {
	forEachEdit(t, func(t *testing.T, f format) {
		path := filepath.Join(t.TempDir(), fileName)
		must(t, syscall.Mkfifo(path, 0o600))
		wantError(t, f.set(t.Context(), path, newValue), safecfg.ErrNotRegular, path, "a pipe")
		wantNoLitter(t, path)
	})
}

const alice, bob, staff = 60001, 60002, 60003

func as(user uint32, cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: user, Gid: user, Groups: []uint32{staff}}
	return cmd
}

func TestAnotherOwnersFile(t *testing.T) {
	for _, tt := range []struct {
		name          string
		user          uint32
		directoryMode string
		refusal       string
	}{
		{"root keeps the owner", 0, "700", ""},
		{"the owner keeps a group that is not her first", alice, "700", ""},
		{"a user who would become the owner is refused", bob, "770", "cannot give the new file its owner"},
		{"a read-only directory is refused", alice, "500", "permission denied"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			forEachEdit(t, func(t *testing.T, f format) {
				dir := tmpfs(t, "mode="+tt.directoryMode)
				path := f.create(t, dir)
				must(t, errors.Join(os.Chown(dir, alice, staff), os.Chown(path, alice, staff), os.Chmod(path, 0o660)))

				// The first edit changes nothing, so anyone who can read may make it.
				out, err := as(tt.user, writer(t, f, path, oldValue, newValue)).CombinedOutput()
				if (err == nil) != (tt.refusal == "") || !strings.HasPrefix(string(out), oldValue) || !strings.Contains(string(out), tt.refusal) {
					t.Errorf("the writer ended with %v: %s", err, out)
				}
				if tt.refusal == "" {
					f.wantOnly(t, path, newValue)
				} else {
					f.wantOnly(t, path, oldValue)
				}
				info, err := os.Stat(path)
				must(t, err)
				if stat := info.Sys().(*syscall.Stat_t); stat.Uid != alice || stat.Gid != staff || info.Mode() != fs.FileMode(0o660) {
					t.Errorf("the file is now %d:%d, %v", stat.Uid, stat.Gid, info.Mode())
				}
			})
		})
	}
}
