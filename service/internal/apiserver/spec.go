package apiserver

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg/service/internal/specs"
)

const (
	onlyLoadBalancer = "may only be used when `type` is 'LoadBalancer'; remove it, or change the type"
	notExternalName  = "may not be used when `type` is 'ExternalName'; remove it, or change the type"

	maxAffinitySeconds = 24 * 60 * 60
)

func (r *review) checkSpec() {
	s := r.spec
	checkOneOf(r, "spec.type", s.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	if specs.IsExternalName(s) {
		r.checkExternalName()
	} else {
		r.checkClusterIPs()
	}
	if specs.HasNodePorts(s) && specs.IsHeadless(s) {
		r.add(field.Invalid(clusterIPsPath.Index(0), s.ClusterIP, "a "+string(s.Type)+" Service cannot be headless; remove `clusterIP`, or use type ClusterIP"))
	}
	r.checkPorts()
	r.checkLabels(s.Selector, selectorPath)
	r.checkExternalIPs()
	r.checkSourceRanges()
	r.checkLoadBalancer()
	r.checkRouting()
	r.checkExternalTraffic()
}

func checkOneOf[T ~string](r *review, path string, value T, supported ...T) {
	if !slices.Contains(supported, value) {
		r.add(field.NotSupported(field.NewPath(path), string(value), supported))
	}
}

func (r *review) checkExternalName() {
	s := r.spec
	if len(s.ClusterIPs) > 0 {
		r.add(field.Forbidden(clusterIPsPath, notExternalName))
	}
	if len(s.IPFamilies) > 0 {
		r.add(field.Forbidden(familiesPath, notExternalName))
	}
	if s.IPFamilyPolicy != nil {
		r.add(field.Forbidden(familyPolicyPath, notExternalName))
	}
	path := specPath.Child("externalName")
	if host := strings.TrimSuffix(s.ExternalName, "."); host == "" {
		r.add(field.Required(path, "an ExternalName Service is an alias; give the DNS name that it stands for"))
	} else {
		r.addMessages(path, host, validation.IsDNS1123Subdomain(host))
	}
}

func (r *review) checkLoadBalancer() {
	s := r.spec
	if s.AllocateLoadBalancerNodePorts != nil && !specs.IsLoadBalancer(s) {
		r.add(field.Forbidden(specPath.Child("allocateLoadBalancerNodePorts"), onlyLoadBalancer))
	}
	switch class := s.LoadBalancerClass; {
	case class == nil:
	case specs.IsLoadBalancer(s):
		r.addMessages(classPath, *class, validation.IsQualifiedName(*class))
	default:
		r.add(field.Forbidden(classPath, onlyLoadBalancer))
	}
}

func (r *review) checkRouting() {
	s := r.spec
	checkOneOf(r, "spec.sessionAffinity", s.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone)
	if s.SessionAffinity == corev1.ServiceAffinityClientIP {
		seconds := *specs.AffinityTimeout(s.SessionAffinityConfig)
		r.addMessages(specPath.Child("sessionAffinityConfig", "clientIP", "timeoutSeconds"), seconds,
			validation.IsInRange(int(seconds), 1, maxAffinitySeconds))
	}
	if s.InternalTrafficPolicy != nil {
		checkOneOf(r, "spec.internalTrafficPolicy", *s.InternalTrafficPolicy,
			corev1.ServiceInternalTrafficPolicyCluster, corev1.ServiceInternalTrafficPolicyLocal)
	}
	if s.TrafficDistribution != nil {
		supported := []string{"PreferClose", "PreferSameZone", "PreferSameNode"}
		if r.isBefore(34) {
			supported = supported[:1]
		}
		checkOneOf(r, "spec.trafficDistribution", *s.TrafficDistribution, supported...)
	}
}

func (r *review) checkExternalTraffic() {
	s := r.spec
	const path = "spec.externalTrafficPolicy"
	if specs.IsExternal(s) {
		checkOneOf(r, path, s.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster, corev1.ServiceExternalTrafficPolicyLocal)
	} else if s.ExternalTrafficPolicy != "" {
		r.add(field.Invalid(field.NewPath(path), string(s.ExternalTrafficPolicy),
			"no external traffic reaches this Service; remove the policy, or use NodePort, LoadBalancer or external IPs"))
	}
	switch port := s.HealthCheckNodePort; {
	case port == 0:
	case specs.HasHealthCheck(s):
		r.addMessages(healthCheckPath, port, validation.IsValidPortNum(int(port)))
	default:
		r.add(field.Invalid(healthCheckPath, port, "only a LoadBalancer whose `externalTrafficPolicy` is 'Local' has one; remove it"))
	}
}
