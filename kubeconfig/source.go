package kubeconfig

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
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

// movePaths is for what goes from s to another file, and is to name the same files there.
func (s *source) movePaths(top *yamledit.Node, to *source) error {
	if s.dir == to.dir {
		return nil
	}
	return s.makeAbsolute(top)
}

// makeAbsolute rewrites the relative paths at and below top, which was copied from s.
func (s *source) makeAbsolute(top *yamledit.Node) error {
	for _, n := range shape.RelativePaths(top) {
		if s.dir == "" {
			return noDirectory(n)
		}
		if err := n.Set(yamledit.String(s.resolve(n))); err != nil {
			return err
		}
	}
	return nil
}

func noDirectory(n *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrUnreadable, "the path is relative, and its kubeconfig is in no directory", "load the kubeconfig from disk, or make the path absolute")
}

// untrustedUses finds the files and plugins that an untrusted source names at and
// below top.
func (s *source) untrustedUses(top *yamledit.Node) (found problem.List) {
	if !s.untrusted {
		return nil
	}
	for _, n := range shape.Files(top) {
		found.Add(localFile(n))
	}
	for _, n := range shape.Plugins(top) {
		found.Add(n.Problem(ErrPlugin, "a kubeconfig that came from bytes may not run a plugin",
			"use a token or a certificate; allow this code only if you trust the kubeconfig's author"))
	}
	return found
}

// checkTrust judges the files and plugins of an untrusted kubeconfig that is copied into
// this one. On disk they would be trusted from then on; in memory, this one loses its own
// trust. Those that it has already count too, as they would go to the other's server.
func (t *transaction) checkTrust(from *source) {
	uses := from.untrustedUses(from.root()).Allow(from.Allowed()).Only(safecfg.Error)
	if t.first().dir != "" {
		t.refuse(uses...)
	} else if t.err == nil && len(uses) > 0 {
		t.first().untrusted = true
	}
}

// inheritTrust is for a File that was made from parts of another.
func (f *File) inheritTrust(from *File) {
	f.first().untrusted = from.first().untrusted
	f.Allow(from.first().Allowed()...)
}

func localFile(n *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrLocalFile, "a kubeconfig that came from bytes may not read a local file",
		"embed the data; allow this code only if you trust the kubeconfig's author")
}

// read returns the contents of the file that n names.
func (s *source) read(n *yamledit.Node) ([]byte, error) {
	const maxSize = 16 << 20
	if s.untrusted && !s.Allows(ErrLocalFile) {
		return nil, localFile(n)
	}
	if !filepath.IsAbs(s.resolve(n)) {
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

// token returns the token that the user e sends, if any. As with clients, the token
// file comes first.
func (e entry) token() (string, error) {
	if !e.has("tokenFile") {
		return e.text("token"), nil
	}
	data, err := e.source.read(e.at("tokenFile"))
	token := strings.TrimSpace(string(data))
	switch {
	case token == "" && e.has("token") && !errors.Is(err, ErrLocalFile):
		return e.text("token"), nil
	case token == "" && err == nil:
		err = e.at("tokenFile").Problem(ErrUnreadable, "the token file is empty", "write the token into it")
	}
	return token, err
}

// pem returns what e embeds as key-data or names as key, and the field that it
// came from. Both are nil if e has neither.
func (e entry) pem(key string) (data []byte, field *yamledit.Node, err error) {
	if field = e.body().Get(key + "-data"); field.Text() != "" {
		if data, err = base64.StdEncoding.DecodeString(field.Text()); err != nil {
			return nil, field, shape.NotBase64(field)
		}
		return data, field, nil
	}
	if field = e.body().Get(key); field.Text() != "" {
		data, err = e.source.read(field)
		return data, field, err
	}
	return nil, nil, nil
}
