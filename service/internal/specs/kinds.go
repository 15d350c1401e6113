// Package specs reads a Service's spec as Kubernetes does: its kind, defaults, IP
// families, ports and source ranges. The builders, the merge and the model of the
// server all use these terms.
package specs

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

type spec = corev1.ServiceSpec

// These are the kinds of Service that the server's rules tell apart. Each expects a
// spec whose type is set.

// IsLoadBalancer reports whether the type is LoadBalancer.
func IsLoadBalancer(s *spec) bool { return s.Type == corev1.ServiceTypeLoadBalancer }

// IsExternalName reports whether the Service is a DNS alias.
func IsExternalName(s *spec) bool { return s.Type == corev1.ServiceTypeExternalName }

// HasIPFamilies is true of all but an alias.
func HasIPFamilies(s *spec) bool { return !IsExternalName(s) }

// IsHeadless reports whether the cluster IP is None.
func IsHeadless(s *spec) bool { return s.ClusterIP == corev1.ClusterIPNone && len(s.ClusterIPs) <= 1 }

// IsProxied reports whether the Service has an address of its own.
func IsProxied(s *spec) bool { return !IsExternalName(s) && !IsHeadless(s) }

// HasNodePorts reports whether the ports may have node ports.
func HasNodePorts(s *spec) bool { return s.Type == corev1.ServiceTypeNodePort || IsLoadBalancer(s) }

// AllocatesNodePorts reports whether each port gets one unasked.
func AllocatesNodePorts(s *spec) bool {
	return s.Type == corev1.ServiceTypeNodePort || IsLoadBalancer(s) && ptr.Deref(s.AllocateLoadBalancerNodePorts, true)
}

// HasHealthCheck reports whether the Service gets a node port for health checks.
func HasHealthCheck(s *spec) bool {
	return IsLoadBalancer(s) && s.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

// IsExternal reports whether clients outside the cluster can reach the Service.
func IsExternal(s *spec) bool {
	return HasNodePorts(s) || s.Type == corev1.ServiceTypeClusterIP && len(s.ExternalIPs) > 0
}
