package shape

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Redaction returns the rules for changes and diffs.
func Redaction() configfile.Redaction {
	return configfile.Redaction{Hide: hide, HideKey: hideKey, HideComment: func(string) bool { return true }}
}

// hide shows only what is known to be public, so that a field which this package
// has never heard of is safe too.
func hide(n *yamledit.Node) (shown string, hidden bool) {
	s := shapeAt(n)
	switch {
	case s == nil:
		return safecfg.Redacted, true
	case n.Kind() != yamledit.Scalar: // an alias, whose anchor may stand in a place of another shape
		return safecfg.Redacted, shapeAt(n.Target()) != s
	case n.IsNull() && n.Key() != nil && s.form != secret:
		return "", false
	}
	text, shown := n.Text(), safecfg.Redacted
	switch s.form {
	case public, flag:
		shown = text
	case address:
		shown = ShowURL(text)
	case path:
		shown = ShowPath(text)
	case program:
		shown = ShowProgram(text)
	}
	return shown, shown != text
}

// hideKey hides unknown keys, as a slip such as {token:abc} makes a secret one.
func hideKey(key *yamledit.Node) bool {
	above := shapeAt(key.Parent())
	return !key.IsMerge() && (above == nil || above.fields[key.Text()] == nil)
}

// Label names an item in a field's path, if its name is public.
func Label(item *yamledit.Node) string {
	if shapeAt(item).field("name") == nil {
		return ""
	}
	return item.Get("name").Text()
}

// ShowURL hides the user, password, query and fragment of a URL. It works on the
// text, as a password with a slash in it would make url.Parse take it for a path.
func ShowURL(text string) string {
	scheme, rest := "", text
	if u, err := url.Parse(text[:strings.Index(text, "://")+1]); err == nil && u.Scheme != "" && u.Opaque == "" {
		scheme, rest = text[:len(u.Scheme)+len("://")], text[len(u.Scheme)+len("://"):]
	}
	at, query := strings.LastIndex(rest, "@"), strings.IndexAny(rest, "?# \n")
	switch {
	case query >= 0 && query < at: // either could be inside the other
		return scheme + safecfg.Redacted
	case query >= 0:
		rest = rest[:query] + "?" + safecfg.Redacted
	}
	if at >= 0 {
		rest = safecfg.Redacted + rest[at:]
	}
	return scheme + rest
}

// ShowPath hides a key or a long token that was put in a path's place by mistake.
func ShowPath(text string) string {
	const longest, pemInBase64 = 200, "LS0tLS"
	if len(text) > longest || strings.ContainsAny(text, "=\n") || strings.HasPrefix(text, pemInBase64) || secretText().MatchString(text) {
		return safecfg.Redacted
	}
	return text
}

// ShowProgram also hides a command that was written with its arguments.
func ShowProgram(text string) string {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return safecfg.Redacted
	}
	return ShowPath(text)
}

// ShowSecret says only whether there is a secret.
func ShowSecret(text string) string {
	if text == "" {
		return ""
	}
	return safecfg.Redacted
}
