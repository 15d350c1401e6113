package rig

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Public returns the directory of third-party sample files, with elem joined to
// it. The directory is shared/public beside the checkout. Its files are not ours to
// distribute, so the test is skipped where it is absent.
func Public(tb testing.TB, elem ...string) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	checkout := filepath.Join(filepath.Dir(source), "..", "..", "..")
	dir := filepath.Join(checkout, "..", "shared", "public")
	if _, err := os.Stat(dir); err != nil {
		tb.Skipf("no third-party samples: %v", err)
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
