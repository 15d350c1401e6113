package service

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func withRecord(text string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"safecfg/owned": text}}}
}

// Clusters hold records like this one. If this test fails, change the code and
// not the file.
func TestRecordVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/record-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	golden := strings.TrimSpace(string(data))
	want := record{
		access:      accessOnly,
		labels:      []string{"tier", "app"},
		annotations: []string{"example.com/note"},
		finalizers:  []string{"example.com/cleanup"},
		owners:      []string{"0b5c6f0e-6c2f-4f5b-9d55-3f1f4f0a7c11"},
		spec:        []string{"loadBalancerClass", "ipFamilies"},
	}
	if got := want.encode(); got != golden {
		t.Errorf("wrote\n%s\nwant\n%s", got, golden)
	}
	got, damaged, err := readRecord(withRecord(golden))
	if err != nil || damaged {
		t.Fatalf("damaged = %v, err = %v", damaged, err)
	}
	got.unknown = nil
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(record{})); diff != "" {
		t.Error(diff)
	}
}

func TestReadRecord(t *testing.T) {
	tests := []struct {
		name, text, rewritten string
		damaged               bool
	}{
		{name: "unknown members are kept", text: `{"z":{"a":1}, "version":1, "labels":["a"], "b":2}`, rewritten: `{"version":1,"labels":["a"],"b":2,"z":{"a":1}}`},
		{name: "keys are escaped", text: `{"version":1,"owners":["a\"\n"]}`, rewritten: `{"version":1,"owners":["a\"\n"]}`},
		{name: "unmanaged is the default", text: `{"version":1,"access":"unmanaged"}`},
		{name: "empty", text: ``, damaged: true},
		{name: "null", text: `null`, damaged: true},
		{name: "cut short", text: `{"version":1,"labels":["a"`, damaged: true},
		{name: "no version", text: `{"labels":["a"]}`, damaged: true},
		{name: "a member of the wrong type", text: `{"version":1,"labels":["a"],"spec":7}`, damaged: true},
		{name: "an unknown access", text: `{"version":1,"access":"all"}`, damaged: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r, damaged, err := readRecord(withRecord(tt.text))
			if got := r.encode(); err != nil || damaged != tt.damaged || got != tt.rewritten {
				t.Errorf("got %q, damaged %v, error %v; want %q, damaged %v", got, damaged, err, tt.rewritten, tt.damaged)
			}
		})
	}
	if _, _, err := readRecord(withRecord(`{"version":2,"labels":{"a":true}}`)); !errors.Is(err, ErrRecord) {
		t.Errorf("a later version gave %v", err)
	}
}
