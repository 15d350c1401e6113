package yamledit

import (
	"strings"

	"github.com/safecfg/safecfg/internal/yamltext"
)

// Mask returns the parsed text with parts of it rewritten, for showing. It calls
// value for each scalar and key, with its text as written: anchor, tag and quotes
// included. It calls comment for each comment, from its # on.
func (d *Doc) Mask(value func(n *Node, written string) string, comment func(written string) string) string {
	l := yamltext.NewLocator(d.text)
	var out strings.Builder
	done := 0
	// between copies text that holds no scalar, where a # can only open a comment.
	between := func(to int) {
		for done < to {
			i := strings.IndexByte(l.Text[done:to], '#')
			if i < 0 {
				out.WriteString(l.Text[done:to])
				done = to
				return
			}
			out.WriteString(l.Text[done : done+i])
			end := min(l.LineEnd(done+i), to)
			out.WriteString(comment(l.Text[done+i : end]))
			done = end
		}
	}
	for n := range d.Walk() {
		y := n.parsed()
		if y == nil || n.kind != Scalar || n.target != nil || yamltext.IsAbsent(y) {
			continue
		}
		between(l.Start(y))
		written := l.Text[done:max(done, l.End(y))]
		done += len(written)
		out.WriteString(value(n, written))
	}
	between(len(l.Text))
	return out.String()
}
