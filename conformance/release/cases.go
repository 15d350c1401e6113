package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// readCases returns a program's edits from a file such as cases.txt, which says how it is written.
func readCases(path string, p release.Program) (edits []edit, err error) {
	text, err := os.ReadFile(path)
	applies := false
	for line := range strings.SplitSeq(string(text), "\n") {
		if section, ok := strings.CutPrefix(line, "["); ok {
			applies = slices.Contains(strings.Fields(strings.TrimSuffix(section, "]")), string(p))
		} else if applies && line != "" && line[0] != '#' {
			edits = append(edits, combinations(strings.Split(line, " & "))...)
		}
	}
	return edits, err
}

// combinations returns an edit for each way to pick one value of every change.
func combinations(changes []string) (edits []edit) {
	if len(changes) == 0 {
		return []edit{nil}
	}
	name, values, isSet := strings.Cut(changes[0], "=")
	for value := range strings.SplitSeq(values, " | ") {
		change := edit{name}
		if isSet {
			change = edit{name + "=" + value}
		}
		for _, rest := range combinations(changes[1:]) {
			edits = append(edits, slices.Concat(change, rest))
		}
	}
	return edits
}

// readJudged returns the edits in files of verdicts.
func readJudged(pattern string) (map[release.Program][]edit, error) {
	paths, err := filepath.Glob(pattern)
	judged := map[release.Program][]edit{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var p release.Program
		for line := range strings.Lines(string(text)) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			if named := release.ProgramNamed(fields[0]); named != "" {
				p = named
			} else {
				judged[p] = append(judged[p], fields)
			}
		}
	}
	return judged, err
}

// isJudged reports whether an edit has a verdict, alone or among others that started.
func (n *node) isJudged(p release.Program, e edit) bool {
	return slices.ContainsFunc(n.judged[p], func(line edit) bool {
		return slices.Equal(line[1:], e) || line[0] == string(starts) && len(union([]edit{line, e})) == len(line)
	})
}
