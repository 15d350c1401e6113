package controlplane_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

// A start is what a real program did after an edit of kubeadm's flags.
//
// In a file of testdata/starts, a line that begins with a program has its release
// and its stock flags. Each line after it has a verdict and the changes of an edit:
// name=value, or a bare name for a removal. The verdict "either" is for an edit
// that starts but is senseless or unsafe. conformance/release writes these files.
type start struct {
	place   string
	stock   controlplane.Container
	verdict string
	changes []string
}

func readStarts(t *testing.T, pattern string) (starts []start) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", "starts", pattern))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var stock controlplane.Container
		for i, line := range strings.Split(strings.TrimRight(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n") {
			fields := strings.Split(strings.ReplaceAll(line, "$", "$$"), "\t")
			if slices.Contains([]string{"starts", "exits", "hangs", "either"}, fields[0]) {
				starts = append(starts, start{fmt.Sprintf("%s:%d", path, i+1), stock, fields[0], fields[1:]})
				continue
			}
			stock = controlplane.Container{
				Program: controlplane.Program(fields[0]), Release: fields[1], Static: true,
				Mounts: []controlplane.Mount{{Name: "kubernetes", MountPath: "/etc/kubernetes", ReadOnly: true}, {Name: "etcd", MountPath: "/var/lib/etcd"}},
			}
			for _, flag := range fields[2:] {
				stock.Args = append(stock.Args, "--"+flag)
			}
		}
	}
	if len(starts) == 0 {
		t.Fatalf("no verdicts in %s", pattern)
	}
	return starts
}

// edit makes the edit, and returns its warnings and its error.
func (s start) edit() ([]safecfg.Problem, error) {
	c := controlplane.FromContainer(s.stock)
	values := map[string][]string{}
	for _, change := range s.changes {
		name, value, isSet := strings.Cut(change, "=")
		if !isSet {
			values[name] = nil
		} else {
			values[name] = append(values[name], value)
		}
	}
	var failed error
	for name, values := range values {
		if len(values) == 0 {
			failed = cmp.Or(failed, c.RemoveFlag(name))
		} else {
			failed = cmp.Or(failed, c.SetFlagRaw(name, values...))
		}
	}
	_, err := c.Args()
	return c.Warnings(), cmp.Or(failed, err)
}

// isFatal reports whether an error says that the program would not start.
func isFatal(err error) bool {
	return errors.Is(err, controlplane.ErrFatalFlag) || errors.Is(err, controlplane.ErrUnknownFlag) || errors.Is(err, controlplane.ErrFlagVersion)
}

func TestFatalEditsAreRefusedAndSoundOnesAreNot(t *testing.T) {
	for _, s := range readStarts(t, "single-*.tsv") {
		if _, err := s.edit(); s.verdict != "either" && (err == nil) != (s.verdict == "starts") {
			t.Errorf("%s: %s %s after %q, and the edit gives: %v", s.place, s.stock.Program, s.verdict, s.changes, err)
		}
	}
}

// Many edits of a sweep start and yet open a door, so only the verdict on starting
// counts. A warning is enough where the API server's flags decide for another program,
// and where a controller manager passes its probe and does no work.
func TestSweepsAgreeWithTheRealPrograms(t *testing.T) {
	for _, pattern := range []string{"sweep-*.tsv", "cases-*.tsv", "sample-*.tsv"} {
		for _, s := range readStarts(t, pattern) {
			warnings, err := s.edit()
			agrees := isFatal(err) == (s.verdict != "starts")
			warned := s.verdict == "hangs" && s.stock.Program != controlplane.APIServer &&
				slices.ContainsFunc(warnings, func(p safecfg.Problem) bool { return isFatal(p) })
			if !agrees && !warned {
				t.Errorf("%s: %s %s after %q, and the edit gives: %v", s.place, s.stock.Program, s.verdict, s.changes, err)
			}
		}
	}
}
