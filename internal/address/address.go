// Package address finds an IP address inside text, such as a URL or a list.
package address

import (
	"net/netip"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

// word is all that could be one host, with its brackets, its port and a mask after it.
var word = lazy.Regexp(`(//)?[\w.:\[\]%-]*[\w.\]%-]:*(/\d+\b)?`)

// Replace returns text with each occurrence of the address from made to. It finds
// an address in any spelling, alone or as a host, and adds or drops the brackets
// that the new one needs. A longer address or name, and a range, stay as they are.
func Replace(text string, from, to netip.Addr) string {
	from, to = from.Unmap(), to.Unmap()
	return word().ReplaceAllStringFunc(text, func(whole string) string {
		host, inURL := strings.CutPrefix(whole, "//")
		if endpoint, err := netip.ParseAddrPort(host); err == nil && endpoint.Addr().Unmap() == from {
			return whole[:len(whole)-len(host)] + netip.AddrPortFrom(to, endpoint.Port()).String()
		}
		if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err != nil || address.Unmap() != from {
			return whole
		}
		switch {
		case inURL && to.Is6():
			return "//[" + to.String() + "]"
		case inURL:
			return "//" + to.String()
		}
		return to.String()
	})
}

// IsName reports whether a flag's value is a name that the tokens in use hold, so that
// an address in it must stay when its node moves.
func IsName(flag string) bool {
	return flag == "service-account-issuer" || flag == "api-audiences" || flag == "oidc-issuer-url"
}
