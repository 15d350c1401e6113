//go:build unix

package atomicfile

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if got := stat(t, path).Mode() &^ fs.ModeDir; got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func TestModesDoNotDependOnTheUmask(t *testing.T) {
	for _, umask := range []int{0, 0o077} {
		path := filepath.Join(t.TempDir(), "new", "config")
		must(t, os.Chmod(filepath.Dir(filepath.Dir(path)), 0o750))
		opts := Options{MaxSize: 99, CreateMode: 0o640}
		func() {
			defer syscall.Umask(syscall.Umask(umask))
			must(t, Update(t.Context(), path, opts, appending("x")))
			wantMode(t, path, 0o640)
			wantMode(t, filepath.Dir(path), 0o750)
			for _, mode := range []fs.FileMode{0o400, 0o666, 0o755 | fs.ModeSetuid} {
				must(t, os.Chmod(path, mode))
				must(t, Update(t.Context(), path, opts, appending("x")))
				wantMode(t, path, mode)
			}
		}()
	}
}

func TestTheTemporaryFileStartsPrivate(t *testing.T) {
	path := newFile(t, "")
	defer syscall.Umask(syscall.Umask(0))
	f, err := createPrivate(tempName(path), path)
	must(t, err)
	must(t, f.Close())
	wantMode(t, tempName(path), 0o600)
}

func TestOnlyTheDirectorysWritersCanOpenTheLock(t *testing.T) {
	for directory, want := range map[fs.FileMode]fs.FileMode{0o755: 0o600, 0o775: 0o660, 0o777: 0o666} {
		path := newFile(t, "")
		must(t, os.Chmod(filepath.Dir(path), directory))
		must(t, Update(t.Context(), path, kubeconfig(), during(func() { wantMode(t, lockName(path), want) })))
	}
}

func TestAChmodDuringTheEditIsNotUndone(t *testing.T) {
	path := newFile(t, "old")
	wantError(t, Update(t.Context(), path, kubeconfig(), during(func() { must(t, os.Chmod(path, 0o400)) })), safecfg.ErrLocked)
	wantMode(t, path, 0o400)
}

func TestAReadOnlyDirectoryAllowsOnlyAnEditThatChangesNothing(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any directory")
	}
	path := newFile(t, "old")
	must(t, os.Chmod(filepath.Dir(path), 0o500))
	t.Cleanup(func() { must(t, os.Chmod(filepath.Dir(path), 0o700)) })
	must(t, Update(t.Context(), path, kubeconfig(), appending("")))
	wantError(t, Update(t.Context(), path, kubeconfig(), appending("new")), fs.ErrPermission, path, "run as")
	wantAlone(t, path, "old")
}

func TestAPipeIsRefusedWithoutBlocking(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	must(t, syscall.Mkfifo(path, 0o600))
	_, _, err := Read(path, 9)
	wantError(t, err, safecfg.ErrNotRegular, path, "a pipe")
	wantError(t, Update(t.Context(), path, kubeconfig(), appending("new")), safecfg.ErrNotRegular, path, "a pipe")
	wantDirectory(t, filepath.Dir(path), "config")
}

func TestHardLinksAreNotSplit(t *testing.T) {
	path := newFile(t, "old")
	must(t, os.Link(path, filepath.Join(t.TempDir(), "other")))
	must(t, Update(t.Context(), path, kubeconfig(), appending("")))
	wantError(t, Update(t.Context(), path, kubeconfig(), appending("new")), safecfg.ErrNotRegular, "2 hard links")
	wantAlone(t, path, "old")
}

func TestTheLongestNames(t *testing.T) {
	for _, length := range []int{128, 129, 250, 255} {
		path := filepath.Join(t.TempDir(), strings.Repeat("n", length))
		must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
		wantAlone(t, path, "new")
	}
}

func TestALinkInThePlaceOfOurFilesIsNotWrittenThrough(t *testing.T) {
	path, victim := newFile(t, "old"), newFile(t, "victim")
	must(t, os.Symlink(victim, tempName(path)))
	must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
	must(t, os.Symlink(victim, lockName(path)))
	wantError(t, Update(briefly(t), path, kubeconfig(), appending("newer")), safecfg.ErrLocked, lockName(path), "remove the lock")
	wantContent(t, path, "oldnew")
	wantAlone(t, victim, "victim")
}

func TestANewDirectoryFollowsItsParent(t *testing.T) {
	for _, tt := range []struct{ parent, file, want fs.FileMode }{
		{0o750 | fs.ModeSetgid, 0o640, 0o750 | fs.ModeSetgid},
		{0o775, 0o640, 0o775},
		{0o777 | fs.ModeSticky, 0o640, 0o755},
		{0o755, 0o600, 0o700},
	} {
		parent := t.TempDir()
		if os.Geteuid() == 0 {
			must(t, os.Chown(parent, 12, 34))
		}
		must(t, os.Chmod(parent, tt.parent))
		must(t, Update(t.Context(), filepath.Join(parent, "a/b/config"), Options{MaxSize: 9, CreateMode: tt.file}, appending("x")))
		dir := filepath.Join(parent, "a/b")
		wantMode(t, dir, tt.want)
		if got, want := PermissionsOf(stat(t, dir)), PermissionsOf(stat(t, parent)); tt.want != 0o700 && tt.parent&0o002 == 0 && (got.Owner != want.Owner || got.Group != want.Group) {
			t.Errorf("under %v: got %v", want, got)
		}
	}
}

func TestAFormatChoosesThePermissions(t *testing.T) {
	want := Permissions{0o440, os.Geteuid(), os.Getegid()}
	if want.Owner == 0 {
		want.Owner, want.Group = 12, 34
	}
	opts := kubeconfig()
	opts.Permissions = func(p *Permissions) { *p = want }
	for _, path := range []string{newFile(t, ""), filepath.Join(t.TempDir(), "missing")} {
		must(t, Update(t.Context(), path, opts, appending("x")))
		if got := PermissionsOf(stat(t, path)); got != want {
			t.Errorf("%s has %v, want %v", path, got, want)
		}
	}
}

func TestOneRefusalStopsAWholeBatchAndItsDryRun(t *testing.T) {
	first, second := newFile(t, "old"), newFile(t, "old")
	must(t, os.Link(second, filepath.Join(t.TempDir(), "other")))
	for _, ctx := range []context.Context{t.Context(), DryRun(t.Context())} {
		wantError(t, appendToAll(ctx, "new", first, second), safecfg.ErrNotRegular, "2 hard links")
		wantAlone(t, first, "old")
		wantAlone(t, second, "old")
	}
}

func TestABatchKnowsOneFileByTwoNames(t *testing.T) {
	path, link := newFile(t, ""), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	must(t, appendToAll(t.Context(), "x", path, link))
	wantAlone(t, path, "xx")

	ctx, b := Begin(t.Context())
	defer b.Release()
	must(t, Update(ctx, path, kubeconfig(), during(func() {
		wantError(t, Update(ctx, link, kubeconfig(), appending("lost")), safecfg.ErrInvalidValue, link)
	})))
}
