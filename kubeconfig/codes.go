package kubeconfig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// The codes of this package. A name that no entry has gives [safecfg.ErrNotFound],
// and a bad argument [safecfg.ErrInvalidValue].
const (
	ErrNoUser          safecfg.Code = "no-user"             // no user fits the context
	ErrAmbiguous       safecfg.Code = "ambiguous"           // several users or contexts fit
	ErrDangling        safecfg.Code = "dangling-reference"  // a reference names no entry
	ErrDuplicateName   safecfg.Code = "duplicate-name"      // two entries in one file share a name
	ErrShadowed        safecfg.Code = "shadowed"            // an earlier file of a list hides a different entry
	ErrInUse           safecfg.Code = "in-use"              // a context still refers to the entry
	ErrClash           safecfg.Code = "name-clash"          // the name is taken
	ErrCrossWired      safecfg.Code = "cross-wired"         // a context would get another cluster's credentials
	ErrAnonymous       safecfg.Code = "anonymous"           // requests would carry no credentials
	ErrAuthConflict    safecfg.Code = "auth-conflict"       // two fields exclude each other
	ErrUnsupportedAuth safecfg.Code = "unsupported-auth"    // kubectl lacks the auth provider, or the plugin's version
	ErrExpired         safecfg.Code = "expired"             // a certificate is past its end date
	ErrNotYetValid     safecfg.Code = "not-yet-valid"       // a certificate is before its start date
	ErrKeyMismatch     safecfg.Code = "key-mismatch"        // the key is not the certificate's
	ErrBadCertificate  safecfg.Code = "bad-certificate"     // the field holds no certificate
	ErrUnreadable      safecfg.Code = "unreadable-file"     // a file that the kubeconfig names cannot be read
	ErrExposed         safecfg.Code = "exposed-credentials" // others can read a credential
	ErrLocalFile       safecfg.Code = "local-file"          // a kubeconfig from bytes names a file
	ErrPlugin          safecfg.Code = "credential-plugin"   // a kubeconfig from bytes names a plugin
	ErrWrongServer     safecfg.Code = "wrong-server"        // the context leads to another server than expected
	ErrRetarget        safecfg.Code = "retarget"            // the command would leave the pinned target
)

// invalid returns the problem with an argument.
func invalid(cause, remedy string) error {
	return problem.New(safecfg.ErrInvalidValue, "", cause, remedy)
}

// placeAt returns the problem that err is, if any, placed at n.
func placeAt(n *yamledit.Node, err error) (found problem.List) {
	for _, p := range problem.Of(err) {
		found.Add(n.Problem(p.Code, p.Message, p.Remedy))
	}
	return found
}

// quoteNames quotes the first few names, in order, for a message.
func quoteNames(names []string) string {
	const most = 8
	if len(names) == 0 {
		return "none"
	}
	var shown []string
	for _, name := range slices.Sorted(slices.Values(names))[:min(len(names), most)] {
		shown = append(shown, strconv.Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}
