//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg"
)

func TestLinksAreFollowedAndStay(t *testing.T) {
	for _, tt := range []struct {
		name   string
		links  map[string]string
		path   string
		target string // empty if the edit fails
		err    error
	}{
		{name: "a link", links: map[string]string{"a": "real/config"}, path: "a", target: "real/config"},
		{name: "a chain", links: map[string]string{"a": "real/deep/b", "real/deep/b": "../config"}, path: "a", target: "real/config"},
		{name: "a dangling link", links: map[string]string{"a": "real/new"}, path: "a", target: "real/new"},
		{name: "a linked directory", links: map[string]string{"a": "real"}, path: "a/new/config", target: "real/new/config"},
		{name: "dots after a link", links: map[string]string{"a": "real/deep"}, path: "a/../config", target: "real/config"},
		{name: "dots in a link", links: map[string]string{"a": "b/../config", "b": "real/deep"}, path: "a", target: "real/config"},
		{name: "a loop", links: map[string]string{"a": "b", "b": "a"}, path: "a", err: syscall.ELOOP},
		{name: "a link into a missing directory", links: map[string]string{"a": "disk/config"}, path: "a", err: fs.ErrNotExist},
		{name: "a link to a missing directory", links: map[string]string{"a": "disk"}, path: "a/config", err: fs.ErrNotExist},
		{name: "a missing directory's name", path: "new/", err: fs.ErrNotExist},
		{name: "a missing directory's dot", path: "new/.", err: fs.ErrNotExist},
	} {
		t.Run(tt.name, func(t *testing.T) {
			root := filepath.Dir(newFile(t, ""))
			t.Chdir(root)
			must(t, os.MkdirAll("real/deep", 0o700))
			must(t, os.Rename("config", "real/config"))
			for name, to := range tt.links {
				must(t, os.Symlink(to, name))
			}
			err := Update(t.Context(), tt.path, kubeconfig(), func(resolved string, _ []byte, _ fs.FileInfo) ([]byte, error) {
				return []byte(resolved), nil
			})
			if wantError(t, err, tt.err); err == nil {
				wantContent(t, tt.target, filepath.Join(root, tt.target))
			}
			for name, want := range tt.links {
				if got, err := os.Readlink(name); got != want {
					t.Errorf("link %s now leads to %q, %v", name, got, err)
				}
			}
		})
	}
}

func TestEveryNameOfAFileIsLocked(t *testing.T) {
	path := newFile(t, "")
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink(path, link))
	must(t, Update(t.Context(), link, kubeconfig(), during(func() {
		wantContent(t, link+".lock", marker)
		wantContent(t, path+".lock", marker)
		wantError(t, Update(briefly(t), path, Options{MaxSize: 9}, appending("other")), safecfg.ErrLocked)
	})))
	wantAlone(t, path, "new")
	wantDirectory(t, dir, "link")
}
