package component

import (
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

//go:embed values.txt
var valuesText string

// A valueRule is a line of values.txt.
type valueRule struct {
	path, releases string
	rules          []string
	firstKey       string // of the path
}

// sections has the lines of values.txt, by the name of their section.
var sections = sync.OnceValue(func() map[string][]valueRule {
	all := map[string][]valueRule{}
	for _, section := range strings.Split(valuesText, "\n\n")[1:] {
		name, lines, _ := strings.Cut(section, "\n")
		for line := range strings.Lines(lines) {
			words := strings.Fields(line)
			r := valueRule{path: words[0], rules: words[1:], firstKey: line[:strings.IndexAny(line, ".[ ")]}
			if releases, ok := strings.CutPrefix(words[1], "@"); ok {
				r.releases, r.rules = releases, words[2:]
			}
			all[name] = append(all[name], r)
		}
	}
	return all
})

// checkValues applies a section of values.txt to f.
func (f field) checkValues(section string) {
	if f.IsNull() && !f.isRoot && !f.isItem() {
		return
	}
	for _, r := range sections()[section] {
		isAbsent := f.Get(r.firstKey) == nil && len(f.flagged) == 0
		if isAbsent && !slices.Contains(r.rules, "required") || r.releases != "" && !within(float64(schema.Minor(f.Version)), r.releases) {
			continue
		}
		var seen map[occurrence]bool
		if slices.Contains(r.rules, "unique") {
			seen = map[occurrence]bool{}
		}
		f.each(r.path, func(value field) {
			for _, rule := range r.rules {
				value.apply(rule, seen)
			}
		})
	}
}

// each visits the fields that a path of values.txt leads to.
func (f field) each(path string, visit func(field)) {
	path = strings.TrimPrefix(path, ".")
	switch i := strings.IndexAny(path, "[{"); {
	case path == "":
		visit(f)
	case i < 0:
		visit(f.at(path))
	case i > 0:
		f.at(strings.TrimSuffix(path[:i], ".")).each(path[i:], visit)
	case path[0] == '[':
		for item := range f.items() {
			item.each(path[len("[]"):], visit)
		}
	case path == "{key}":
		for key := range f.entries() {
			visit(key)
		}
	default:
		for _, value := range f.entries() {
			value.each(path[len("{value}"):], visit)
		}
	}
}

// An occurrence is a text in a list.
type occurrence struct {
	list *yamledit.Node
	text string
}

func (f field) apply(rule string, seen map[occurrence]bool) {
	name, argument, _ := strings.Cut(rule, "=")
	switch {
	case name == "required":
		if !f.isSet() && !f.orphan && f.Kind() != yamledit.Mapping {
			f.fail("the field is required", "set it")
		}
	case !f.isSet() && !f.isItem() && !f.IsKey() && (f.Kind() != yamledit.Mapping || rule != "<unset>"):
	case name == "unique":
		if seen[occurrence{f.list, f.Text()}] {
			f.fail("an earlier item of the list has the same", "remove or change one of them")
		}
		seen[occurrence{f.list, f.Text()}] = true
	case name == "items":
		if !within(float64(f.Len()), ".."+argument) {
			f.fail("the list has more items than "+argument, "remove some")
		}
	case name == "gate":
		if !f.isZero() {
			f.needsGate(argument)
		}
	case name == "flag":
		f.checkAsFlag(release.Arg{Name: argument, Value: f.Text()})
	default:
		f.checkChoices(rule)
	}
}

// isZero reports whether f says what its reader would take anyway. Text in a map does not.
func (f field) isZero() bool {
	return f.Scalar() == scalar.Value{Type: scalar.Bool, Text: "false"} || f.Text() == "0" || f.Text() == "0s"
}

func (f field) needsGate(gate string) {
	if !f.enabled(gate) {
		f.fail("the value needs the feature gate "+gate, "turn that on in featureGates, or remove this")
	}
}

// checkAsFlag judges a value that the control plane's programs take as a flag.
// That is the first of args; the others bear on it.
func (f field) checkAsFlag(args ...release.Arg) {
	for _, found := range release.Check(release.Command{Program: release.Scheduler, Version: f.Version, Args: args}) {
		if found.Arg == 0 && found.Severity == safecfg.Error {
			f.fail("the value is not one that --"+args[0].Name+" takes", found.Remedy)
		}
	}
}

func (f field) checkChoices(rule string) {
	for choice := range strings.SplitSeq(rule, "|") {
		if f.matches(choice) {
			return
		}
	}
	choices, remedy := strings.Split(rule, "|"), "correct it"
	if near := problem.Nearest(f.Text(), choices); near != "" && !strings.ContainsAny(near, "<.") {
		remedy = "did you mean " + near + "?"
	}
	for i, choice := range choices {
		choices[i] = describe(choice)
	}
	want := choices[len(choices)-1]
	if len(choices) > 1 {
		want = strings.Join(choices[:len(choices)-1], ", ") + " or " + want
	}
	f.fail("this must be "+want, remedy)
}

func (f field) matches(choice string) bool {
	switch {
	case choice[0] == '<':
		return formats[choice].matches(f.Scalar().Text)
	case !strings.Contains(choice, ".."):
		return f.Scalar().Text == choice
	case strings.HasSuffix(strings.TrimRight(choice, "."), "s"):
		d, err := time.ParseDuration(f.Text())
		return err == nil && within(float64(d), choice)
	}
	n, ok := schema.Number(f.Scalar())
	return ok && within(n, choice)
}

// within reports whether n is in a range of numbers or durations, either end of which may be open.
func within(n float64, limits string) bool {
	limit := func(text string, open float64) float64 {
		switch {
		case text == "":
			return open
		case strings.HasSuffix(text, "s"):
			d, _ := time.ParseDuration(text)
			return float64(d)
		}
		i, _ := strconv.ParseInt(text, 10, 64)
		return float64(i)
	}
	low, high, _ := strings.Cut(limits, "..")
	return limit(low, math.Inf(-1)) <= n && n <= limit(high, math.Inf(1))
}

func describe(choice string) string {
	switch low, high, isRange := strings.Cut(choice, ".."); {
	case choice[0] == '<':
		return formats[choice].description
	case !isRange || low == high:
		return low
	case low == "1ns":
		return strings.TrimSuffix("above zero and at most "+high, " and at most ")
	case high == "":
		return "at least " + low
	default:
		return "from " + low + " to " + high
	}
}
