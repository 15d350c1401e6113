package component

import (
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

var (
	// mayHoldSecret finds a URL's user or query, a private key, and an encryption key.
	mayHoldSecret = grammar.Pattern(`@|://.*\?|PRIVATE KEY|^[A-Za-z0-9+/]{22,43}=+\s*$`)
	// mayTellSecret finds comments that are more than plain words.
	mayTellSecret = grammar.Pattern(`(?i)\S{20}|@|secret|token|bearer|basic|passw|authorization`)
)

// Redaction shows only the values that a schema describes, and that are not secret.
func Redaction() configfile.Redaction {
	return configfile.Redaction{
		Hide:        Hide,
		HideKey:     func(key *yamledit.Node) bool { return !schema.IsFieldName(key.Text()) && !schema.Describes(key) },
		HideComment: mayTellSecret,
	}
}

// Hide is the Hide of [Redaction].
func Hide(n *yamledit.Node) (shown string, hidden bool) {
	for at := n; at != nil && !hidden; at = at.Parent() {
		hidden = IsSecretField(at.Key().Text())
	}
	return safecfg.Redacted, hidden || mayHoldSecret(n.Text()) || !schema.Describes(n)
}

// IsSecretField reports whether a field of this name holds a credential, here or in kubeadm's documents.
func IsSecretField(name string) bool {
	return slices.Contains([]string{"secret", "keyData", "staticPodURLHeader", "token", "tlsBootstrapToken", "certificateKey"}, name)
}
