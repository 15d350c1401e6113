package specs

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
)

func TestDefaultsAreThoseThatTheServerStored(t *testing.T) {
	data, err := os.ReadFile("../../testdata/create.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	allocated := cmp.Options{
		cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(corev1.ServiceSpec{}, "ClusterIP", "ClusterIPs", "IPFamilies", "HealthCheckNodePort"),
		cmpopts.IgnoreFields(corev1.ServicePort{}, "NodePort"),
	}
	var compared int
	for line := range strings.Lines(string(data)) {
		var row struct {
			ID      string
			Service corev1.Service
			Stored  *spec
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		if row.Stored == nil || IsExternalName(row.Stored) { // which is stored without its traffic policy
			continue
		}
		s := &row.Service.Spec
		SetDefaults(s)
		policy := FamilyPolicy(s)
		s.IPFamilyPolicy = &policy
		if diff := cmp.Diff(row.Stored, s, allocated); diff != "" {
			t.Errorf("%s (-server +ours):\n%s", row.ID, diff)
		}
		compared++
	}
	if compared < 100 {
		t.Errorf("only %d were compared", compared)
	}
}
