package service

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg/internal/problem"
)

// RecordAnnotation is the annotation in which [Mutate] lists what each owner has
// set. docs/service.md describes its format.
const RecordAnnotation = "safecfg/owned"

// recordVersion rises only with a change that older releases would misread. A new
// top-level member, or a new kind of key in a fieldSet, is no such change.
const recordVersion = 2

// A record tells what we no longer want from what others set.
type record struct {
	Owners  map[string]entry `json:"owners"`
	Version int              `json:"version"`
}

// An entry is what one owner asked for. All but Fields is what a builder was told
// and a Service cannot show.
type entry struct {
	Access    accessMode      `json:"access,omitempty"`
	Elsewhere bool            `json:"enforcedElsewhere,omitempty"`
	Families  *statedFamilies `json:"families,omitempty"` // set if the builder pinned them
	Fields    fieldSet        `json:"fields"`
}

func (e entry) equal(f entry) bool {
	return e.Access == f.Access && e.Elsewhere == f.Elsewhere && reflect.DeepEqual(e.Families, f.Families) && slices.Equal(e.Fields, f.Fields)
}

type statedFamilies struct {
	Policy *corev1.IPFamilyPolicy `json:"policy,omitempty"`
	Order  []corev1.IPFamily      `json:"order,omitempty"`
}

// encodeRecord returns the record of the owners, with the members of the old record
// that only a later release knows.
func encodeRecord(owners map[string]entry, old string) string {
	var r any = record{owners, recordVersion}
	if members := map[string]any(nil); old != "" && json.Unmarshal([]byte(old), &members) == nil && members != nil {
		for _, name := range []string{"access", "labels", "annotations", "finalizers", "spec"} { // of version 1
			delete(members, name)
		}
		members["owners"], members["version"] = owners, recordVersion
		r = members
	}
	text, _ := json.Marshal(r) // cannot fail for these types
	return string(text)
}

// readRecord returns the entry of each owner. What an earlier release recorded
// had no owner's name, and is given to adopter. A damaged record gives a warning,
// and one from a later release an error; neither gives entries.
func readRecord(svc *corev1.Service, adopter string) (map[string]entry, problem.List) {
	text, ok := svc.Annotations[RecordAnnotation]
	if !ok {
		return nil, nil
	}
	var r record
	err := json.Unmarshal([]byte(text), &r) // which fills in Version even if the rest does not fit
	if r.Version == 1 {
		r.Owners, err = readVersion1(svc, adopter)
	}
	var problems problem.List
	switch {
	case r.Version > recordVersion:
		problems.Add(problem.New(ErrRecord, annotationPath(RecordAnnotation),
			fmt.Sprintf("the ownership record has version %d, and this program knows up to %d", r.Version, recordVersion), "upgrade the program"))
	case err != nil || r.Version < 1:
		problems.Warn(problem.New(ErrRecord, annotationPath(RecordAnnotation), "the ownership record is damaged", "do not edit this annotation"))
	default:
		return r.Owners, nil
	}
	return nil, problems
}

// readVersion1 reads a record that had one owner, who also owned the selector and
// every port.
func readVersion1(svc *corev1.Service, adopter string) (map[string]entry, error) {
	var old struct {
		Access                                        accessMode
		Labels, Annotations, Finalizers, Owners, Spec []string
	}
	text := svc.Annotations[RecordAnnotation]
	err := json.Unmarshal([]byte(text), &old)
	if strings.Contains(svc.Annotations[corev1.LastAppliedConfigAnnotation], strconv.Quote(text)) {
		return nil, err // it came in a manifest, and what that set is not ours to remove
	}
	keys := append(metaKeys(old.Labels, old.Annotations, old.Finalizers), old.Spec...)
	for _, ref := range svc.OwnerReferences {
		if slices.Contains(old.Owners, string(ref.UID)) {
			keys = append(keys, referenceKey(ref))
		}
	}
	if old.Access == accessOnly {
		keys = append(keys, rangesKey)
	}
	var fields fieldSet
	fields.addSelectorAndPorts(&svc.Spec)
	for _, key := range keys {
		fields.add(key, "")
	}
	slices.Sort(fields)
	return map[string]entry{adopter: {Access: old.Access, Fields: fields}}, err
}
