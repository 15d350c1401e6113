package ruby

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxGlobWork is how many patterns and directory entries one glob may look at.
const maxGlobWork = 1_000_000

// Glob returns the files that a pattern with slashes matches from dir on, in the
// order of Ruby's Dir.glob: by the alternatives in braces, and then by name. A
// wildcard does not match a leading dot, and ** follows no link. As in Ruby, what
// cannot be read is left out. With [ErrOddPath], Ruby may find other files.
func Glob(dir, pattern string) ([]string, error) {
	var g globber
	if g.expand(filepath.Clean(dir), pattern); g.work > maxGlobWork {
		return nil, errors.New("the glob looks at more than 1,000,000 names")
	}
	return g.found, g.err
}

var globSyntax = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "!", `\!`, "{", `\{`)

// QuoteGlob returns the pattern that matches only path.
func QuoteGlob(path string) string { return globSyntax.Replace(filepath.ToSlash(path)) }

type globber struct {
	found []string
	work  int
	err   error
}

// spend counts work, and reports whether more may be done.
func (g *globber) spend(work int) bool {
	g.work += work
	return g.work <= maxGlobWork
}

// expand walks each pattern that the braces stand for.
func (g *globber) expand(dir, pattern string) {
	const cost = 100 // of a pattern, in names
	var marks []int  // of the first braces, and the commas directly in them
	for i, depth := 0, 0; i < len(pattern) && g.work <= maxGlobWork; i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				marks = append(marks, i)
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for j, end := range append(marks[1:], i) {
				if g.spend(cost + len(pattern)) {
					g.expand(dir, pattern[:marks[0]]+pattern[marks[j]+1:end]+pattern[i+1:])
				}
			}
			return
		}
	}
	if len(marks) > 0 || strings.HasSuffix(pattern, "/") { // a brace is left open, or only directories match
		return
	}
	if root := filepath.VolumeName(pattern) + "/"; strings.HasPrefix(pattern, root) {
		dir, pattern = root, pattern[len(root):]
	}
	parts := strings.Split(strings.NewReplacer("[!", "[^", "-]", `\-]`).Replace(pattern), "/")
	if isOdd(parts[:len(parts)-1]) {
		g.err = ErrOddPath
	}
	g.walk(dir, parts)
}

// isOdd finds the patterns whose matches turn on how Ruby lists . and .. in a directory.
func isOdd(dirs []string) bool {
	recursive := false
	for _, dir := range dirs {
		if recursive && dir == ".." || strings.HasPrefix(dir, ".*") && strings.Trim(dir[1:], "*") == "" {
			return true
		}
		recursive = recursive || dir == "**"
	}
	return false
}

func (g *globber) walk(at string, parts []string) {
	if len(parts) == 0 {
		if info, err := os.Stat(at); err == nil && !info.IsDir() {
			g.found = append(g.found, filepath.Clean(at))
		}
		return
	}
	at = strings.TrimSuffix(at, "/") + "/" // not cleaned, as absent/.. is nowhere
	if parts[0] == ".." {
		_, err := Resolve(at + "..")
		g.err = cmp.Or(g.err, err)
	}
	if !strings.ContainsAny(parts[0], `*?[\`) {
		g.walk(at+parts[0], parts[1:])
		return
	}
	next := parts
	for len(next) > 1 && next[0] == "**" {
		next = next[1:]
	}
	entries, _ := os.ReadDir(at)
	for i := 0; i < len(entries) && g.spend(1); i++ {
		name := entries[i].Name()
		if matches, _ := path.Match(next[0], name); matches && (name[0] != '.' || next[0][0] == '.') {
			g.walk(at+name, next[1:])
		}
		if len(next) < len(parts) && entries[i].IsDir() && name[0] != '.' {
			g.walk(at+name, parts)
		}
	}
}
