package podyaml

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

var (
	secretName = lazy.Regexp(`(?i)token|passw|passphrase|secret|credential|last-applied|` +
		`(keys?|key[-_]?(data|id)|auth|authorization|pass|pwd|sig|signature)$`)
	// harmlessName is of a setting about secrets that is none itself.
	harmlessName = lazy.Regexp(`(?i)(file|path|dir|ttl|expiration|period|version|syncs|^kubelet-client-key|^tls-sni-cert-key)$`)

	userinfo       = lazy.Regexp(`://\S*@`)
	bootstrapToken = lazy.Regexp(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b`)
	// assignment finds a name before its value: in name=, name: , "name": and --name .
	assignment = lazy.Regexp(`([\w.-]+)(?:\s*=|:\s|["']\s*:)|(--[\w.-]+)\s|^(\w+):`)
	isSwitch   = lazy.Regexp(`^(true|false)($|[,\s])`)
)

// isSecret reports whether a flag or field, whose value begins text, may hold a credential.
func isSecret(name, text string) bool {
	name = strings.TrimLeft(name, "-")
	return secretName().MatchString(name) && !harmlessName().MatchString(name) && !isSwitch().MatchString(text)
}

// redact returns text less the credentials that its own shape gives away: the
// userinfo of URLs, bootstrap tokens, and all that follows a name like password.
func redact(text string) string {
	shown := bootstrapToken().ReplaceAllString(userinfo().ReplaceAllString(text, "://"+safecfg.Redacted+"@"), safecfg.Redacted)
	for _, m := range assignment().FindAllStringSubmatchIndex(shown, -1) {
		if isSecret(shown[max(m[2], m[4], m[6]):max(m[3], m[5], m[7])], shown[m[1]:]) {
			return shown[:m[1]] + safecfg.Redacted
		}
	}
	return shown
}

// RedactFlag returns a flag's value as it may be shown.
func RedactFlag(name, value string) string {
	if isSecret(name, value) {
		return safecfg.Redacted
	}
	return redact(value)
}

// Redaction hides the credentials of a pod or a kubeadm configuration.
func Redaction() configfile.Redaction {
	return configfile.Redaction{
		Hide:    hide,
		HideKey: func(key *yamledit.Node) bool { return redact(key.Text()) != key.Text() },
		// A variable that has been commented out keeps its value on a line of its own.
		HideComment: func(comment string) bool { return redact(comment) != comment || strings.Contains(comment, "value:") },
	}
}

func hide(n *yamledit.Node) (string, bool) {
	if isSecretPlace(n) {
		return safecfg.Redacted, true
	}
	text := n.Text()
	shown := redact(text)
	if shown != text && strings.Contains(shown, "\n") {
		shown = safecfg.Redacted
	}
	return shown, shown != text
}

func isSecretPlace(n *yamledit.Node) bool {
	if n.Key() == nil {
		return followsSecretFlag(n)
	}
	switch key := n.Key().Text(); key {
	case "env", "extraEnvs", "httpHeaders": // only asked about if it is an alias
		return true
	case "value":
		list := n.Parent().Parent().Key().Text()
		return !strings.HasSuffix(list, "xtraArgs") && list != "tolerations" || isSecret(n.Parent().Get("name").Text(), n.Text())
	case "key", "topologyKey", "secretName":
		return false
	default:
		return isSecret(key, n.Text())
	}
}

// followsSecretFlag reports whether the item n is the value in --password VALUE.
func followsSecretFlag(n *yamledit.Node) bool {
	before := n.Prev()
	if list := n.Parent(); before == nil && list.Key().Text() == "args" {
		for word := range list.Parent().Get("command").Items() {
			before = word
		}
	}
	flag := before.Text()
	return strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && isSecret(flag, n.Text()) && !strings.HasPrefix(n.Text(), "--")
}
