// Package apiserver says offline what kube-apiserver answers when it is asked to create
// or update a Service: the same errors, under the same field paths. The detail of each
// error of its own reads "cause; remedy".
package apiserver

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/service/internal/specs"
)

type spec = corev1.ServiceSpec

// A Cluster has the fields of service.Validator, which describes them.
type Cluster struct {
	MinNodePort, MaxNodePort int32
	IPFamilies               []corev1.IPFamily
	ServiceRanges            []netip.Prefix
	Release                  string
}

// A Verdict is the answer to one request.
type Verdict struct {
	Errors field.ErrorList // what the stated release refuses, or else every release

	// With no stated release:
	OlderOnly field.ErrorList // what only releases before 1.36 refuse
	NewerOnly field.ErrorList // what only releases from 1.36 refuse
}

// OfOneServer is always the answer of some real server: an older one's if all would
// refuse, and otherwise a newer one's.
func (v Verdict) OfOneServer() field.ErrorList {
	if len(v.Errors) > 0 {
		return append(v.Errors, v.OlderOnly...)
	}
	return v.NewerOnly
}

// FamiliesOr returns the cluster's IP families or, if c does not know them, assumed.
func (c Cluster) FamiliesOr(assumed []corev1.IPFamily) []corev1.IPFamily {
	switch {
	case len(c.IPFamilies) > 0:
		return c.IPFamilies
	case len(c.ServiceRanges) > 0:
		return specs.FamiliesOf(c.ServiceRanges)
	}
	return assumed
}

// isBefore reports whether the release is stated, and older than 1.minor.
func (c Cluster) isBefore(minor int) bool { return !release.ParseVersion(c.Release).AtLeast(minor) }

// A review follows one request through the server.
type review struct {
	Cluster
	Verdict
	svc, old      *corev1.Service // as given and never written; old is nil on create
	spec, oldSpec *spec           // working copies, which the server's steps fill in
	afterDryRun   field.ErrorList // what only a real write is refused for
}

// Review judges the creation of svc or, with old, an update. It changes neither.
//
// It takes the server's steps in the server's order. The order shows in the verdict:
// allocation comes before validation, and a step that fails is the last.
func (c Cluster) Review(svc, old *corev1.Service) Verdict {
	c.IPFamilies = c.FamiliesOr(specs.BothFamilies)
	r := &review{Cluster: c, svc: svc, old: old}
	if svc == nil {
		r.add(field.Required(specPath, "the Service is nil; pass a Service"))
		return r.Verdict
	}
	r.spec = ptr.To(svc.Spec)
	specs.SetDefaults(r.spec)
	if c.Release != "" && release.ParseVersion(c.Release).Major != 1 {
		r.add(field.Invalid(field.NewPath("Validator", "Release"), c.Release, "is not a release of Kubernetes; give one such as 1.37"))
	}
	if old == nil {
		specs.ListClusterIP(r.spec)
	} else {
		r.oldSpec = c.asStored(old.Spec, r.spec)
		carryAllocations(r.spec, r.oldSpec)
	}
	if !r.chooseFamilies() || !r.allocateClusterIPs() || !r.allocateNodePorts() {
		return r.Verdict
	}
	if old != nil {
		clearUnusedFields(r.spec, r.oldSpec)
		r.add(immutableChanges(r.spec, r.oldSpec)...)
	}
	r.checkMeta()
	r.checkSpec()
	if len(r.Errors) == 0 {
		r.Errors = r.afterDryRun
	}
	return r.Verdict
}

func (r *review) add(errs ...*field.Error) { r.Errors = append(r.Errors, errs...) }

// addVarying adds an error that only the releases before 1.36 give, or only the others.
func (r *review) addVarying(before36 bool, err *field.Error) {
	switch {
	case r.Release == "" && before36:
		r.OlderOnly = append(r.OlderOnly, err)
	case r.Release == "":
		r.NewerOnly = append(r.NewerOnly, err)
	case r.isBefore(36) == before36:
		r.add(err)
	}
}

// addSorted adds errors that were found in the random order of a map, and have the key as their value.
func (r *review) addSorted(errs field.ErrorList) {
	slices.SortStableFunc(errs, func(a, b *field.Error) int {
		keyA, _ := a.BadValue.(string)
		keyB, _ := b.BadValue.(string)
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(keyA, keyB))
	})
	r.add(errs...)
}

// addMessages adds the answer of one of apimachinery's string validators.
func (r *review) addMessages(path *field.Path, value any, messages []string) {
	for _, m := range messages {
		r.add(field.Invalid(path, value, m))
	}
}

var (
	metaPath         = field.NewPath("metadata")
	annotationsPath  = metaPath.Child("annotations")
	specPath         = field.NewPath("spec")
	selectorPath     = specPath.Child("selector")
	portsPath        = specPath.Child("ports")
	clusterIPsPath   = specPath.Child("clusterIPs")
	familiesPath     = specPath.Child("ipFamilies")
	familyPolicyPath = specPath.Child("ipFamilyPolicy")
	healthCheckPath  = specPath.Child("healthCheckNodePort")
	classPath        = specPath.Child("loadBalancerClass")
	rangesPath       = specPath.Child("LoadBalancerSourceRanges") // the capital is the server's
)
