package address_test

import (
	"net/netip"
	"testing"

	"github.com/safecfg/safecfg/internal/address"
)

func TestReplace(t *testing.T) {
	for _, tc := range []struct{ text, from, to, want string }{
		{"192.0.2.2", "192.0.2.2", "192.0.2.9", "192.0.2.9"},
		{"a=https://192.0.2.2:2380,b=https://192.0.2.20:2380", "192.0.2.2", "2001:db8::9", "a=https://[2001:db8::9]:2380,b=https://192.0.2.20:2380"},
		{"https://[2001:DB8:0::2]/dex,2001:db8::2,[2001:db8::2]:1", "2001:db8::2", "192.0.2.9", "https://192.0.2.9/dex,192.0.2.9,192.0.2.9:1"},
		{"https://192.0.2.2/dex", "192.0.2.2", "fd00::", "https://[fd00::]/dex"},
		{"fd00::,fd00::1", "fd00::", "fd00::2", "fd00::2,fd00::1"},
		{"192.0.2.2/32,192.0.2.2.example,x192.0.2.2", "192.0.2.2", "192.0.2.9", "192.0.2.2/32,192.0.2.2.example,x192.0.2.2"},
	} {
		if got := address.Replace(tc.text, netip.MustParseAddr(tc.from), netip.MustParseAddr(tc.to)); got != tc.want {
			t.Errorf("Replace(%q) = %q, want %q", tc.text, got, tc.want)
		}
	}
}
