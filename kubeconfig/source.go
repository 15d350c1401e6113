package kubeconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A source is the one file of a kubeconfig, or one of the files of a list.
type source struct {
	*configfile.File
	position  int  // in the list
	untrusted bool // it came from bytes, which anybody may have written

	// dir is where relative paths start. It is empty for a file that is not on disk:
	// the working directory would pick whichever key happens to lie there.
	dir string
}

// with returns s as it would be with other content.
func (s source) with(file *configfile.File) *source {
	s.File = file
	return &s
}

func (s *source) root() *yamledit.Node { return s.Doc.Root() }

func (s *source) current() *yamledit.Node { return s.root().Get("current-context") }

// resolve returns the path at n, made absolute if that can be done.
func (s *source) resolve(n *yamledit.Node) string {
	if filepath.IsAbs(n.Text()) {
		return n.Text()
	}
	return filepath.Join(s.dir, n.Text())
}

// checkDirectory refuses a relative path at or below top if s is in no directory.
func (s *source) checkDirectory(top *yamledit.Node) error {
	if paths := shape.RelativePaths(top); s.dir == "" && paths != nil {
		return noDirectory(paths[0])
	}
	return nil
}

func noDirectory(n *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrUnreadable, "the path is relative, and its kubeconfig is in no directory", "load the kubeconfig from disk, or make the path absolute")
}

// makeAbsolute rewrites the relative paths at and below top, which was copied from s.
func (s *source) makeAbsolute(top *yamledit.Node) (err error) {
	for _, n := range shape.RelativePaths(top) {
		err = errors.Join(err, n.Set(yamledit.String(s.resolve(n))))
	}
	return err
}

// read returns the contents of the file that n names.
func (s *source) read(n *yamledit.Node) ([]byte, error) {
	const maxSize = 16 << 20
	if s.untrusted && !s.Allows(ErrLocalFile) {
		return nil, localFile(n)
	}
	if s.dir == "" && !filepath.IsAbs(n.Text()) {
		return nil, noDirectory(n)
	}
	data, _, err := atomicfile.Read(s.resolve(n), maxSize)
	// The error itself would quote the name, which may be a key in the wrong field.
	why := fmt.Sprintf("is not a readable file of at most %d MiB", maxSize>>20)
	switch {
	case err == nil:
		return data, nil
	case errors.Is(err, fs.ErrNotExist):
		why = "does not exist"
	case errors.Is(err, fs.ErrPermission):
		why = "may not be read by this user"
	}
	return nil, n.Problem(ErrUnreadable, shape.ShowPath(n.Text())+" "+why, "write the file, or correct the path; a relative one starts from the kubeconfig's directory")
}
