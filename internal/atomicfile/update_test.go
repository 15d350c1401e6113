package atomicfile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/safecfg/safecfg"
)

func kubeconfig() Options { return Options{MaxSize: 1 << 20, CreateMode: 0o600, KubectlLock: true} }

func appending(text string) Edit {
	return func(_ string, data []byte, _ fs.FileInfo) ([]byte, error) { return []byte(string(data) + text), nil }
}

// during is an edit that runs f, then appends "new".
func during(f func()) Edit {
	return func(path string, data []byte, info fs.FileInfo) ([]byte, error) {
		f()
		return appending("new")(path, data, info)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFile makes a file named config, alone in a directory that has no link above it.
func newFile(t *testing.T, content string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	path := filepath.Join(dir, "config")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantDirectory(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("in %s (-want +got):\n%s", dir, diff)
	}
}

func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	wantContent(t, path, content)
	wantDirectory(t, filepath.Dir(path), filepath.Base(path))
}

func TestUpdateReplacesTheFile(t *testing.T) {
	path := newFile(t, "old")
	t.Chdir(filepath.Dir(path))
	must(t, Update(t.Context(), "config", kubeconfig(), func(resolved string, data []byte, info fs.FileInfo) ([]byte, error) {
		if resolved != path || string(data) != "old" || info.Size() != 3 {
			t.Errorf("edit got %q, %q, %v", resolved, data, info)
		}
		return []byte("new"), os.Chdir("..")
	}))
	wantAlone(t, path, "new")
}

func TestNoChangeIsNoWrite(t *testing.T) {
	path := newFile(t, "old")
	before := stat(t, path)
	must(t, Update(t.Context(), path, kubeconfig(), appending("")))
	if after := stat(t, path); !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Error("the file was written")
	}
	wantAlone(t, path, "old")
}

func TestAnEditThatGoesWrongLeavesNoTrace(t *testing.T) {
	errEdit := errors.New("refused")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	path := newFile(t, "old")
	for _, tt := range []struct {
		edit Edit
		want error
	}{
		{func(string, []byte, fs.FileInfo) ([]byte, error) { return []byte("new"), errEdit }, errEdit},
		{appending(strings.Repeat("x", 1<<20)), safecfg.ErrLimit},
		{during(cancel), context.Canceled},
		{during(func() { t.Error("edit ran after the context ended") }), context.Canceled},
	} {
		wantError(t, Update(ctx, path, kubeconfig(), tt.edit), tt.want)
		wantAlone(t, path, "old")
	}
}

func TestAPanicReleasesTheLock(t *testing.T) {
	path := newFile(t, "old")
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
		wantAlone(t, path, "old")
	}()
	must(t, Update(t.Context(), path, kubeconfig(), during(func() { panic("boom") })))
}

func TestAMissingFile(t *testing.T) {
	for _, name := range []string{"config", "a/b/config"} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		wantError(t, Update(t.Context(), path, Options{MaxSize: 9}, appending("new")), fs.ErrNotExist, path)
		wantDirectory(t, dir)

		must(t, Update(t.Context(), path, kubeconfig(), func(_ string, data []byte, info fs.FileInfo) ([]byte, error) {
			if data != nil || info != nil {
				t.Errorf("edit got %q, %v", data, info)
			}
			return data, nil
		}))
		wantDirectory(t, dir)

		must(t, Update(t.Context(), path, kubeconfig(), appending("new")))
		wantAlone(t, path, "new")
	}
}

func TestWhatIsNoFileIsRefusedBeforeTheEdit(t *testing.T) {
	dir := t.TempDir()
	never := during(func() { t.Error("edit ran") })
	wantError(t, Update(t.Context(), dir, kubeconfig(), never), safecfg.ErrNotRegular, dir)
	wantError(t, Update(t.Context(), "", kubeconfig(), never), fs.ErrNotExist)
	wantError(t, Update(t.Context(), newFile(t, "12"), Options{MaxSize: 1}, never), safecfg.ErrLimit)
	wantDirectory(t, dir)
}

func TestAChangeByAWriterThatIgnoresTheLockIsKept(t *testing.T) {
	t.Run("in place, with the same size and time", func(t *testing.T) {
		old := strings.Repeat("x", 100_000)
		path := newFile(t, old+"a")
		modified := stat(t, path).ModTime()
		err := Update(t.Context(), path, kubeconfig(), during(func() {
			must(t, os.WriteFile(path, []byte(old+"b"), 0o600))
			must(t, os.Chtimes(path, modified, modified))
		}))
		wantError(t, err, safecfg.ErrLocked, path, "changed")
		wantAlone(t, path, old+"b")
	})
	t.Run("creating it", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "config")
		err := Update(t.Context(), path, kubeconfig(), during(func() { must(t, os.WriteFile(path, []byte("theirs"), 0o600)) }))
		wantError(t, err, safecfg.ErrLocked)
		wantAlone(t, path, "theirs")
	})
	t.Run("removing it", func(t *testing.T) {
		path := newFile(t, "old")
		wantError(t, Update(t.Context(), path, kubeconfig(), during(func() { must(t, os.Remove(path)) })), safecfg.ErrLocked)
		wantDirectory(t, filepath.Dir(path))
	})
}
