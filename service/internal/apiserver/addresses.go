package apiserver

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg/service/internal/specs"
)

func (r *review) checkClusterIPs() {
	s := r.spec
	ips := s.ClusterIPs
	if len(ips) == 0 && s.ClusterIP != "" {
		r.add(field.Required(clusterIPsPath, "`clusterIP` is set; repeat it here"))
	} else if len(ips) > 0 && (s.ClusterIP == "" || ips[0] != s.ClusterIP) {
		r.add(field.Invalid(clusterIPsPath, ips, "does not begin with `clusterIP`; set `clusterIP` to the first entry"))
	}
	families := map[corev1.IPFamily]bool{}
	for i, family := range s.IPFamilies {
		checkOneOf(r, "spec.ipFamilies["+strconv.Itoa(i)+"]", family, corev1.IPv4Protocol, corev1.IPv6Protocol)
		if seenBefore(families, family) {
			r.add(field.Duplicate(familiesPath.Index(i), string(family)))
		}
	}
	checkOneOf(r, "spec.ipFamilyPolicy", *s.IPFamilyPolicy,
		corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if len(ips) > 2 {
		r.add(field.Invalid(clusterIPsPath, ips, "has more than two entries; give one address for each IP family"))
	}

	before := len(r.Errors)
	stored := sets.New(r.mayKeep().ClusterIPs...)
	for i, ip := range ips {
		if i > 0 || ip != corev1.ClusterIPNone {
			r.checkIP(clusterIPsPath.Index(i), ip, stored)
		} else if len(ips) > 1 {
			r.add(field.Invalid(clusterIPsPath, ips, "a headless Service has no addresses; let 'None' stand alone"))
		}
	}
	if len(r.Errors) > before || len(ips) == 0 || ips[0] == corev1.ClusterIPNone {
		return
	}

	dual, err := netutils.IsDualStackIPStrings(ips)
	if err != nil { // a stored None has moved to the second place
		r.add(field.InternalError(clusterIPsPath, err))
	}
	if len(ips) > 1 && !dual {
		r.add(field.Invalid(clusterIPsPath, ips, "has addresses of the same family; give one for each IP family"))
	}
	for i, ip := range ips[:min(len(ips), len(s.IPFamilies))] {
		if want := s.IPFamilies[i]; want == specs.OtherFamily(specs.FamilyOf(ip)) || ip == corev1.ClusterIPNone {
			r.add(field.Invalid(clusterIPsPath.Index(i), ip, fmt.Sprintf("`ipFamilies[%d]` is %s; make the two agree", i, want)))
		}
	}
}

func (r *review) checkExternalIPs() {
	stored := sets.New(r.mayKeep().ExternalIPs...)
	for i, text := range r.spec.ExternalIPs {
		path := specPath.Child("externalIPs").Index(i)
		if !r.checkIP(path, text, stored) {
			continue
		}
		if ip := netutils.ParseIPSloppy(text); ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() {
			r.add(field.Invalid(path, text, "is an unspecified, loopback or link-local address; use one that clients can route to"))
		}
	}
}

// checkSourceRanges looks at the annotation only where the field is empty.
func (r *review) checkSourceRanges() {
	list, annotated := r.svc.Annotations[specs.RangesAnnotation]
	inField, path := len(r.spec.LoadBalancerSourceRanges) > 0, rangesPath
	if !inField {
		path = annotationsPath.Key(specs.RangesAnnotation)
	}
	if (inField || annotated) && !specs.IsLoadBalancer(r.spec) {
		r.add(field.Forbidden(path, onlyLoadBalancer))
	}
	stored := sets.New(strings.Fields(strings.Join(r.mayKeep().LoadBalancerSourceRanges, " "))...) // less their padding
	for i, text := range specs.SourceRanges(r.svc) {
		text = strings.TrimSpace(text)
		switch _, plain := specs.PlainRange(text); {
		case plain:
		case inField && !stored.Has(text):
			r.addBadRange(path.Index(i), text)
		case !inField && (r.old == nil || r.old.Annotations[specs.RangesAnnotation] != list):
			r.addBadRange(path, text)
		}
	}
}

// mayKeep returns the spec whose addresses an update may keep, however they are spelled.
func (r *review) mayKeep() spec {
	if r.old == nil || r.isBefore(33) {
		return spec{}
	}
	return r.old.Spec
}

// checkIP reports whether some server reads text as an address.
func (r *review) checkIP(path *field.Path, text string, stored sets.Set[string]) bool {
	strict := validation.IsValidIPForLegacyField(path, text, true, nil)
	if len(strict) == 0 || stored.Has(text) {
		return true
	}
	ip := netutils.ParseIPSloppy(text)
	if ip == nil {
		r.add(strict...)
		return false
	}
	r.addVarying(false, field.Invalid(path, text, strict[0].Detail+", as of Kubernetes 1.36; write "+ip.String()))
	return r.Release == "" || r.isBefore(36)
}

// addBadRange adds the error for a range that is not plain.
func (r *review) addBadRange(path *field.Path, text string) {
	cause, remedy := specs.ExplainRange(text)
	if len(validation.IsValidCIDRForLegacyField(path, text, false, nil)) == 0 {
		r.addVarying(false, field.Invalid(path, text, cause+", which is refused as of Kubernetes 1.36; "+remedy))
	} else {
		r.add(field.Invalid(path, text, cause+"; "+remedy))
	}
}
