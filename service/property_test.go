package service_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// The secret is planted in a label or an annotation, valid or not, of the live Service
// or the desired one. Both are requests that the real server saw, and some it refused.
func TestAPlantedSecretIsInNoOutput(t *testing.T) {
	const secret = "hunter2"
	rows, rng := verdicts(t, "update"), rand.New(rand.NewPCG(1, 0))
	var named int
	for range 1500 {
		row := pick(rng, rows...)
		live, desired := row.Old.DeepCopy(), pick(rng, row.Old, row.New).DeepCopy()
		key := pick(rng, "planted", "example.com/planted", "planted key", "service.beta.kubernetes.io/planted", corev1.LastAppliedConfigAnnotation)
		plant := pick(rng, metav1.SetMetaDataLabel, metav1.SetMetaDataAnnotation)
		value := func() string {
			return pick(rng, "", "a", "https://u:", `{"token":"`) + secret + pick(rng, "", "", "b", " c", "\xff", strings.Repeat("d", 64))
		}
		var out []any
		if rng.IntN(2) == 0 {
			earlier := live.DeepCopy()
			plant(&earlier.ObjectMeta, key, value())
			changes, err := (&service.Mutator{Owner: pick(rng, "a", "b")}).Mutate(live, earlier)
			plant(&live.ObjectMeta, key, value())
			out = append(out, changes, err)
		}
		mu := service.Mutator{Owner: "a"}
		if rng.IntN(3) == 0 {
			mu.Absent = service.Absent{Labels: []string{key}, Annotations: []string{key}}
		} else {
			plant(&desired.ObjectMeta, key, value())
		}
		mu.Allow(pick(rng, "", service.ErrConflict, safecfg.ErrInvalidValue))

		desired.APIVersion, desired.Kind = "v1", "Service"
		manifest, _ := json.Marshal(desired)
		findings, checkErr := service.CheckFile(manifest)
		_, marshalErr := service.Marshal(desired)
		_, _, buildErr := service.Dynamic{Meta: service.Meta{Name: "a", Labels: desired.Labels, Annotations: desired.Annotations}}.Build()
		invalid := service.ValidateUpdate(desired, live)
		changes, err := mu.Mutate(live, desired)
		text := fmt.Sprint(out, findings, checkErr, marshalErr, buildErr, invalid, changes, err, mu.Warnings(), live.Annotations[service.RecordAnnotation])
		if strings.Contains(text, secret) {
			t.Fatalf("%s, with the secret in %s: %s", row.ID, key, text)
		}
		if strings.Contains(fmt.Sprint(changes, err), key) {
			named++
		}
	}
	if named < 500 {
		t.Errorf("only %d results named the key", named)
	}
}

func TestALegacyRangeIsAdoptedByEveryRoute(t *testing.T) {
	annotated := func(list string) string { return meta("annotations: {" + rangesAnnotation + ": '" + list + "'}") }
	const v6First = "clusterIP: 'fd00::5', clusterIPs: ['fd00::5', 10.96.0.5], ipFamilies: [IPv6, IPv4], ipFamilyPolicy: PreferDualStack, "
	for _, text := range []string{
		spec(liveLB + legacy), spec(liveLB + "loadBalancerSourceRanges: [' 192.0.2.7/24 ']"), annotated("192.0.2.7/24") + spec(liveLB),
		spec(wantLB + v6First + legacy), annotated("192.0.2.7/24") + spec(wantLB+v6First),
	} {
		build := func(access service.Access) *corev1.Service {
			desired, _, err := service.LoadBalancer{Meta: service.Meta{Name: "a"}, Ports: []service.ExposedPort{{Port: 80}}, Access: access}.Build()
			if err != nil {
				t.Fatal(err)
			}
			return desired
		}
		for route, desired := range map[string]*corev1.Service{
			"a copy":                  svc(t, strings.Replace(text, v6First, "", 1)), // less the address of the open family
			"the field":               svc(t, spec(wantLB+legacy)),
			"the field with more":     svc(t, spec(wantLB+"loadBalancerSourceRanges: [10.0.0.0/8, 192.0.2.7/24]")),
			"the annotation":          svc(t, annotated("192.0.2.7/24")+spec(wantLB)),
			"the annotation and more": svc(t, annotated("10.0.0.0/8, 192.0.2.7/24, 198.51.100.0/24")+spec(wantLB)),
			"Ranges":                  build(service.Only(service.Ranges(svc(t, text))...)),
			"the network":             build(only("192.0.2.0/24")),
			"Unmanaged":               build(service.Unmanaged()),
		} {
			for _, release := range []string{"", "1.31", "1.37"} {
				live := svc(t, text)
				_, err := mutateWith(t, &service.Mutator{Validator: service.Validator{Release: release}}, live, desired)
				if err != nil || !slices.Contains(service.Ranges(live), netip.MustParsePrefix("192.0.2.0/24")) {
					t.Errorf("{%s} by %s on release %q: %v, with the ranges %v", text, route, release, err, service.Ranges(live))
				}
			}
		}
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
