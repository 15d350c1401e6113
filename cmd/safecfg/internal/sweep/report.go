package sweep

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

// A report collects the findings in one file.
type report struct {
	name     string
	source   string
	shared   Variables
	lines    []int        // the offset at which each begins
	silenced map[int]bool // by line, from 1
	findings map[int32]safecfg.Problem

	// Variables and functions can expand to far more than the file holds, so their
	// work is counted, in bytes, against an allowance in proportion to its size.
	spent, allowance int
}

func newReport(name, source string, shared Variables) *report {
	r := &report{
		name: name, source: source, shared: shared, allowance: 1<<20 + 64*len(source),
		silenced: map[int]bool{}, findings: map[int32]safecfg.Problem{},
	}
	offset := 0
	for line := range strings.Lines(source) {
		r.lines = append(r.lines, offset)
		offset += len(line)
	}
	if strings.Contains(source, "safecfg:ignore") {
		r.findSilenced()
	}
	return r
}

var (
	ignoreComment = lazy.Regexp(`(?:^|[\s;])#\s*safecfg:ignore\b`)

	// continuation matches the end of a line, but not that of YAML's "key: |".
	continuation = lazy.Regexp(`(?:\\|&&|[^:\s]\s?\||\s\s\|)$`)
)

// findSilenced extends each comment over all the lines of its command, as a line
// that ends in a backslash cannot have one.
func (r *report) findSilenced() {
	pending, continued, start := false, false, 1
	for i, line := range strings.Split(r.source, "\n") {
		line = strings.TrimSpace(line)
		if !continued {
			start = i + 1
		}
		comment := strings.HasPrefix(line, "#")
		if ignoreComment().MatchString(line) {
			for pending = true; !comment && start <= i; start++ {
				r.silenced[start] = true
			}
		}
		if !comment {
			r.silenced[i+1] = pending
			continued = continuation().MatchString(line[max(0, len(line)-3):])
			pending = pending && continued
		}
	}
}

func (r *report) lineOf(offset int32) int {
	line, _ := slices.BinarySearch(r.lines, int(offset)+1)
	return max(line, 1)
}

// lineStart keeps within bounds, as YAML counts some rare characters as line breaks.
func (r *report) lineStart(line int) int32 { return int32(r.lines[min(max(line, 1), len(r.lines))-1]) }

// add records a finding, unless its place has one: a function is swept at each call.
func (r *report) add(offset int32, code safecfg.Code, message, remedy string) {
	if _, found := r.findings[offset]; !found && !r.silenced[r.lineOf(offset)] {
		r.findings[offset] = safecfg.Problem{File: r.name, Code: code, Severity: safecfg.Warning, Message: message, Remedy: remedy}
	}
}

// spend reports whether the allowance covers more work. The first time that it
// does not, it says so in the report.
func (r *report) spend(work int, offset int32) bool {
	if r.spent > r.allowance {
		return false
	}
	if r.spent += work; r.spent > r.allowance {
		r.add(offset, safecfg.ErrLimit, "not swept from here on: the file's variables expand to too much text", "split the file")
	}
	return r.spent <= r.allowance
}

func (r *report) problems() []safecfg.Problem {
	var problems []safecfg.Problem
	var line, column, counted int
	for _, offset := range slices.Sorted(maps.Keys(r.findings)) {
		p := r.findings[offset]
		if p.Line = r.lineOf(offset); p.Line != line {
			line, column, counted = p.Line, 1, r.lines[p.Line-1]
		}
		column += utf8.RuneCountInString(r.source[counted:offset])
		p.Column, counted = column, int(offset)
		problems = append(problems, p)
	}
	return problems
}
