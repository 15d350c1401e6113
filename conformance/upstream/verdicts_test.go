package upstream

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "record the verdicts anew")

// Package componentconfig's own tests hold it to this file, with no upstream code.
const written = "../../componentconfig/testdata/written.jsonl"

func TestRecordedVerdicts(t *testing.T) {
	data, err := os.ReadFile(written)
	if err != nil {
		t.Fatal(err)
	}
	var recorded bytes.Buffer
	for line := range bytes.Lines(data) {
		var row struct {
			Kind    string `json:"kind"`
			Verdict string `json:"verdict"`
			Text    string `json:"text"`
			Said    string `json:"said,omitempty"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		was, s := row.Verdict, subjects[slices.IndexFunc(subjects, func(s subject) bool { return s.name == row.Kind })]
		row.Verdict, row.Said = "accepted", ""
		if err := s.judge([]byte(row.Text), t.TempDir()); err != nil {
			row.Verdict = "refused"
			row.Said, _, _ = strings.Cut(err.Error(), "\n")
		}
		if row.Verdict != was && !*update {
			t.Errorf("%sis recorded as %s, but is %s %s", row.Text, was, row.Verdict, row.Said)
		}
		if err := json.NewEncoder(&recorded).Encode(row); err != nil {
			t.Fatal(err)
		}
	}
	if *update {
		if err := os.WriteFile(written, recorded.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
