package yamledit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/safecfg/safecfg"
)

// samples returns the directory of files that others wrote, beside the checkout. They
// are not ours to distribute, so the test is skipped where they are absent.
func samples(t *testing.T) string {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "shared", "public")
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no third-party samples: %v", err)
	}
	return dir
}

// counts holds the edits by the code that refused them, and the right ones under "".
type counts map[safecfg.Code]int

// editEverywhere tries each verb at each place of text, with as many values each.
func (n counts) editEverywhere(t *testing.T, name string, text []byte, each int) {
	t.Helper()
	first, err := newSubject(text)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if out, err := first.Doc.Bytes(); err != nil || !bytes.Equal(out, text) {
		t.Errorf("%s changed with no edit: %v", name, err)
	}
	for i := range first.Places() * int(verbs) * each {
		e := step{Place: i / each / int(verbs), Verb: verb(i / each), Value: i}
		s, _ := newSubject(text)
		var out []byte
		if err = s.Apply(e); err == nil {
			out, err = s.Doc.Bytes()
		}
		var p safecfg.Problem
		if errors.As(err, &p) && p.Line > 0 && p.Remedy != "" {
			if n[p.Code]++; p.Code == safecfg.ErrLayout {
				t.Logf("%s: %+v: %v", name, e, err)
			}
			continue
		}
		if n[""]++; err == nil {
			err = s.Judge(out)
		}
		if err != nil {
			t.Fatalf("%s: %+v: %v\n%s", name, e, err, out)
		}
	}
}

func TestOrdinaryFilesAreNeverRefused(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(samples(t), "*", "*"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no files", err)
	}
	n := counts{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		n.editEverywhere(t, filepath.Base(path), text, 1)
	}
	if t.Logf("%d files: %v", len(paths), n); n[safecfg.ErrLayout] > 0 {
		t.Errorf("%d edits were refused for their layout", n[safecfg.ErrLayout])
	}
}

func TestYAMLTestSuiteIsEditedRightOrRefused(t *testing.T) {
	suite, err := os.ReadFile(filepath.Join(samples(t), "yaml-test-suite.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	n, cases := counts{}, 0
	for line := range bytes.Lines(suite) {
		var c struct{ ID, YAML string }
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if _, err := newSubject([]byte(c.YAML)); err == nil {
			cases++
			n.editEverywhere(t, c.ID, []byte(c.YAML), len(values))
		}
	}
	if t.Logf("%d cases: %v", cases, n); n[safecfg.ErrLayout]*50 > n[""] || cases == 0 {
		t.Error("more than one edit in fifty was refused for its layout")
	}
}
