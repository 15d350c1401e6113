package service_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/service"
)

// A verdict is one request and kube-apiserver 1.34.3's answer to it.
type verdict struct {
	ID                string
	Service, Old, New *corev1.Service
	OK                bool
	Errors            []struct{ Field, Type string }
	Stored            *corev1.ServiceSpec
	Varies            bool // Kubernetes 1.36 answers otherwise
}

func verdicts(t *testing.T, name string) []verdict {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var rows []verdict
	for line := range strings.Lines(string(data)) {
		var row verdict
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		if row.New == nil {
			row.New = row.Service
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		t.Fatal("no rows")
	}
	return rows
}

// svc decodes a Service named "a" from the inside of a flow mapping.
func svc(t testing.TB, fields string) *corev1.Service {
	t.Helper()
	s := &corev1.Service{}
	s.Name = "a"
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func fieldsOf(errs field.ErrorList) []string {
	var fields []string
	for _, err := range errs {
		fields = append(fields, err.Field+" "+string(err.Type))
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

func TestValidateAgreesWithTheServer(t *testing.T) {
	for _, row := range slices.Concat(verdicts(t, "create"), verdicts(t, "update")) {
		next, old := row.New.DeepCopy(), row.Old.DeepCopy()
		errs := service.Validate(next)
		if old != nil {
			errs = service.ValidateUpdate(next, old)
		}
		if !cmp.Equal(next, row.New) || !cmp.Equal(old, row.Old) {
			t.Errorf("%s: validation changed its argument", row.ID)
		}
		if row.Varies {
			for _, err := range errs {
				if row.OK && !strings.Contains(err.Detail, "1.36; write ") {
					t.Errorf("%s: refused without a spelling that every server accepts: %v", row.ID, err)
				}
			}
			continue
		}
		var want field.ErrorList
		for _, err := range row.Errors {
			want = append(want, &field.Error{Field: err.Field, Type: field.ErrorType(err.Type)})
		}
		if diff := cmp.Diff(fieldsOf(want), fieldsOf(errs)); diff != "" || row.OK != (len(errs) == 0) {
			t.Errorf("%s: (-server +Validate):\n%s", row.ID, diff)
		}
	}
}

func TestValidateAcceptsWhatTheServerStored(t *testing.T) {
	for _, row := range verdicts(t, "update") {
		if row.Varies {
			continue
		}
		if errs := append(service.Validate(row.Old), service.ValidateUpdate(row.Old, row.Old)...); len(errs) > 0 {
			t.Errorf("%s: %v", row.ID, errs)
		}
	}
}

func TestValidateRefusesANilService(t *testing.T) {
	if len(service.Validate(nil)) == 0 {
		t.Error("a nil Service is valid")
	}
}
