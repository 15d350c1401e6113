package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/service/internal/specs"
)

type (
	spec = corev1.ServiceSpec
	port = corev1.ServicePort
)

// A lifetime is what becomes of a live field that the desired Service leaves unset.
type lifetime int

const (
	defining  lifetime = iota // cleared: it is what the Service is
	optional                  // cleared if the record says that we set it, else kept
	allocated                 // kept: the server would not let it go
	byAccess                  // the allow-list, which the access mode decides
)

// A specField is one field of ServiceSpec, with all that the builder, the merge
// and the list of changes need to know of it.
type specField struct {
	name      string
	lifetime  lifetime
	appliesTo func(*spec) bool
	accessor
}

// An accessor handles a field whatever its type.
type accessor struct {
	isSet func(*spec) bool
	equal func(a, b *spec) bool
	copy  func(dst, src *spec) // shallow
	text  func(*spec) string   // digested in records, and so never changes
}

// specFields has every field, each after those that its appliesTo reads.
var specFields = []specField{
	{"type", defining, always, value(func(s *spec) *corev1.ServiceType { return &s.Type })},
	{"externalName", defining, specs.IsExternalName, value(func(s *spec) *string { return &s.ExternalName })},
	{"selector", optional, specs.HasIPFamilies, accessorOf(func(s *spec) *map[string]string { return &s.Selector }, maps.Equal, selectorText)},
	{"ports", defining, always, accessorOf(func(s *spec) *[]port { return &s.Ports }, equalPorts, portsText)},
	{"clusterIP", allocated, specs.HasIPFamilies, value(func(s *spec) *string { return &s.ClusterIP })},
	{"clusterIPs", allocated, specs.HasIPFamilies, list(func(s *spec) *[]string { return &s.ClusterIPs })},
	{"ipFamilyPolicy", optional, specs.HasIPFamilies, pointer(func(s *spec) **corev1.IPFamilyPolicy { return &s.IPFamilyPolicy })},
	{"ipFamilies", allocated, specs.HasIPFamilies, list(func(s *spec) *[]corev1.IPFamily { return &s.IPFamilies })},
	{"publishNotReadyAddresses", optional, specs.HasIPFamilies, value(func(s *spec) *bool { return &s.PublishNotReadyAddresses })},
	{"externalIPs", optional, specs.IsProxied, list(func(s *spec) *[]string { return &s.ExternalIPs })},
	{"sessionAffinity", optional, specs.IsProxied, value(func(s *spec) *corev1.ServiceAffinity { return &s.SessionAffinity })},
	{"sessionAffinityConfig", optional, specs.IsProxied,
		accessorOf(func(s *spec) **corev1.SessionAffinityConfig { return &s.SessionAffinityConfig }, equalAffinity, affinityText)},
	{"internalTrafficPolicy", optional, specs.IsProxied,
		pointer(func(s *spec) **corev1.ServiceInternalTrafficPolicy { return &s.InternalTrafficPolicy })},
	{"trafficDistribution", optional, specs.IsProxied, pointer(func(s *spec) **string { return &s.TrafficDistribution })},
	{"externalTrafficPolicy", optional, specs.IsExternal,
		value(func(s *spec) *corev1.ServiceExternalTrafficPolicy { return &s.ExternalTrafficPolicy })},
	{"healthCheckNodePort", allocated, specs.HasHealthCheck, value(func(s *spec) *int32 { return &s.HealthCheckNodePort })},
	{"allocateLoadBalancerNodePorts", optional, specs.IsLoadBalancer, pointer(func(s *spec) **bool { return &s.AllocateLoadBalancerNodePorts })},
	{"loadBalancerClass", optional, specs.IsLoadBalancer, pointer(func(s *spec) **string { return &s.LoadBalancerClass })},
	{"loadBalancerIP", optional, specs.IsLoadBalancer, value(func(s *spec) *string { return &s.LoadBalancerIP })},
	{"loadBalancerSourceRanges", byAccess, specs.IsLoadBalancer, list(func(s *spec) *[]string { return &s.LoadBalancerSourceRanges })},
}

func always(*spec) bool { return true }

func accessorOf[T any](at func(*spec) *T, equal func(a, b T) bool, text func(T) string) accessor {
	var unset T
	return accessor{
		isSet: func(s *spec) bool { return !equal(*at(s), unset) },
		equal: func(a, b *spec) bool { return equal(*at(a), *at(b)) },
		copy:  func(dst, src *spec) { *at(dst) = *at(src) },
		text:  func(s *spec) string { return text(*at(s)) },
	}
}

func value[T comparable](at func(*spec) *T) accessor {
	return accessorOf(at, func(a, b T) bool { return a == b }, func(v T) string { return fmt.Sprint(v) })
}

func pointer[T comparable](at func(*spec) **T) accessor {
	return accessorOf(at, ptr.Equal, func(v *T) string { return fmt.Sprint(*cmp.Or(v, new(T))) })
}

func list[T ~string](at func(*spec) *[]T) accessor {
	return accessorOf(at, slices.Equal, func(items []T) string {
		return joinFunc(items, ",", func(item T) string { return string(item) })
	})
}

func joinFunc[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

func selectorText(selector map[string]string) string { return labels.Set(selector).String() }

func equalPorts(a, b []port) bool {
	return slices.EqualFunc(a, b, func(p, q port) bool {
		sameApp := ptr.Equal(p.AppProtocol, q.AppProtocol)
		p.AppProtocol, q.AppProtocol = nil, nil
		return sameApp && p == q
	})
}

// portsText writes ports much as kubectl does: "https 443:30443/TCP to 8443".
func portsText(ports []port) string {
	return joinFunc(ports, ", ", func(p port) string {
		p = specs.PortWithDefaults(p)
		text := strings.TrimLeft(fmt.Sprintf("%s %d", p.Name, p.Port), " ")
		if p.NodePort != 0 {
			text += fmt.Sprintf(":%d", p.NodePort)
		}
		text += fmt.Sprintf("/%s to %s", p.Protocol, p.TargetPort.String())
		if p.AppProtocol != nil {
			text += " as " + *p.AppProtocol
		}
		return text
	})
}

func equalAffinity(a, b *corev1.SessionAffinityConfig) bool {
	return ptr.Equal(specs.AffinityTimeout(a), specs.AffinityTimeout(b))
}

func affinityText(c *corev1.SessionAffinityConfig) string {
	return fmt.Sprintf("%ds", ptr.Deref(specs.AffinityTimeout(c), 0))
}
