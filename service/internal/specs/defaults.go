package specs

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// SetDefaults fills in a shallow copy of a spec as the server does on receipt. s gets
// ports of its own, but shares all else: replace a field, and never write through one.
func SetDefaults(s *spec) {
	s.Type = cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
	s.Ports = slices.Clone(s.Ports)
	for i, p := range s.Ports {
		s.Ports[i] = PortWithDefaults(p)
	}
	switch s.SessionAffinity {
	case "", corev1.ServiceAffinityNone:
		s.SessionAffinity, s.SessionAffinityConfig = corev1.ServiceAffinityNone, nil
	case corev1.ServiceAffinityClientIP:
		if AffinityTimeout(s.SessionAffinityConfig) == nil {
			s.SessionAffinityConfig = AffinityConfig(corev1.DefaultClientIPServiceAffinitySeconds)
		}
	}
	if s.ExternalTrafficPolicy == "" && IsExternal(s) {
		s.ExternalTrafficPolicy = corev1.ServiceExternalTrafficPolicyCluster
	}
	if s.InternalTrafficPolicy == nil && !IsExternalName(s) {
		s.InternalTrafficPolicy = ptr.To(corev1.ServiceInternalTrafficPolicyCluster)
	}
	if s.AllocateLoadBalancerNodePorts == nil && IsLoadBalancer(s) {
		s.AllocateLoadBalancerNodePorts = ptr.To(true)
	}
}

// PortWithDefaults fills in the protocol and the target.
func PortWithDefaults(p corev1.ServicePort) corev1.ServicePort {
	p.Protocol = cmp.Or(p.Protocol, corev1.ProtocolTCP)
	if p.TargetPort.IntVal == 0 && p.TargetPort.StrVal == "" {
		p.TargetPort = intstr.FromInt32(p.Port)
	}
	return p
}

// ListClusterIP repeats a lone clusterIP in clusterIPs, as the server does for
// a new Service.
func ListClusterIP(s *spec) {
	if s.ClusterIP != "" && len(s.ClusterIPs) == 0 {
		s.ClusterIPs = []string{s.ClusterIP}
	}
}

// AffinityConfig returns the settings of ClientIP affinity.
func AffinityConfig(seconds int32) *corev1.SessionAffinityConfig {
	return &corev1.SessionAffinityConfig{ClientIP: &corev1.ClientIPConfig{TimeoutSeconds: &seconds}}
}

// AffinityTimeout returns nil if c does not state one.
func AffinityTimeout(c *corev1.SessionAffinityConfig) *int32 {
	if c == nil || c.ClientIP == nil {
		return nil
	}
	return c.ClientIP.TimeoutSeconds
}
