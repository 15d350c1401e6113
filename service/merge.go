package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// A merge works out what a live Service should become. It writes to neither
// Service, and its result shares memory with both.
type merge struct {
	cluster apiserver.Cluster
	live    corev1.Service // a shallow copy, with the server's defaults if it exists
	desired corev1.Service // a shallow copy
	exists  bool           // live is not one that has yet to be created

	owner    string
	access   accessMode       // in effect
	list     allowList        // desired's
	wanted   entry            // what we set now
	owned    fieldSet         // what we set earlier
	others   map[string]entry // by owner
	recorded bool             // live's record has wanted already
	problems problem.List
}

func (mu *Mutator) newMerge(cluster apiserver.Cluster, live, desired *corev1.Service) *merge {
	m := &merge{cluster: cluster, live: *live, desired: *desired, owner: cmp.Or(mu.Owner, defaultOwner())}
	if m.exists = live.ResourceVersion != "" || statesType(&live.Spec); m.exists {
		specs.SetDefaults(&m.live.Spec)
		specs.ListClusterIP(&m.live.Spec)
		m.live.Namespace = cmp.Or(live.Namespace, desired.Namespace) // an update cannot change it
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
	if m.recorded = text == desired.Annotations[RecordAnnotation] && owners[m.owner].equal(m.wanted); !m.recorded {
		owners, problems = readRecord(live, m.owner)
		m.recorded = owners[m.owner].equal(m.wanted)
		m.problems.Add(problems...)
	}
	m.owned, m.others = owners[m.owner].Fields, owners
	delete(m.others, m.owner)
	if !hasRecord && statesType(&desired.Spec) && !hasOtherWriter(live) {
		m.owned.addSelectorAndPorts(&live.Spec) // the program's earlier code made it
		slices.Sort(m.owned)
	}
	return m
}

// readDesired settles the access mode and what we want. The fields in desired's
// own record do not count, as it may have been edited since Build.
func (m *merge) readDesired(unwanted Absent) {
	s := &m.desired.Spec
	switch {
	case len(specs.SourceRanges(&m.desired)) > 0:
		m.access = accessOnly
	case m.wanted.Access == accessEveryone:
		m.access = accessEveryone
	default:
		m.access = accessUnmanaged
	}
	if stated := m.wanted.Families; stated != nil && specs.IsSingleStack(s) && len(s.IPFamilies) == 1 {
		s.IPFamilyPolicy, s.IPFamilies = stated.Policy, stated.Order // the builder chose without seeing live
	}
	m.list = allowListOf(&m.desired)
	m.wanted.Fields = fieldsOf(&m.desired, m.list, m.access)
	m.problems.Add(unwanted.addTo(&m.wanted.Fields)...)

	if live := &m.live.Spec; m.exists && !statesType(s) {
		s.Type, s.ExternalName = live.Type, live.ExternalName
		if specs.IsHeadless(live) {
			s.ClusterIP = corev1.ClusterIPNone
		}
	}
}

func (m *merge) result() *corev1.Service {
	m.pinDesired()
	m.respellRanges()
	next := m.live
	m.mergeSpec(&next.Spec)
	m.mergeMeta(&next.ObjectMeta, specs.IsLoadBalancer(&next.Spec))
	if m.othersSet(rangesKey) && slices.Equal(allowListOf(&m.live), allowListOf(&next)) {
		next.Spec.LoadBalancerSourceRanges = m.live.Spec.LoadBalancerSourceRanges // or two spellings would take turns
	}
	conflicts := m.takeFromOthers(&next)
	m.problems.Add(conflicts...)
	if !m.recorded || len(conflicts) > 0 {
		owners := map[string]entry{m.owner: m.wanted}
		maps.Copy(owners, m.others)
		next.Annotations = maps.Clone(next.Annotations)
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, RecordAnnotation, encodeRecord(owners, m.live.Annotations[RecordAnnotation]))
	}
	return &next
}

// respellRanges lets desired repeat, under a legacy spelling such as 192.0.2.7/24, a
// range that is in force. Servers take such a spelling only where they have it already:
// in the field, or in an annotation that does not change.
func (m *merge) respellRanges() {
	respell := func(texts []string, stored sets.Set[string]) []string {
		texts, inForce := slices.Clone(texts), sets.New(Ranges(&m.live)...)
		for i, text := range texts {
			_, plain := specs.PlainRange(strings.TrimSpace(text))
			if p, _ := serverRange(text); !plain && inForce.Has(p) && !stored.Has(text) {
				texts[i] = p.String()
			}
		}
		return texts
	}
	if texts, stored := &m.desired.Spec.LoadBalancerSourceRanges, m.live.Spec.LoadBalancerSourceRanges; !slices.Equal(*texts, stored) {
		*texts = respell(*texts, sets.New(stored...))
	}
	if list := m.desired.Annotations[specs.RangesAnnotation]; list != "" && list != m.live.Annotations[specs.RangesAnnotation] {
		m.desired.Annotations = maps.Clone(m.desired.Annotations)
		m.desired.Annotations[specs.RangesAnnotation] = strings.Join(respell(strings.Split(list, ","), nil), ",")
	}
}

func (m *merge) mergeSpec(s *spec) {
	*s = m.desired.Spec
	s.Type = cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
	for _, f := range specFields {
		if !f.isSet(s) && f.isSet(&m.live.Spec) && m.keeps(f, s) {
			f.copy(s, &m.live.Spec)
		}
	}
	if specs.IsExternalName(s) {
		s.InternalTrafficPolicy = nil // the server accepts it, and never returns it
	}
	if m.exists {
		specs.SetDefaults(s)
		m.mergeFamilies(s)
		m.mergePorts(s)
	}
}

// keeps reports whether the live value of f outlasts desired's silence on it.
func (m *merge) keeps(f specField, next *spec) bool {
	switch f.lifetime {
	case optional:
		// A setting that the old type ignored too is not ours to tidy.
		return (f.appliesTo(next) || !f.appliesTo(&m.live.Spec)) && !m.removes(f.name)
	case allocated:
		return f.appliesTo(next) && f.appliesTo(&m.live.Spec)
	}
	return f.lifetime == byAccess && f.appliesTo(next) && m.access == accessUnmanaged
}
