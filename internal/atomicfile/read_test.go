package atomicfile

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
)

func TestReadGivesContentAndInfo(t *testing.T) {
	for content, limit := range map[string]int64{"": 0, "12345": 5, "unlimited": math.MaxInt64} {
		data, info, err := Read(newFile(t, content), limit)
		if err != nil || data == nil || string(data) != content || info.Size() != int64(len(content)) {
			t.Errorf("%q: got %q, %v, %v", content, data, info, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	huge := newFile(t, "")
	must(t, os.Truncate(huge, 2<<20))
	for _, tt := range []struct {
		name, path string
		want       error
		says       string
	}{
		{"a missing file", filepath.Join(t.TempDir(), "none"), fs.ErrNotExist, "check the path"},
		{"a directory", t.TempDir(), safecfg.ErrNotRegular, "a directory"},
		{"a large file", huge, safecfg.ErrLimit, "1 MiB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, _, err := Read(tt.path, 1<<20)
			wantError(t, err, tt.want, tt.path, tt.says)
		})
	}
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
