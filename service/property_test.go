package service_test

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

func codeOf(err error) (code safecfg.Code) {
	errors.As(err, &code)
	return code
}

// Each live Service is one that the real server stored.
func TestAnAllowListHoldsByEveryRoute(t *testing.T) {
	var stored []*corev1.Service
	for _, row := range verdicts(t, "create") {
		if row.OK && !row.Varies {
			stored = append(stored, &corev1.Service{ObjectMeta: row.New.ObjectMeta, Spec: *row.Stored})
		}
	}
	rng := rand.New(rand.NewPCG(1, 0))
	var accepted int
	for range 3000 {
		live := pick(rng, stored...).DeepCopy()
		ranges := pick(rng, []string{"192.0.2.0/24"}, []string{"2001:db8::/32"}, []string{"10.0.0.0/8", "2001:db8::/32"})
		b := service.LoadBalancer{
			Meta: service.Meta{Name: live.Name}, Ports: []service.ExposedPort{{Port: 80}}, Access: only(ranges...),
			ExternalIPs: pick(rng, nil, nil, nil, addrs("192.0.2.9")),
			Families: service.Families{
				Policy: pick[corev1.IPFamilyPolicy](rng, "", "SingleStack", "PreferDualStack", "RequireDualStack"),
				Order:  pick(rng, nil, nil, []corev1.IPFamily{"IPv4"}, []corev1.IPFamily{"IPv6"}),
			},
		}
		built, _, refusal := b.Build()
		b.Access = service.Unmanaged()
		byHand, _, _ := b.Build()
		byHand.Annotations, byHand.Spec.LoadBalancerSourceRanges = nil, ranges
		if _, err := mutate(t, &corev1.Service{}, byHand); codeOf(err) != codeOf(refusal) {
			t.Fatalf("Build gives %v, but creating %v by hand gives %v", refusal, byHand.Spec, err)
		}

		other := live.DeepCopy()
		_, err := mutate(t, other, byHand)
		if refusal != nil {
			if err == nil {
				t.Fatalf("Build gives %v, but Mutate takes %v", refusal, byHand.Spec)
			}
			continue
		}
		if _, err2 := mutate(t, live, built); codeOf(err) != codeOf(err2) || !cmp.Equal(live.Spec, other.Spec) {
			t.Fatalf("by hand %v, built %v\n%s", err, err2, cmp.Diff(other.Spec, live.Spec))
		}
		if err != nil {
			continue
		}
		accepted++
		if isOpen(live) {
			t.Fatalf("the result is open: %v", live.Spec)
		}

		// What was read can be set.
		b.Access, b.Families = service.Only(service.Ranges(live)...), service.Families{Policy: ptr.Deref(live.Spec.IPFamilyPolicy, ""), Order: live.Spec.IPFamilies}
		again, _, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		expectChanges(t, new(service.Mutator), live, again, "")
	}
	if accepted < 500 {
		t.Errorf("only %d were accepted", accepted)
	}
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func isOpen(svc *corev1.Service) bool {
	s, families := svc.Spec, svc.Spec.IPFamilies
	if len(families) == 0 || s.IPFamilyPolicy != nil && *s.IPFamilyPolicy != "SingleStack" {
		families = []corev1.IPFamily{"IPv4", "IPv6"}
	}
	return len(s.ExternalIPs) > 0 || slices.ContainsFunc(families, func(family corev1.IPFamily) bool {
		return !slices.ContainsFunc(s.LoadBalancerSourceRanges, func(text string) bool {
			return netip.MustParsePrefix(text).Addr().Is4() == (family == "IPv4")
		})
	})
}
