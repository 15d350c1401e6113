package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/internal/problem"
)

// A merge works out what a live Service should become. It writes to neither
// Service, and its result shares memory with both.
type merge struct {
	live, desired *corev1.Service
	exists        bool  // live is not one that has yet to be created
	current       *spec // live's spec, with the server's defaults if it exists

	stated accessMode // by desired's own record
	access accessMode // in effect
	owned  record     // what we set earlier
	record string     // what we set now
}

func newMerge(live, desired *corev1.Service) (*merge, error) {
	m := &merge{live: live, desired: desired, current: &live.Spec}
	s := &live.Spec
	if m.exists = live.ResourceVersion != "" || s.Type != "" || s.ClusterIP != "" || len(s.Ports) > 0; m.exists {
		m.current = withDefaults(*s)
		listClusterIP(m.current)
	}

	wanted, err := m.readDesired()
	if err != nil {
		return nil, err
	}
	// Most reconciles find the record that they would write, and need not parse it.
	if m.owned = wanted; live.Annotations[RecordAnnotation] != m.record {
		if m.owned, _, err = readRecord(live); err != nil {
			return nil, err
		}
		wanted.unknown = m.owned.unknown
		m.record = wanted.encode()
	}
	return m, m.pinDesired()
}

// readDesired settles the access mode, and returns the record that desired earns.
// Its own record counts only for the mode, as it may have been edited since Build.
func (m *merge) readDesired() (record, error) {
	text, recorded := m.desired.Annotations[RecordAnnotation]
	hasRanges := len(sourceRanges(m.desired)) > 0
	switch {
	case hasRanges:
		m.access = accessOnly
	case strings.Contains(text, `"access":"everyone"`): // a guess, which saves parsing if it is right
		m.access = accessEveryone
	default:
		m.access = accessUnmanaged
	}
	wanted := recordOf(m.desired, m.access)
	if m.record = wanted.encode(); !recorded || text == m.record && text != "" {
		return wanted, nil
	}

	own, damaged, err := readRecord(m.desired)
	if damaged {
		err = problem.New(ErrRecord, recordPath(), "the desired Service's ownership record is damaged", "leave that annotation to the builder")
	}
	if m.stated = own.access; !hasRanges {
		m.access = accessUnmanaged
		if m.stated == accessEveryone {
			m.access = accessEveryone
		}
		wanted = recordOf(m.desired, m.access)
		m.record = wanted.encode()
	}
	return wanted, err
}

// recordOf returns the record that claims all that svc sets.
func recordOf(svc *corev1.Service, access accessMode) record {
	r := record{labels: keysOf(svc.Labels), annotations: keysOf(svc.Annotations), finalizers: slices.Clone(svc.Finalizers)}
	r.annotations = slices.DeleteFunc(r.annotations, func(key string) bool { return key == RecordAnnotation })
	if isLoadBalancer(&svc.Spec) {
		r.access = access
	}
	for _, ref := range svc.OwnerReferences {
		r.owners = append(r.owners, ownerKey(ref))
	}
	for i := range specFields {
		if f := &specFields[i]; f.lifetime == optional && f.isSet(&svc.Spec) {
			r.spec = append(r.spec, f.name)
		}
	}
	return r
}

func keysOf(m map[string]string) []string {
	return slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
}

func ownerKey(ref metav1.OwnerReference) string { return string(ref.UID) }

// setRecord writes to meta's own map.
func setRecord(meta *metav1.ObjectMeta, text string) {
	if text == "" {
		delete(meta.Annotations, RecordAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(meta, RecordAnnotation, text)
	}
}

// statesEmptyList reports whether desired has an allow-list with nothing in it.
func (m *merge) statesEmptyList() bool {
	_, annotated := m.desired.Annotations[rangesAnnotation]
	return m.access == accessUnmanaged && (annotated || m.desired.Spec.LoadBalancerSourceRanges != nil || m.stated == accessOnly)
}

func (m *merge) result() *corev1.Service {
	next := *m.live
	m.mergeSpec(&next.Spec)
	m.mergeMeta(&next.ObjectMeta, isLoadBalancer(&next.Spec))
	return &next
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
		m.keepNodePorts(s)
	}
}

// keeps reports whether the live value of f outlasts desired's silence on it.
func (m *merge) keeps(f *specField, next *spec) bool {
	switch f.lifetime {
	case optional:
		// A setting that the old type ignored too is not ours to tidy.
		return !slices.Contains(m.owned.spec, f.name) && (f.appliesTo(next) || !f.appliesTo(m.current))
	case allocated:
		return f.appliesTo(next) && f.appliesTo(m.current)
	case guarding:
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
	if len(s.ClusterIPs) == 1 && len(current.ClusterIPs) == 2 && agree(s.ClusterIPs, current.ClusterIPs) {
		s.ClusterIPs = current.ClusterIPs
	}
	if len(s.IPFamilies) == 1 && len(current.IPFamilies) == 2 {
		s.IPFamilies = []corev1.IPFamily{s.IPFamilies[0], otherFamily(s.IPFamilies[0])}
	}
}
