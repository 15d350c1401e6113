package kubeadm

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// redaction shows only the fields that a schema describes, and that are not secret.
func redaction() configfile.Redaction {
	r := component.Redaction()
	r.Hide = func(n *yamledit.Node) (string, bool) {
		if a, ok := argOf(n); ok {
			shown := podyaml.RedactFlag(a.flag(), a.value)
			return shown, shown != a.value
		}
		if isFreeText(n) || mayHoldCredential().MatchString(n.Text()) {
			return safecfg.Redacted, true
		}
		return component.Hide(n)
	}
	r.HideComment = podyaml.Redaction().HideComment
	return r
}

// label names an item in a path, unless its name may hold a value too.
func label(item *yamledit.Node) string {
	if name := item.Get("name").Text(); names.IsFlag(name) && !mayHoldCredential().MatchString(name) {
		return name
	}
	return ""
}

// mayHoldCredential finds a bootstrap token or a certificate key in the wrong field,
// and a flag's value written with its name.
var mayHoldCredential = lazy.Regexp(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b|^[0-9a-fA-F]{64}$|=`)

// isFreeText reports whether n is the description of a token, the value of a variable,
// or an alias of a collection that may hold those.
func isFreeText(n *yamledit.Node) bool {
	key := n.Key().Text()
	return key == "description" || key == "value" && n.Parent().Parent().Key().Text() != "taints" || n.Kind() != yamledit.Scalar
}

// argOf returns the extra argument whose value is the scalar n.
func argOf(n *yamledit.Node) (arg, bool) {
	inArgs := func(n *yamledit.Node) bool { return strings.HasSuffix(n.Parent().Key().Text(), "xtraArgs") }
	switch key := n.Key().Text(); {
	case n.Kind() != yamledit.Scalar || key == "":
	case inArgs(n):
		return arg{name: key, value: n.Text()}, true
	case key == "value" && inArgs(n.Parent()):
		return arg{name: n.Parent().Get("name").Text(), value: n.Text()}, true
	}
	return arg{}, false
}
