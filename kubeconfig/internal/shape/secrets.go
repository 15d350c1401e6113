package shape

import (
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Secrets returns the values that surely are credentials. Redaction hides far more:
// all that is not known to be public.
func Secrets(root *yamledit.Node) (secrets []*yamledit.Node) {
	var visit func(name string, n *yamledit.Node)
	visit = func(name string, n *yamledit.Node) {
		if n.Text() != "" && looksSecret(name, n.Text()) {
			secrets = append(secrets, n)
		}
		for key, value := range n.Entries() {
			switch s := shapeAt(value); {
			case key.Text() == "value": // of a variable
				visit(n.Get("name").Text(), value)
			case key.Text() == "client-key-data" && value.Text() != "":
				secrets = append(secrets, value)
			case s == nil, s.form != public && s.form != encoded && s.form != path && key.Text() != "installHint":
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
	visit("", root)
	return secrets
}

var (
	secretName = lazy.Regexp(`(?i)(token|secret|passw(or)?d|passphrase|bearer|authorization|(api|access|secret)[-_]?key|(^|[-_])(pass|pw|pat|pin|jwt))$`)
	secretText = lazy.Regexp(`://[^/]*@|\beyJ[\w-]+\.[\w-]+\.|PRIVATE KEY-----|\b(Bearer|Basic) \S`) // a URL's user, a JWT, PEM, a header

	// These names are as often given a path or a setting.
	doubtfulName = lazy.Regexp(`(?i)token|secret|passw(or)?d|(key|key-data|credentials?|(^|[-_])auth)$`)
	settingName  = lazy.Regexp(`(?i)(file|path|dir|url|endpoint|name|type|mode|cache|storage|audience|expiry|ttl)$`)
	settingText  = lazy.Regexp(`^[/~.]|\.[a-z]{3,4}$|^(true|false|\d{1,4}[smh]?)$`)

	assignment = lazy.Regexp(`([\w-]+)=([^\s&]+)|(?:^|\s)(-[\w-]+) +([^\s-]\S*)`)
)

// looksSecret tells credentials by their name or form, as a plugin's arguments and
// variables may be anything. The text may be a flag with its value, or a whole script.
func looksSecret(name, text string) bool {
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		if namedAsSecret(match[1]+match[3], match[2]+match[4]) {
			return true
		}
	}
	return namedAsSecret(name, text) || secretText().MatchString(text)
}

func namedAsSecret(name, value string) bool {
	if isSwitch := value == "true" || value == "false" || strings.HasPrefix(value, "--"); isSwitch && strings.HasPrefix(name, "-") {
		return false
	}
	return secretName().MatchString(name) || doubtfulName().MatchString(name) && !settingName().MatchString(name) && !settingText().MatchString(value)
}
