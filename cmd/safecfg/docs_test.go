package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestManual(t *testing.T) {
	for _, name := range []string{"command.md", "check.md", "configuration.md"} {
		t.Run(name, func(t *testing.T) { runPage(t, filepath.Join("../../docs", name)) })
	}
}

// runPage runs a page's console blocks in order, and compares what they print.
func runPage(t *testing.T, name string) {
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	script, files := "[!exec:sh] skip\n", ""
	for _, block := range regexp.MustCompile("(?ms)^```console(\n.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for _, step := range strings.Split(block[1], "\n$ ")[1:] {
			command, output, _ := strings.Cut(step+"\n", "\n")
			name := fmt.Sprint(".git/step", len(script)) // where check does not look
			script += fmt.Sprintf("exec sh %s\ncmp stdout %[1]s.out\n", name)
			files += fmt.Sprintf("-- %s --\nexec 2>&1\n%s\ntrue\n-- %[1]s.out --\n%[3]s", name, command, output)
		}
	}
	if files == "" {
		t.Fatal("the manual has no console blocks")
	}
	path := filepath.Join(t.TempDir(), "manual.txtar")
	if err := os.WriteFile(path, []byte(script+files), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptParams(testscript.Params{Files: []string{path}}))
}
