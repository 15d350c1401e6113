package yamltext

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

var stubTests = map[string]bool{
	"platform::key: [a, b]\nlong-key-name:\n- --flag=[::1]:80#x\n": true,
	"{\n  \"long-key-name\": \"QUJDQUJD\",\n  \"b\": 1\n}\r\n":     true,
	"long-key-name: |\n  another-key: some-text\nk: last-value":    true,
	"k: two-lines\n  of-one-text\nl: some words\n\n  more\n":       true,
	"k: [\n  one,two,three\n]\n":                                   true,
	"k: word\n  - and more\nl:\n  two\n  lines\n":                  true,
	"word\n%YAML 1.1\n---\nk: v\n":                                 true,
	"- a: 1\n  b: 'two' # c\n\n  c: x y\n- p\n- q\n- - r\n  - s\n": true,
	"{\n\"a\": \"b\"\n\"c\": \"d\"\n}":                             false,
	"{\n\"a\": \"b\"\n  , \"c\": \"x\n# y\n\"}":                    true,
	"--- |\na: b\nc: d\n":                                          false,
	"k: [\na: b,c\n]\n":                                            false,
	"? - word\n":                                                   false,
	"k: 'quoted\nlong-key-name: x\n'\n":                            false,
	"k: 'quoted\n  long-key-name: x\n  '\n":                        true,
}

func TestStubsAreTakenOnlyForWholeScalars(t *testing.T) {
	for text, want := range stubTests {
		if taken, diff := stubs(text); taken != want || diff != "" {
			t.Errorf("%q: taken is %v\n%s", text, taken, diff)
		}
	}
}

func TestStubsChangeNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	count := 0
	for range 100_000 {
		text := randomLines(r)
		taken, diff := stubs(text)
		if diff != "" {
			t.Fatalf("%q\n%s", text, diff)
		}
		if taken {
			count++
		}
	}
	if count < 10_000 {
		t.Errorf("stubs were taken only %d times", count)
	}
}

func TestStubsChangeNothingInAnyShortSequence(t *testing.T) {
	lines := []string{
		"a: b\n", "a: 'b'\n", "a: b # c\n", "- b\n", "- 'b' # c\n", "  a: b\n", "k:\n", "k: |\n", "  x\n", ": v\n",
		"# d\n", "  # d\n", "\t# d\n", " \t\n", "\n", "---\n", "...\n", "%YAML 1.1\n",
	}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		if _, diff := stubs(text); diff != "" {
			t.Fatalf("%q\n%s", text, diff)
		}
		for i := 0; more > 0 && i < len(lines); i++ {
			extend(text+lines[i], more-1)
		}
	}
	extend("", 4)
}

// randomLines returns lines that are mostly keys and words, and sometimes anything.
func randomLines(r *rand.Rand) string {
	odd := func() string {
		return pick(r, "[", "]", "{", "}", ",", "'", "''", `"`, "|", ">-", "|2", "? ", "?", ": ", ":", "-", "&a ", "*a", "!t ",
			" # c", "#", "\t", "é", `\`, "---", "...", "%YAML 1.1", "a b", "1")
	}
	var text strings.Builder
	var lead string
	for i := range 1 + r.IntN(5) {
		if i == 0 || r.IntN(3) > 0 { // or else it may go on with a run
			lead = pick(r, "", "", "", " ", "  ", "  ", "    ") + pick(r, "", "", "", "- ", "- - ", odd()) +
				pick(r, "", "k: ", pick(r, "long-key: ", "two words: "), "k:", pick(r, `"k": `, "'k': "), odd())
		}
		text.WriteString(lead)
		text.WriteString(pick(r, "", "w", "word", "--flag=a,b", `"a word"`, "'a word'", "# c", odd(), pick(r, "w", "w w", "w ", "'w'", `"w"`)+odd()))
		text.WriteString(pick(r, "\n", "\n", "\n", "\n", "\n", pick(r, "\n\n", " \n", "\r\n", "\n\t\n", "")))
	}
	return text.String()
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// FuzzStubs holds the first reading to the plain one, on any text and on lines that are
// mostly runs: what the parser takes with stubs, it takes without, and reads the same.
func FuzzStubs(f *testing.F) {
	for text := range stubTests {
		f.Add(text, uint64(len(text)))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		for _, text := range []string{text, randomLines(r) + text, text + randomLines(r), randomLines(r) + randomLines(r)} {
			if _, diff := stubs(text); diff != "" {
				t.Fatalf("%q\n%s", text, diff)
			}
		}
	})
}

// stubs returns whether the parser took the stubs in text, and if so how its
// result differs from that for the text itself.
func stubs(text string) (taken bool, diff string) {
	got := decodeStubbed(text)
	if got == nil {
		return false, ""
	}
	got, err := File{Text: text}.parse(got)
	if err != nil { // a byte order mark, which both readings refuse
		return false, ""
	}
	want, err := File{Text: text}.ParsePlain()
	if err != nil {
		return true, "the stubs hid an error: " + err.Error()
	}
	if a, b := outline(nil, want), outline(nil, got); !slices.Equal(a, b) {
		diff = cmp.Diff(a, b)
	}
	return true, diff
}

func outline(lines []string, nodes []*yaml.Node) []string {
	for _, y := range nodes {
		tag := ""
		if y.Style&yaml.TaggedStyle != 0 {
			tag = y.Tag
		}
		lines = append(lines, fmt.Sprintf("%d:%d %d %d &%s !%s %q %d", y.Line, y.Column, y.Kind, y.Style, y.Anchor, tag, y.Value, len(y.Content)))
		lines = outline(lines, y.Content)
	}
	return lines
}
