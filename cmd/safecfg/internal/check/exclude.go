package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern is a line of a .gitignore file that stands in each of some directories.
type pattern struct {
	glob              string
	negated, onlyDirs bool
	directories       []string
}

func parsePattern(line string, directories []string) (pattern, error) {
	p := pattern{directories: directories}
	line, p.negated = strings.CutPrefix(line, "!")
	if line, p.onlyDirs = strings.CutSuffix(line, "/"); !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") { // what is inside, and not the directory itself
		line += "/*"
	}
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/"))
	if !doublestar.ValidatePattern(p.glob) {
		return p, errors.New("close each [ in the pattern, or write \\[")
	}
	return p, nil
}

// excludes returns what the last pattern to match an absolute path says of it.
func (s settings) excludes(path string, isDir, byDefault bool) bool {
	for _, p := range slices.Backward(s.exclude) {
		for _, dir := range p.directories {
			relative, below := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator))
			if below && (isDir || !p.onlyDirs) && doublestar.MatchUnvalidated(p.glob, filepath.ToSlash(relative)) {
				return !p.negated
			}
		}
	}
	return byDefault
}
