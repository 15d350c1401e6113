package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const separator = string(filepath.Separator)

var errTooManyLinks = errors.New("too many links")

// absolute is like [filepath.Abs] but does not clean: on Unix, link/../file is
// not file.
func absolute(path string) (string, error) {
	switch {
	case path == "":
		return "", fs.ErrNotExist
	case runtime.GOOS == "windows":
		return filepath.Abs(path)
	case filepath.IsAbs(path):
		return path, nil
	}
	wd, err := os.Getwd()
	return wd + separator + path, err
}

// Resolve returns the name under which [Update] knows the file at path, which may
// be missing. A path that it would refuse is returned as it is.
func Resolve(path string) string {
	if abs, err := absolute(path); err == nil {
		if _, target, err := resolve(abs); err == nil {
			return target
		}
	}
	return path
}

// resolve follows the links in the absolute path. It returns the name that was
// given and the name that this leads to, each in its real directory; they differ if
// the last element is a link. The file, and the directories above it, may be missing,
// except a directory that a link leads to: that is likely a disk that is not mounted.
func resolve(path string) (given, target string, err error) {
	if strings.HasSuffix(path, separator+".") {
		return "", "", fs.ErrNotExist
	}
	if given, err = inRealDirectory(path); err != nil {
		return "", "", err
	}
	target = given
	for range 255 {
		info, err := os.Lstat(target)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return given, target, nil
		}
		next, err := os.Readlink(target)
		if err != nil {
			return "", "", err
		}
		if !filepath.IsAbs(next) {
			next = filepath.Dir(target) + separator + next
		}
		dir, name := filepath.Split(next)
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return "", "", err
		}
		target = filepath.Join(dir, name)
	}
	return "", "", errTooManyLinks
}

// inRealDirectory follows the links in all but the last element of path.
func inRealDirectory(path string) (string, error) {
	dir, name := filepath.Split(path)
	if name == "" || name == ".." {
		return "", fs.ErrNotExist
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		dir = strings.TrimRight(dir, separator)
		if _, notLink := os.Readlink(dir); notLink != nil {
			resolved, err = inRealDirectory(dir)
		}
	}
	return filepath.Join(resolved, name), err
}
