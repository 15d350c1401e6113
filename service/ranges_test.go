package service

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestParseRangesGivesTheRightSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1":            "write 192.0.2.1/32",
		"2001:db8::1":          "write 2001:db8::1/128",
		"10.0.0.1/8":           "write 10.0.0.0/8 for the network, or 10.0.0.1/32 for the one address",
		"010.0.0.0/8":          "write 10.0.0.0/8",
		"10.0.0.0/08":          "write 10.0.0.0/8",
		"::ffff:10.0.0.0/104":  "write 10.0.0.0/8",
		"10.0.0.0/8,0.0.0.0/0": "each range on its own",
		"10.0.0.0/33":          "not a CIDR range",
		"":                     "not a CIDR range",
	} {
		got, err := ParseRanges("10.0.0.0/8", text)
		if got != nil || err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "[1]") {
			t.Errorf("%q: got %v and %v, want %q", text, got, err, want)
		}
	}
}

// ParseRanges accepts exactly what the strictest server does.
func FuzzParseRanges(f *testing.F) {
	for _, seed := range []string{" 10.0.0.0/8\n", "2001:DB8::/32", "::ffff:0:0/96", "fe80::%a/10", "10.0.0.1/8"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ranges, err := ParseRanges(text)
		if errs := validation.IsValidCIDRForLegacyField(nil, strings.TrimSpace(text), true, nil); (err == nil) != (len(errs) == 0) {
			t.Fatalf("got %v, but the server gives %v", err, errs)
		}
		if err == nil && len(validation.IsValidCIDR(nil, ranges[0].String())) > 0 {
			t.Fatalf("%v is not canonical", ranges[0])
		}
	})
}

func TestAllowListCoversWhatItsAddressesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anyRange := func() netip.Prefix {
		return netip.MustParsePrefix(fmt.Sprintf("10.0.0.%d/%d", random.IntN(16), 29+random.IntN(4))).Masked()
	}
	for range 2000 {
		var svc corev1.Service
		admitted := map[netip.Addr]bool{}
		for range random.IntN(8) {
			p := anyRange()
			svc.Spec.LoadBalancerSourceRanges = append(svc.Spec.LoadBalancerSourceRanges, p.String())
			for a := p.Addr(); p.Contains(a); a = a.Next() {
				admitted[a] = true
			}
		}
		p, want := anyRange(), true
		for a := p.Addr(); p.Contains(a); a = a.Next() {
			want = want && admitted[a]
		}
		if got := slices.Equal(allowListOf(&svc).with(p), allowListOf(&svc)); got != want {
			t.Fatalf("%v covers %v: got %v", svc.Spec.LoadBalancerSourceRanges, p, got)
		}
	}
}
