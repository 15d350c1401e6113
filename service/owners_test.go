package service_test

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

const (
	selected = "selector: {app: a}, "
	web      = "ports: [{name: web, port: 80}], "
	metrics  = "ports: [{name: metrics, port: 9090}], "
)

func meta(fields string) string { return "metadata: {" + fields + "}, " }

func controller(name, uid string) string {
	return meta("ownerReferences: [{apiVersion: a.b/v1, kind: K, controller: true, name: " + name + ", uid: " + uid + "}]")
}

func TestTwoOwners(t *testing.T) {
	const lb = "type: LoadBalancer, " + web
	for _, tt := range []struct {
		name, a, b string
		changes    string // by b
		conflict   string // its path
	}{
		{name: "keep each other's keys", a: meta("labels: {app: a}, annotations: {a: a}, finalizers: [a/a]") + spec(web), b: meta("finalizers: [a/b]") + spec(web),
			changes: "~ metadata.finalizers: a/a -> a/a,a/b"},
		{name: "and settings", a: controller("a", "u") + spec(lb+selected+listed+"sessionAffinity: ClientIP"), b: spec(lb)},
		{name: "and ports", a: spec(web), b: spec(metrics), changes: "~ spec.ports: web 80/TCP to 80 -> web 80/TCP to 80, metrics 9090/TCP to 9090"},
		{name: "which get names", a: spec(selected + port), b: spec("ports: [{port: 81}]"), changes: "~ spec.ports: 80/TCP to 80 -> tcp-80 80/TCP to 80, tcp-81 81/TCP to 81"},
		{name: "only metadata leaves the type", a: spec(lb + selected + listed), b: meta("finalizers: [a/b]"), changes: "+ metadata.finalizers: a/b"},
		{name: "also if headless", a: spec(selected + "clusterIP: None"), b: meta("finalizers: [a/b]"), changes: "+ metadata.finalizers: a/b"},
		{name: "or an alias", a: spec("type: ExternalName, externalName: a.b"), b: meta("finalizers: [a/b]"), changes: "+ metadata.finalizers: a/b"},
		{name: "only an allow-list", a: spec(lb + clusterIP), b: spec(listed), changes: "+ spec.loadBalancerSourceRanges: 10.0.0.0/8"},
		{name: "ports in another order", a: spec("ports: [{name: a, port: 1}, {name: b, port: 2}]"), b: spec("ports: [{name: b, port: 2}, {name: a, port: 1}]")},
		{name: "one list in two spellings", a: spec(lb + listed), b: spec(lb + "loadBalancerSourceRanges: [10.128.0.0/9, 10.0.0.0/9]")},
		{name: "a node port that only one names", a: spec("type: NodePort, ports: [{port: 80, nodePort: 31000}]"), b: spec("type: NodePort, " + port)},
		{name: "which outlasts closing the rest", a: spec("type: LoadBalancer, ports: [{port: 80, nodePort: 31000}]"), b: spec(wantLB + "allocateLoadBalancerNodePorts: false"),
			changes: "~ spec.allocateLoadBalancerNodePorts: true -> false"},
		{name: "a first family and a second", a: spec(web + "ipFamilies: [IPv4]"), b: spec(web + "ipFamilyPolicy: PreferDualStack"),
			changes: "+ spec.ipFamilyPolicy: PreferDualStack"},

		{name: "two values", a: meta("labels: {app: a}") + spec(web), b: meta("labels: {app: b}") + spec(web), conflict: "metadata.labels[app]"},
		{name: "two types", a: spec(lb), b: spec(web), conflict: "spec.type"},
		{name: "two selectors", a: spec(web + selected), b: spec(web + "selector: {app: b}"), conflict: "spec.selector"},
		{name: "two targets", a: spec(web), b: spec("ports: [{name: web, port: 80, targetPort: 81}]"), conflict: "spec.ports[80/TCP]"},
		{name: "one name for two ports", a: spec(web), b: spec("ports: [{name: web, port: 81}]"), conflict: "spec.ports[80/TCP]"},
		{name: "two controllers", a: controller("a", "u") + spec(web), b: controller("b", "v") + spec(web), conflict: "metadata.ownerReferences[controller]"},
		{name: "two allow-lists", a: spec(lb + listed), b: spec(lb + "loadBalancerSourceRanges: [192.0.2.0/24]"), conflict: rangesField},
		{name: "a list and everyone", a: spec(lb + listed), b: owning(`"access":"everyone"`, "") + spec(lb), conflict: rangesField},
		{name: "everyone and a list", a: owning(`"access":"everyone"`, "") + spec(lb), b: spec(lb + listed), conflict: rangesField},
		{name: "two node ports", a: spec("type: NodePort, ports: [{port: 80, nodePort: 31000}]"), b: spec("type: NodePort, ports: [{port: 80, nodePort: 31001}]"),
			conflict: "spec.ports[80/TCP].nodePort"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a, b, live := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}, &corev1.Service{}
			if _, err := mutateWith(t, a, live, svc(t, tt.a)); err != nil {
				t.Fatal(err)
			}
			if tt.conflict == "" {
				expectChanges(t, b, live, svc(t, tt.b), tt.changes)
				if changes, err := a.Mutate(live, svc(t, tt.a)); len(changes) > 0 || err != nil {
					t.Errorf("a is not at rest: %v, %v", changes, err)
				}
				return
			}
			var p safecfg.Problem
			if _, err := mutateWith(t, b, live, svc(t, tt.b)); !errors.As(err, &p) || p.Code != service.ErrConflict || p.Path != tt.conflict || !strings.Contains(p.Message, `"a"`) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAKeyStaysWhileAnyOwnerWantsIt(t *testing.T) {
	a, b, live := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}, svc(t, spec(web))
	with, without := svc(t, meta("labels: {app: a}")+spec(web)), svc(t, spec(web))
	expectChanges(t, a, live, with, "+ metadata.labels[app]: a")
	expectChanges(t, b, live, with, "")
	live.Labels["app"] = "drift"
	expectChanges(t, b, live, with, "~ metadata.labels[app]: drift -> a")
	expectChanges(t, a, live, without, "")
	expectChanges(t, b, live, without, "- metadata.labels[app]: a")
}

func TestAllowingAConflictTakesTheFieldOver(t *testing.T) {
	a, b, live := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}, svc(t, spec(web))
	wantA, wantB := svc(t, meta("labels: {app: a}, finalizers: [a/a]")+spec(web)), svc(t, meta("labels: {app: b}")+spec(web))
	expectChanges(t, a, live, wantA, "+ metadata.labels[app]: a\n+ metadata.finalizers: a/a")
	b.Allow(service.ErrConflict)
	if _, err := b.Mutate(live, wantB); err != nil || len(b.Warnings()) != 1 || b.Warnings()[0].Severity != safecfg.Warning {
		t.Errorf("got %v and %v", err, b.Warnings())
	}
	expectChanges(t, &service.Mutator{Owner: "b"}, live, wantB, "")
	if _, err := a.Mutate(live, wantA); !errors.Is(err, service.ErrConflict) || len(live.Finalizers) != 1 {
		t.Errorf("the old owner got %v, and has the finalizers %v", err, live.Finalizers)
	}
}

func TestABuiltServiceIsTheProgramsOwn(t *testing.T) {
	build := func(label string) *corev1.Service {
		built, err := service.Headless{Meta: service.Meta{Name: "a", Labels: map[string]string{label: "x"}}}.Build()
		if err != nil {
			t.Fatal(err)
		}
		return built
	}
	live := build("app") // as if created directly
	if changes, err := mutate(t, live, build("app")); len(changes) > 0 || err != nil {
		t.Errorf("not at rest: %v, %v", changes, err)
	}
	expectChanges(t, &service.Mutator{Owner: "b"}, live, build("b"), "+ metadata.labels[b]: <redacted>")
	expectChanges(t, new(service.Mutator), live, build("b"), "- metadata.labels[app]: x")
}

func TestAServiceBuiltByAnotherProgramKeepsItsAccess(t *testing.T) {
	desired := svc(t, meta(`annotations: {safecfg/owned: '{"owners":{"installer":{"access":"everyone"}},"version":2}'}`)+spec(wantLB))
	expectChanges(t, new(service.Mutator), svc(t, spec(liveLB+listed)), desired, "- spec.loadBalancerSourceRanges: 10.0.0.0/8 (widens access)")
}

func TestARenumberedPortFreesItsDefaultName(t *testing.T) {
	a, b, live := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}, svc(t, spec(selected+port))
	expectChanges(t, a, live, svc(t, spec(selected+port)), "")
	expectChanges(t, b, live, svc(t, spec(metrics)), "~ spec.ports: 80/TCP to 80 -> tcp-80 80/TCP to 80, metrics 9090/TCP to 9090")
	expectChanges(t, a, live, svc(t, spec(selected+"ports: [{port: 81}]")),
		"~ spec.ports: tcp-80 80/TCP to 80, metrics 9090/TCP to 9090 -> metrics 9090/TCP to 9090, tcp-81 81/TCP to 81")

	// The name outlasts the selector.
	expectChanges(t, a, live, svc(t, spec("ports: [{port: 81}]")), "- spec.selector: app=a")
}

func TestAPortIsNotLostThroughANameThatItsOwnerNoLongerStates(t *testing.T) {
	a, b, live := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}, svc(t, spec(web))
	expectChanges(t, a, live, svc(t, spec(web)), "")
	expectChanges(t, b, live, svc(t, spec(metrics)), "~ spec.ports: web 80/TCP to 80 -> web 80/TCP to 80, metrics 9090/TCP to 9090")
	expectChanges(t, a, live, svc(t, spec(port)), "")
	if _, err := mutateWith(t, b, live, svc(t, spec("ports: [{name: web, port: 81}]"))); !errors.Is(err, service.ErrConflict) {
		t.Errorf("got %v, and the ports %v", err, live.Spec.Ports)
	}
}

func TestNoOwnerGoesAroundTheAllowListOfAnother(t *testing.T) {
	for _, kind := range []corev1.ServiceType{"ClusterIP", "LoadBalancer"} {
		live := &corev1.Service{}
		reconcile := func(owner string, b service.Dynamic) error {
			b.Type, b.Meta.Name, b.Ports = kind, "a", []service.ExposedPort{{Port: 80}}
			desired, _, err := b.Build()
			if err != nil {
				t.Fatal(err)
			}
			_, err = mutateWith(t, &service.Mutator{Owner: owner}, live, desired)
			return err
		}
		list, around := only("10.0.0.0/8"), service.Dynamic{Access: service.Unmanaged().EnforcedElsewhere(), ExternalIPs: addrs("192.0.2.9")}
		if err := reconcile("a", service.Dynamic{Access: list}); err != nil {
			t.Fatal(err)
		}
		if err := reconcile("b", around); !errors.Is(err, service.ErrFailsOpen) || !strings.Contains(err.Error(), `"a"`) {
			t.Errorf("%s: got %v", kind, err)
		}
		if err := errors.Join(reconcile("a", service.Dynamic{Access: list.EnforcedElsewhere()}), reconcile("b", around)); err != nil {
			t.Errorf("%s, with a firewall: got %v", kind, err)
		}
	}
}

func TestNoOwnerDropsTheOnlyFamilyInTheRangesOfAnother(t *testing.T) {
	a, b := &service.Mutator{Owner: "a"}, &service.Mutator{Owner: "b"}
	single := svc(t, spec(wantLB+"ipFamilyPolicy: SingleStack"))
	for ranges, want := range map[string]safecfg.Code{"'2001:db8::/32'": service.ErrConflict, "'2001:db8::/32', 10.0.0.0/8": ""} {
		live, list := svc(t, spec(wantLB+dualStack)), svc(t, spec(wantLB+"loadBalancerSourceRanges: ["+ranges+"]"))
		if _, err := mutateWith(t, a, live, list); err != nil {
			t.Fatal(err)
		}
		var p safecfg.Problem
		if _, err := mutateWith(t, b, live, single); errors.As(err, &p) && p.Path != "spec.ipFamilyPolicy" || p.Code != want {
			t.Errorf("%s: got %v", ranges, err)
		}
		expectChanges(t, a, live, list, "")
	}
}

func TestPortsOfAServiceWithNoRecord(t *testing.T) {
	const added = "~ spec.ports: web 80/TCP to 80 -> web 80/TCP to 80, metrics 9090/TCP to 9090"
	for metadata, want := range map[string]string{
		"": "- spec.selector: app=a\n~ spec.ports: web 80/TCP to 80 -> metrics 9090/TCP to 9090",
		"annotations: {meta.helm.sh/release-name: r}":                                                 added,
		"annotations: {" + corev1.LastAppliedConfigAnnotation + ": '{}'}":                             added,
		`managedFields: [{manager: other, operation: Update, fieldsV1: {"f:spec": {"f:ports": {}}}}]`: added,
	} {
		expectChanges(t, new(service.Mutator), svc(t, meta(metadata)+spec(selected+web)), svc(t, spec(metrics)), want)
	}
}

func TestAbsent(t *testing.T) {
	live := svc(t, meta("labels: {app: a}, annotations: {old: a, meta.helm.sh/release-name: r}, finalizers: [a/old]")+
		spec("ports: [{name: web, port: 80}, {name: old, port: 81}], publishNotReadyAddresses: true"))
	mu := &service.Mutator{Absent: service.Absent{
		Labels: []string{"app"}, Annotations: []string{"old"}, Finalizers: []string{"a/old"}, Ports: []service.Port{{Port: 81}}, Fields: []string{"publishNotReadyAddresses"},
	}}
	expectChanges(t, mu, live, svc(t, spec(web)), `- metadata.labels[app]: a
		- metadata.annotations[old]: <redacted>
		- metadata.finalizers: a/old
		~ spec.ports: web 80/TCP to 80, old 81/TCP to 81 -> web 80/TCP to 80
		- spec.publishNotReadyAddresses: true`)

	labelled := svc(t, meta("labels: {app: a}")+spec(web))
	if _, err := (&service.Mutator{Owner: "b"}).Mutate(live, labelled); !errors.Is(err, service.ErrConflict) {
		t.Errorf("another owner who sets it got %v", err)
	}
	for _, mu := range []*service.Mutator{mu, {Absent: service.Absent{Fields: []string{"type"}}}} {
		if _, err := mu.Mutate(live, labelled); !errors.Is(err, safecfg.ErrInvalidValue) {
			t.Errorf("%v gave %v", mu.Absent, err)
		}
	}
}
