package service

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Marshal returns svc as a YAML manifest: sorted, with no status and none of the
// metadata that the server writes, and with text quoted wherever some YAML reader
// would take it for something else. It refuses a Service that [Validate] would,
// whatever the cluster's range of node ports.
//
// The ownership record is left out, so applying the manifest disturbs no owner, and
// [Mutate] keeps what it set. It also serves as the patch of a server-side apply.
func Marshal(svc *corev1.Service) ([]byte, error) {
	if err := problemsOf(safecfg.ErrInvalidValue, Validator{MinNodePort: 1, MaxNodePort: math.MaxUint16}.Validate(svc)...).Err(); err != nil {
		return nil, err
	}
	clean := &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{
			Name: svc.Name, GenerateName: svc.GenerateName, Namespace: svc.Namespace,
			Labels: svc.Labels, Annotations: maps.Clone(svc.Annotations),
			OwnerReferences: svc.OwnerReferences, Finalizers: svc.Finalizers,
		},
		Spec: svc.Spec,
	}
	delete(clean.Annotations, RecordAnnotation)
	clean.Spec.Ports = slices.Clone(svc.Spec.Ports)
	setTargets(clean.Spec.Ports)
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(clean)
	delete(object, "status")
	unstructured.RemoveNestedField(object, "metadata", "creationTimestamp")
	value, encodeErr := schema.Encode(object)
	if err := errors.Join(err, encodeErr); err != nil {
		return nil, fmt.Errorf("encoding the Service: %w", err)
	}
	return yamledit.Marshal(value, yamledit.Kubernetes())
}
