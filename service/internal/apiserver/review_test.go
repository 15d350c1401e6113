package apiserver

import (
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// svc decodes a Service named "a" from the inside of a flow mapping. No text gives nil.
func svc(t *testing.T, fields string) *corev1.Service {
	t.Helper()
	if fields == "" {
		return nil
	}
	s := &corev1.Service{}
	s.Name = "a"
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func withPort(fields string) string { return "spec: {ports: [{port: 80}], " + fields + "}" }

// These are the rules that depend on the cluster. The tests of package service hold the
// others to the recorded verdicts of a real server.
func TestReview(t *testing.T) {
	const nodePort = "spec: {type: NodePort, ports: [{port: 80, nodePort: 8443}]}"
	const hostBits = "spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [10.0.0.1/8]}"
	const plain = "spec: {ports: [{port: 80}]}"
	ipv4 := Cluster{ServiceRanges: []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16")}}
	tests := []struct {
		name      string
		cluster   Cluster
		old, next string
		want      string // the only field in error
	}{
		{name: "a node port must be in the default range", next: nodePort, want: "spec.ports[0].nodePort"},
		{name: "a cluster may have another range", cluster: Cluster{MinNodePort: 8000, MaxNodePort: 9000}, next: nodePort},
		{name: "an update may keep a node port from outside the range", old: nodePort, next: nodePort},
		{name: "the health check is not on a node port", want: "spec.healthCheckNodePort",
			next: "spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001, ports: [{port: 80, nodePort: 30001}]}"},
		{name: "host bits are refused", next: hostBits, want: "spec.LoadBalancerSourceRanges[0]"},
		{name: "an update may keep host bits", old: hostBits, next: hostBits},
		{name: "a name may begin with a digit", next: "metadata: {name: 1a}, " + plain},
		{name: "but not before 1.36", cluster: Cluster{Release: "1.35"}, next: "metadata: {name: 1a}, " + plain, want: "metadata.name"},
		{name: "host bits pass before 1.36", cluster: Cluster{Release: "v1.35.4"}, next: hostBits},
		{name: "and not since", cluster: Cluster{Release: "1.36"}, next: hostBits, want: "spec.LoadBalancerSourceRanges[0]"},
		{name: "PreferSameNode came in 1.34", cluster: Cluster{Release: "1.33"}, next: withPort("trafficDistribution: PreferSameNode"), want: "spec.trafficDistribution"},
		{name: "a release must be one", cluster: Cluster{Release: "latest"}, next: plain, want: "Validator.Release"},
		{name: "one family cannot be both", cluster: ipv4, next: withPort("ipFamilyPolicy: RequireDualStack"), want: "spec.ipFamilyPolicy"},
		{name: "though both may be preferred", cluster: ipv4, next: withPort("ipFamilyPolicy: PreferDualStack")},
		{name: "nor can it be the other", cluster: Cluster{IPFamilies: []corev1.IPFamily{"IPv6"}}, next: withPort("ipFamilies: [IPv4]"), want: "spec.ipFamilies[0]"},
		{name: "except with no address and no pods", cluster: ipv4, next: "spec: {clusterIP: None, ipFamilies: [IPv6]}"},
		{name: "a cluster IP is in a range", cluster: ipv4, next: withPort("clusterIP: 10.97.0.5"), want: "spec.clusterIPs"},
		{name: "and not the API server's", cluster: ipv4, next: withPort("clusterIP: 10.96.0.1"), want: "spec.clusterIPs"},
		{name: "and not at its end", cluster: ipv4, next: withPort("clusterIP: 10.96.255.255"), want: "spec.clusterIPs"},
		{name: "an update may keep one from outside", cluster: ipv4, old: withPort("clusterIP: 10.97.0.5"), next: plain},
		{name: "a name may be generated", next: "metadata: {name: '', generateName: a-}, " + plain},
		{name: "a name may not change", old: plain, next: "metadata: {name: b}, " + plain, want: "metadata.name"},
		{name: "an unstored Service may have been given any address", old: plain, next: "spec: {clusterIP: 'fd00::1', ports: [{port: 80}]}"},
		{name: "an unstored Service cannot become headless", old: plain, next: "spec: {clusterIP: None}", want: "spec.clusterIPs[0]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			errs := tt.cluster.Review(svc(t, tt.next), svc(t, tt.old)).OfOneServer()
			var got []string
			for _, err := range errs {
				got = append(got, err.Field)
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("got %v, want an error in %q", errs, tt.want)
			}
		})
	}
}
