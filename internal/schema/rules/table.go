package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Table says what readers require of single values. Its text is a comment, and
// then sections with an empty line before each. A section is a name, and then lines
// of a path and its rules. In a path, [] is each item of a list, and {key} and {value}
// are those of a map. The rules are:
//
//	a|1..9|<ip>   one of: that text, a number or a duration in that range, that grammar
//	required      it must be set, if what holds it is; no other rule applies to an empty field
//	unset         it must not be set
//	unique        no other item of the list has the same
//	items=N       the list has N items at most
//	gate=G        anything but false or 0 needs the feature gate
//	flag=F        the value is written as for the control plane's flag
//	section=S     it is held to that section
//	hazard        the reader takes a value that breaks the line's other rules; see [Field.Hazard]
//	@33- @-35     first on a line: it holds for those minor releases
type Table struct {
	sections func() map[string][]line
	grammars map[string]grammar.Grammar
}

type line struct {
	path     string
	releases release.Span
	rules    []string
	firstKey string // of the path
}

// common are the grammars that every table may name.
var common = map[string]grammar.Grammar{
	"<absolutePath>": grammar.New("an absolute path", "/etc/kubernetes/name", path.IsAbs),
	"<dnsLabel>":     grammar.New("a name of small letters, digits and dashes", "", names.IsDNSLabel),
	"<ip>":           grammar.New("an IP address", "", func(s string) bool { return grammar.Address(s).IsValid() }),
	"<labelKey>":     grammar.New("the key of a label", "zone or example.com/zone", names.IsQualified),
	"<labelValue>":   grammar.New("up to 63 letters, digits, dots, dashes and underscores", "", names.IsLabelValue),
	"<subdomain>":    grammar.New("a name of small letters, digits, dashes and dots", "", names.IsDNSSubdomain),
}

// NewTable returns a table that is read on first use. The texts may name the given
// grammars, and the common ones. Sections of one name add up.
func NewTable(grammars map[string]grammar.Grammar, texts ...string) *Table {
	return &Table{sync.OnceValue(func() map[string][]line { return readSections(texts) }), grammars}
}

func readSections(texts []string) map[string][]line {
	sections := map[string][]line{}
	for _, text := range texts {
		for _, section := range strings.Split(text, "\n\n")[1:] {
			name, lines, _ := strings.Cut(section, "\n")
			for text := range strings.Lines(lines) {
				sections[name] = append(sections[name], readLine(text))
			}
		}
	}
	return sections
}

func readLine(text string) line {
	words, releases := strings.Fields(text), "-"
	path, rules := words[0], words[1:]
	if rules[0][0] == '@' {
		releases, rules = rules[0][1:], rules[1:]
	}
	return line{path, release.ParseSpan(releases), rules, text[:strings.IndexAny(text, ".[ ")]}
}

// Apply holds f to a section of the table.
func (f Field) Apply(section string) {
	for _, l := range f.table.sections()[section] {
		mayApply := f.Get(l.firstKey) != nil || len(f.overrides) > 0 || slices.Contains(l.rules, "required")
		if mayApply && l.releases.Covers(schema.Minor(f.Version)) {
			f.Each(l.path, func(value Field) { value.Expect(l.rules...) })
		}
	}
}

// Expect holds f to rules that are written as in a [Table].
func (f Field) Expect(rules ...string) {
	fail := func(cause, remedy string) {
		f.Report(f.Editing || !slices.Contains(rules, "hazard"), safecfg.ErrInvalidValue, cause, remedy)
	}
	for _, rule := range rules {
		switch name, argument, _ := strings.Cut(rule, "="); {
		case name == "required":
			if !f.IsSet() && !f.orphan && f.Kind() != yamledit.Mapping {
				fail("the field is required", f.table.advise(rules[len(rules)-1]))
			}
		case name == "unset":
			if !f.IsNull() {
				fail("this must be left out", "remove it")
			}
		case name == "section":
			f.Apply(argument)
		case name == "hazard", !f.IsSet() && !f.isItem() && !f.IsKey():
		case name == "unique":
			if f.Repeats(f.Text()) {
				fail("an earlier item of the list has the same", "remove or change one of them")
			}
		case name == "items":
			if most, _ := strconv.Atoi(argument); f.Len() > most {
				fail("the list has more items than "+argument, "remove some")
			}
		case name == "gate":
			if !f.isZero() {
				f.NeedsGate(argument)
			}
		case name == "flag":
			f.AsFlag(release.Arg{Name: argument, Value: f.Text()})
		case !f.matches(rule):
			want, remedy := f.table.describe(rule), "correct it"
			if near := problem.Nearest(f.Text(), strings.Split(rule, "|")); near != "" && !strings.ContainsAny(near, "<.") {
				remedy = "did you mean " + near + "?"
			} else if g, ok := f.table.grammar(rule); ok {
				remedy = g.Remedy()
			}
			fail("this must be "+want, remedy)
		}
	}
}

// isZero reports whether f says what its reader would take anyway. Text in a map does not.
func (f Field) isZero() bool {
	return f.Equal(yamledit.Bool(false)) || f.Text() == "0" || f.Text() == "0s"
}

// matches reports whether f is one of the choices, which have bars between them.
func (f Field) matches(choices string) bool {
	text := f.Scalar().Text
	for choice := range strings.SplitSeq(choices, "|") {
		switch g, isGrammar := f.table.grammar(choice); {
		case isGrammar && g.Accepts(text),
			!isGrammar && text == choice,
			strings.Contains(choice, "..") && within(text, choice):
			return true
		}
	}
	return false
}

func (t *Table) grammar(name string) (grammar.Grammar, bool) {
	g, ok := t.grammars[name]
	if !ok {
		g, ok = common[name]
	}
	return g, ok
}

// within reports whether text is in a range of numbers or durations, either end of which may be open.
func within(text, limits string) bool {
	low, high, _ := strings.Cut(limits, "..")
	if strings.Contains(limits, "s") {
		return inOrder(time.ParseDuration, low, text, high)
	}
	return inOrder(func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }, low, text, high)
}

func inOrder[T cmp.Ordered](parse func(string) (T, error), low, text, high string) bool {
	n, err := parse(text)
	least, _ := parse(cmp.Or(low, text))
	most, _ := parse(cmp.Or(high, text))
	return err == nil && least <= n && n <= most
}

// advise says how to mend a required field, of which rule is the last.
func (t *Table) advise(rule string) string {
	if g, ok := t.grammar(rule); ok && g.Example != "" {
		return "set it to " + g.Noun + ", as in " + g.Example
	}
	if strings.Contains(rule, "|") {
		return "set it to " + t.describe(rule)
	}
	return "set it"
}

// describe puts choices into words.
func (t *Table) describe(choices string) string {
	words := strings.Split(choices, "|")
	for i, choice := range words {
		g, _ := t.grammar(choice)
		switch low, high, isRange := strings.Cut(choice, ".."); {
		case !isRange || low == high:
			words[i] = cmp.Or(g.Noun, low)
		case low == "1ns":
			words[i] = strings.TrimSuffix("above zero and at most "+high, " and at most ")
		case high == "":
			words[i] = "at least " + low
		default:
			words[i] = "from " + low + " to " + high
		}
	}
	last := len(words) - 1
	return strings.TrimPrefix(strings.Join(words[:last], ", ")+" or "+words[last], " or ")
}
