package configfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Diff returns a redacted unified diff from the file that was read to the result.
// It is empty only if nothing changed. Where the edits cannot be written into the
// text, it gives the reason and the changes.
func (f *File) Diff() string {
	if !f.touched() {
		return ""
	}
	original, now, lineInFile, err := f.sides()
	if err != nil {
		lines := []string{"cannot be written: " + err.Error()}
		for _, change := range f.Changes() {
			lines = append(lines, change.String())
		}
		return strings.Join(lines, "\n") + "\n"
	}
	// The comparison finds values that are secret only for what they replace.
	m := masker{redactor: compareDocs(f.format.Redaction, original, now).redactor, numbers: map[string]int{}}
	before, after := m.mask(original), m.mask(now)
	context := 3
	if m.NoContext {
		context = 0
	}
	return serial().ReplaceAllString(unified(cmp.Or(f.Path, "file"), before, after, context, lineInFile), "")
}

// sides returns the two texts to compare. With no context to show, that need be
// only the lines around the edits.
func (f *File) sides() (before, after *yamledit.Doc, lineInFile func(int) int, err error) {
	if f.format.Redaction.NoContext && f.Doc == f.base {
		return f.Doc.Excerpts()
	}
	after, err = f.Doc.Settled()
	return f.base.Original(), after, func(line int) int { return line }, err
}

// A masker redacts whole files before they are compared. Each hidden line gets a
// serial number that stands for its text, so that a changed secret still shows as
// a changed line. The numbers stand between NULs, which no YAML file holds.
type masker struct {
	*redactor
	numbers map[string]int
}

var serial = lazy.Regexp("\x00[0-9]+\x00")

func (m *masker) number(text string) int {
	n, ok := m.numbers[text]
	if !ok {
		n = len(m.numbers)
		m.numbers[text] = n
	}
	return n
}

func (m *masker) conceal(text, shown string) string {
	return shown + "\x00" + strconv.Itoa(m.number(text)) + "\x00"
}

func (m *masker) mask(doc *yamledit.Doc) string {
	value := func(n *yamledit.Node, written string) string {
		shown, hidden := m.hide(n)
		if !hidden {
			return written
		}
		var out strings.Builder
		for line := range strings.Lines(written) { // line for line, so that hunks keep their numbers
			text := strings.TrimSpace(line)
			if text != "" {
				line = strings.Replace(line, text, m.conceal(text, shown), 1)
			}
			out.WriteString(line)
			shown = safecfg.Redacted
		}
		return out.String()
	}
	comment := func(written string) string {
		if m.HideComment != nil && m.HideComment(written) {
			return m.conceal(written, "# "+safecfg.Redacted)
		}
		return written
	}
	return doc.Mask(value, comment)
}
