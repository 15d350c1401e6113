// Package docs_test holds the manual to the product. The command's own tests run
// the console blocks.
package docs_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var repository = os.DirFS("..")

// read returns the text of each file that a pattern matches.
func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		names, _ := fs.Glob(repository, pattern)
		if len(names) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, name := range names {
			data, err := fs.ReadFile(repository, name)
			if err != nil {
				t.Fatal(err)
			}
			texts[name] = strings.ReplaceAll(string(data), "\r\n", "\n")
		}
	}
	return texts
}

func words(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

func TestEveryBlockIsRun(t *testing.T) {
	examples := words(slices.Collect(maps.Values(read(t, "*/example*_test.go", "*/*/example*_test.go")))...)
	scripts := words(slices.Collect(maps.Values(read(t, ".ci/*", "conformance/run", "conformance/install")))...)
	for page, text := range read(t, "*.md", "docs/*.md") {
		for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(text, -1) {
			if block[1] == "go" && !strings.Contains(examples, words(block[2])) {
				t.Errorf("%s: no example runs\n%s", page, block[2])
			}
			for line := range strings.Lines(block[2]) {
				if command, _, _ := strings.Cut(line, " #"); block[1] == "sh" && !strings.Contains(scripts, words(command)) {
					t.Errorf("%s: CI does not run %s", page, command)
				}
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := read(t, "*.md", "docs/*.md")
	for page, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			_, err := fs.Stat(repository, target)
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			if err != nil || link[2] != "" && !strings.Contains(strings.ToLower(pages[target]), heading) {
				t.Errorf("%s: broken link %s", page, link[0])
			}
		}
	}
}

func TestEveryCodeIsListed(t *testing.T) {
	find := func(pattern string, texts map[string]string) (codes []string) {
		for _, text := range texts {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
				codes = append(codes, match[1])
			}
		}
		slices.Sort(codes)
		return codes
	}
	sources := read(t, "*.go", "*/*.go", "*/*/*.go", "*/*/*/*.go", "*/*/*/*/*.go")
	maps.DeleteFunc(sources, func(name, _ string) bool { return strings.HasSuffix(name, "_test.go") })
	declared := slices.Compact(find(`Err\w+ +(?:safecfg\.)?Code += "([\w-]+)"`, sources))
	listed := find("(?m)^\\| `([\\w-]+)` \\|", read(t, "docs/problems.md"))
	if diff := cmp.Diff(declared, listed); diff != "" {
		t.Errorf("-declared +listed\n%s", diff)
	}
}
