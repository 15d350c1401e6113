package service

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg/internal/problem"
)

// RecordAnnotation is the annotation that holds a Service's ownership record.
// The package comment describes its format.
const RecordAnnotation = "safecfg/owned"

// recordVersion rises only with a change that older releases would misread. A
// new member is no such change.
const recordVersion = 1

// An accessMode is who decides which clients may reach a load balancer. The
// values are stored in records.
type accessMode string

const (
	accessOnly      accessMode = "only"
	accessEveryone  accessMode = "everyone"
	accessUnmanaged accessMode = "unmanaged"
)

// A record lists what we set on a Service, so that a later reconcile can tell
// what we no longer want from what others set. The zero record owns nothing.
type record struct {
	access                                        accessMode // empty means accessUnmanaged
	labels, annotations, finalizers, owners, spec []string

	unknown map[string]json.RawMessage // a later release's members
}

// A recordList is a list of owned keys and its member's name.
type recordList struct {
	name string
	keys *[]string
}

func (r *record) lists() [5]recordList {
	return [...]recordList{
		{"labels", &r.labels}, {"annotations", &r.annotations}, {"finalizers", &r.finalizers}, {"owners", &r.owners}, {"spec", &r.spec},
	}
}

// encode returns the one spelling of r, or "" if r says no more than having no
// record does. It runs on every reconcile, so it does without reflection.
func (r *record) encode() string {
	text := strconv.AppendInt(append(make([]byte, 0, 1024), `{"version":`...), recordVersion, 10)
	bare := len(text)
	if r.access != "" && r.access != accessUnmanaged {
		text = appendJSONString(append(text, `,"access":`...), string(r.access))
	}
	for _, list := range r.lists() {
		if len(*list.keys) == 0 {
			continue
		}
		slices.Sort(*list.keys)
		text = append(appendJSONString(append(text, ','), list.name), ":["...)
		for _, key := range *list.keys {
			text = append(appendJSONString(text, key), ',')
		}
		text[len(text)-1] = ']'
	}
	if len(r.unknown) > 0 {
		for _, name := range slices.Sorted(maps.Keys(r.unknown)) {
			text = append(append(appendJSONString(append(text, ','), name), ':'), r.unknown[name]...)
		}
	}
	if len(text) == bare {
		return ""
	}
	return string(append(text, '}'))
}

func appendJSONString(dst []byte, s string) []byte {
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // cannot fail for a string
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

// readRecord returns the Service's record. A missing or damaged one is the zero
// record; damaged tells which. The error is for a record from a later release,
// which it is not safe to guess at.
func readRecord(svc *corev1.Service) (r record, damaged bool, err error) {
	text, ok := svc.Annotations[RecordAnnotation]
	if !ok {
		return record{}, false, nil
	}
	damaged = json.Unmarshal([]byte(text), &r.unknown) != nil
	take := func(name string, into any) {
		if raw, ok := r.unknown[name]; ok {
			delete(r.unknown, name)
			damaged = damaged || json.Unmarshal(raw, into) != nil
		}
	}

	var version int
	if take("version", &version); version > recordVersion {
		return record{}, false, problem.New(ErrRecord, recordPath(),
			fmt.Sprintf("the ownership record has version %d, and this program knows up to %d", version, recordVersion),
			"upgrade the program, or delete the annotation to adopt the Service as it is")
	}
	take("access", &r.access)
	for _, list := range r.lists() {
		take(list.name, list.keys)
	}
	if damaged || version != recordVersion || !slices.Contains([]accessMode{"", accessOnly, accessEveryone, accessUnmanaged}, r.access) {
		return record{}, true, nil
	}
	return r, false, nil
}

func recordPath() string { return annotationPath(RecordAnnotation) }
