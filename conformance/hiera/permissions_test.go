//go:build unix

package hiera_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/safecfg/safecfg/hiera"
)

func TestPuppetReadsANewFileAsAUserThatIsNotRoot(t *testing.T) {
	const id = 52001 // of the user and its group
	server := &puppet{name: "7", version: 7}
	cmd := server.command(t)
	cmd.Dir, cmd.Env = "/", []string{"HOME=/nonexistent", "LANG=C.UTF-8"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	server.start(t, cmd)
	defer server.stop()

	for name, tt := range map[string]struct {
		owner, group int
		dirs, files  fs.FileMode
		path         string
		reader       hiera.Reader
		want         string
	}{
		"root:puppet":         {0, id, 0o750, 0o640, "nodes/n1.yaml", hiera.Reader{}, "node"},
		"with setgid":         {0, id, 0o750 | fs.ModeSetgid, 0o640, "nodes/n1.yaml", hiera.Reader{}, "node"},
		"root:root":           {0, 0, 0o755, 0o644, "nodes/n1.yaml", hiera.Reader{}, "node"},
		"private to puppet":   {id, id, 0o700, 0o600, "nodes/n1.yaml", hiera.Reader{}, "node"},
		"JSON":                {0, id, 0o750, 0o640, "json/nodes/n1.json", hiera.Reader{}, "node"},
		"a stated group":      {0, 0, 0o755, 0o644, "nodes/n1.yaml", hiera.Reader{Mode: 0o640, Group: strconv.Itoa(id)}, "node"},
		"stated to be root's": {0, id, 0o750, 0o640, "nodes/n1.yaml", hiera.Reader{Mode: 0o600}, ""},
	} {
		dir := environment(t, map[string]string{
			"hiera.yaml": "{version: 5, hierarchy: [{name: j, path: json/nodes/n1.json, data_hash: json_data}, {name: y, paths: [nodes/n1.yaml, common.yaml]}]}",

			"data/common.yaml": "a: common",
		})
		must(t, os.Chmod(filepath.Dir(filepath.Dir(dir)), 0o755))
		for path, mode := range map[string]fs.FileMode{"data": tt.dirs, "data/common.yaml": tt.files} {
			must(t, os.Chown(filepath.Join(dir, path), tt.owner, tt.group))
			must(t, os.Chmod(filepath.Join(dir, path), mode))
		}
		_, err := tt.reader.Edit(t.Context(), filepath.Join(dir, "data", tt.path), func(f *hiera.File) error { return f.Set("a", "node") })
		must(t, err)
		answer := server.ask(t, node{Environment: dir, Keys: []string{"a"}})[0]
		if got, _ := answer.Value.(string); got != tt.want {
			t.Errorf("%s: Puppet gives %v, want %q", name, answer, tt.want)
		}
	}
}
