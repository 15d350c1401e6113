package kubeconfig

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

const groupMayRead, allMayRead = 0o040, 0o004

// mode returns the mode that the file has once it is written.
func (s *source) mode() fs.FileMode {
	if s.Info == nil || s.Info.Size() == 0 && s.Info.Mode()&allMayRead != 0 {
		return privateMode
	}
	return s.Info.Mode()
}

func (s *source) exposed(secret *yamledit.Node) safecfg.Problem {
	return secret.Problem(ErrExposed, fmt.Sprintf("the file's mode %04o lets others read this credential", s.mode().Perm()),
		"chmod o-r the file, and g-r unless its group needs it")
}

// newlyExposed finds a credential that the edits put where others can read it. That
// is only a warning for a group, which is how a kubeconfig is shared on purpose.
func (s *source) newlyExposed() (found problem.List) {
	secrets := s.readableSecrets()
	if len(secrets) == 0 {
		return nil
	}
	old := map[string]bool{}
	for _, n := range s.with(s.Original()).readableSecrets() {
		old[n.Text()] = true
	}
	switch i := slices.IndexFunc(secrets, func(n *yamledit.Node) bool { return !old[n.Text()] }); {
	case i < 0:
	case s.mode()&allMayRead != 0:
		found.Add(s.exposed(secrets[i]))
	default:
		found.Warn(s.exposed(secrets[i]))
	}
	return found
}

// readableSecrets returns the credentials in the file, if others may read it. On
// Windows a mode says nothing.
func (s *source) readableSecrets() []*yamledit.Node {
	if s.mode()&(groupMayRead|allMayRead) == 0 || runtime.GOOS == "windows" {
		return nil
	}
	return shape.Secrets(s.root())
}
