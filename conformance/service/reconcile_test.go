package service_test

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

// apiServer describes a hosted API server's Service, published as kind.
func apiServer(kind corev1.ServiceType) service.Dynamic {
	return service.Dynamic{
		Type:     kind,
		Meta:     service.Meta{Name: "kube-apiserver", Namespace: "default", Labels: map[string]string{"app": "kube-apiserver"}},
		Selector: map[string]string{"app": "kube-apiserver"},
		Ports:    []service.ExposedPort{{Name: "https", Port: 6443}},
		Families: service.Families{Policy: corev1.IPFamilyPolicyPreferDualStack},
		Access:   only("192.0.2.0/24"),
	}
}

func build(tb testing.TB, b service.Dynamic) *corev1.Service {
	tb.Helper()
	svc, _, err := b.Build()
	must(tb, err)
	return svc
}

func kindOf(svc *corev1.Service) corev1.ServiceType {
	if svc.Spec.ClusterIP == corev1.ClusterIPNone {
		return service.TypeHeadless
	}
	return svc.Spec.Type
}

func TestOutageSourceRangesOnAClusterIP(t *testing.T) {
	c := startCluster(t, older)
	wantRefusal := func(err error) {
		t.Helper()
		if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "spec.LoadBalancerSourceRanges: Forbidden") {
			t.Fatalf("the server answered %v", err)
		}
	}

	// By hand, the Service cannot be created as a ClusterIP, nor changed to one.
	usual := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "usual", Namespace: "default"},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 6443}}, LoadBalancerSourceRanges: []string{"192.0.2.0/24"}},
	}
	wantRefusal(c.Create(t.Context(), usual))
	usual.Spec.Type = corev1.ServiceTypeLoadBalancer
	must(t, c.Create(t.Context(), usual))
	usual.Spec.Type = corev1.ServiceTypeClusterIP
	wantRefusal(c.Update(t.Context(), usual))

	for _, kind := range []corev1.ServiceType{"ClusterIP", "LoadBalancer", "ClusterIP"} {
		live, _, err := c.reconcile(t, build(t, apiServer(kind)))
		must(t, err)
		ranges, families := []string(nil), []corev1.IPFamily{"IPv4", "IPv6"}
		if kind == "LoadBalancer" {
			ranges, families = []string{"192.0.2.0/24"}, families[:1]
		}
		if s := live.Spec; s.Type != kind || !slices.Equal(s.LoadBalancerSourceRanges, ranges) || !slices.Equal(s.IPFamilies, families) {
			t.Errorf("as %s the server stored %s", kind, show(live))
		}
	}
}

// Only a release before 1.36 can store such a range anew.
func TestALiveRangeWithHostBitsIsAdopted(t *testing.T) {
	c := startCluster(t, older)
	c.mutator.Validator.Release = newest // which judges the updates
	byHand := func(inField bool, ranges ...string) *corev1.Service {
		svc := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Name: "kube-apiserver", Namespace: "default"},
			Spec:       corev1.ServiceSpec{Type: "LoadBalancer", Ports: []corev1.ServicePort{{Name: "https", Port: 6443}}},
		}
		if inField {
			svc.Spec.LoadBalancerSourceRanges = ranges
		} else {
			svc.Annotations = map[string]string{rangesAnnotation: strings.Join(ranges, ", ")}
		}
		return svc
	}
	const legacy = "192.0.2.7/24"
	for _, old := range []*corev1.Service{byHand(true, legacy), byHand(false, legacy)} {
		built := apiServer("LoadBalancer")
		built.Access = service.Only(service.Ranges(old)...)
		for _, desired := range []*corev1.Service{old, build(t, built), byHand(true, "10.0.0.0/8", legacy), byHand(false, "10.0.0.0/8", legacy)} {
			must(t, c.Create(t.Context(), old.DeepCopy()))
			live, _, err := c.reconcile(t, desired)
			must(t, err)
			if _, changes, err := c.reconcile(t, desired); !slices.Equal(service.Ranges(live), service.Ranges(desired)) || len(changes) > 0 || err != nil {
				t.Errorf("the server stored %s, and a second reconcile gave %v and %v", show(live), changes, err)
			}
			c.remove(t, live)
		}
	}
}

func TestReconcile(t *testing.T) {
	c := startCluster(t, newest)
	desired := func(kind corev1.ServiceType) *corev1.Service {
		b := apiServer(kind)
		b.Access, b.Host, b.ExternalTrafficPolicy = b.Access.EnforcedElsewhere(), "example.com", "Local"
		return build(t, b)
	}

	t.Run("each type change happens or needs a recreate", func(t *testing.T) {
		for _, from := range kinds {
			for _, to := range kinds {
				_, _, err := c.reconcile(t, desired(from))
				must(t, err)
				live, _, err := c.reconcile(t, desired(to))
				impossible := (from == service.TypeHeadless) != (to == service.TypeHeadless) && from != "ExternalName" && to != "ExternalName"
				if impossible && !errors.Is(err, service.ErrNeedsRecreate) || !impossible && (err != nil || kindOf(live) != to) {
					t.Errorf("%s to %s gave %s and %v", from, to, kindOf(live), err)
				}
				c.remove(t, live)
			}
		}
	})

	t.Run("no change makes no write", func(t *testing.T) {
		for _, kind := range kinds {
			live, _, err := c.reconcile(t, desired(kind))
			must(t, err)
			metav1.SetMetaDataAnnotation(&live.ObjectMeta, "metallb.io/ip-allocated-from-pool", "first")
			must(t, c.Update(t.Context(), live))
			before := c.writes.Load()
			for range 100 {
				_, _, err := c.reconcile(t, desired(kind))
				must(t, err)
			}
			if writes := c.writes.Load() - before; writes != 0 {
				t.Errorf("%s: %d writes", kind, writes)
			}
			c.remove(t, live)
		}
	})

	t.Run("node ports outlast a rename, and can be closed", func(t *testing.T) {
		b := apiServer("LoadBalancer")
		first, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		defer c.remove(t, first)
		b.Ports = []service.ExposedPort{{Name: "metrics", Port: 9090}, {Name: "api", Port: 6443}}
		live, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		if live.Spec.Ports[1].NodePort != first.Spec.Ports[0].NodePort {
			t.Errorf("ports went from %v to %v", first.Spec.Ports, live.Spec.Ports)
		}
		b.NoNodePorts = true
		live, _, err = c.reconcile(t, build(t, b))
		must(t, err)
		if live.Spec.Ports[0].NodePort != 0 || live.Spec.Ports[1].NodePort != 0 {
			t.Errorf("node ports are still open: %v", live.Spec.Ports)
		}
	})

	t.Run("a hand-written list leaves no family open", func(t *testing.T) {
		byHand := build(t, apiServer("ClusterIP"))
		live, _, err := c.reconcile(t, byHand)
		must(t, err)
		defer c.remove(t, live)
		byHand.Annotations, byHand.Spec.Type, byHand.Spec.LoadBalancerSourceRanges = nil, "LoadBalancer", []string{"192.0.2.0/24"}
		live, _, err = c.reconcile(t, byHand)
		must(t, err)
		if _, changes, err := c.reconcile(t, byHand); !slices.Equal(live.Spec.IPFamilies, []corev1.IPFamily{"IPv4"}) || len(changes) > 0 || err != nil {
			t.Errorf("the server stored %s, and a second reconcile gave %v and %v", show(live), changes, err)
		}
	})

	t.Run("whatever is built is accepted", func(t *testing.T) {
		g := newGenerator()
		for range *cases {
			svc := g.built()
			if err := c.Create(t.Context(), svc); err != nil && !isTaken(err) {
				t.Errorf("%v\n%s", err, show(svc))
			}
			c.remove(t, svc)
		}
	})

	t.Run("a revoked range is closed on an IPv6-primary Service", func(t *testing.T) {
		b := apiServer("LoadBalancer")
		b.Families.Order, b.Access = []corev1.IPFamily{"IPv6", "IPv4"}, only("192.0.2.0/24", "2001:db8::/32")
		first, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		defer c.remove(t, first)
		b.Access = only("198.51.100.0/24")
		live, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		_, changes, err := c.reconcile(t, build(t, b))
		if !slices.Equal(live.Spec.LoadBalancerSourceRanges, []string{"198.51.100.0/24", "::/128"}) || live.Spec.ClusterIP != first.Spec.ClusterIP || len(changes) > 0 || err != nil {
			t.Errorf("the server stored %s, and a second reconcile gave %v and %v", show(live), changes, err)
		}
	})

	t.Run("no owner drops the only family in the ranges of another", func(t *testing.T) {
		b := apiServer("LoadBalancer")
		b.Families, b.Access = service.Families{Policy: "PreferDualStack"}, service.Unmanaged()
		live, _, err := c.reconcile(t, build(t, b))
		must(t, err)
		defer c.remove(t, live)
		b.Families, b.Access = service.Families{}, only("2001:db8::/32")
		_, err = (&service.Mutator{Owner: "firewall"}).Mutate(live, build(t, b))
		must(t, err)
		must(t, c.Update(t.Context(), live))
		b.Families, b.Access = service.Families{Policy: "SingleStack"}, service.Unmanaged()
		if _, _, err := c.reconcile(t, build(t, b)); !errors.Is(err, service.ErrConflict) {
			t.Errorf("got %v for %s", err, show(live))
		}
	})

	t.Run("any Service leads to any other", func(t *testing.T) { walk(t, c) })
}

// An operator that deletes the Service when it is told to always gets a new one,
// though it has not said that the cluster has one family.
func TestARecreateSucceedsOnAnIPv4Cluster(t *testing.T) {
	c, g := startClusterWith(t, newest, "10.96.0.0/16"), newGenerator()
	b := apiServer("LoadBalancer")
	live, _, err := c.reconcile(t, build(t, b))
	must(t, err)
	b.Access = only("2001:db8::/32")
	if _, _, err := c.reconcile(t, build(t, b)); errors.Is(err, service.ErrNeedsRecreate) || !strings.Contains(fmt.Sprint(err), "add an IPv4 range") {
		t.Errorf("IPv6 ranges gave %v", err)
	}
	c.remove(t, live)

	var recreated int
	for range *cases {
		desired := g.built()
		if live, _, err := c.reconcile(t, desired); errors.Is(err, service.ErrNeedsRecreate) {
			recreated++
			c.remove(t, live)
			if _, _, again := c.reconcile(t, desired); again != nil && !isTaken(again) {
				t.Errorf("%v, but then %v\n old: %s\nwant: %s", err, again, show(live), show(desired))
			}
		}
	}
	if recreated == 0 {
		t.Error("no step needed a recreate")
	}
}

// walk reconciles one Service through many desired states. Each step must end as
// creating the Service afresh would, allocated values aside, and then be at rest.
func walk(t *testing.T, c *cluster) {
	g := newGenerator()
	c.mutator.Validator.ServiceRanges = []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16"), netip.MustParsePrefix("fd00:96::/112")}
	var recreated int
	for range *cases {
		desired := g.built()
		if g.IntN(2) == 0 {
			if desired = g.handWritten(2); len(c.mutator.Validator.Validate(desired)) > 0 {
				continue
			}
			desired.Finalizers = nil
		}
		old := &corev1.Service{}
		must(t, client.IgnoreNotFound(c.Get(t.Context(), client.ObjectKeyFromObject(desired), old)))

		live, _, err := c.reconcile(t, desired)
		if errors.Is(err, service.ErrNeedsRecreate) {
			recreated++
			if plain := desired.DeepCopy(); c.Update(t.Context(), plain, client.DryRunAll) == nil && kindOf(plain) == kindOf(desired) && kindOf(old) != service.TypeHeadless {
				t.Errorf("%v, but an update works\n old: %s\nwant: %s", err, show(old), show(desired))
			}
			c.remove(t, live)
			old = &corev1.Service{}
			live, _, err = c.reconcile(t, desired)
		}
		if isTaken(err) {
			continue
		}
		if errors.Is(err, service.ErrWidensAccess) {
			if len(service.Ranges(old))+len(service.Ranges(desired)) == 0 {
				t.Errorf("%v, with no allow-list\n old: %s\nwant: %s", err, show(old), show(desired))
			}
			c.remove(t, live)
			continue
		}
		if list, ok := desired.Annotations[rangesAnnotation]; ok && strings.TrimSpace(list) == "" && errors.Is(err, service.ErrFailsOpen) {
			continue
		}
		open := openFamily(desired)
		if keepsList(desired) && len(old.Spec.IPFamilies) == 1 && openFamily(old) != old.Spec.IPFamilies[0] {
			open = openFamily(old)
		}
		unchecked := keepsList(desired) || desired.Annotations[service.RecordAnnotation] == "" // by the builder
		if errors.Is(err, service.ErrFailsOpen) && (slices.Equal(old.Spec.IPFamilies, []corev1.IPFamily{open}) ||
			unchecked && (open != "" || len(desired.Spec.ExternalIPs) > 0 || desired.Spec.LoadBalancerIP != "")) {
			continue
		}
		if errors.Is(err, safecfg.ErrInvalidValue) && apierrors.ReasonForError(c.Update(t.Context(), desired.DeepCopy(), client.DryRunAll)) != "" &&
			strings.Contains(err.Error(), "already allocated") {
			continue // one update cannot hand a port between a node port and the health check
		}
		if err != nil {
			t.Errorf("%v\n old: %s\nwant: %s", err, show(old), show(desired))
			continue
		}

		before := c.writes.Load()
		if _, changes, err := c.reconcile(t, desired); err != nil || len(changes) > 0 || c.writes.Load() != before {
			t.Errorf("not at rest: %v, %v\nlive: %s\nwant: %s", changes, err, show(live), show(desired))
		}
		if open != "" {
			if slices.Contains(live.Spec.IPFamilies, open) {
				added := live.Spec.LoadBalancerSourceRanges[len(service.Ranges(desired)):]
				if !slices.Equal(added, map[corev1.IPFamily][]string{"IPv4": {"0.0.0.0/32"}, "IPv6": {"::/128"}}[open]) || old.Spec.IPFamilies[0] != open {
					t.Errorf("%s is open, or could have been dropped\nlive: %s\nwant: %s", open, show(live), show(desired))
				}
				c.remove(t, live)
				continue
			}
			desired.Spec.IPFamilies, desired.Spec.IPFamilyPolicy = live.Spec.IPFamilies, live.Spec.IPFamilyPolicy
		}
		if diff := differenceFromFresh(t, c, live, desired); diff != "" {
			t.Errorf("(-fresh +reconciled):\n%s\n old: %s\nwant: %s", diff, show(old), show(desired))
		}
	}
	t.Logf("%d steps needed a recreate", recreated)
}

// keepsList reports whether desired leaves its allow-list to someone else.
func keepsList(desired *corev1.Service) bool {
	return desired.Spec.Type == "LoadBalancer" && !strings.Contains(desired.Annotations[service.RecordAnnotation], `"access":"everyone"`) &&
		len(desired.Spec.LoadBalancerSourceRanges) == 0 && desired.Annotations[rangesAnnotation] == ""
}

// openFamily returns the IP family that a load balancer's allow-list has no range for.
func openFamily(svc *corev1.Service) corev1.IPFamily {
	ranges := firstSet(strings.Join(svc.Spec.LoadBalancerSourceRanges, ","), svc.Annotations[rangesAnnotation])
	switch v4, v6 := strings.Contains(ranges, "."), strings.Contains(ranges, ":"); {
	case v4 == v6 || strings.Contains(ranges, "/0"):
		return ""
	case v4:
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

func differenceFromFresh(t *testing.T, c *cluster, live, desired *corev1.Service) string {
	// What desired names is taken, so it is checked here and kept from the server.
	fresh, want := desired.DeepCopy(), desired.Spec
	fresh.Name = "fresh"
	fresh.Spec.HealthCheckNodePort = 0
	for i := range fresh.Spec.Ports {
		fresh.Spec.Ports[i].NodePort = 0
	}
	if kindOf(fresh) != service.TypeHeadless {
		fresh.Spec.ClusterIP, fresh.Spec.ClusterIPs = "", nil
	}
	must(t, c.Create(t.Context(), fresh, client.DryRunAll))

	got, s := live.Spec, &fresh.Spec
	s.ClusterIP = firstSet(want.ClusterIP, got.ClusterIP)
	s.HealthCheckNodePort = firstSet(want.HealthCheckNodePort, got.HealthCheckNodePort)
	s.ClusterIPs = slices.Concat(want.ClusterIPs, got.ClusterIPs[min(len(want.ClusterIPs), len(got.ClusterIPs)):])
	if len(want.IPFamilies) == 0 && len(s.IPFamilies) == len(got.IPFamilies) {
		s.IPFamilies = got.IPFamilies
	}
	for i := range min(len(s.Ports), len(got.Ports)) {
		if s.Ports[i].NodePort != 0 || want.Ports[i].NodePort != 0 {
			s.Ports[i].NodePort = firstSet(want.Ports[i].NodePort, got.Ports[i].NodePort)
		}
	}

	ignored := []string{service.RecordAnnotation}
	if keepsList(desired) {
		s.LoadBalancerSourceRanges, ignored = got.LoadBalancerSourceRanges, append(ignored, rangesAnnotation)
	}
	options := cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreMapEntries(func(key, _ string) bool { return slices.Contains(ignored, key) })}
	metav1.SetMetaDataAnnotation(&fresh.ObjectMeta, service.RecordAnnotation, "")
	metav1.SetMetaDataAnnotation(&live.ObjectMeta, service.RecordAnnotation, "")
	return cmp.Diff(*s, got, options) + cmp.Diff(fresh.Labels, live.Labels, options) + cmp.Diff(fresh.Annotations, live.Annotations, options)
}

func firstSet[T comparable](a, b T) (zero T) {
	if a != zero {
		return a
	}
	return b
}
