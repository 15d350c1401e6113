package apiserver

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/service/internal/specs"
)

// asStored returns old as the server would hold it. If old was never stored, the
// server's choices for it are unknown, and are taken to be those that suit next.
func (c Cluster) asStored(old spec, next *spec) *spec {
	s := &old
	specs.SetDefaults(s)
	if specs.IsExternalName(s) {
		specs.ListClusterIP(s)
		return s
	}
	s.IPFamilyPolicy = ptr.To(specs.FamilyPolicy(s))
	if s.ClusterIP == "" && !specs.IsHeadless(next) {
		s.ClusterIP = next.ClusterIP
	}
	specs.ListClusterIP(s)
	if len(s.IPFamilies) == 0 && s.ClusterIP != "" {
		c.CompleteFamilies(s)
	}
	return s
}

// carryAllocations fills in what an update left out and the server had allocated.
func carryAllocations(s, old *spec) {
	keepsIPs := specs.HasIPFamilies(old) && specs.HasIPFamilies(s)
	if keepsIPs {
		s.ClusterIP = cmp.Or(s.ClusterIP, old.ClusterIP)
	}
	if len(s.ClusterIPs) == 0 && (keepsIPs || s.ClusterIP == old.ClusterIP) {
		s.ClusterIPs = old.ClusterIPs
	}
	// For a client that knows only clusterIP, clusterIPs follows it.
	if s.ClusterIP != old.ClusterIP && slices.Equal(s.ClusterIPs, old.ClusterIPs) {
		s.ClusterIPs = nil
		specs.ListClusterIP(s)
	}

	if specs.AllocatesNodePorts(old) && specs.AllocatesNodePorts(s) {
		byName := make(map[string]int32, len(old.Ports))
		for _, p := range old.Ports {
			byName[p.Name] = p.NodePort
		}
		named := specs.NodePortsOf(s)
		for i := range s.Ports {
			if p := &s.Ports[i]; p.NodePort == 0 && !named.Has(byName[p.Name]) {
				p.NodePort = byName[p.Name]
			}
		}
	}
	if specs.HasHealthCheck(old) && specs.HasHealthCheck(s) {
		s.HealthCheckNodePort = cmp.Or(s.HealthCheckNodePort, old.HealthCheckNodePort)
	}
}

// clearUnusedFields clears each field that the new type has no use for and that the
// update left as it was. The source ranges are not among them: the server
// refuses those instead.
func clearUnusedFields(s, old *spec) {
	loses := func(has func(*spec) bool) bool { return has(old) && !has(s) }

	if loses(specs.HasIPFamilies) && s.ClusterIP == old.ClusterIP && slices.Equal(s.ClusterIPs, old.ClusterIPs) {
		s.ClusterIP, s.ClusterIPs = "", nil
	}
	if loses(specs.HasNodePorts) && specs.NodePortsOf(old).IsSuperset(specs.NodePortsOf(s)) {
		specs.ClearNodePorts(s)
	}
	clearUnchanged(loses(specs.HasIPFamilies), &s.IPFamilies, old.IPFamilies)
	clearUnchanged(loses(specs.HasIPFamilies), &s.IPFamilyPolicy, old.IPFamilyPolicy)
	clearUnchanged(loses(specs.HasHealthCheck), &s.HealthCheckNodePort, old.HealthCheckNodePort)
	clearUnchanged(loses(specs.IsLoadBalancer), &s.AllocateLoadBalancerNodePorts, old.AllocateLoadBalancerNodePorts)
	clearUnchanged(loses(specs.IsLoadBalancer), &s.LoadBalancerClass, old.LoadBalancerClass)
	clearUnchanged(loses(specs.IsExternal), &s.ExternalTrafficPolicy, old.ExternalTrafficPolicy)
}

func clearUnchanged[T any](unused bool, value *T, old T) {
	if unused && reflect.DeepEqual(*value, old) {
		*value = *new(T)
	}
}

const mayNotChange = "may not change once set; keep the value that the Service has"

// Immutable returns the differences between s and old that no update may make.
func (c Cluster) Immutable(s, old *spec) field.ErrorList {
	return immutableChanges(s, c.asStored(*old, s))
}

func immutableChanges(s, old *spec) (errs field.ErrorList) {
	if specs.HasIPFamilies(old) && specs.HasIPFamilies(s) {
		if specs.IsHeadless(s) && old.ClusterIP == "" {
			errs = append(errs, field.Invalid(clusterIPsPath.Index(0), s.ClusterIP, mayNotChange))
		}
		for i, ip := range s.ClusterIPs[:min(len(s.ClusterIPs), len(old.ClusterIPs))] {
			if ip != old.ClusterIPs[i] {
				errs = append(errs, field.Invalid(clusterIPsPath.Index(i), ip, mayNotChange))
			}
		}
		if !specs.IsHeadless(old) && !specs.IsHeadless(s) && !eitherIsPrefix(s.IPFamilies, old.IPFamilies) {
			errs = append(errs, field.Invalid(familiesPath.Index(0), string(s.IPFamilies[0]), mayNotChange))
		}
	}
	if specs.IsLoadBalancer(old) && specs.IsLoadBalancer(s) && !ptr.Equal(s.LoadBalancerClass, old.LoadBalancerClass) {
		errs = append(errs, field.Invalid(classPath, ptr.Deref(s.LoadBalancerClass, ""), mayNotChange))
	}
	if specs.HasHealthCheck(old) && specs.HasHealthCheck(s) && old.HealthCheckNodePort != 0 && s.HealthCheckNodePort != old.HealthCheckNodePort {
		errs = append(errs, field.Forbidden(healthCheckPath, mayNotChange))
	}
	return errs
}

// eitherIsPrefix reports whether one list begins with the other.
func eitherIsPrefix[T comparable](a, b []T) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[:n], b[:n])
}
