//go:build unix

package hiera

import (
	"io/fs"
	"os"
	"testing"

	"github.com/safecfg/safecfg"
)

func TestANewFileHasTheModeOfTheNearestData(t *testing.T) {
	for name, tt := range map[string]struct {
		others map[string]fs.FileMode
		reader Reader
		want   fs.FileMode
	}{
		"none":              {map[string]fs.FileMode{"other.yaml": 0o600}, Reader{}, 0o640},
		"most beside it":    {map[string]fs.FileMode{"data/nodes/a.yaml": 0o600, "data/nodes/b.json": 0o664, "data/nodes/c.yaml": 0o664, commonFile: 0o600}, Reader{}, 0o664},
		"above it":          {map[string]fs.FileMode{commonFile: 0o644}, Reader{}, 0o644},
		"in another level":  {map[string]fs.FileMode{"data/roles/web.yaml": 0o660}, Reader{}, 0o660},
		"never for anybody": {map[string]fs.FileMode{commonFile: 0o777}, Reader{}, 0o664},
		"stated":            {map[string]fs.FileMode{commonFile: 0o644}, Reader{Mode: 0o600}, 0o600},
		"not new":           {map[string]fs.FileMode{nodeFile: 0o604}, Reader{Mode: 0o600}, 0o604},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, nil)
			for path, mode := range tt.others {
				writeFile(t, path, "")
				if err := os.Chmod(path, mode); err != nil {
					t.Fatal(err)
				}
			}
			if _, err := tt.reader.Edit(t.Context(), nodeFile, func(f *File) error { return f.Set("a", 1) }); err != nil {
				t.Fatal(err)
			}
			if info, err := os.Stat(nodeFile); err != nil || info.Mode() != tt.want {
				t.Errorf("got %v, %v; want %v", info.Mode(), err, tt.want)
			}
		})
	}
}

func TestAReaderMustBeKnown(t *testing.T) {
	inTree(t, nil)
	for _, r := range []Reader{{Puppet: 6}, {Backend: "hocon_data"}, {Mode: 4640}, {Group: "no such group"}} {
		_, err := r.Edit(t.Context(), nodeFile, func(f *File) error { return f.Set("a", 1) })
		wantProblem(t, err, safecfg.ErrInvalidValue, "")
	}
}
