package service

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/internal/release"
)

// Validate returns the errors with which kube-apiserver would refuse to create
// svc, under the server's own field paths. svc may be undefaulted or live, and
// is left unchanged.
//
// To say what the cluster is like, use a [Validator]. Neither can know what other
// Services hold, or what a webhook would say.
//
// Where releases of the server disagree, Validate refuses only what can be
// spelled so that all accept it. So it refuses the range 10.0.0.1/8, as
// Kubernetes 1.36 does, and accepts a name that begins with a digit, which
// earlier releases do not.
func Validate(svc *corev1.Service) field.ErrorList { return Validator{}.Validate(svc) }

// ValidateUpdate returns the errors with which kube-apiserver would refuse to
// replace old with updated. As on the server, updated may leave out allocated
// values, and keep a legacy spelling that old has. Otherwise it is like
// [Validate].
func ValidateUpdate(updated, old *corev1.Service) field.ErrorList {
	return Validator{}.ValidateUpdate(updated, old)
}

// A Validator judges Services for one cluster. The zero Validator assumes both IP
// families, any cluster IP, the default node ports and no particular release.
type Validator struct {
	MinNodePort int32 // the first node port; 0 means 30000
	MaxNodePort int32 // the last node port; 0 means 32767

	IPFamilies    []corev1.IPFamily // the primary first; empty means those of ServiceRanges
	ServiceRanges []netip.Prefix    // as in --service-cluster-ip-range
	Release       string            // of kube-apiserver, as in "1.37" or "v1.37.2"
}

// Validate is [Validate] for v's cluster.
func (v Validator) Validate(svc *corev1.Service) field.ErrorList {
	return v.review(svc, nil).verdict()
}

// ValidateUpdate is [ValidateUpdate] for v's cluster.
func (v Validator) ValidateUpdate(updated, old *corev1.Service) field.ErrorList {
	return v.review(updated, old).verdict()
}

// familiesOr returns the cluster's IP families or, if v does not know them, assumed.
func (v Validator) familiesOr(assumed []corev1.IPFamily) []corev1.IPFamily {
	switch {
	case len(v.IPFamilies) > 0:
		return v.IPFamilies
	case len(v.ServiceRanges) > 0:
		return familiesOf(v.ServiceRanges)
	}
	return assumed
}

// isBefore reports whether the release is stated, and older than 1.minor.
func (v Validator) isBefore(minor int) bool { return !release.ParseVersion(v.Release).AtLeast(minor) }

// A review follows one request through the server.
type review struct {
	Validator
	svc, old      *corev1.Service // as given and never written; old is nil on create
	spec, oldSpec *spec           // working copies, which the server's steps fill in

	errs        field.ErrorList // what the stated release refuses, or else every release
	afterDryRun field.ErrorList // what only a real write is refused for

	// With no stated release:
	newerOnly field.ErrorList // what only releases from 1.36 refuse
	olderOnly field.ErrorList // what only releases before 1.36 refuse
}

// review takes the server's steps in the server's order. The order shows in the
// verdict: allocation comes before validation, and a step that fails is the last.
func (v Validator) review(svc, old *corev1.Service) *review {
	v.IPFamilies = v.familiesOr(bothFamilies)
	r := &review{Validator: v, svc: svc, old: old}
	if svc == nil {
		r.add(field.Required(specPath, "the Service is nil; pass a Service"))
		return r
	}
	r.spec = ptr.To(svc.Spec)
	setDefaults(r.spec)
	if v.Release != "" && release.ParseVersion(v.Release).Major != 1 {
		r.add(field.Invalid(field.NewPath("Validator", "Release"), v.Release, "is not a release of Kubernetes; give one such as 1.37"))
	}
	if old == nil {
		listClusterIP(r.spec)
	} else {
		r.oldSpec = v.asStored(old.Spec, r.spec)
		carryAllocations(r.spec, r.oldSpec)
	}
	if !r.chooseFamilies() || !r.allocateClusterIPs() || !r.allocateNodePorts() {
		return r
	}
	if old != nil {
		clearUnusedFields(r.spec, r.oldSpec)
		r.add(immutableChanges(r.spec, r.oldSpec)...)
	}
	r.checkMeta()
	r.checkSpec()
	if len(r.errs) == 0 {
		r.errs = r.afterDryRun
	}
	return r
}

func (r *review) add(errs ...*field.Error) { r.errs = append(r.errs, errs...) }

// addVarying adds an error that only the releases before 1.36 give, or only the others.
func (r *review) addVarying(before36 bool, err *field.Error) {
	switch {
	case r.Release == "" && before36:
		r.olderOnly = append(r.olderOnly, err)
	case r.Release == "":
		r.newerOnly = append(r.newerOnly, err)
	case r.isBefore(36) == before36:
		r.add(err)
	}
}

// addSorted adds errors that were found in the random order of a map.
func (r *review) addSorted(errs field.ErrorList) {
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	r.add(errs...)
}

// addMessages adds the answer of one of apimachinery's string validators.
func (r *review) addMessages(path *field.Path, value any, messages []string) {
	for _, m := range messages {
		r.add(field.Invalid(path, value, m))
	}
}

// verdict is always the answer of some real server: an older one's if all would
// refuse, and otherwise a newer one's.
func (r *review) verdict() field.ErrorList {
	if len(r.errs) > 0 {
		return append(r.errs, r.olderOnly...)
	}
	return r.newerOnly
}

var (
	metaPath         = field.NewPath("metadata")
	annotationsPath  = metaPath.Child("annotations")
	specPath         = field.NewPath("spec")
	portsPath        = specPath.Child("ports")
	clusterIPsPath   = specPath.Child("clusterIPs")
	familiesPath     = specPath.Child("ipFamilies")
	familyPolicyPath = specPath.Child("ipFamilyPolicy")
	healthCheckPath  = specPath.Child("healthCheckNodePort")
	classPath        = specPath.Child("loadBalancerClass")
	rangesPath       = specPath.Child("LoadBalancerSourceRanges") // the capital is the server's
)
