package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
)

// In each text, a line that holds "quiet" is covered, and one that holds "loud" is not.
func TestWhatACommentCovers(t *testing.T) {
	for text, isYAML := range map[string]bool{
		"quiet # safecfg:ignore\nloud": false,
		"# safecfg:ignore the operator's own cluster\n# shellcheck disable=SC2086\nquiet |\n  quiet\nloud": false,
		"loud\nquiet \\\n  quiet #safecfg:ignore\nloud":                                                    false,
		"# safecfg:ignore\n\nloud":                                                  false,
		"quiet() { # safecfg:ignore\n  loud\n}":                                     false,
		"# safecfg:ignore\n- name: quiet\n  a: quiet\n\n  b: quiet\n- loud":         true,
		"- name: loud\n  # safecfg:ignore\n  a: >\n    quiet\n  b: loud":            true,
		"- a: |\n    quiet # safecfg:ignore\n    loud":                              true,
		"a: # safecfg:ignore\r\n- quiet\r\n- quiet\r\nb: loud":                      true,
		"quiet # safecfg:ignore this-code\nloud # safecfg:ignore other-code":        true,
		"quiet # safecfg:ignore limit, this-code as it is a test":                   true,
		"quiet # safecfg:ignore=a,this-code\nquiet # safecfg:ignore[this-code]":     true,
		"loud # safecfg:ignore syntax\nloud # safecfg:ignored\nloud safecfg:ignore": true,
	} {
		ignored := findIgnored(text, isYAML)
		for i, line := range strings.Split(text, "\n") {
			got := ignored.covers(safecfg.Problem{Line: i + 1, Code: "this-code"})
			if strings.Contains(line, "quiet") && !got || strings.Contains(line, "loud") && got {
				t.Errorf("%q: line %d is covered: %v", text, i+1, got)
			}
		}
	}
}

// FuzzRecognize holds that any text has an outline, and that comments cover only
// lines that it has.
func FuzzRecognize(f *testing.F) {
	f.Add("--- {kind: Pod}\n---\n- a # safecfg:ignore a-b\n  b \\\n")
	f.Add("{\n  \"kind\": \"Config\",\r\n# safecfg:ignore\n")
	f.Fuzz(func(t *testing.T, text string) {
		if len(outlines(text)) == 0 {
			t.Fatal("no outline")
		}
		for line, codes := range findIgnored(text, true) {
			if line > len(strings.Split(text, "\n")) || slices.ContainsFunc(codes, func(c safecfg.Code) bool { return !strings.Contains(text, string(c)) }) {
				t.Fatalf("line %d has %q", line, codes)
			}
		}
		if p, err := parsePattern(text, []string{"/"}); err == nil && p.negated && (settings{exclude: []pattern{p}}).excludes("/a/b", true, false) {
			t.Fatal("a negated pattern excludes")
		}
	})
}
