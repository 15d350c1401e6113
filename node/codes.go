package node

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// The codes of a node whose files do not fit together. Test for one with
// [errors.Is].
const (
	ErrMissingFile   safecfg.Code = "missing-file"    // a program needs a file that is not there
	ErrBadPEM        safecfg.Code = "bad-pem"         // a certificate or key is unreadable, out of date, or not the right one
	ErrUncoveredName safecfg.Code = "uncovered-name"  // a certificate lacks an address or name that is in use
	ErrOldAddress    safecfg.Code = "old-address"     // a file still holds an address that the node had before
	ErrDisagreement  safecfg.Code = "disagreement"    // two programs or files contradict each other
	ErrLostOnUpgrade safecfg.Code = "lost-on-upgrade" // a warning: a manifest is not what kubeadm will write
)

// The codes of a change that was not completed.
const (
	ErrRolledBack  safecfg.Code = "rolled-back"  // the change failed its check, or was interrupted, and was taken back
	ErrEditedSince safecfg.Code = "edited-since" // taking a change back would lose a later edit
	ErrRecord      safecfg.Code = "bad-record"   // what was kept of a change is damaged, or a later release's
)

// problemIn returns an error in a file. The path of the field may be empty.
func problemIn(file, path string, code safecfg.Code, message, remedy string) safecfg.Problem {
	p := problem.New(code, path, message, remedy)
	p.File = file
	return p
}
