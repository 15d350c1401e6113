package service

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/safecfg/safecfg/service/internal/specs"
)

func (m *merge) mergeMeta(meta *metav1.ObjectMeta, loadBalancer bool) {
	want := &m.desired.ObjectMeta
	meta.Name = cmp.Or(meta.Name, want.Name)
	meta.Namespace = cmp.Or(meta.Namespace, want.Namespace)
	if meta.Name == "" {
		meta.GenerateName = cmp.Or(meta.GenerateName, want.GenerateName)
	}
	meta.Finalizers = mergeList(meta.Finalizers, want.Finalizers, m.removes, func(name string) string { return keyOf(finalizerKind, name) })
	meta.OwnerReferences = mergeList(meta.OwnerReferences, want.OwnerReferences, m.removes, referenceKey)
	meta.Labels = mergeMap(meta.Labels, want.Labels, func(name string) bool { return m.removes(keyOf(labelKind, name)) })
	meta.Annotations = mergeMap(meta.Annotations, want.Annotations, func(name string) bool {
		key := keyOf(annotationKind, name)
		switch {
		case name != specs.RangesAnnotation || m.access == accessOnly:
			return m.removes(key)
		case loadBalancer && m.access == accessUnmanaged: // a list that we hand over stays
			return m.wantsAbsent(key)
		}
		return true
	})
}

// mergeMap returns live, less what is to go, plus what we want. It writes to neither.
func mergeMap(live, want map[string]string, removes func(string) bool) map[string]string {
	if maps.Equal(live, want) {
		return live
	}
	merged := maps.Clone(want)
	if merged == nil && live != nil {
		merged = map[string]string{}
	}
	for name, value := range live {
		if _, wanted := want[name]; name == RecordAnnotation || !wanted && !removes(name) {
			merged[name] = value
		}
	}
	return merged
}

// mergeList is mergeMap for items that have a key. They keep their places.
func mergeList[T any](live, want []T, removes func(string) bool, key func(T) string) (merged []T) {
	wanted, placed := map[string]T{}, map[string]bool{}
	for _, item := range want {
		wanted[key(item)] = item
	}
	for _, item := range slices.Concat(live, want) {
		if fresh, ok := wanted[key(item)]; ok && !placed[key(item)] {
			merged, placed[key(item)] = append(merged, fresh), true
		} else if !ok && !removes(key(item)) {
			merged = append(merged, item)
		}
	}
	return merged
}
