package yamledit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A scribe writes random files in the layouts that people use. Each comment on a
// line of its own has a number.
type scribe struct {
	*rand.Rand
	strings.Builder
	indent, dashIndent, count int
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func scribble(r *rand.Rand) string {
	s := &scribe{Rand: r, indent: pick(r, 2, 3, 4), dashIndent: pick(r, 0, 2)}
	if r.IntN(5) == 0 {
		s.WriteString(s.flow(3, "\n", r.IntN(2) == 0) + "\n")
	} else {
		for i := range pick(r, 1, 1, 2) {
			if i > 0 || r.IntN(3) == 0 {
				s.WriteString("---\n")
			}
			s.block(3, 0, r.IntN(4) == 0, false)
		}
	}
	text := strings.TrimSuffix(s.String(), pick(r, "", "", "\n"))
	return pick(r, "", "", "\uFEFF") + strings.ReplaceAll(text, "\n", pick(r, "\n", "\n", "\r\n"))
}

func (s *scribe) block(depth, column int, list, continued bool) {
	pad := strings.Repeat(" ", column)
	for i := range 1 + s.IntN(5) {
		if s.count++; i > 0 || !continued {
			s.WriteString(pick(s.Rand, "", "", "", "\n", fmt.Sprintf("%s# note %d;\n", pad, s.count)) + pad)
		}
		if list {
			s.WriteString("-")
		} else {
			fmt.Fprintf(s, pick(s.Rand, "k%d:", "k%d:", "'é%d':"), s.count)
		}
		eol := pick(s.Rand, "\n", "\n", "  # why\n")
		switch nested, kind := s.IntN(2) == 0, s.IntN(8); {
		case kind < 3 && depth > 0 && list:
			s.WriteString(" ")
			s.block(depth-1, column+2, nested, true)
		case kind < 3 && depth > 0 && nested:
			s.WriteString(eol)
			s.block(depth-1, column+s.dashIndent, true, false)
		case kind < 3 && depth > 0:
			s.WriteString(eol)
			s.block(depth-1, column+s.indent, false, false)
		case kind == 3:
			s.WriteString(" " + s.flow(2, pick(s.Rand, "", "\n  "+pad), false) + eol)
		default:
			text := pick(s.Rand, "", " word", " 'q'", ` "d"`, " 12", " !!str t", " two\n@lines", " |\n@a\n@ b", " >-\n@a\n\n@b", " |+\n@a\n")
			if strings.Contains(text, "\n") {
				eol = "\n"
			}
			s.WriteString(strings.ReplaceAll(text, "@", pad+"      ") + eol)
		}
	}
}

func (s *scribe) flow(depth int, newline string, json bool) string {
	brackets, inner := pick(s.Rand, "[]", "{}"), newline
	if newline != "" {
		inner += "  "
	}
	var entries []string
	for range s.IntN(4) {
		entry := pick(s.Rand, `"s"`, "1", "null")
		if s.count++; depth > 0 && s.IntN(3) == 0 {
			entry = s.flow(depth-1, pick(s.Rand, "", inner), json)
		} else if !json && s.IntN(2) == 0 {
			entry = "word"
		}
		if brackets == "{}" {
			entry = fmt.Sprintf(`"k%d": %s`, s.count, entry)
		}
		entries = append(entries, inner+entry)
	}
	comma, last := pick(s.Rand, ",", ", "), ""
	if !json && newline != "" && len(entries) > 0 {
		comma, last = pick(s.Rand, ",", ", # why"), pick(s.Rand, "", ",")
	}
	return brackets[:1] + strings.Join(entries, comma) + last + newline + brackets[1:]
}

var note = regexp.MustCompile(`# note \d+;`)

func TestEditsChangeOnlyWhatTheyName(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		in := scribble(r)
		s, err := newSubject([]byte(in))
		if err != nil {
			t.Fatalf("%v in\n%s", err, in)
		}
		if out, err := s.Doc.Bytes(); err != nil || string(out) != in {
			t.Fatalf("with no edit, %q became %q, %v", in, out, err)
		}
		var edits []step
		additive := true
		for range pick(r, 1, 1, 2, 8) {
			e := step{Place: r.IntN(1000), Verb: verb(r.IntN(int(verbs))), Value: r.IntN(100)}
			if err := s.Apply(e); err != nil {
				t.Fatalf("%v in\n%s", err, in)
			}
			edits, additive = append(edits, e), additive && e.Verb == doInsert && e.Place%s.Places() > 0
		}
		out, err := s.Doc.Bytes()
		if err == nil {
			err = s.Judge(out)
		}
		if err != nil {
			t.Fatalf("%v\nafter %v on\n%s\ngave\n%s", err, edits, in, out)
		}
		if excerpt, _ := s.Doc.Verdicts(func(text string) string { return text }); !excerpt {
			t.Fatalf("the excerpt did not suffice after %v on\n%s", edits, in)
		}
		for _, comment := range note.FindAllString(in, -1) {
			if additive && len(edits) == 1 && len(out) > len(in) && !strings.Contains(string(out), comment) {
				t.Fatalf("%v lost %q from\n%s", edits, comment, in)
			}
		}
		checkAgain(t, s.Doc, out)
	}
}

// checkAgain sets every document of out to what edited holds, which must change nothing.
func checkAgain(t *testing.T, edited *yamledit.Doc, out []byte) {
	t.Helper()
	again := parse(t, string(out))
	for i, root := range again.Roots() {
		if err := root.Set(edited.Roots()[i].Value()); err != nil || again.Edited() {
			t.Fatalf("the same edit again changed\n%s\n%v", out, err)
		}
	}
}

func TestExcerptAgreesWithWholeOnSpoiltSplices(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	refused := 0
	for range 4000 {
		in := scribble(r)
		if above, below, ok := strings.Cut(in, " 'q'"); ok && r.IntN(2) == 0 {
			in = above + " &a 'q'" + strings.ReplaceAll(strings.SplitN(below, "---", 2)[0], " 'q'", " *a")
		}
		s, err := newSubject([]byte(in))
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Apply(step{Place: r.IntN(1000), Verb: verb(r.IntN(4)), Value: r.IntN(100)}); err != nil && !errors.Is(err, safecfg.ErrSharedValue) {
			t.Fatal(err)
		}
		if excerpt, _ := s.Doc.Verdicts(spoiler("", 0)); !excerpt {
			t.Fatalf("the excerpt did not suffice in\n%s", in)
		}
		junk := pick(r, " ", "\n", "\t", "\"", "'", "#", "[", "]", ",", ": ", "- ", "|\n", "? ", "\n---\n", "&a ")
		excerpt, whole := s.Doc.Verdicts(spoiler(junk, r.IntN(100)))
		if excerpt && !whole {
			t.Fatalf("only the excerpt passed %q in\n%s", junk, in)
		}
		if !whole {
			refused++
		}
	}
	if refused < 2000 {
		t.Errorf("only %d spoilt results were wrong: the test has lost its teeth", refused)
	}
}

func spoiler(junk string, at int) func(string) string {
	return func(text string) string {
		i := at % (len(text) + 1)
		return text[:i] + junk + text[i:]
	}
}

// FuzzEdit holds the engine's whole contract: any text is refused or comes back
// as it was; any edits are refused with a cause or are what a reader then sees;
// and the excerpt passes nothing that the whole text would not.
func FuzzEdit(f *testing.F) {
	for i, tt := range editTests {
		f.Add([]byte(tt.in), []byte{byte(i), byte(i), byte(i), 1, 3, 0}, "\t")
	}
	f.Fuzz(func(t *testing.T, in, script []byte, junk string) {
		s, err := newSubject(in)
		if err != nil {
			if p := (safecfg.Problem{}); !errors.As(err, &p) || p.Remedy == "" {
				t.Fatalf("no way out in %v", err)
			}
			return
		}
		same := func(_ *yamledit.Node, written string) string { return written }
		if got := s.Doc.Mask(same, func(comment string) string { return comment }); got != s.Doc.Text() {
			t.Fatalf("masking nothing gave %q", got)
		}
		for script = script[:min(len(script), 24)]; len(script) >= 3; script = script[3:] {
			err := s.Apply(step{Place: int(script[0]), Verb: verb(script[1]), Value: int(script[2])})
			if err != nil && !errors.As(err, new(safecfg.Problem)) {
				t.Fatal(err)
			}
		}
		for _, junk := range []string{"", junk} {
			if excerpt, whole := s.Doc.Verdicts(spoiler(junk, len(in))); excerpt && !whole {
				t.Fatalf("only the excerpt passed, with %q put in", junk)
			}
		}
		out, err := s.Doc.Bytes()
		if err == nil {
			err = s.Judge(out)
		}
		if err != nil && !errors.Is(err, safecfg.ErrLayout) {
			t.Fatalf("%v\nin %q", err, out)
		}
	})
}
