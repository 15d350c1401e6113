package podyaml

import (
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

var (
	// secretName is of a flag or a key whose value is a credential, unless that is only
	// the path of one, or a switch, a number or a duration.
	secretName = lazy.Regexp(`(?i)token|passw|secret|credential|^discovery|(key|auth|pass|pwd|sig|signature)$`)
	isSetting  = lazy.Regexp(`^(true|false|([0-9]+(h|m|s|ms))+|0)$`)

	// plainValue is made of what names, paths, addresses and lists of them need.
	plainValue     = lazy.Regexp(`^[\w./:,=*+^$()\[\]|\\#?@<>-]*$`)
	userinfo       = lazy.Regexp(`(?s)^([a-z]+://)?.*@`)
	bootstrapToken = lazy.Regexp(`\b[a-z0-9]{6}\.[a-z0-9]{16}\b`)
	assignment     = lazy.Regexp(`([\w.-]+)=([^,]*)`)

	// harmlessField matches the keys that lead to a field that names or describes things.
	harmlessField = lazy.Regexp(`^(items/)?(spec/template/)?(apiVersion|kind|` +
		`metadata/(name|namespace|labels/(app|component|tier|k8s-app)|annotations/kube(adm|ctl)\.kubernetes\.io/(.*\.advertise.*|default-container))|` +
		`spec/(priority|priorityClassName|serviceAccountName|(dns|restart)Policy|replicas|securityContext/.*|` +
		`volumes/(name|hostPath/(path|type)|secret/secretName|configMap/name)|` +
		`(initC|c)ontainers/(name|image|imagePullPolicy|workingDir|(ports|volumeMounts|resources|securityContext|env/valueFrom)/.*|env/name|` +
		`\w+Probe/(\w+(Seconds|Threshold)|(httpGet|tcpSocket)/(host|path|port|scheme)))))$`)
	digest = lazy.Regexp(`@sha256:[0-9a-f]{64}$`)
)

// Redaction hides all of a manifest but what is known to be harmless.
func Redaction() configfile.Redaction {
	return configfile.Redaction{
		Hide: func(n *yamledit.Node) (string, bool) {
			shown := show(n)
			return shown, shown != n.Text()
		},
		HideKey: func(key *yamledit.Node) bool { // as the mistyped {token:abc} is
			return !names.IsQualified(strings.ToLower(key.Text())) && !key.IsMerge() || bootstrapToken().MatchString(key.Text())
		},
		HideComment: func(string) bool { return true },
	}
}

// RedactFlag returns a flag's value as it may be shown. That of a flag which no
// program of the control plane has may be anything, and is hidden.
func RedactFlag(name, value string) string {
	name = release.APIServer.Canonical(name)
	switch {
	case value == "" || value == "true" || value == "false":
		return value
	case !isKnownFlag(name), secretName().MatchString(name) && !isSetting().MatchString(value) && !namesFile(name, value):
		return safecfg.Redacted
	}
	return redactText(value)
}

func namesFile(name, value string) bool {
	return path.IsAbs(value) && (strings.HasSuffix(name, "-file") || strings.HasSuffix(name, "-key"))
}

func isKnownFlag(name string) bool {
	switch name {
	case "node-ip", "node-labels", "hostname-override", "reserved-cpus", "max-pods", "container-runtime-endpoint": // the kubelet's
		return true
	}
	return slices.ContainsFunc([]release.Program{release.APIServer, release.Etcd, release.ControllerManager, release.Scheduler},
		func(p release.Program) bool { return p.Kind(name, release.Version{}) != release.Unknown })
}

// redactText returns a name, path, URL or list of them less any userinfo, query or
// token. Any other text is hidden whole.
func redactText(text string) string {
	shown := userinfo().ReplaceAllString(text, "${1}"+safecfg.Redacted+"@")
	if i := strings.IndexAny(shown, "?#"); i >= 0 && (shown[i] == '?' || strings.Contains(shown[:i], "://")) {
		shown = shown[:i+1] + safecfg.Redacted
	}
	if !plainValue().MatchString(shown) || bootstrapToken().MatchString(shown) {
		return safecfg.Redacted
	}
	for _, m := range assignment().FindAllStringSubmatchIndex(shown, -1) {
		if secretName().MatchString(shown[m[2]:m[3]]) && !isSetting().MatchString(shown[m[4]:m[5]]) {
			return shown[:m[4]] + safecfg.Redacted
		}
	}
	return shown
}

// show returns what may be shown of a scalar or an alias.
func show(n *yamledit.Node) string {
	var keys []string
	for at := n; at != nil; at = at.Parent() {
		if at.Key() != nil {
			keys = append(keys, at.Key().Text())
		}
	}
	slices.Reverse(keys)
	switch field := strings.Join(keys, "/"); {
	case n.Kind() != yamledit.Scalar: // an alias, whose anchor may be in a place that is shown
	case n.IsNull(), n.Scalar().Type == scalar.Bool && strings.HasPrefix(field, "spec/"):
		return n.Text()
	case strings.HasSuffix(field, "ontainers/command"), strings.HasSuffix(field, "ontainers/args"):
		return showWord(n)
	case harmlessField().MatchString(field):
		pin := digest().FindString(n.Text())
		return redactText(strings.TrimSuffix(n.Text(), pin)) + pin
	}
	return safecfg.Redacted
}

// showWord returns what may be shown of a word on a command line.
func showWord(n *yamledit.Node) string {
	flagName := func(spelling string) (string, bool) {
		name := strings.TrimPrefix(strings.TrimPrefix(spelling, "-"), "-")
		return name, names.IsFlag(name) && (strings.HasPrefix(spelling, "--") || len(name) == 1 || isKnownFlag(name)) && name != spelling
	}
	before := n.Prev()
	if list := n.Parent(); before == nil && list.Key().Text() == "args" {
		for word := range list.Parent().Get("command").Items() {
			before = word
		}
	}
	spelling, value, hasValue := strings.Cut(n.Text(), "=")
	if name, isFlag := flagName(spelling); isFlag && hasValue {
		return spelling + "=" + RedactFlag(name, value)
	} else if isFlag || n.Text() == "--" || release.ProgramNamed(path.Base(n.Text())) != "" || before == nil && n.Parent().Key().Text() == "command" {
		return redactText(n.Text())
	}
	if name, isFlag := flagName(before.Text()); isFlag {
		return RedactFlag(name, n.Text())
	}
	return safecfg.Redacted
}
