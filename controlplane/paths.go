package controlplane

import (
	"iter"
	"path"
	"strings"
)

// resolve returns the clean, absolute form of a path in the container.
func resolve(workingDir, p string) string {
	if path.IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join("/", workingDir, p)
}

// ancestors yields the clean, absolute path p and each directory above it, with the
// rest of p below that.
func ancestors(p string) iter.Seq2[string, string] {
	const longestPath = 4096 // that Linux can mount
	return func(yield func(top, rest string) bool) {
		for top := p; len(top) > 1; top = top[:max(0, strings.LastIndexByte(top[:min(len(top), longestPath)], '/'))] {
			if !yield(top, p[len(top):]) {
				return
			}
		}
		yield("/", p)
	}
}

// within reports whether the clean path p is top or lies below it.
func within(p, top string) bool {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(top, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

func hasBackstep(p string) bool {
	return strings.Contains(p, "..") && strings.Contains("/"+p+"/", "/../")
}

func isWholePath(p string) bool { return path.IsAbs(p) && !hasBackstep(p) && isText(p) }
