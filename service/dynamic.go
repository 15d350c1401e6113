package service

import (
	"cmp"
	"maps"
	"math"
	"net/netip"
	"slices"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// TypeHeadless asks [Dynamic] for a headless Service. It is not a type that the
// server knows.
const TypeHeadless corev1.ServiceType = "Headless"

// Dynamic describes a Service whose type is chosen at run time. It has the fields
// of all five types; see [LoadBalancer] and [ExternalName] for their meaning.
type Dynamic struct {
	Type corev1.ServiceType // one of the server's four, or TypeHeadless; empty means ClusterIP

	Meta                     Meta
	Selector                 map[string]string
	Ports                    []ExposedPort
	PublishNotReadyAddresses bool
	Families                 Families
	Routing                  Routing
	ClusterIPs               []netip.Addr
	ExternalIPs              []netip.Addr
	ExternalTrafficPolicy    corev1.ServiceExternalTrafficPolicy
	Access                   Access
	NoNodePorts              bool
	Class                    string
	LoadBalancerIP           netip.Addr
	HealthCheckNodePort      int32
	Host                     string
	Validator                Validator
}

// Build returns the Service and any warnings, or the reasons why the server would
// refuse it or its allow-list would fail open.
//
// A setting that the type does not take is left out, with a warning. For an
// allow-list that is safe only if the Service cannot be reached from outside:
//
//   - A LoadBalancer enforces the list.
//   - ClusterIP and headless Services are built without it, with a warning.
//   - NodePort, ExternalName and external IPs cannot enforce it. That is an
//     [ErrFailsOpen], unless the list is [Access.EnforcedElsewhere].
func (b Dynamic) Build() (*corev1.Service, []safecfg.Problem, error) {
	svc := b.draft()
	s := &svc.Spec
	var warnings problem.List
	unused := func(path string) {
		warnings.Warn(problem.New(ErrSettingUnused, path,
			"left out, since it does not apply to this "+string(b.kind())+" Service", "set it only where it applies"))
	}
	for _, f := range specFields {
		if f.isSet(s) && !f.appliesTo(s) {
			f.copy(s, &spec{})
			unused("spec." + f.name)
		}
	}
	if !specs.HasNodePorts(s) && len(specs.NodePortsOf(s)) > 0 {
		specs.ClearNodePorts(s)
		unused("spec.ports[*].nodePort")
	}
	if b.Type == TypeHeadless && len(b.ClusterIPs) > 0 {
		unused("spec.clusterIPs")
	}
	return b.finish(svc, warnings)
}

// buildExactly is Build for a type that was chosen at compile time and has no
// allow-list. A setting that does not apply is then a mistake, and is refused.
func (b Dynamic) buildExactly() (*corev1.Service, error) {
	svc, _, err := b.finish(b.draft(), nil)
	return svc, err
}

func (b *Dynamic) kind() corev1.ServiceType { return cmp.Or(b.Type, corev1.ServiceTypeClusterIP) }

// draft returns a Service with every setting but Access, sharing no memory with b.
func (b *Dynamic) draft() *corev1.Service {
	svc := &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{
			Name: b.Meta.Name, Namespace: b.Meta.Namespace,
			Labels: maps.Clone(b.Meta.Labels), Annotations: maps.Clone(b.Meta.Annotations),
		},
		Spec: corev1.ServiceSpec{
			Type:                     b.kind(),
			Selector:                 maps.Clone(b.Selector),
			PublishNotReadyAddresses: b.PublishNotReadyAddresses,
			IPFamilyPolicy:           unlessZero(b.Families.Policy),
			IPFamilies:               slices.Clone(b.Families.Order),
			InternalTrafficPolicy:    unlessZero(b.Routing.InternalTrafficPolicy),
			TrafficDistribution:      unlessZero(b.Routing.TrafficDistribution),
			ClusterIPs:               addressTexts(b.ClusterIPs),
			ExternalIPs:              addressTexts(b.ExternalIPs),
			ExternalTrafficPolicy:    b.ExternalTrafficPolicy,
			LoadBalancerClass:        unlessZero(b.Class),
			HealthCheckNodePort:      b.HealthCheckNodePort,
			ExternalName:             b.Host,
		},
	}
	for _, ref := range b.Meta.OwnerReferences {
		svc.OwnerReferences = append(svc.OwnerReferences, *ref.DeepCopy())
	}
	s := &svc.Spec
	s.Ports = slices.Grow(s.Ports, len(b.Ports))
	for _, p := range b.Ports {
		s.Ports = append(s.Ports, port{
			Name: p.Name, Port: p.Port, TargetPort: p.TargetPort,
			Protocol: p.Protocol, AppProtocol: unlessZero(p.AppProtocol), NodePort: p.NodePort,
		})
	}
	setTargets(s.Ports)
	if b.Type == TypeHeadless {
		s.Type, s.ClusterIP, s.ClusterIPs = corev1.ServiceTypeClusterIP, corev1.ClusterIPNone, nil
	} else if len(s.ClusterIPs) > 0 {
		s.ClusterIP = s.ClusterIPs[0]
	}
	if idle := b.Routing.ClientIPAffinity; idle != 0 {
		s.SessionAffinity = corev1.ServiceAffinityClientIP
		s.SessionAffinityConfig = specs.AffinityConfig(int32(max(math.MinInt32, min(idle/time.Second, math.MaxInt32))))
	}
	if b.NoNodePorts {
		s.AllocateLoadBalancerNodePorts = ptr.To(false)
	}
	if b.LoadBalancerIP.IsValid() {
		s.LoadBalancerIP = b.LoadBalancerIP.Unmap().String()
	}
	return svc
}

// finish applies Access to a draft, adds its record and validates it.
func (b *Dynamic) finish(svc *corev1.Service, warnings problem.List) (*corev1.Service, []safecfg.Problem, error) {
	s, cluster := &svc.Spec, apiserver.Cluster(b.Validator)
	problems := slices.Concat(warnings, b.checkSettings(), b.Access.apply(s))
	if err := problems.Err(); err != nil {
		return nil, nil, err
	}
	var list allowList
	if specs.IsLoadBalancer(s) {
		list = newAllowList(slices.Clone(b.Access.ranges))
	}
	wanted := entry{Access: b.Access.mode, Elsewhere: b.Access.elsewhere, Fields: fieldsOf(svc, list, b.Access.mode)}
	if families := specs.FamiliesOf(list); len(families) == 1 {
		wanted.Families = &statedFamilies{s.IPFamilyPolicy, s.IPFamilies}
		problems.Add(pinFamily(s, families[0], cluster)...)
	}
	metav1.SetMetaDataAnnotation(&svc.ObjectMeta, RecordAnnotation, encodeRecord(map[string]entry{defaultOwner(): wanted}, ""))

	// Unless the release is stated, what is built must suit every one.
	r := cluster.Review(svc, nil)
	problems.Add(b.Access.gaps(*s, list, cluster)...)
	problems.Add(problemsOf(safecfg.ErrInvalidValue, slices.Concat(r.Errors, r.OlderOnly, r.NewerOnly)...)...)
	if err := problems.Err(); err != nil {
		return nil, nil, err
	}
	return svc, problems, nil
}

// checkSettings finds the mistakes that do not show in the draft.
func (b *Dynamic) checkSettings() problem.List {
	problems := checkUTF8(b.Meta.Annotations)
	if _, ok := b.Meta.Annotations[specs.RangesAnnotation]; ok {
		problems.Add(problem.New(safecfg.ErrInvalidValue, annotationPath(specs.RangesAnnotation),
			"this annotation is a second allow-list", "give its ranges to Access instead"))
	}
	if idle := b.Routing.ClientIPAffinity; idle%time.Second != 0 {
		problems.Add(problem.New(safecfg.ErrInvalidValue, "spec.sessionAffinityConfig.clientIP.timeoutSeconds",
			idle.String()+" is not a whole number of seconds", "write a duration such as 3*time.Hour"))
	}
	return problems
}

func checkUTF8(annotations map[string]string) (problems problem.List) {
	for key, text := range annotations {
		if !utf8.ValidString(text) {
			problems.Add(problem.New(safecfg.ErrInvalidValue, annotationPath(key),
				"the value is not UTF-8, and would be altered on its way to the server", "encode it, as with base64"))
		}
	}
	slices.SortFunc(problems, func(a, b safecfg.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return problems
}

// setTargets states each target port that is left out, which encoders would write as 0.
func setTargets(ports []port) {
	for i, p := range ports {
		ports[i].TargetPort = specs.PortWithDefaults(p).TargetPort
	}
}

func unlessZero[T ~string](v T) *T {
	if v == "" {
		return nil
	}
	return ptr.To(v)
}

// addressTexts writes addresses as every server accepts them. One that came from a
// net.IP is often IPv4 in its IPv6 form.
func addressTexts(addrs []netip.Addr) []string {
	var texts []string
	for _, a := range addrs {
		texts = append(texts, a.Unmap().String())
	}
	return texts
}
