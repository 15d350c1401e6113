package service

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// Mutate edits live so that writing it makes the cluster's Service what desired
// describes, and returns what it changed. With no changes, or with an error, live
// is untouched. It is made for the callback of controller-runtime's
// CreateOrUpdate: live is the Service as read, or an empty one to be created.
//
// Whatever desired sets is ours, and drift in it is repaired. What we alone set
// earlier and desired no longer sets is removed. The rest stays while the type has
// a use for it: cluster IPs, node ports, and others' ports, keys and settings. A
// port keeps its node port when it is renamed or renumbered. A value that differs
// from another owner's is an [ErrConflict].
//
// desired need not come from a builder. With ranges it then means [Only], and
// without them [Unmanaged]. With neither a type nor ports, it leaves the type as it
// is. A result with a way around its allow-list is an [ErrFailsOpen], and one that
// lets more clients in only because desired is silent is an [ErrWidensAccess].
//
// If no update can reach desired, the error is [ErrNeedsRecreate], but only if a
// new Service would be accepted and be no more open than the live one.
func Mutate(live, desired *corev1.Service) ([]safecfg.Change, error) {
	return new(Mutator).Mutate(live, desired)
}

// Mutate is [Mutate] for v's cluster.
func (v Validator) Mutate(live, desired *corev1.Service) ([]safecfg.Change, error) {
	return (&Mutator{Validator: v}).Mutate(live, desired)
}

// A Mutator is a call of [Mutate] with settings and warnings. The zero Mutator is
// ready to use. Make one for each reconcile.
type Mutator struct {
	// Owner tells us from the other programs that share the Service. Empty means the
	// path of the program's main package. Two controllers in one program need a name
	// each, and create the Service through Mutate too.
	Owner string

	Absent    Absent
	Validator Validator // the cluster

	allowed  []safecfg.Code
	warnings problem.List
}

// Absent names what a Service must not have, whoever set it. It is for taking over
// a Service from code that kept no record of what it set.
type Absent struct {
	Labels, Annotations, Finalizers []string
	Ports                           []Port   // by Port and Protocol
	Fields                          []string // of the spec, such as externalIPs
}

func (a Absent) addTo(fields *fieldSet) (problems problem.List) {
	keys := append(metaKeys(a.Labels, a.Annotations, a.Finalizers), a.Fields...)
	for _, p := range a.Ports {
		keys = append(keys, portKey(port{Port: p.Port, Protocol: p.Protocol}))
	}
	for _, name := range a.Fields {
		if !slices.ContainsFunc(specFields, func(f specField) bool { return f.name == name && f.lifetime == optional }) {
			problems.Add(problem.New(safecfg.ErrInvalidValue, pathOf(name), "this is not a field that can be absent",
				"name an optional one, as a manifest spells it; to remove an allow-list, use Everyone()"))
		}
	}
	for _, key := range keys {
		if fields.sets(key) {
			problems.Add(problem.New(safecfg.ErrInvalidValue, pathOf(key), "it is both set and stated to be absent", "drop one of the two"))
		} else if i, found := slices.BinarySearch(*fields, key+"="+absent); !found {
			*fields = slices.Insert(*fields, i, key+"="+absent)
		}
	}
	return problems
}

// Allow makes the errors of these codes warnings. With [ErrConflict], it takes the
// fields in question from their owners.
func (mu *Mutator) Allow(codes ...safecfg.Code) { mu.allowed = append(mu.allowed, codes...) }

// Warnings returns the warnings about what the last Mutate changed, and the errors
// that it was allowed.
func (mu *Mutator) Warnings() []safecfg.Problem { return mu.warnings }

// Mutate is [Mutate] with the Mutator's settings.
func (mu *Mutator) Mutate(live, desired *corev1.Service) ([]safecfg.Change, error) {
	mu.warnings = nil
	if err := checkSameService(live, desired); err != nil {
		return nil, err
	}
	m := mu.newMerge(apiserver.Cluster(mu.Validator), live, desired)
	next := m.result()
	if err := m.problems.Allow(mu.allowed).Err(); err != nil {
		return nil, err
	}
	changes := changesBetween(&m.live, next)
	if immutable := m.check(next, changes); len(immutable) > 0 {
		m.problems.Add(mu.checkRecreate(m, desired, immutable)...)
	}
	problems := m.problems.Allow(mu.allowed)
	if err := problems.Err(); err != nil || len(changes) == 0 {
		return nil, err
	}
	mu.warnings = problems
	next.DeepCopyInto(live)
	return changes, nil
}

// check adds the problems of next and marks the changes that widen access, unless
// there are some that no update can make.
func (m *merge) check(next *corev1.Service, changes []safecfg.Change) (immutable field.ErrorList) {
	if specs.IsHeadless(&m.live.Spec) && specs.IsProxied(&m.desired.Spec) {
		// The server would accept this update, and leave the Service headless.
		return field.ErrorList{field.Invalid(field.NewPath("spec", "clusterIPs").Index(0), corev1.ClusterIPNone, "may not change once set")}
	}
	var errs field.ErrorList
	if !m.exists {
		errs = m.cluster.Review(next, nil).OfOneServer()
	} else if len(changes) > 0 {
		errs, immutable = m.cluster.Review(next, &m.live).OfOneServer(), m.cluster.Immutable(&next.Spec, &m.live.Spec)
		if len(errs) > 0 && len(immutable) > 0 {
			return immutable
		}
	}
	m.problems.Add(m.gaps(next)...)
	m.problems.Add(problemsOf(safecfg.ErrInvalidValue, errs...)...)
	if len(changes) > 0 {
		wider, unasked := m.widenings(next)
		m.problems.Add(slices.Concat(checkUTF8(m.desired.Annotations), unasked)...)
		for i, c := range changes {
			changes[i].WidensAccess = m.exists && wider[c.Path]
		}
	}
	return nil
}

// checkRecreate asks for a recreate only if that is safe: else the caller would be
// left with no Service, or with an open one.
func (mu *Mutator) checkRecreate(m *merge, desired *corev1.Service, immutable field.ErrorList) problem.List {
	var errs problem.List
	for _, families := range possibleFamilies(&m.live.Spec) {
		cluster := m.cluster
		cluster.IPFamilies = cluster.FamiliesOr(families)
		fresh := mu.newMerge(cluster, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: m.live.Name}}, desired)
		created := fresh.result()
		fresh.check(created, changesBetween(&fresh.live, created))
		_, unasked := m.widenings(created)
		errs.Add(slices.Concat(fresh.problems, unasked).Allow(mu.allowed).Only(safecfg.Error).Since(errs)...)
	}
	code, remedy := ErrNeedsRecreate, "keep the value, or try the new Service under another name with a server-side dry run, then save the old one and delete it"
	if len(errs) > 0 {
		code, remedy = safecfg.ErrInvalidValue, "keep the value, as a new Service would have the faults above; if they are about IP families, tell the Validator which the cluster has"
	}
	for _, p := range problemsOf(code, immutable...) {
		p.Remedy = remedy
		errs.Add(p)
	}
	return errs
}

// possibleFamilies returns each least set of IP families that the cluster of a live
// Service may have.
func possibleFamilies(s *spec) [][]corev1.IPFamily {
	if specs.TakesAnyFamily(s) && len(s.IPFamilies) > 0 {
		return [][]corev1.IPFamily{{corev1.IPv4Protocol}, {corev1.IPv6Protocol}}
	}
	return [][]corev1.IPFamily{s.IPFamilies}
}

func checkSameService(live, desired *corev1.Service) error {
	if live == nil || desired == nil {
		return problem.New(safecfg.ErrInvalidValue, "", "a Service is nil", "pass an empty Service as the live one to create it")
	}
	var problems problem.List
	check := func(path, have, want string) {
		if cmp.Or(have, want) != cmp.Or(want, have) {
			problems.Add(problem.New(safecfg.ErrInvalidValue, path, "the live Service has "+have+" and the desired one "+want, "read the Service that desired names"))
		}
	}
	check("metadata.name", live.Name, desired.Name)
	check("metadata.namespace", live.Namespace, desired.Namespace)
	return problems.Err()
}
