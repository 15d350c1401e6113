package service

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
)

// A changeList collects the differences between two Services.
type changeList []safecfg.Change

// changes returns how next differs from the live Service, defaults aside.
func (m *merge) changes(next *corev1.Service) []safecfg.Change {
	var list changeList
	live := m.live
	list.addText("metadata.name", live.Name, next.Name)
	list.addText("metadata.generateName", live.GenerateName, next.GenerateName)
	if !m.exists {
		list.addText("metadata.namespace", live.Namespace, next.Namespace)
	}
	list.addMap("metadata.labels", live.Labels, next.Labels, isHarmlessLabel)
	list.addMap("metadata.annotations", live.Annotations, next.Annotations, isHarmlessAnnotation)
	list.addText("metadata.finalizers", strings.Join(live.Finalizers, ","), strings.Join(next.Finalizers, ","))
	list.addText("metadata.ownerReferences", joinFunc(live.OwnerReferences, ", ", ownerText), joinFunc(next.OwnerReferences, ", ", ownerText))
	for i := range specFields {
		if f := &specFields[i]; !f.equal(m.current, &next.Spec) {
			list.add(f.path, f.textIfSet(m.current), f.textIfSet(&next.Spec))
		}
	}

	if m.exists && len(list) > 0 {
		wider := widenings(&corev1.Service{ObjectMeta: live.ObjectMeta, Spec: *m.current}, next)
		for i := range list {
			list[i].WidensAccess = wider[list[i].Path]
		}
	}
	return list
}

func (f *specField) textIfSet(s *spec) *string {
	if !f.isSet(s) {
		return nil
	}
	return ptr.To(f.text(s))
}

// add takes nil for a value that is absent.
func (l *changeList) add(path string, before, after *string) {
	c := safecfg.Change{Path: path, Op: safecfg.Modified, Old: ptr.Deref(before, ""), New: ptr.Deref(after, "")}
	if before == nil {
		c.Op = safecfg.Added
	} else if after == nil {
		c.Op = safecfg.Removed
	}
	*l = append(*l, c)
}

func (l *changeList) addText(path, before, after string) {
	if before != after {
		l.add(path, unlessZero(before), unlessZero(after))
	}
}

func (l *changeList) addMap(path string, before, after map[string]string, harmless func(key string) bool) {
	if maps.Equal(before, after) {
		return
	}
	shown := func(m map[string]string, key string) *string {
		value, ok := m[key]
		if !ok {
			return nil
		}
		if !harmless(key) {
			value = safecfg.Redacted
		}
		return &value
	}
	for _, key := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		old, had := before[key]
		if value, has := after[key]; had != has || old != value {
			l.add(path+"["+key+"]", shown(before, key), shown(after, key))
		}
	}
}

// isHarmlessLabel is true of the labels that Kubernetes and Helm recommend.
func isHarmlessLabel(key string) bool {
	return key == "app" || key == "helm.sh/chart" || strings.HasPrefix(key, "app.kubernetes.io/")
}

// isHarmlessAnnotation is true of those that say who may connect.
func isHarmlessAnnotation(key string) bool { return key == rangesAnnotation }

func ownerText(ref metav1.OwnerReference) string {
	text := fmt.Sprintf("%s %s %s (%s)", ref.APIVersion, ref.Kind, ref.Name, ref.UID)
	if ptr.Deref(ref.Controller, false) {
		text += " controller"
	}
	if ptr.Deref(ref.BlockOwnerDeletion, false) {
		text += " blockOwnerDeletion"
	}
	return text
}

// widenings tells, by the path of a change, whether it lets in more clients.
func widenings(before, after *corev1.Service) map[string]bool {
	old, s := &before.Spec, &after.Spec
	families := old.IPFamilies
	if len(families) == 0 {
		families = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
	}
	if isSingleStack(s) && len(s.IPFamilies) == 1 {
		families = s.IPFamilies
	}
	looser := isLoadBalancer(old) && hasNodePorts(s) && loosens(allowListOf(before), allowListOf(after), families)
	opensNodes := hasNodePorts(s) && !allocatesNodePorts(old) && openOnNodes(s) > openOnNodes(old)
	return map[string]bool{
		"spec.type":                          looser || opensNodes || isLoadBalancer(s) || isExternal(s) && !isExternal(old),
		"spec.ports":                         opensNodes && s.Type == old.Type && !allocatesNodePorts(s),
		"spec.allocateLoadBalancerNodePorts": opensNodes && isLoadBalancer(old),
		"spec.externalIPs":                   isProxied(s) && !sets.New(old.ExternalIPs...).HasAll(s.ExternalIPs...),
		"spec.ipFamilyPolicy":                isExternal(s) && isSingleStack(old) && !isSingleStack(s),
		rangesField:                          looser,
		annotationPath(rangesAnnotation):     looser,
	}
}

// loosens reports whether a client that the old list kept out can now get in.
func loosens(old, list allowList, families []corev1.IPFamily) bool {
	if len(old) == 0 {
		return false
	}
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return !old.covers(p) }) ||
		slices.ContainsFunc(families, func(f corev1.IPFamily) bool { return old.restricts(f) && !list.restricts(f) })
}

// openOnNodes counts the ports that have a node port, or will get one.
func openOnNodes(s *spec) int {
	if allocatesNodePorts(s) {
		return len(s.Ports)
	}
	if hasNodePorts(s) {
		return len(nodePortsOf(s))
	}
	return 0
}
