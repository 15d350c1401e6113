package yamledit

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

// Verdicts returns what the excerpt and the whole text say of d's edits, after
// spoil has had its way with the text of each splice.
func (d *Doc) Verdicts(spoil func(string) string) (excerpt, whole bool) {
	s := newSplicer(d)
	for i := range s.splices {
		s.splices[i].text = spoil(s.splices[i].text)
	}
	text, ok := apply(d.text, s.splices, s.out.eol)
	if ok {
		_, whole = d.verify(text, nil)
	}
	return ok && d.verifyExcerpt(s), whole
}

// Stubs returns whether the parser took the stubs in text, and if so how its
// result differs from that for the text itself.
func Stubs(text string) (taken bool, diff string) {
	got := decodeStubbed(text)
	if got == nil {
		return false, ""
	}
	want, _ := decode(strings.NewReader(text))
	return true, cmp.Diff(outline(nil, want), outline(nil, got))
}

func outline(lines []string, nodes []*yaml.Node) []string {
	for _, y := range nodes {
		lines = append(lines, fmt.Sprintf("%d:%d %d %d &%s !%s %q %d", y.Line, y.Column, y.Kind, y.Style, y.Anchor, tagOf(y), y.Value, len(y.Content)))
		lines = outline(lines, y.Content)
	}
	return lines
}
