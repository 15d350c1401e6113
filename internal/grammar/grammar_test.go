package grammar_test

import (
	"fmt"
	"testing"

	"github.com/safecfg/safecfg/internal/grammar"
)

func TestAddressesAreReadAsKubernetesReadsThem(t *testing.T) {
	for text, want := range map[string]string{
		"192.000.002.007": "192.0.2.7", "::ffff:192.0.2.7": "192.0.2.7", "FD00::1": "fd00::1",
		"fe80::1%eth0": "invalid IP", "[::1]": "invalid IP", "": "invalid IP",
	} {
		if got := grammar.Address(text).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"10.0.0.1/24":            "[10.0.0.0/24] true",
		"::ffff:10.0.0.0/104":    "[10.0.0.0/8] true",
		"::ffff:10.0.0.0/64":     "[::/64] true",
		"10.0.0.0/8,fd00::/56":   "[10.0.0.0/8 fd00::/56] true",
		"10.0.0.0/8,11.0.0.0/8":  "[10.0.0.0/8 11.0.0.0/8] false",
		"10.0.0.0/8, fd00::/56":  "[] false",
		"10.0.0.0/8,not-a-range": "[] false",
	} {
		if got := fmt.Sprint(grammar.Subnets(text), grammar.IsClusterRange(text)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
