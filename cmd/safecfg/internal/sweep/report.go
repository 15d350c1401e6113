package sweep

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Report is what the sweep of one file found. [Warnings] reads it.
type Report struct {
	names    []string // by which other files run this one
	findings []finding
	calls    []fileCall
	exports  bool // it leaves KUBECONFIG set for a script that sources it
}

// A finding is a warning that the other files may yet withdraw.
type finding struct {
	offset          int32
	code            safecfg.Code
	message, remedy string
	problem         safecfg.Problem // once its line is known

	// The call gets the KUBECONFIG of whoever runs the file, or of one of these scripts.
	inherited bool
	sourced   []string
}

// A fileCall is a script, role or file of tasks that is run in some environment.
type fileCall struct {
	name string
	env  environment
}

// A report is a Report in the making.
type report struct {
	Report
	name   string
	source string
	shared Variables
	lines  []int // the offset at which each begins
	found  map[int32]finding

	// Variables and functions can expand to far more than the file holds, so their
	// work is counted, in bytes, against an allowance in proportion to its size.
	spent, allowance int
}

func newReport(name, source string, shared Variables) *report {
	r := &report{name: name, source: source, shared: shared, allowance: 1<<20 + 64*len(source), found: map[int32]finding{}}
	offset := 0
	for line := range strings.Lines(source) {
		r.lines = append(r.lines, offset)
		offset += len(line)
	}
	return r
}

func (r *report) call(name string, env environment) { r.calls = append(r.calls, fileCall{name, env}) }

func (r *report) lineOf(offset int32) int {
	line, _ := slices.BinarySearch(r.lines, int(offset)+1)
	return max(line, 1)
}

// lineStart keeps within bounds, as YAML counts some rare characters as line breaks.
func (r *report) lineStart(line int) int32 { return int32(r.lines[min(max(line, 1), len(r.lines))-1]) }

// add records a finding, unless its place has one: a function is swept at each call.
func (r *report) add(f finding) {
	if _, found := r.found[f.offset]; !found {
		r.found[f.offset] = f
	}
}

func (r *report) notSwept(offset int32, code safecfg.Code, message, remedy string) {
	r.add(finding{offset: offset, code: code, message: message, remedy: remedy})
}

// spend reports whether the allowance covers more work. The first time that it
// does not, it says so in the report.
func (r *report) spend(work int, offset int32) bool {
	if r.spent > r.allowance {
		return false
	}
	if r.spent += work; r.spent > r.allowance {
		r.notSwept(offset, safecfg.ErrLimit, "not swept from here on: the file's variables expand to too much text", "split the file")
	}
	return r.spent <= r.allowance
}

// finish turns offsets into lines and columns, and lets go of the source.
func (r *report) finish() *Report {
	result := r.Report
	var line, column, counted int
	for _, offset := range slices.Sorted(maps.Keys(r.found)) {
		f := r.found[offset]
		p := problem.InFile(r.name, f.code, f.message, f.remedy)
		if p.Line = r.lineOf(offset); p.Line != line {
			line, column, counted = p.Line, 1, r.lines[p.Line-1]
		}
		column += utf8.RuneCountInString(r.source[counted:offset])
		p.Column, counted = column, int(offset)
		f.problem = p
		result.findings = append(result.findings, f)
	}
	return &result
}
