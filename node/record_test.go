package node

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
)

// The fixture is what version 1 wrote. It must open in every later release.
func TestVersion1(t *testing.T) {
	want := &record{Version: 1, Undo: true, Files: []entry{
		{
			Path: "etc/kubernetes/admin.conf", Before: &content{[]byte("old\n"), 0o640, 0, 52}, After: digest([]byte("new\n")), KubectlLock: true,
			Changes: []safecfg.Change{{Path: "current-context", Op: safecfg.Modified, Old: "a", New: "b"}},
		},
		{Path: "etc/created.yaml", After: digest([]byte("new\n"))},
		{Path: "/srv/removed.yaml", Before: &content{[]byte{}, 0o600, -1, -1}},
	}}
	got, err := readRecord("testdata/record-1.json")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	stored, err := os.ReadFile("testdata/record-1.json")
	if written, _ := json.Marshal(want); err != nil || string(written)+"\n" != string(stored) {
		t.Errorf("version 1 is now written as %s; %v", written, err)
	}
}

func FuzzRecord(f *testing.F) {
	for _, text := range []string{
		"", "null", `{"version":1}`, `{"version":2,"files":"later"}`, `{"version":1,"files":[{}]}`, `{"version":1,"files":[{"path":"a","aft`,
		`{"version":1,"files":[{"path":"a","after":"0","later":true}]}`,
	} {
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), "record")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := readRecord(path); !errors.Is(err, ErrRecord) && (r == nil || r.Version != 1 || len(r.Files) == 0 || r.Files[0].Path == "") {
			t.Errorf("got %v, %v", r, err)
		}
	})
}
