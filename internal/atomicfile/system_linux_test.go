package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPreparedFileIsNamedLastAndReplacesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	prepared := false
	created := createPrepared(path, func(f *os.File) {
		wantDirectory(t, filepath.Dir(path))
		_, err := f.WriteString("first")
		must(t, err)
		prepared = true
	})
	if !prepared {
		t.Skip("the file system has no unnamed files")
	}
	if again := createPrepared(path, func(*os.File) {}); !created || again {
		t.Errorf("created: %v, and again: %v", created, again)
	}
	wantAlone(t, path, "first")
}
