package ruby

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Join is Pathname#+, for paths with slashes. An absolute path stays as it is, and each
// .. at the start of another takes a name off dir. Later ones are left for [Resolve].
func Join(dir, path string) string {
	if IsAbsolute(path) {
		return path
	}
	if !IsAbsolute(dir) {
		dir = "./" + dir
	}
	head, tail := strings.Split(dir, "/"), strings.Split(path, "/")
	for len(tail) > 0 {
		last := len(head) - 1
		switch {
		case tail[0] == "" || tail[0] == ".":
			tail = tail[1:]
		case last > 0 && (head[last] == "" || head[last] == "."):
			head = head[:last]
		case last > 0 && tail[0] == ".." && head[last] != "..":
			head, tail = head[:last], tail[1:]
		default:
			return strings.Join(append(head, tail...), "/")
		}
	}
	return strings.Join(head, "/") + "/"
}

// IsAbsolute is true of a path that begins with a slash, on Windows too.
func IsAbsolute(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

// ErrOddPath is for a path whose file turns on which Ruby reads it.
var ErrOddPath = errors.New("the path has .. after a link or after **, or .* for a directory")

// Resolve cleans a path, unless there can be no file at it, as at absent/../a or a/. It
// refuses a .. that leads out of a link's target, which JRuby does not follow.
func Resolve(path string) (string, error) {
	if end := strings.LastIndex(path+"/", "/../"); end >= 0 {
		dir := path[:end] + "/.."
		followed, err := os.Stat(dir)
		if err != nil {
			return path, nil //nolint:nilerr // opening it tells why
		}
		if spelled, err := os.Stat(filepath.Clean(dir)); err != nil || !os.SameFile(followed, spelled) {
			return path, ErrOddPath
		}
	}
	if strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.") {
		return path, nil
	}
	return filepath.Clean(path), nil
}
