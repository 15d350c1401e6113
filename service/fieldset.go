package service

import (
	"cmp"
	"hash/fnv"
	"net/url"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/service/internal/specs"
)

// A fieldSet lists parts of a Service as "key=digest", sorted. The digest of the
// value shows whether two owners want the same, whatever the Service holds now.
//
// Keys and digests are stored, and compared between releases: they never change.
type fieldSet []string

const (
	labelKind      = "labels"
	annotationKind = "annotations"
	finalizerKind  = "finalizers"
	referenceKind  = "ownerReferences"
	nodePortSuffix = ".nodePort" // after the key of a port
	rangesKey      = "loadBalancerSourceRanges"

	absent = "-" // in place of a digest: the owner wants the part not to be there
)

func keyOf(kind, name string) string { return kind + "[" + name + "]" }

func metaKeys(labels, annotations, finalizers []string) (keys []string) {
	for kind, names := range map[string][]string{labelKind: labels, annotationKind: annotations, finalizerKind: finalizers} {
		for _, name := range names {
			keys = append(keys, keyOf(kind, name))
		}
	}
	return keys
}

// referenceKey leaves out the UID, so that an object that was made again takes the
// place of the old one.
func referenceKey(ref metav1.OwnerReference) string {
	return keyOf(referenceKind, path.Join(path.Dir(ref.APIVersion), ref.Kind, url.PathEscape(ref.Name)))
}

func portKey(p port) string {
	return "ports[" + strconv.Itoa(int(p.Port)) + "/" + string(specs.SocketOf(p).Protocol) + "]"
}

func pathOf(key string) string {
	switch kind, _, _ := strings.Cut(key, "["); kind {
	case labelKind, annotationKind, finalizerKind, referenceKind:
		return "metadata." + key
	}
	return "spec." + key
}

// statesType is false of a spec that could not stand alone as any type, such as that
// of an owner who only adds an annotation.
func statesType(s *spec) bool {
	return s.Type != "" || len(s.Ports) > 0 || s.ClusterIP != "" || s.ExternalName != ""
}

// kindOf returns the type, with [TypeHeadless] as one of its own.
func kindOf(s *spec) corev1.ServiceType {
	if specs.IsHeadless(s) {
		return TypeHeadless
	}
	return cmp.Or(s.Type, corev1.ServiceTypeClusterIP)
}

// fieldsOf returns all that svc asks for. list is its allow-list.
func fieldsOf(svc *corev1.Service, list allowList, access accessMode) fieldSet {
	s := &svc.Spec
	const usualFields = 6 // of the spec, ports aside
	set := make(fieldSet, 0, len(svc.Labels)+len(svc.Annotations)+len(s.Ports)+usualFields)
	set.addSelectorAndPorts(s)
	for name, value := range svc.Labels {
		set.add(keyOf(labelKind, name), value)
	}
	for name, value := range svc.Annotations {
		if name != RecordAnnotation {
			set.add(keyOf(annotationKind, name), value)
		}
	}
	for _, name := range svc.Finalizers {
		set.add(keyOf(finalizerKind, name), "")
	}
	for _, ref := range svc.OwnerReferences {
		if ptr.Deref(ref.Controller, false) {
			set.add(keyOf(referenceKind, "controller"), referenceKey(ref))
		}
		ref.UID = ""
		set.add(referenceKey(ref), ownerText(ref))
	}
	if statesType(s) {
		set.add("type", string(kindOf(s)))
	}
	for _, f := range specFields {
		if f.isSet(s) && !slices.Contains([]string{"type", "selector", "ports", rangesKey}, f.name) {
			set.add(f.name, f.text(s))
		}
	}
	if len(list) > 0 {
		set.add(rangesKey, list.String())
	} else if access == accessEveryone && specs.IsLoadBalancer(s) {
		set = append(set, rangesKey+"="+absent)
	}
	slices.Sort(set)
	return set
}

func (s *fieldSet) addSelectorAndPorts(of *spec) {
	if len(of.Selector) > 0 {
		s.add("selector", selectorText(of.Selector))
	}
	for _, p := range of.Ports {
		if p = specs.PortWithDefaults(p); p.Name == "" {
			p.Name = defaultPortName(p)
		}
		key := portKey(p)
		s.add(key, p.Name, " ", p.TargetPort.String(), " ", ptr.Deref(p.AppProtocol, ""))
		if p.NodePort != 0 {
			s.add(key+nodePortSuffix, strconv.Itoa(int(p.NodePort)))
		}
	}
}

// MarshalText puts spaces between the fields, which is shorter than a JSON array.
func (s fieldSet) MarshalText() ([]byte, error) { return []byte(strings.Join(s, " ")), nil }

func (s *fieldSet) UnmarshalText(text []byte) error {
	*s = strings.Fields(string(text))
	slices.Sort(*s)
	return nil
}

// add takes the value in pieces, and leaves the sorting to its caller.
func (s *fieldSet) add(key string, value ...string) {
	h := fnv.New32a()
	for _, piece := range value {
		h.Write([]byte(piece))
	}
	*s = append(*s, key+"="+string(strconv.AppendUint(make([]byte, 0, 8), uint64(h.Sum32()), 36)))
}

// digest returns "" for a key that is not in the set.
func (s fieldSet) digest(key string) string {
	prefix := key + "="
	if i := sort.SearchStrings(s, prefix); i < len(s) && strings.HasPrefix(s[i], prefix) {
		return s[i][len(prefix):]
	}
	return ""
}

// sets reports whether the key is in the set with a value.
func (s fieldSet) sets(key string) bool { return cmp.Or(s.digest(key), absent) != absent }
