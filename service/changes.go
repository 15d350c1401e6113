package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// A changeList collects the differences between two Services.
type changeList []safecfg.Change

// changesBetween returns how next differs from live.
func changesBetween(live, next *corev1.Service) (list changeList) {
	list.addText("metadata.name", live.Name, next.Name)
	list.addText("metadata.generateName", live.GenerateName, next.GenerateName)
	list.addText("metadata.namespace", live.Namespace, next.Namespace)
	list.addMap("metadata.labels", live.Labels, next.Labels, isHarmlessLabel)
	list.addMap("metadata.annotations", live.Annotations, next.Annotations, isHarmlessAnnotation)
	list.addText("metadata.finalizers", strings.Join(live.Finalizers, ","), strings.Join(next.Finalizers, ","))
	list.addText("metadata.ownerReferences", joinFunc(live.OwnerReferences, ", ", ownerText), joinFunc(next.OwnerReferences, ", ", ownerText))
	for _, f := range specFields {
		if before, after := &live.Spec, &next.Spec; !f.equal(before, after) {
			list.add("spec."+f.name, f.text(before), f.text(after), f.isSet(before), f.isSet(after))
		}
	}
	if len(list) > 1 { // the record is of no interest beside what it records
		record := annotationPath(RecordAnnotation)
		list = slices.DeleteFunc(list, func(c safecfg.Change) bool { return c.Path == record })
	}
	return list
}

func (l *changeList) add(path, before, after string, had, has bool) {
	c := safecfg.Change{Path: path, Op: safecfg.Modified, Old: before, New: after}
	if !had {
		c.Op, c.Old = safecfg.Added, ""
	} else if !has {
		c.Op, c.New = safecfg.Removed, ""
	}
	*l = append(*l, c)
}

func (l *changeList) addText(path, before, after string) {
	if before != after {
		l.add(path, before, after, before != "", after != "")
	}
}

func (l *changeList) addMap(path string, before, after map[string]string, harmless func(key string) bool) {
	if maps.Equal(before, after) {
		return
	}
	for _, key := range sets.List(sets.KeySet(before).Union(sets.KeySet(after))) {
		old, had := before[key]
		if value, has := after[key]; had != has || old != value {
			if !harmless(key) {
				old, value = safecfg.Redacted, safecfg.Redacted
			}
			l.add(keyOf(path, key), old, value, had, has)
		}
	}
}

// isHarmlessLabel is true of the labels that Kubernetes and Helm recommend.
func isHarmlessLabel(key string) bool {
	return key == "app" || key == "helm.sh/chart" || strings.HasPrefix(key, "app.kubernetes.io/")
}

// isHarmlessAnnotation is true of those that say who may connect.
func isHarmlessAnnotation(key string) bool {
	return key == specs.RangesAnnotation || slices.ContainsFunc(slices.Concat(restrictions...), func(r restriction) bool { return r.key == key })
}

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
