package service

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg/service/internal/apiserver"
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
	return apiserver.Cluster(v).Review(svc, nil).OfOneServer()
}

// ValidateUpdate is [ValidateUpdate] for v's cluster.
func (v Validator) ValidateUpdate(updated, old *corev1.Service) field.ErrorList {
	return apiserver.Cluster(v).Review(updated, old).OfOneServer()
}
