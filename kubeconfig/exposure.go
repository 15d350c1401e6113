package kubeconfig

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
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
func (s *source) readableSecrets() (secrets []*yamledit.Node) {
	if s.mode()&(groupMayRead|allMayRead) == 0 || runtime.GOOS == "windows" {
		return nil
	}
	var visit func(name string, n *yamledit.Node)
	visit = func(name string, n *yamledit.Node) {
		if n.Text() != "" && looksSecret(name, n.Text()) {
			secrets = append(secrets, n)
		}
		for key, value := range n.Entries() {
			switch key.Text() {
			case "value": // of a variable
				visit(n.Get("name").Text(), value)
			case "name", "cluster", "user", "namespace", "current-context", "installHint", "certificate-authority-data", "client-certificate-data":
				if value.Kind() != yamledit.Scalar {
					visit("", value)
				}
			default:
				visit(key.Text(), value)
			}
		}
		flag := ""
		for item := range n.Items() { // an argument goes by the flag before it
			visit(flag, item)
			if flag = item.Text(); !strings.HasPrefix(flag, "-") || strings.Contains(flag, "=") {
				flag = ""
			}
		}
	}
	visit("", s.root())
	return secrets
}

var (
	secretName = lazy.Regexp(`(?i)(token|secret|passw(or)?d|passphrase|credentials?|bearer|authorization|(api|access|secret|private|auth)[-_]?key|key-data|(^|[-_])(pass|pw|pat|pin|jwt)|_key)$`)
	secretText = lazy.Regexp(`://[^/]*@|\beyJ[\w-]+\.[\w-]+\.|PRIVATE KEY-----|\b(Bearer|Basic) \S`) // a URL's user, a JWT, PEM, a header
	assignment = lazy.Regexp(`([\w-]+)=[^\s&]|(?:^|\s)(-[\w-]+) +[^\s-]`)
)

// looksSecret tells credentials by their name or form, as a plugin's arguments and
// variables may be anything. The text may be a flag with its value, or a whole script.
func looksSecret(name, text string) bool {
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		if secretName().MatchString(match[1] + match[2]) {
			return true
		}
	}
	isValue := !strings.HasPrefix(name, "-") || !strings.HasPrefix(text, "--")
	isPath := strings.HasPrefix(text, "/") && strings.HasSuffix(strings.ToLower(name), "credentials")
	return isValue && !isPath && secretName().MatchString(name) || secretText().MatchString(text)
}
