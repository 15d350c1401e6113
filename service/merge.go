package service

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A merge works out what a live Service should become. It writes to neither
// Service, and its result shares memory with both.
type merge struct {
	cluster Validator
	live    *corev1.Service
	desired corev1.Service // a shallow copy
	exists  bool           // live is not one that has yet to be created
	current *spec          // live's spec, with the server's defaults if it exists

	owner    string
	access   accessMode       // in effect
	list     allowList        // desired's
	wanted   entry            // what we set now
	owned    fieldSet         // what we set earlier
	others   map[string]entry // by owner
	recorded bool             // live's record has wanted already
	problems problem.List
}

func (mu *Mutator) newMerge(cluster Validator, live, desired *corev1.Service) *merge {
	m := &merge{cluster: cluster, live: live, desired: *desired, current: &live.Spec, owner: cmp.Or(mu.Owner, defaultOwner())}
	if m.exists = live.ResourceVersion != "" || statesType(&live.Spec); m.exists {
		m.current = withDefaults(live.Spec)
		listClusterIP(m.current)
	}

	owners, problems := readRecord(desired, m.owner)
	for _, p := range problems {
		p.Severity = safecfg.Error // it may have said that there must be an allow-list
		m.problems.Add(p)
	}
	for owner, e := range owners {
		if owner == m.owner || len(owners) == 1 { // Build may have run under another name
			m.wanted = e
		}
	}
	m.readDesired(mu.Absent)

	// Most reconciles find the record that Build wrote, and need not parse it again.
	text, hasRecord := live.Annotations[RecordAnnotation]
	if text != desired.Annotations[RecordAnnotation] || !owners[m.owner].equal(m.wanted) {
		owners, problems = readRecord(live, m.owner)
		m.problems.Add(problems...)
	}
	m.owned, m.recorded = owners[m.owner].Fields, owners[m.owner].equal(m.wanted)
	if !hasRecord && statesType(&desired.Spec) && !hasOtherWriter(live) {
		m.owned.addSelectorAndPorts(&live.Spec) // the program's earlier code made it
		slices.Sort(m.owned)
	}
	delete(owners, m.owner)
	m.others = owners
	return m
}

// readDesired settles the access mode and what we want. The fields in desired's
// own record do not count, as it may have been edited since Build.
func (m *merge) readDesired(unwanted Absent) {
	s := &m.desired.Spec
	switch {
	case len(sourceRanges(&m.desired)) > 0:
		m.access = accessOnly
	case m.wanted.Access == accessEveryone:
		m.access = accessEveryone
	default:
		m.access = accessUnmanaged
	}
	if stated := m.wanted.Families; stated != nil && isSingleStack(s) && len(s.IPFamilies) == 1 {
		s.IPFamilyPolicy, s.IPFamilies = stated.Policy, stated.Order // the builder chose without seeing live
	}
	keys, problems := unwanted.keys()
	m.list = allowListOf(&m.desired)
	m.wanted.Fields = wantedFields(&m.desired, m.list, m.access)
	for _, key := range keys {
		if m.wanted.Fields.sets(key) {
			problems.Add(problem.New(safecfg.ErrInvalidValue, pathOf(key), "it is both set and stated to be absent", "drop one of the two"))
		}
		m.wanted.Fields.addAbsent(key)
	}
	m.problems.Add(problems...)

	if m.exists && !statesType(s) {
		s.Type, s.ExternalName = m.current.Type, m.current.ExternalName
		if isHeadless(m.current) {
			s.ClusterIP = corev1.ClusterIPNone
		}
	}
}

// wantedFields returns what the owner of svc asks for.
func wantedFields(svc *corev1.Service, list allowList, access accessMode) fieldSet {
	fields := fieldsOf(svc, list)
	if access == accessEveryone && isLoadBalancer(&svc.Spec) {
		fields.addAbsent(rangesKey)
	}
	return fields
}

// stored returns the live Service with the server's defaults.
func (m *merge) stored() *corev1.Service {
	return &corev1.Service{ObjectMeta: m.live.ObjectMeta, Spec: *m.current}
}

func (m *merge) result() *corev1.Service {
	m.respellRanges()
	m.pinDesired()
	next := *m.live
	m.mergeSpec(&next.Spec)
	m.mergeMeta(&next.ObjectMeta, isLoadBalancer(&next.Spec))
	if m.othersSet(rangesKey) && slices.Equal(allowListOf(m.live), allowListOf(&next)) {
		next.Spec.LoadBalancerSourceRanges = m.current.LoadBalancerSourceRanges // or two spellings would take turns
	}
	conflicts := m.takeFromOthers(&next)
	m.problems.Add(conflicts...)
	if !m.recorded || len(conflicts) > 0 {
		owners := map[string]entry{m.owner: m.wanted}
		maps.Copy(owners, m.others)
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, RecordAnnotation, encodeRecord(owners, m.live.Annotations[RecordAnnotation]))
	}
	return &next
}

// respellRanges lets desired repeat, under a legacy spelling such as 192.0.2.7/24, a
// range that is in force. Servers take such a spelling only where they have it already.
func (m *merge) respellRanges() {
	texts := &m.desired.Spec.LoadBalancerSourceRanges
	if slices.Equal(*texts, m.current.LoadBalancerSourceRanges) {
		return
	}
	stored, inForce := sets.New(m.current.LoadBalancerSourceRanges...), sets.New(Ranges(m.live)...)
	*texts = slices.Clone(*texts)
	for i, text := range *texts {
		if p, _ := serverRange(text); inForce.Has(p) && !stored.Has(text) {
			(*texts)[i] = p.String()
		}
	}
}

func (m *merge) mergeSpec(s *spec) {
	*s = m.desired.Spec
	s.Type = cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
	for i := range specFields {
		if f := &specFields[i]; f.isSet(m.current) && !f.isSet(s) && m.keeps(f, s) {
			f.copy(s, m.current)
		}
	}
	if isExternalName(s) {
		s.InternalTrafficPolicy = nil // the server accepts it, and never returns it
	}
	if m.exists {
		setDefaults(s)
		m.mergeFamilies(s)
		m.mergePorts(s)
	}
}

// keeps reports whether the live value of f outlasts desired's silence on it.
func (m *merge) keeps(f *specField, next *spec) bool {
	switch f.lifetime {
	case optional:
		// A setting that the old type ignored too is not ours to tidy.
		return (f.appliesTo(next) || !f.appliesTo(m.current)) && !m.removes(f.name)
	case allocated:
		return f.appliesTo(next) && f.appliesTo(m.current)
	case byAccess:
		return f.appliesTo(next) && m.access == accessUnmanaged
	default:
		return false
	}
}

// mergeFamilies makes the cluster IPs, the families and their policy agree, as
// some came from each Service.
func (m *merge) mergeFamilies(s *spec) {
	want, current := &m.desired.Spec, m.current
	if isExternalName(s) || isExternalName(current) {
		return
	}
	if want.ClusterIP != "" && len(want.ClusterIPs) == 0 && want.ClusterIP != current.ClusterIP {
		s.ClusterIPs = []string{want.ClusterIP}
	}
	if want.IPFamilyPolicy == nil && current.IPFamilyPolicy != nil {
		// The server would keep the old policy. That is right only if someone else
		// chose it, and desired does not ask for one family.
		theirs := s.IPFamilyPolicy != nil && *s.IPFamilyPolicy != defaultFamilyPolicy(current)
		if !theirs || len(want.IPFamilies) == 1 {
			s.IPFamilyPolicy = ptr.To(defaultFamilyPolicy(s))
		}
	}

	if isSingleStack(s) {
		s.ClusterIPs = s.ClusterIPs[:min(len(s.ClusterIPs), max(len(want.ClusterIPs), 1))]
		s.IPFamilies = s.IPFamilies[:min(len(s.IPFamilies), max(len(want.IPFamilies), 1))]
		return
	}
	if len(s.ClusterIPs) == 1 && len(current.ClusterIPs) == 2 && eitherIsPrefix(s.ClusterIPs, current.ClusterIPs) {
		s.ClusterIPs = current.ClusterIPs
	}
	if len(s.IPFamilies) == 1 && len(current.IPFamilies) == 2 {
		s.IPFamilies = []corev1.IPFamily{s.IPFamilies[0], otherFamily(s.IPFamilies[0])}
	}
}
