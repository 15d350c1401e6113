package check

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

// ignoredLines holds, by line, the codes that comments silence there. The empty code
// stands for all.
//
// The comment "# safecfg:ignore" covers its own line or, if it stands alone, the
// next that is no comment. With a line go those that continue its command and, in
// YAML, those of its value. On the first line it also covers what has no line.
type ignoredLines map[int][]safecfg.Code

var (
	// A word after the comment is a code if it stands alone, is set off, or has a
	// hyphen. Other words give the reason.
	ignoreComment = lazy.Regexp(`(?:^|[\s;])#\s*safecfg:ignore\b(?:[=\[]\s*([a-z, -]+)|:?\s+([a-z-]+(?:,\s*[a-z-]+)*)\s*$|:?\s+((?:[a-z]+,\s*)*[a-z]+-[a-z-]+(?:,\s*[a-z-]+)*))?`)

	// continuation matches the end of a line, but not that of YAML's "key: |".
	continuation = lazy.Regexp(`(?:\\|&&|[^:\s]\s?\||\s\s\|)$`)
)

func findIgnored(text string, isYAML bool) ignoredLines {
	if !strings.Contains(text, "safecfg:ignore") {
		return nil
	}
	ignored, lines := ignoredLines{}, strings.Split(text, "\n")
	continues := func(i int) bool {
		line := strings.TrimSpace(lines[i])
		return i+1 < len(lines) && !isComment(line) && continuation().MatchString(line[max(0, len(line)-3):])
	}
	// last holds, for each code, the last line that it covers, so that none is walked twice.
	last := map[safecfg.Code]int{}
	for i, line := range lines {
		for _, code := range ignoredCodes(line) {
			if i == 0 {
				ignored[0] = append(ignored[0], code)
			}
			if end, seen := last[code]; seen && i <= end {
				continue
			}
			from, to := i, i
			for from > 0 && continues(from-1) {
				from--
			}
			for to+1 < len(lines) && isComment(lines[to]) {
				to++
			}
			for head := lines[to]; to+1 < len(lines) && (continues(to) || isYAML && isBelow(head, lines[to+1])); {
				to++
			}
			for last[code] = to; from <= to; from++ {
				ignored[from+1] = append(ignored[from+1], code)
			}
		}
	}
	return ignored
}

func ignoredCodes(line string) []safecfg.Code {
	m := ignoreComment().FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	var codes []safecfg.Code
	for name := range strings.SplitSeq(m[1]+m[2]+m[3], ",") {
		codes = append(codes, safecfg.Code(strings.TrimSpace(name)))
	}
	return codes
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// isBelow reports whether a line of YAML may be part of the entry that head begins.
func isBelow(head, line string) bool {
	headText, text := strings.TrimLeft(head, " "), strings.TrimLeft(line, " ")
	deeper := len(line) - len(text) - (len(head) - len(headText))
	return headText != "" && (text == "" || deeper > 0 || deeper == 0 && strings.HasPrefix(text, "- ") && !strings.HasPrefix(headText, "- "))
}

func (l ignoredLines) covers(p safecfg.Problem) bool {
	return slices.Contains(l[p.Line], "") || slices.Contains(l[p.Line], p.Code)
}
