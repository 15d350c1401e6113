package service_test

import (
	"flag"
	"math/rand/v2"
	"net/netip"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/safecfg/safecfg/service"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the generated Services")
	releases = flag.String("releases", older+","+newest, "the versions of kube-apiserver whose verdicts are compared")
	cases    = flag.Int("cases", 300, "how many Services each test generates")
)

const rangesAnnotation = corev1.AnnotationLoadBalancerSourceRangesKey

var kinds = []corev1.ServiceType{"ClusterIP", service.TypeHeadless, "NodePort", "LoadBalancer", "ExternalName"}

type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(*seed, 0))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// sometimes returns one of the choices one time in three, and else the zero value.
func sometimes[T any](g generator, choices ...T) (zero T) {
	if g.IntN(3) > 0 {
		return zero
	}
	return pick(g, choices...)
}

func addrs(texts ...string) (list []netip.Addr) {
	for _, text := range texts {
		list = append(list, netip.MustParseAddr(text))
	}
	return list
}

func only(texts ...string) service.Access {
	ranges, err := service.ParseRanges(texts...)
	if err != nil {
		panic(err)
	}
	return service.Only(ranges...)
}

// builder returns settings of which most can be built.
func (g generator) builder() service.Dynamic {
	b := service.Dynamic{
		Type: pick(g, append(kinds, "LoadBalancer", "LoadBalancer")...),
		Meta: service.Meta{
			Name: "a", Namespace: "default",
			Labels:      sometimes(g, map[string]string{"app": "web"}, map[string]string{"app": "no", "tier": ""}),
			Annotations: sometimes(g, map[string]string{"example.com/a": "0,20"}, map[string]string{"b": "x\ny"}),
		},
		Selector:                 pick(g, nil, map[string]string{"app": "web"}, map[string]string{"app": "db"}),
		PublishNotReadyAddresses: sometimes(g, true),
		Families: service.Families{
			Policy: pick[corev1.IPFamilyPolicy](g, "", "", "SingleStack", "PreferDualStack", "RequireDualStack"),
			Order:  sometimes(g, [][]corev1.IPFamily{{"IPv4"}, {"IPv6"}, {"IPv4", "IPv6"}, {"IPv6", "IPv4"}}...),
		},
		Routing: service.Routing{
			ClientIPAffinity:      sometimes(g, time.Minute, 3*time.Hour),
			InternalTrafficPolicy: sometimes[corev1.ServiceInternalTrafficPolicy](g, "Local", "Cluster"),
			TrafficDistribution:   sometimes(g, "PreferClose", "PreferSameNode"),
		},
		ClusterIPs:            sometimes(g, nil, nil, addrs("10.96.0.20"), addrs("::ffff:10.96.0.21"), addrs("fd00:96::20"), addrs("10.96.0.20", "fd00:96::21")),
		ExternalIPs:           sometimes(g, nil, addrs("192.0.2.9"), addrs("2001:db8::9")),
		ExternalTrafficPolicy: pick[corev1.ServiceExternalTrafficPolicy](g, "", "Local", "Cluster"),
		Access: pick(g, service.Everyone(), service.Unmanaged(), only("192.0.2.0/24"), only("2001:db8::/32").EnforcedElsewhere(),
			only("10.0.0.0/8", "2001:db8::/32").EnforcedElsewhere()),
		NoNodePorts:         sometimes(g, true),
		Class:               sometimes(g, "", "example.com/a", "b"),
		LoadBalancerIP:      sometimes(g, netip.Addr{}, netip.MustParseAddr("192.0.2.5")),
		HealthCheckNodePort: sometimes[int32](g, 0, 30040, 30050),
		Host:                pick(g, "db.example.com", "example.com."),
	}
	names := []string{"http", "https", "dns"}
	for _, i := range g.Perm(3)[:1+g.IntN(3)] {
		b.Ports = append(b.Ports, service.ExposedPort{
			Name:        names[i],
			Port:        pick[int32](g, 53, 53, 80, 443, 6443, 65535),
			TargetPort:  sometimes(g, intstr.FromInt32(8080), intstr.FromString("web")),
			Protocol:    pick[corev1.Protocol](g, "", "TCP", "UDP", "SCTP"),
			AppProtocol: sometimes(g, "", "kubernetes.io/h2c"),
			NodePort:    sometimes[int32](g, 30010, 30020, 30030),
		})
	}
	return b
}

// built returns a Service from the builder.
func (g generator) built() *corev1.Service {
	for {
		if svc, _, err := g.builder().Build(); err == nil {
			return svc
		}
	}
}

// handWritten returns a Service with no record, and up to most changes that may
// or may not be faults.
func (g generator) handWritten(most int) *corev1.Service {
	svc := g.built()
	delete(svc.Annotations, service.RecordAnnotation)
	g.disturb(svc, g.IntN(most+1))
	return svc
}

func (g generator) disturb(svc *corev1.Service, times int) {
	s := &svc.Spec
	port := func() *corev1.ServicePort {
		if len(s.Ports) == 0 {
			s.Ports = []corev1.ServicePort{{Port: 80}}
		}
		return &s.Ports[g.IntN(len(s.Ports))]
	}
	maybe := func(choices ...string) *string {
		return pick(g, nil, new(pick(g, choices...)), new(pick(g, choices...)))
	}
	some := func(choices ...string) (list []string) {
		for range pick(g, 0, 1, 1, 2, 2, 3) {
			list = append(list, pick(g, choices...))
		}
		return list
	}
	long := strings.Repeat("a", 63)
	words := []string{"a", "A", "1", "a.b", "a_b", "-a", "a--b", "a b", "", "a/b", "a/b/c", "/a", "A.b/c", "é", long, long + "a"}
	ranges := []string{"10.0.0.0/8", " 192.0.2.0/24 ", "::/0", "2001:DB8::/32", "10.0.0.1/8", "010.0.0.0/8", "::ffff:10.0.0.0/104", "192.0.2.1", "10.0.0.0/33", ""}
	clusterIPs := []string{"None", "10.96.0.20", "10.96.0.22", "fd00:96::20", "fd00:96::22", "FD00:96::23", "10.96.0.024", "::ffff:10.96.0.25", "none", "",
		"10.96.0.0", "10.96.0.1", "10.96.255.254", "10.96.255.255", "10.97.0.20", "fd00:96::", "fd00:96::ffff", "fd00:96::1:0"}
	// These are far apart, since a dry run allocates the port after the last one named.
	nodePorts := []int32{0, 0, 30010, 30020, 30040, 32767, 32768, 29999, 80, -1}
	for _, p := range s.Ports {
		nodePorts = append(nodePorts, p.NodePort, s.HealthCheckNodePort)
	}
	retype := func() { s.Type = pick(g, append(kinds, "", "ClusterIP", "ExternalName")...) }

	changes := []func(){
		retype, retype, retype,
		func() { s.Type, s.ExternalName = "ExternalName", "example.com" },
		func() { s.ExternalName = pick(g, append(words, ".", "a..", "192.0.2.1")...) },
		func() { s.Selector = pick(g, nil, map[string]string{pick(g, words...): pick(g, words...)}) },
		func() { s.Ports = nil },
		func() { s.Ports = append(s.Ports, *port()); port().Name = "copy" },
		func() { port().Name = pick(g, append(words, "http")...) },
		func() { port().Port = pick[int32](g, 0, -1, 1, 53, 80, 65536) },
		func() { port().Protocol = pick[corev1.Protocol](g, "", "TCP", "UDP", "tcp") },
		func() {
			port().TargetPort = pick(g, intstr.FromString(pick(g, words...)), intstr.FromInt32(pick[int32](g, 0, -1, 65536)))
		},
		func() { port().AppProtocol = maybe(words...) },
		func() { port().NodePort = pick(g, nodePorts...) },
		func() { port().NodePort = pick(g, nodePorts...) },
		func() { s.HealthCheckNodePort = pick(g, nodePorts...) },
		func() { s.ClusterIP = pick(g, clusterIPs...) },
		func() { s.ClusterIP, s.ClusterIPs = pick(g, "", "None"), nil },
		func() { s.ClusterIPs = some(clusterIPs...) },
		func() { s.ClusterIPs = s.ClusterIPs[:min(1, len(s.ClusterIPs))] },
		func() { s.ClusterIPs = append(s.ClusterIPs, pick(g, clusterIPs...)); s.ClusterIP = s.ClusterIPs[0] },
		func() {
			s.IPFamilies = nil
			for _, family := range some("IPv4", "IPv6", "IPv4", "IPv6", "ipv4") {
				s.IPFamilies = append(s.IPFamilies, corev1.IPFamily(family))
			}
		},
		func() {
			s.IPFamilyPolicy = (*corev1.IPFamilyPolicy)(maybe("SingleStack", "PreferDualStack", "RequireDualStack", ""))
		},
		func() { s.IPFamilyPolicy = (*corev1.IPFamilyPolicy)(maybe("SingleStack", "PreferDualStack")) },
		func() {
			s.ExternalIPs = some("192.0.2.9", "2001:db8::9", "192.0.02.9", "::ffff:192.0.2.9", "0.0.0.0", "::1", "169.254.0.1", "224.0.0.1", "224.1.0.1", "fe80::1%a", "x")
		},
		func() { s.SessionAffinity = pick[corev1.ServiceAffinity](g, "", "None", "ClientIP", "Cookie") },
		func() {
			s.SessionAffinityConfig = &corev1.SessionAffinityConfig{ClientIP: pick(g, nil, &corev1.ClientIPConfig{},
				&corev1.ClientIPConfig{TimeoutSeconds: new(pick[int32](g, 0, 1, 86400, 86401))})}
		},
		func() {
			s.ExternalTrafficPolicy = pick[corev1.ServiceExternalTrafficPolicy](g, "", "Local", "Cluster", "local")
		},
		func() {
			s.InternalTrafficPolicy = (*corev1.ServiceInternalTrafficPolicy)(maybe("Local", "Cluster", ""))
		},
		func() { s.TrafficDistribution = maybe("PreferClose", "PreferSameZone", "Near", "") },
		func() { s.AllocateLoadBalancerNodePorts = pick(g, nil, new(true), new(false)) },
		func() { s.LoadBalancerClass = maybe(words...) },
		func() { s.LoadBalancerIP = pick(g, "", "192.0.2.5", "x") },
		func() { s.LoadBalancerSourceRanges = some(ranges...) },
		func() {
			metav1.SetMetaDataAnnotation(&svc.ObjectMeta, rangesAnnotation, strings.Join(some(ranges...), ","))
		},
		func() {
			metav1.SetMetaDataAnnotation(&svc.ObjectMeta, corev1.AnnotationTopologyMode, "Auto")
			svc.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints] = pick(g, "Auto", "auto")
		},
		func() {
			metav1.SetMetaDataAnnotation(&svc.ObjectMeta, pick(g, words...), pick(g, "x", "x", strings.Repeat("x", 256<<10)))
		},
		func() { metav1.SetMetaDataLabel(&svc.ObjectMeta, pick(g, words...), pick(g, words...)) },
		func() {
			svc.Finalizers = some("example.com/a", "plain", "kubernetes", "orphan", "foregroundDeletion", "a/b/c")
		},
	}
	for range times {
		pick(g, changes...)()
	}
}
