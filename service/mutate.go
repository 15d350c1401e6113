package service

import (
	"cmp"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Mutate edits live so that writing it makes the cluster's Service what desired
// describes, and returns what it changed. With no changes, or with an error, live
// is untouched. It is made for the callback of controller-runtime's
// CreateOrUpdate: live is the Service as read, or an empty one to be created.
//
// The type, the selector, the ports and whatever else desired sets are ours, and
// drift in them is repaired. What we set earlier and desired no longer sets is
// removed. The rest stays while the type has a use for it: cluster IPs, node
// ports, an injected class, and others' labels, annotations and settings. A port
// keeps its node port when it is renamed or renumbered.
//
// desired need not come from a builder. With ranges it then means [Only], and
// without them [Unmanaged]. A list that is there but empty never yields an open
// load balancer: that is an [ErrFailsOpen]. As in the builder, ranges of one IP
// family pin the load balancer to it: PreferDualStack is narrowed, and to require
// the other family, or to be on it already, is an ErrFailsOpen. A list that keeps
// nobody out, such as 0.0.0.0/0, pins nothing.
//
// If no update can reach desired, the error is [ErrNeedsRecreate]. If the server
// would refuse desired anyway, it is [safecfg.ErrInvalidValue], so a recreate is
// never asked for in vain.
func Mutate(live, desired *corev1.Service) ([]safecfg.Change, error) {
	return Validator{}.Mutate(live, desired)
}

// Mutate is [Mutate] for v's cluster.
func (v Validator) Mutate(live, desired *corev1.Service) ([]safecfg.Change, error) {
	if err := checkSameService(live, desired); err != nil {
		return nil, err
	}
	m, err := newMerge(live, desired)
	if err != nil {
		return nil, err
	}
	next := m.result()
	if m.statesEmptyList() && isLoadBalancer(&next.Spec) && (len(sourceRanges(next)) == 0 || m.stated == accessOnly) {
		return nil, emptyAllowList()
	}
	if m.exists && isHeadless(m.current) && isProxied(&desired.Spec) {
		// The server would accept this update, and leave the Service headless.
		return nil, v.refuse(next, desired, nil, field.ErrorList{field.Invalid(clusterIPsPath.Index(0), corev1.ClusterIPNone, immutable)})
	}

	changes := m.changes(next)
	if len(changes) == 0 {
		return nil, nil
	}
	if !m.exists {
		err = problemsOf(safecfg.ErrInvalidValue, v.Validate(next)...).Err()
	} else if errs := v.ValidateUpdate(next, live); len(errs) > 0 {
		err = v.refuse(next, desired, errs, immutableChanges(&next.Spec, v.review(next, live).oldSpec))
	}
	if err != nil {
		return nil, err
	}
	next.DeepCopyInto(live)
	return changes, nil
}

// refuse explains why an update to next fails. It asks for a recreate only if
// the new Service would be accepted: else the caller would be left with none.
func (v Validator) refuse(next, desired *corev1.Service, errs, immutable field.ErrorList) error {
	if len(immutable) == 0 {
		return problemsOf(safecfg.ErrInvalidValue, errs...).Err()
	}
	fresh := *desired
	fresh.Name = next.Name
	if errs := v.Validate(&fresh); len(errs) > 0 {
		return problemsOf(safecfg.ErrInvalidValue, errs...).Err()
	}
	return problemsOf(ErrNeedsRecreate, immutable...).Err()
}

func checkSameService(live, desired *corev1.Service) error {
	if live == nil || desired == nil {
		return problem.New(safecfg.ErrInvalidValue, "", "a Service is nil", "pass an empty Service as the live one to create it")
	}
	check := func(path, have, want string) error {
		if cmp.Or(have, want) == cmp.Or(want, have) {
			return nil
		}
		return problem.New(safecfg.ErrInvalidValue, path, "the live Service has "+have+" and the desired one "+want, "read the Service that desired names")
	}
	return errors.Join(check("metadata.name", live.Name, desired.Name), check("metadata.namespace", live.Namespace, desired.Namespace))
}
