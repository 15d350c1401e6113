package service

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// asStored returns old as the server would hold it. If old was never stored, the
// server's choices for it are unknown, and are taken to be those that suit next.
func (v Validator) asStored(old spec, next *spec) *spec {
	s := &old
	setDefaults(s)
	if isExternalName(s) {
		listClusterIP(s)
		return s
	}
	s.IPFamilyPolicy = ptr.To(familyPolicy(s))
	if s.ClusterIP == "" && !isHeadless(next) {
		s.ClusterIP = next.ClusterIP
	}
	listClusterIP(s)
	if len(s.IPFamilies) == 0 && s.ClusterIP != "" {
		v.completeFamilies(s)
	}
	return s
}

// carryAllocations fills in what an update left out and the server had allocated.
func carryAllocations(s, old *spec) {
	keepsIPs := hasIPFamilies(old) && hasIPFamilies(s)
	if keepsIPs {
		s.ClusterIP = cmp.Or(s.ClusterIP, old.ClusterIP)
	}
	if len(s.ClusterIPs) == 0 && (keepsIPs || s.ClusterIP == old.ClusterIP) {
		s.ClusterIPs = old.ClusterIPs
	}
	// For a client that knows only clusterIP, clusterIPs follows it.
	if s.ClusterIP != old.ClusterIP && slices.Equal(s.ClusterIPs, old.ClusterIPs) {
		s.ClusterIPs = nil
		listClusterIP(s)
	}

	if allocatesNodePorts(old) && allocatesNodePorts(s) {
		byName := make(map[string]int32, len(old.Ports))
		for _, p := range old.Ports {
			byName[p.Name] = p.NodePort
		}
		named := nodePortsOf(s)
		for i := range s.Ports {
			if p := &s.Ports[i]; p.NodePort == 0 && !named.Has(byName[p.Name]) {
				p.NodePort = byName[p.Name]
			}
		}
	}
	if hasHealthCheck(old) && hasHealthCheck(s) {
		s.HealthCheckNodePort = cmp.Or(s.HealthCheckNodePort, old.HealthCheckNodePort)
	}
}

// clearUnusedFields clears each field that the new type has no use for and that the
// update left as it was. The source ranges are not among them: the server
// refuses those instead.
func clearUnusedFields(s, old *spec) {
	loses := func(has func(*spec) bool) bool { return has(old) && !has(s) }

	if loses(hasIPFamilies) && s.ClusterIP == old.ClusterIP && slices.Equal(s.ClusterIPs, old.ClusterIPs) {
		s.ClusterIP, s.ClusterIPs = "", nil
	}
	if loses(hasNodePorts) && nodePortsOf(old).IsSuperset(nodePortsOf(s)) {
		clearNodePorts(s)
	}
	cleared := []string{"ipFamilies", "ipFamilyPolicy", "healthCheckNodePort", "allocateLoadBalancerNodePorts", "loadBalancerClass", "externalTrafficPolicy"}
	for _, f := range specFields {
		if slices.Contains(cleared, f.name) && loses(f.appliesTo) && f.equal(s, old) {
			f.copy(s, &spec{})
		}
	}
}

const mayNotChange = "may not change once set; keep the value that the Service has"

// immutableChanges returns the differences from old that no update may make.
func immutableChanges(s, old *spec) field.ErrorList {
	var errs field.ErrorList
	if hasIPFamilies(old) && hasIPFamilies(s) {
		if isHeadless(s) && old.ClusterIP == "" {
			errs = append(errs, field.Invalid(clusterIPsPath.Index(0), s.ClusterIP, mayNotChange))
		}
		for i, ip := range s.ClusterIPs[:min(len(s.ClusterIPs), len(old.ClusterIPs))] {
			if ip != old.ClusterIPs[i] {
				errs = append(errs, field.Invalid(clusterIPsPath.Index(i), ip, mayNotChange))
			}
		}
		if !isHeadless(old) && !isHeadless(s) && !eitherIsPrefix(s.IPFamilies, old.IPFamilies) {
			errs = append(errs, field.Invalid(familiesPath.Index(0), string(s.IPFamilies[0]), mayNotChange))
		}
	}
	if isLoadBalancer(old) && isLoadBalancer(s) && !ptr.Equal(s.LoadBalancerClass, old.LoadBalancerClass) {
		errs = append(errs, field.Invalid(classPath, ptr.Deref(s.LoadBalancerClass, ""), mayNotChange))
	}
	if hasHealthCheck(old) && hasHealthCheck(s) && old.HealthCheckNodePort != 0 && s.HealthCheckNodePort != old.HealthCheckNodePort {
		errs = append(errs, field.Forbidden(healthCheckPath, mayNotChange))
	}
	return errs
}
