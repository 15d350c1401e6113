// Package grammar says what the text of a value must be, whether that is a flag's
// or a field's.
package grammar

import (
	"net/netip"
	"net/url"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg/internal/lazy"
)

// A Grammar is a test of a text, and the words to tell of one that fails it.
type Grammar struct {
	Noun    string // as in "this must be a duration"
	Example string // as in "write it as in 90s"; it may be empty
	Accepts func(text string) bool
}

// New returns a Grammar.
func New(noun, example string, accepts func(text string) bool) Grammar {
	return Grammar{noun, example, accepts}
}

// Remedy says what to do about a text that g does not accept.
func (g Grammar) Remedy() string {
	if g.Example == "" {
		return "correct it"
	}
	return "write it as in " + g.Example
}

// Pattern returns the test of a regular expression, which is compiled on first use.
func Pattern(expression string) func(string) bool {
	compiled := lazy.Regexp(expression)
	return func(text string) bool { return compiled().MatchString(text) }
}

// Parses returns the test that parse succeeds.
func Parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)
		return err == nil
	}
}

// URL reads a URL. For any other text it returns an empty one.
func URL(text string) *url.URL {
	if u, err := url.Parse(text); err == nil {
		return u
	}
	return &url.URL{}
}

// Address reads an IP address as Kubernetes does, which allows leading zeros and no
// zone. For any other text it returns the zero Addr.
func Address(text string) netip.Addr {
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(text))
	return address.Unmap()
}

// Subnets reads ranges between commas as Kubernetes does. For any other text it returns nil.
func Subnets(text string) []netip.Prefix {
	parsed, _ := netutils.ParseCIDRs(strings.Split(text, ","))
	var subnets []netip.Prefix
	for _, subnet := range parsed {
		subnets = append(subnets, netip.MustParsePrefix(subnet.String()))
	}
	return subnets
}

// IsClusterRange reports whether text is one range, or one of each IP family.
func IsClusterRange(text string) bool {
	s := Subnets(text)
	return len(s) == 1 || len(s) == 2 && s[0].Addr().Is4() != s[1].Addr().Is4()
}

// ConsistsOf reports whether text has only the characters, and from least to most of
// them. It stands in for a pattern with a count, which is slow to compile.
func ConsistsOf(text, characters string, least, most int) bool {
	return least <= len(text) && len(text) <= most && strings.Trim(text, characters) == ""
}

// Alphanumeric is the small letters and the digits.
const Alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"

// IsToken reports whether text is a bootstrap token.
func IsToken(text string) bool {
	id, secret, _ := strings.Cut(text, ".")
	return ConsistsOf(id, Alphanumeric, 6, 6) && ConsistsOf(secret, Alphanumeric, 16, 16)
}
