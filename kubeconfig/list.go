package kubeconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// SplitList returns the paths in a list that is written like KUBECONFIG. A path
// that exists as it is written is that one file.
func SplitList(list string) []string {
	if _, err := os.Lstat(list); err == nil || list == "" {
		return []string{list}
	}
	return filepath.SplitList(list)
}

// LoadList reads up to 1,000 files as one kubeconfig, as kubectl reads KUBECONFIG:
// of entries with one name, and of current contexts, the first file's is in force.
// Empty paths and missing files are passed over, but one file must exist.
func LoadList(paths ...string) (*File, error) {
	paths, err := existing(paths)
	if err != nil {
		return nil, err
	}
	f, err := onDisk(paths)
	if err != nil {
		return nil, err
	}
	for i, s := range f.sources {
		if s.File, err = configfile.Load(f.format(s), paths[i]); err != nil {
			return nil, err
		}
	}
	f.buildIndex()
	return f, nil
}

// EditList is like [Edit] for the files of a list. An entry is changed in the file
// that holds it. New entries and the current context go to the first file that
// exists, or if none does, to the last. A file that does not change is not written,
// and may be read-only. None is replaced until all are written and synced.
func EditList(ctx context.Context, paths []string, edit func(*File) error) ([]safecfg.Change, error) {
	paths, err := existing(paths)
	if err != nil {
		return nil, err
	}
	ctx, batch := atomicfile.Begin(ctx)
	defer batch.Release()
	if err := batch.Lock(ctx, atomicfile.Options{CreateMode: privateMode, KubectlLock: true}, paths...); err != nil {
		return nil, err
	}
	changes, err := editFiles(ctx, paths, edit)
	if err == nil {
		err = batch.Commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return changes, nil
}

// existing returns each file that is not missing, once, or else the last path.
func existing(paths []string) ([]string, error) {
	const maxFiles = 1000
	var (
		kept  []string
		infos []fs.FileInfo
		size  int64
		last  string
	)
	for _, path := range paths {
		if path == "" || path == os.DevNull {
			continue
		}
		last = path
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(infos, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
			continue
		}
		if kept = append(kept, path); err == nil { // reading the file gives a better error
			infos, size = append(infos, info), size+info.Size()
		}
		if len(kept) > maxFiles || len(kept) > 1 && size > yamledit.MaxSize {
			return nil, problem.InFile(path, safecfg.ErrLimit,
				fmt.Sprintf("the list is past its limit of %d files or %d MiB", maxFiles, yamledit.MaxSize>>20), "name fewer or smaller files")
		}
	}
	if kept == nil {
		last = cmp.Or(last, cmp.Or(paths...)) // the null device, if that is all, gets its own error
		return []string{last}, checkPath(last)
	}
	return kept, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// flatten returns one file with what is in force in f.
func (f *File) flatten() (*source, error) {
	if err := f.ready(); err != nil {
		return nil, err
	}
	if len(f.sources) == 1 {
		return f.first(), nil
	}
	out, err := f.copyTo("")
	return out.first(), err
}

// copyTo returns one file with what is in force in f, as it would be written in dir.
func (f *File) copyTo(dir string) (*File, error) {
	out := New()
	out.inheritTrust(f)
	out.first().dir = dir
	return out, out.transact(func(t *transaction) {
		for _, e := range f.inForce(kinds...) {
			if copied := t.add(e.kind, e.item.Value()); e.source.dir != dir {
				t.try(cmp.Or(e.source.checkDirectory(e.item), e.source.makeAbsolute(copied.item)))
			}
		}
		t.setCurrent(out.first(), f.current().Text())
	})
}
