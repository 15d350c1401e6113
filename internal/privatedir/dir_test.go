//go:build unix

package privatedir_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/safecfg/safecfg/internal/privatedir"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newDir(t *testing.T, parent string) *privatedir.Dir {
	t.Helper()
	d, err := privatedir.New(parent)
	check(t, err)
	return d
}

func expect(t *testing.T, path string, exists bool) {
	t.Helper()
	if _, err := os.Lstat(path); (err == nil) != exists {
		t.Fatalf("%s: got %v, want it to exist: %t", path, err, exists)
	}
}

func TestADirectoryLastsAsLongAsItsUsers(t *testing.T) {
	users := map[string]func(*privatedir.Dir, *exec.Cmd){"it inherits the lock": (*privatedir.Dir).Share}
	if runtime.GOOS == "linux" {
		users["its environment names it"] = func(d *privatedir.Dir, cmd *exec.Cmd) { cmd.Env = []string{"FILE=" + d.Path + "/file"} }
	}
	for name, use := range users {
		t.Run(name, func(t *testing.T) {
			parent := t.TempDir()
			d, cmd := newDir(t, parent), exec.Command("sh", "-c", "echo; exec cat")
			check(t, newDir(t, parent).Close())
			expect(t, d.Path, true)

			use(d, cmd)
			stdin, inErr := cmd.StdinPipe()
			stdout, outErr := cmd.StdoutPipe()
			check(t, inErr, outErr, cmd.Start())
			_, started := stdout.Read(make([]byte, 1))
			check(t, started, d.Close(), newDir(t, parent).Close())
			expect(t, d.Path, true)

			check(t, stdin.Close(), cmd.Wait(), newDir(t, parent).Close())
			expect(t, d.Path, false)
		})
	}
}

func TestNothingElseIsRemoved(t *testing.T) {
	parent := t.TempDir()
	other, link, unfinished := filepath.Join(parent, "other"), filepath.Join(parent, "safecfg-private-link"), filepath.Join(parent, "safecfg-private-new")
	check(t, os.Mkdir(other, 0o700), os.WriteFile(filepath.Join(other, "lock"), []byte("1\n"), 0o600), os.Symlink(other, link), os.Mkdir(unfinished, 0o700))
	check(t, newDir(t, parent).Close())
	for _, path := range []string{other, link, unfinished} {
		check(t, privatedir.RemoveWhenUnused(path))
		expect(t, path, true)
	}
}
