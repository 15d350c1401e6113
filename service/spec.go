package service

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

type (
	spec = corev1.ServiceSpec
	port = corev1.ServicePort
)

// The kinds of Service that the server's rules tell apart. Each expects a spec
// whose type is set.

func isLoadBalancer(s *spec) bool { return s.Type == corev1.ServiceTypeLoadBalancer }
func isExternalName(s *spec) bool { return s.Type == corev1.ServiceTypeExternalName }
func hasIPFamilies(s *spec) bool  { return !isExternalName(s) }

// isProxied reports whether the Service has an address of its own.
func isProxied(s *spec) bool { return !isExternalName(s) && !isHeadless(s) }

// statesType is false of a spec that could not stand alone as any type, such as that
// of an owner who only adds an annotation.
func statesType(s *spec) bool {
	return s.Type != "" || len(s.Ports) > 0 || s.ClusterIP != "" || s.ExternalName != ""
}

// kindOf returns the type, with [TypeHeadless] as one of its own.
func kindOf(s *spec) corev1.ServiceType {
	if isHeadless(s) {
		return TypeHeadless
	}
	return cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
}

func isHeadless(s *spec) bool {
	return s.ClusterIP == corev1.ClusterIPNone && len(s.ClusterIPs) <= 1
}

func hasNodePorts(s *spec) bool {
	return s.Type == corev1.ServiceTypeNodePort || isLoadBalancer(s)
}

func allocatesNodePorts(s *spec) bool {
	return s.Type == corev1.ServiceTypeNodePort || isLoadBalancer(s) && ptr.Deref(s.AllocateLoadBalancerNodePorts, true)
}

func hasHealthCheck(s *spec) bool {
	return isLoadBalancer(s) && s.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

// isExternal reports whether clients outside the cluster can reach the Service.
func isExternal(s *spec) bool {
	return hasNodePorts(s) || s.Type == corev1.ServiceTypeClusterIP && len(s.ExternalIPs) > 0
}

func isSingleStack(s *spec) bool    { return familyPolicy(s) == corev1.IPFamilyPolicySingleStack }
func prefersDualStack(s *spec) bool { return familyPolicy(s) == corev1.IPFamilyPolicyPreferDualStack }

// takesAnyFamily reports whether the Service may name families that the cluster lacks.
func takesAnyFamily(s *spec) bool { return s.ClusterIP == corev1.ClusterIPNone && len(s.Selector) == 0 }

func familyPolicy(s *spec) corev1.IPFamilyPolicy {
	return ptr.Deref(s.IPFamilyPolicy, defaultFamilyPolicy(s))
}

func defaultFamilyPolicy(s *spec) corev1.IPFamilyPolicy {
	if takesAnyFamily(s) {
		return corev1.IPFamilyPolicyRequireDualStack
	}
	return corev1.IPFamilyPolicySingleStack
}

var bothFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}

func ipFamily(isIPv6 bool) corev1.IPFamily {
	if isIPv6 {
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

func familyOf(ip string) corev1.IPFamily            { return ipFamily(netutils.IsIPv6String(ip)) }
func otherFamily(f corev1.IPFamily) corev1.IPFamily { return ipFamily(f == corev1.IPv4Protocol) }

// eitherIsPrefix reports whether one list begins with the other.
func eitherIsPrefix[T comparable](a, b []T) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[:n], b[:n])
}

// setDefaults fills in a shallow copy of a spec as the server does on receipt. s gets
// ports of its own, but shares all else: replace a field, and never write through one.
func setDefaults(s *spec) {
	s.Type = cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
	s.Ports = slices.Clone(s.Ports)
	for i, p := range s.Ports {
		s.Ports[i] = portWithDefaults(p)
	}
	switch s.SessionAffinity {
	case "", corev1.ServiceAffinityNone:
		s.SessionAffinity, s.SessionAffinityConfig = corev1.ServiceAffinityNone, nil
	case corev1.ServiceAffinityClientIP:
		if affinityTimeout(s.SessionAffinityConfig) == nil {
			s.SessionAffinityConfig = affinityConfig(corev1.DefaultClientIPServiceAffinitySeconds)
		}
	}
	if s.ExternalTrafficPolicy == "" && isExternal(s) {
		s.ExternalTrafficPolicy = corev1.ServiceExternalTrafficPolicyCluster
	}
	if s.InternalTrafficPolicy == nil && !isExternalName(s) {
		s.InternalTrafficPolicy = ptr.To(corev1.ServiceInternalTrafficPolicyCluster)
	}
	if s.AllocateLoadBalancerNodePorts == nil && isLoadBalancer(s) {
		s.AllocateLoadBalancerNodePorts = ptr.To(true)
	}
}

func portWithDefaults(p port) port {
	p.Protocol = cmp.Or(p.Protocol, corev1.ProtocolTCP)
	if p.TargetPort.IntVal == 0 && p.TargetPort.StrVal == "" {
		p.TargetPort = intstr.FromInt32(p.Port)
	}
	return p
}

// setTargets states each target port that is left out, which encoders would write as 0.
func setTargets(ports []port) {
	for i, p := range ports {
		ports[i].TargetPort = portWithDefaults(p).TargetPort
	}
}

// listClusterIP repeats a lone clusterIP in clusterIPs, as the server does for
// a new Service.
func listClusterIP(s *spec) {
	if s.ClusterIP != "" && len(s.ClusterIPs) == 0 {
		s.ClusterIPs = []string{s.ClusterIP}
	}
}

func affinityConfig(seconds int32) *corev1.SessionAffinityConfig {
	return &corev1.SessionAffinityConfig{ClientIP: &corev1.ClientIPConfig{TimeoutSeconds: &seconds}}
}

func affinityTimeout(c *corev1.SessionAffinityConfig) *int32 {
	if c == nil || c.ClientIP == nil {
		return nil
	}
	return c.ClientIP.TimeoutSeconds
}
