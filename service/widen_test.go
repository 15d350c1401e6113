package service_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

func TestAnOpeningIsRefusedUnlessAskedForOrAllowed(t *testing.T) {
	const (
		awsInternal = "service.beta.kubernetes.io/aws-load-balancer-internal"
		awsScheme   = "service.beta.kubernetes.io/aws-load-balancer-scheme"
		gke         = "networking.gke.io/load-balancer-type"
		closed      = "allocateLoadBalancerNodePorts: false, "
	)
	annotated := func(entries string) string { return meta("annotations: {"+entries+"}") + spec(wantLB) }
	for _, tt := range []struct {
		name, first, second string
		absent              []string
		refused, marked     bool
	}{
		{name: "the annotation is dropped", first: annotated(awsInternal + ": 'true'"), second: spec(wantLB), refused: true, marked: true},
		{name: "or empty", first: annotated(gke + ": Internal"), second: annotated(gke + ": ''"), refused: true, marked: true},
		{name: "or misspelt", first: annotated(awsScheme + ": internal"), second: annotated(awsScheme + ": intenral"), refused: true, marked: true},
		{name: "or only another cloud's is left", first: annotated(gke + ": Internal"), second: annotated(awsScheme + ": internal"), refused: true, marked: true},
		{name: "a cloud's own allow-list is dropped", first: annotated("service.beta.kubernetes.io/azure-allowed-ip-ranges: 10.0.0.0/8"), second: spec(wantLB), refused: true, marked: true},
		{name: "node ports open beside a list", first: spec(wantLB + listed + closed), second: spec(wantLB + listed), refused: true, marked: true},

		{name: "public is stated", first: annotated(awsInternal + ": 'true'"), second: annotated(awsScheme + ": internet-facing"), marked: true},
		{name: "absent is stated", first: annotated(gke + ": Internal"), second: spec(wantLB), absent: []string{gke}, marked: true},
		{name: "node ports are stated", first: spec(wantLB + listed + closed), second: spec(wantLB + listed + "allocateLoadBalancerNodePorts: true"), marked: true},
		{name: "node ports go around nothing", first: spec(wantLB + closed), second: spec(wantLB), marked: true},
		{name: "our list goes with the type", first: spec(wantLB + listed), second: spec(port + "type: NodePort"), marked: true},

		{name: "its successor takes over", first: annotated("cloud.google.com/load-balancer-type: Internal"), second: annotated(gke + ": Internal")},
		{name: "it was public", first: annotated(awsInternal + ": 'false'"), second: spec(wantLB)},
		{name: "the load balancer goes too", first: annotated(gke + ": Internal"), second: spec(port)},
	} {
		t.Run(tt.name, func(t *testing.T) {
			live := &corev1.Service{}
			if _, err := mutate(t, live, svc(t, tt.first)); err != nil {
				t.Fatal(err)
			}
			mu := &service.Mutator{Absent: service.Absent{Annotations: tt.absent}}
			if _, err := mutateWith(t, mu, live.DeepCopy(), svc(t, tt.second)); errors.Is(err, service.ErrWidensAccess) != tt.refused {
				t.Errorf("got %v", err)
			}
			mu.Allow(service.ErrWidensAccess)
			changes, err := mu.Mutate(live, svc(t, tt.second))
			marked := slices.ContainsFunc(changes, func(c safecfg.Change) bool { return c.WidensAccess })
			if err != nil || marked != tt.marked || (len(mu.Warnings()) > 0) != tt.refused {
				t.Errorf("once allowed: %v, %v, %v", changes, mu.Warnings(), err)
			}
		})
	}
}

func TestMutateOfABuiltAllowList(t *testing.T) {
	type b = service.Dynamic
	const (
		lb       = corev1.ServiceTypeLoadBalancer
		v6First  = "clusterIP: 'fd00::5', clusterIPs: ['fd00::5', 10.96.0.5], ipFamilies: [IPv6, IPv4], ipFamilyPolicy: PreferDualStack, "
		external = "externalIPs: [192.0.2.9], "
	)
	v4, v6 := only("192.0.2.0/24"), only("2001:db8::/32")
	toIPv6 := service.Families{Order: []corev1.IPFamily{"IPv6"}}
	for _, tt := range []struct {
		name, live string
		b          b
		changes    string
		err        safecfg.Code
		says       string
	}{
		{name: "our choice of family asks for a range", live: liveLB, b: b{Type: lb, Access: v6}, err: service.ErrFailsOpen, says: "add an IPv4 range"},
		{name: "also if the Service would be made again", live: port + selected + "clusterIP: None, ipFamilies: [IPv4]", b: b{Type: lb, Access: v6}, err: service.ErrFailsOpen, says: "add an IPv4 range"},
		{name: "or both are preferred", live: liveLB, b: b{Type: lb, Access: v6, Families: service.Families{Policy: "PreferDualStack"}}, err: service.ErrFailsOpen},
		{name: "the caller's choice may not exist", live: liveLB, b: b{Type: lb, Access: v6, Families: toIPv6}, err: safecfg.ErrInvalidValue, says: "tell the Validator"},
		{name: "unless it is known to", live: wantLB + dualStack, b: b{Type: lb, Access: v6, Families: toIPv6}, err: service.ErrNeedsRecreate},
		{name: "a new Service would lack another's list", live: liveLB + listed, b: b{Type: lb, Access: service.Unmanaged(), Class: "c"}, err: service.ErrWidensAccess},
		{name: "a family that must stay is closed", live: wantLB + v6First + bothListed, b: b{Type: lb, Access: only("10.1.0.0/16")},
			changes: "~ spec.loadBalancerSourceRanges: 10.0.0.0/8,2001:db8::/32 -> 10.1.0.0/16,::/128"},
		{name: "IPv4 too", live: wantLB + dualStack, b: b{Type: lb, Access: v6}, changes: "+ spec.loadBalancerSourceRanges: 2001:db8::/32,0.0.0.0/32"},
		{name: "external IPs go around it", live: liveLB + external, b: b{Type: lb, Access: v4}, err: service.ErrFailsOpen, says: "192.0.2.9"},
		{name: "on a ClusterIP too", live: port + external, b: b{Access: v4}, err: service.ErrFailsOpen},
		{name: "and ours around another's", live: liveLB + listed, b: b{Type: lb, Access: service.Unmanaged(), ExternalIPs: addrs("192.0.2.9")}, err: service.ErrFailsOpen},
		{name: "unless a firewall is there", live: liveLB + external, b: b{Type: lb, Access: v4.EnforcedElsewhere()}, changes: "+ spec.loadBalancerSourceRanges: 192.0.2.0/24"},
		{name: "another's list does not go with the type", live: liveLB + listed, b: b{Type: "NodePort"}, err: service.ErrWidensAccess},
		{name: "a legacy range is adopted", live: liveLB + "loadBalancerSourceRanges: [192.0.2.7/24]",
			b:       b{Type: lb, Access: service.Only(service.Ranges(svc(t, spec("loadBalancerSourceRanges: [192.0.2.7/24]")))...)},
			changes: "~ spec.loadBalancerSourceRanges: 192.0.2.7/24 -> 192.0.2.0/24"},
		{name: "or left alone", live: liveLB + "loadBalancerSourceRanges: [192.0.2.7/24]", b: b{Type: lb, Access: service.Unmanaged()}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.b.Meta.Name, tt.b.Ports = "a", []service.ExposedPort{{Port: 80}}
			desired, _, err := tt.b.Build()
			if err != nil {
				t.Fatal(err)
			}
			if tt.err == "" {
				expectChanges(t, new(service.Mutator), svc(t, spec(tt.live)), desired, tt.changes)
				return
			}
			_, err = mutate(t, svc(t, spec(tt.live)), desired)
			if !errors.Is(err, tt.err) || !strings.Contains(err.Error(), tt.says) || strings.Contains(err.Error(), "delete") != (tt.err == service.ErrNeedsRecreate) {
				t.Errorf("got %v", err)
			}
		})
	}
}
