package service_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

const (
	rangesAnnotation = corev1.AnnotationLoadBalancerSourceRangesKey
	rangesField      = "spec.loadBalancerSourceRanges"
)

// Pieces of Services, for svc.
const (
	port      = "ports: [{port: 80}], "
	clusterIP = "clusterIP: 10.96.0.5, clusterIPs: [10.96.0.5], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, "
	dualStack = "clusterIP: 10.96.0.5, clusterIPs: [10.96.0.5, 'fd00::5'], ipFamilies: [IPv4, IPv6], ipFamilyPolicy: PreferDualStack, "
	wantLB    = "type: LoadBalancer, " + port
	liveLB    = "type: LoadBalancer, ports: [{port: 80, nodePort: 31000}], " + clusterIP
	listed    = "loadBalancerSourceRanges: [10.0.0.0/8], "

	legacy     = "loadBalancerSourceRanges: [192.0.2.7/24], "
	bothListed = "loadBalancerSourceRanges: [10.0.0.0/8, '2001:db8::/32'], "
)

func spec(fields string) string { return "spec: {" + fields + "}, " }

// owning returns metadata with a version 1 record, which any owner adopts, and other annotations.
func owning(members, annotations string) string {
	return `metadata: {annotations: {safecfg/owned: '{"version":1,` + members + `}', ` + annotations + `}}, `
}

func mutate(t *testing.T, live, desired *corev1.Service) ([]safecfg.Change, error) {
	t.Helper()
	return mutateWith(t, new(service.Mutator), live, desired)
}

// expectChanges takes them one to a line, less that of the record.
func expectChanges(t *testing.T, mu *service.Mutator, live, desired *corev1.Service, want string) {
	t.Helper()
	changes, err := mutateWith(t, mu, live, desired)
	var got []string
	for _, c := range changes {
		if !strings.Contains(c.Path, service.RecordAnnotation) {
			got = append(got, c.String())
		}
	}
	if diff := cmp.Diff(strings.ReplaceAll(want, "\t", ""), strings.Join(got, "\n")); diff != "" || err != nil {
		t.Errorf("error %v\n%s", err, diff)
	}
}

// mutateWith checks what holds for every call.
func mutateWith(t *testing.T, mu *service.Mutator, live, desired *corev1.Service) ([]safecfg.Change, error) {
	t.Helper()
	oldLive, oldDesired := live.DeepCopy(), desired.DeepCopy()
	changes, err := mu.Mutate(live, desired)
	if diff := cmp.Diff(oldLive, live); (diff == "") != (len(changes) == 0) || err != nil && changes != nil {
		t.Errorf("changes %v and error %v, but the difference is:\n%s", changes, err, diff)
	}
	if !cmp.Equal(oldDesired, desired) {
		t.Error("desired was changed")
	}
	if again, err2 := mu.Mutate(live.DeepCopy(), desired); err == nil && (len(again) > 0 || err2 != nil) {
		t.Errorf("a second call gave %v and %v", again, err2)
	}
	return changes, err
}

func TestMutate(t *testing.T) {
	tests := []struct {
		name, live, desired string
		changes             string // one to a line, less that of the record
		err                 safecfg.Code
	}{
		{name: "defaults are no difference", desired: spec(port),
			live: spec(clusterIP + "type: ClusterIP, sessionAffinity: None, internalTrafficPolicy: Cluster, ports: [{port: 80, protocol: TCP, targetPort: 80}]")},
		{name: "allocated values are kept", desired: spec(wantLB + "externalTrafficPolicy: Local"),
			live: spec(liveLB + "externalTrafficPolicy: Local, healthCheckNodePort: 31001")},
		{name: "others' settings are kept", desired: spec(wantLB),
			live: "metadata: {labels: {a: b}, annotations: {metallb.io/pool: p}, finalizers: [a.b/c]}, " + spec(liveLB+listed+"loadBalancerClass: c, sessionAffinity: ClientIP")},
		{name: "a second family is kept", live: spec(port + dualStack), desired: spec(port + "ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4], clusterIP: 10.96.0.5")},
		{name: "a renamed port keeps its node port",
			live:    spec("type: NodePort, ports: [{port: 80, nodePort: 31000}]"),
			desired: spec("type: NodePort, ports: [{name: new, port: 81}, {name: web, port: 80}]"),
			changes: "~ spec.ports: 80:31000/TCP to 80 -> new 81/TCP to 81, web 80:31000/TCP to 80"},
		{name: "a renumbered port keeps its node port",
			live:    spec("type: NodePort, ports: [{name: a, port: 80, nodePort: 31000}, {name: b, port: 81, nodePort: 31001}]"),
			desired: spec("type: NodePort, ports: [{name: b, port: 80}, {name: a, port: 82}]"),
			changes: "~ spec.ports: a 80:31000/TCP to 80, b 81:31001/TCP to 81 -> b 80:31001/TCP to 80, a 82:31000/TCP to 82"},
		{name: "a node port goes to the port that names it",
			live:    spec("type: NodePort, ports: [{name: a, port: 80, nodePort: 31000}]"),
			desired: spec("type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81, nodePort: 31000}]"),
			changes: "~ spec.ports: a 80:31000/TCP to 80 -> a 80/TCP to 80, b 81:31000/TCP to 81"},
		{name: "turning node ports off closes them", live: spec(liveLB), desired: spec(wantLB + "allocateLoadBalancerNodePorts: false"),
			changes: "~ spec.ports: 80:31000/TCP to 80 -> 80/TCP to 80\n~ spec.allocateLoadBalancerNodePorts: true -> false"},

		{name: "what we no longer want goes", desired: spec(port),
			live:    owning(`"annotations":["ours"],"spec":["externalIPs"]`, "ours: a, theirs: b") + spec(port+"externalIPs: [192.0.2.9], externalTrafficPolicy: Cluster"),
			changes: "- metadata.annotations[ours]: <redacted>\n- spec.externalIPs: 192.0.2.9\n- spec.externalTrafficPolicy: Cluster"},
		{name: "our finalizers and owners come and go",
			live:    `metadata: {annotations: {safecfg/owned: '{"version":1,"finalizers":["a/ours"]}'}, finalizers: [a/ours, a/theirs]}, ` + spec(port),
			desired: "metadata: {ownerReferences: [{apiVersion: v1, kind: K, name: o, uid: u, controller: true}]}, " + spec(port),
			changes: "~ metadata.finalizers: a/ours,a/theirs -> a/theirs\n+ metadata.ownerReferences: v1 K o (u) controller"},
		{name: "a controller that was made again takes the old one's place", live: controller("o", "u") + spec(port), desired: controller("o", "v") + spec(port),
			changes: "~ metadata.ownerReferences: a.b/v1 K o (u) controller -> a.b/v1 K o (v) controller"},
		{name: "drift is repaired",
			live:    `metadata: {annotations: {safecfg/owned: '{"version":1,"labels":["app"]}'}, labels: {app: b}}, ` + spec(port+"selector: {app: a, x: z}"),
			desired: "metadata: {labels: {app: a}}, " + spec(port+"selector: {app: a}"),
			changes: "~ metadata.labels[app]: b -> a\n~ spec.selector: app=a,x=z -> app=a"},
		{name: "credentials are not shown", live: spec(port), desired: "metadata: {annotations: {example.com/api-token: hunter2}}, " + spec(port),
			changes: "+ metadata.annotations[example.com/api-token]: <redacted>"},
		{name: "dual-stack ends when we stop asking", live: owning(`"spec":["ipFamilyPolicy"]`, "") + spec(port+dualStack), desired: spec(port),
			changes: "~ spec.clusterIPs: 10.96.0.5,fd00::5 -> 10.96.0.5\n~ spec.ipFamilyPolicy: PreferDualStack -> SingleStack\n~ spec.ipFamilies: IPv4,IPv6 -> IPv4"},
		{name: "a type change clears what it must", desired: spec(port),
			live: "metadata: {annotations: {" + rangesAnnotation + ": 10.0.0.0/8}}, " + spec(liveLB+listed+"loadBalancerClass: c, externalTrafficPolicy: Local, healthCheckNodePort: 31001"),
			changes: "- metadata.annotations[" + rangesAnnotation + `]: 10.0.0.0/8
				~ spec.type: LoadBalancer -> ClusterIP
				~ spec.ports: 80:31000/TCP to 80 -> 80/TCP to 80
				- spec.externalTrafficPolicy: Local
				- spec.healthCheckNodePort: 31001
				- spec.allocateLoadBalancerNodePorts: true
				- spec.loadBalancerClass: c
				- spec.loadBalancerSourceRanges: 10.0.0.0/8`},

		{name: "everyone removes an administrator's list", live: spec(liveLB + listed), desired: owning(`"access":"everyone"`, "") + spec(wantLB),
			changes: "- spec.loadBalancerSourceRanges: 10.0.0.0/8 (widens access)"},
		{name: "a list that we hand over stays", live: owning(`"access":"only"`, "") + spec(liveLB+listed), desired: spec(wantLB)},
		{name: "also as an annotation", desired: spec(wantLB),
			live: owning(`"access":"only","annotations":["`+rangesAnnotation+`"]`, rangesAnnotation+": 10.0.0.0/8") + spec(liveLB)},
		{name: "a second family is not kept open", live: spec(wantLB + dualStack + listed), desired: spec(wantLB + listed),
			changes: "~ spec.clusterIPs: 10.96.0.5,fd00::5 -> 10.96.0.5\n~ spec.ipFamilyPolicy: PreferDualStack -> SingleStack\n~ spec.ipFamilies: IPv4,IPv6 -> IPv4"},
		{name: "a preference for dual-stack is narrowed", live: spec(wantLB + dualStack + listed), desired: spec(wantLB + listed + "ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4, IPv6]"),
			changes: "~ spec.clusterIPs: 10.96.0.5,fd00::5 -> 10.96.0.5\n~ spec.ipFamilyPolicy: PreferDualStack -> SingleStack\n~ spec.ipFamilies: IPv4,IPv6 -> IPv4"},
		{name: "an open family is not gained", live: spec(liveLB + listed), desired: spec(wantLB + listed + "ipFamilyPolicy: PreferDualStack")},
		{name: "nor past an administrator's list", live: spec(liveLB + listed), desired: spec(wantLB + "ipFamilyPolicy: PreferDualStack")},
		{name: "until it has both families", live: spec(liveLB + bothListed), desired: spec(wantLB + "ipFamilyPolicy: PreferDualStack"),
			changes: "~ spec.ipFamilyPolicy: SingleStack -> PreferDualStack (widens access)"},
		{name: "an administrator's own gap is left", live: spec(wantLB + dualStack + listed), desired: spec(wantLB + "ipFamilyPolicy: PreferDualStack")},
		{name: "an open family is not required", live: spec(liveLB + listed), desired: spec(wantLB + listed + "ipFamilyPolicy: RequireDualStack"), err: service.ErrFailsOpen},
		{name: "ranges that miss the live family", live: spec(liveLB + listed), desired: spec(wantLB + "loadBalancerSourceRanges: ['2001:db8::/32']"), err: service.ErrFailsOpen},
		{name: "also in the annotation", live: spec(liveLB), desired: "metadata: {annotations: {" + rangesAnnotation + ": '2001:db8::/32'}}, " + spec(wantLB), err: service.ErrFailsOpen},
		{name: "one family needs no pin", live: spec(wantLB + listed + "clusterIP: 10.96.0.5"), desired: spec(wantLB + listed)},
		{name: "a list that admits everyone pins nothing",
			live: spec(wantLB + dualStack + "loadBalancerSourceRanges: [0.0.0.0/0]"), desired: spec(wantLB + "ipFamilyPolicy: PreferDualStack, loadBalancerSourceRanges: [0.0.0.0/0]")},
		{name: "nor does one with both families",
			live: spec(wantLB + dualStack + bothListed), desired: spec(wantLB + bothListed + "ipFamilyPolicy: PreferDualStack")},
		{name: "a legacy range may stay", live: spec(liveLB + legacy), desired: spec(wantLB + "loadBalancerSourceRanges: [192.0.2.7/24, 10.0.0.0/8]"),
			changes: "~ spec.loadBalancerSourceRanges: 192.0.2.7/24 -> 192.0.2.7/24,10.0.0.0/8 (widens access)"},
		{name: "or move from the annotation", live: meta("annotations: {"+rangesAnnotation+": 192.0.2.7/24}") + spec(liveLB), desired: spec(wantLB + legacy),
			changes: "+ spec.loadBalancerSourceRanges: 192.0.2.0/24"},
		{name: "or stand for its network", live: spec(liveLB + "loadBalancerSourceRanges: [192.0.2.0/24]"), desired: spec(wantLB + legacy)},
		{name: "but a new one is not guessed at", live: spec(liveLB + listed), desired: spec(wantLB + legacy), err: safecfg.ErrInvalidValue},
		{name: "an empty list does not open", live: spec(liveLB), desired: spec(wantLB + "loadBalancerSourceRanges: []"), err: service.ErrFailsOpen},
		{name: "nor does a blank annotation", err: service.ErrFailsOpen,
			live: "metadata: {annotations: {" + rangesAnnotation + ": 10.0.0.0/8}}, " + spec(liveLB), desired: "metadata: {annotations: {" + rangesAnnotation + ": ' '}}, " + spec(wantLB)},
		{name: "only these, with none, is refused", live: spec(liveLB + listed), desired: owning(`"access":"only"`, "") + spec(wantLB), err: service.ErrFailsOpen},

		{name: "headless to LoadBalancer", live: spec(port + "clusterIP: None"), desired: spec(wantLB), err: service.ErrNeedsRecreate},
		{name: "headless to ClusterIP", live: spec(port + "clusterIP: None"), desired: spec(port), err: service.ErrNeedsRecreate},
		{name: "ClusterIP to headless", live: spec(port + clusterIP), desired: spec("clusterIP: None"), err: service.ErrNeedsRecreate},
		{name: "another primary family", live: spec(port + dualStack), desired: spec(port + "ipFamilies: [IPv6]"), err: service.ErrNeedsRecreate},
		{name: "another health-check port", err: service.ErrNeedsRecreate,
			live: spec(liveLB + "externalTrafficPolicy: Local, healthCheckNodePort: 31001"), desired: spec(wantLB + "externalTrafficPolicy: Local, healthCheckNodePort: 31002")},
		{name: "our class is removed", live: owning(`"spec":["loadBalancerClass"]`, "") + spec(liveLB+"loadBalancerClass: c"), desired: spec(wantLB), err: service.ErrNeedsRecreate},
		{name: "no recreate that would fail", live: spec(port + "clusterIP: None"), desired: spec("type: LoadBalancer"), err: safecfg.ErrInvalidValue},
		{name: "ranges on a ClusterIP", live: spec(liveLB), desired: spec(port + listed), err: safecfg.ErrInvalidValue},
		{name: "another Service", live: spec(port), desired: "metadata: {name: b}, " + spec(port), err: safecfg.ErrInvalidValue},

		{name: "a later record is left alone", live: `metadata: {annotations: {safecfg/owned: '{"version":3}'}}, ` + spec(port), desired: spec(port), err: service.ErrRecord},
		{name: "desired's record must be whole", live: spec(liveLB), desired: owning(`"access":`, "") + spec(wantLB), err: service.ErrRecord},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if tt.err == "" {
				expectChanges(t, new(service.Mutator), svc(t, tt.live), svc(t, tt.desired), tt.changes)
			} else if _, err := mutate(t, svc(t, tt.live), svc(t, tt.desired)); !errors.Is(err, tt.err) {
				t.Errorf("got error %v, want %q", err, tt.err)
			}
		})
	}
}

func TestMutateMarksWhatWidensAccess(t *testing.T) {
	list := func(ranges string) string { return wantLB + "loadBalancerSourceRanges: [" + ranges + "], " }
	const ranges = rangesField
	for _, tt := range []struct{ live, desired, want string }{
		{list("10.0.0.0/16"), list("10.0.0.0/8"), ranges},
		{list("10.0.0.0/8"), list("10.0.0.0/16"), ""},
		{list("10.0.0.0/9, 10.128.0.0/9"), list("10.0.0.0/8"), ""},
		{list("10.0.0.0/8"), list("192.0.2.0/24"), ranges},
		{list("0.0.0.0/0"), list("192.0.2.0/24"), ""},
		{wantLB, list("10.0.0.0/8"), ""},
		{list("10.0.0.0/8, '2001:db8::/32'") + dualStack, list("10.0.0.0/8") + "ipFamilyPolicy: PreferDualStack", ""},
		{bothListed + wantLB + dualStack, list("0.0.0.0/0") + "ipFamilyPolicy: PreferDualStack", ranges},
		{list("10.0.0.0/8, '2001:db8::/32'") + clusterIP, list("10.0.0.0/8"), ""},
		{wantLB + clusterIP, wantLB + "ipFamilyPolicy: PreferDualStack", "spec.ipFamilyPolicy"},
		{wantLB, port + "type: NodePort", ""},
		{port, wantLB, "spec.type"},
		{port, port + "type: NodePort", "spec.type"},
		{port, port + "externalIPs: [192.0.2.9]", "spec.externalIPs"},
		{wantLB + "allocateLoadBalancerNodePorts: false", wantLB + "allocateLoadBalancerNodePorts: true", "spec.allocateLoadBalancerNodePorts"},
		{wantLB + "allocateLoadBalancerNodePorts: false", liveLB, "spec.ports"},
	} {
		changes, err := mutate(t, svc(t, spec(tt.live)), svc(t, spec(tt.desired)))
		var got []string
		for _, c := range changes {
			if c.WidensAccess {
				got = append(got, c.Path)
			}
		}
		if err != nil || len(changes) == 0 || strings.Join(got, " ") != tt.want {
			t.Errorf("{%s} to {%s}: got %v and %v, want %q marked", tt.live, tt.desired, changes, err, tt.want)
		}
	}
}

func TestMutateCreates(t *testing.T) {
	desired := svc(t, "metadata: {namespace: ns, labels: {app: a}}, "+spec(wantLB+listed+"selector: {app: a}"))
	want, live := desired.DeepCopy(), &corev1.Service{}
	if _, err := mutate(t, live, desired); err != nil {
		t.Fatal(err)
	}
	desired.Spec.Selector["app"], desired.Spec.LoadBalancerSourceRanges[0] = "shared", "shared"
	want.Spec.IPFamilies, want.Spec.IPFamilyPolicy = []corev1.IPFamily{"IPv4"}, ptr.To(corev1.IPFamilyPolicySingleStack)
	delete(live.Annotations, service.RecordAnnotation)
	if diff := cmp.Diff(want, live, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	desired.Annotations, desired.Spec = map[string]string{"a": "\xff"}, want.Spec
	if _, err := mutate(t, live, desired); !errors.Is(err, safecfg.ErrInvalidValue) {
		t.Errorf("an annotation that is not UTF-8 gave %v", err)
	}
	if _, err := service.Mutate(nil, desired); !errors.Is(err, safecfg.ErrInvalidValue) {
		t.Errorf("a nil Service gave %v", err)
	}
}

// What the server stored for a request needs no change to satisfy that request,
// unless its allow-list leaves a family open.
func TestMutateIsAtRestOnWhatTheServerStored(t *testing.T) {
	for _, row := range verdicts(t, "create") {
		if !row.OK || row.Varies {
			continue
		}
		live := &corev1.Service{ObjectMeta: *row.New.ObjectMeta.DeepCopy(), Spec: *row.Stored.DeepCopy()}
		_, err := mutate(t, live, row.New)
		if errors.Is(err, service.ErrFailsOpen) {
			continue
		}
		want := *row.Stored
		ranges := strings.Join(want.LoadBalancerSourceRanges, ",")
		if ranges == "" {
			ranges = strings.TrimSpace(row.New.Annotations[rangesAnnotation])
		}
		if len(want.IPFamilies) == 2 && strings.Contains(ranges, ".") != strings.Contains(ranges, ":") && !strings.Contains(ranges, "/0") {
			want.ClusterIPs, want.IPFamilies, want.IPFamilyPolicy = want.ClusterIPs[:1], want.IPFamilies[:1], ptr.To(corev1.IPFamilyPolicySingleStack)
		}
		if diff := cmp.Diff(want, live.Spec, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", row.ID, err, diff)
		}
	}
}

func TestMutateReachesAnyValidServiceOrNeedsRecreate(t *testing.T) {
	for _, row := range verdicts(t, "update") {
		live := row.Old.DeepCopy()
		_, err := mutateWith(t, &service.Mutator{Validator: service.Validator{IPFamilies: []corev1.IPFamily{"IPv4", "IPv6"}}}, live, row.New)
		expected := slices.ContainsFunc([]error{nil, service.ErrNeedsRecreate, service.ErrFailsOpen, service.ErrWidensAccess}, func(code error) bool { return errors.Is(err, code) })
		if !expected && len(service.Validate(row.New)) == 0 {
			t.Errorf("%s: %v", row.ID, err)
		}
		if row.OK && errors.Is(err, service.ErrNeedsRecreate) && row.Old.Spec.ClusterIP != corev1.ClusterIPNone {
			t.Errorf("%s: the server made this update, but %v", row.ID, err)
		}
	}
}
