package service_test

import (
	"encoding/json"
	"net/netip"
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

func TestValidate(t *testing.T) {
	const nodePort = "spec: {type: NodePort, ports: [{port: 80, nodePort: 8443}]}"
	const hostBits = "spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [10.0.0.1/8]}"
	const plain = "spec: {ports: [{port: 80}]}"
	type cluster = service.Validator
	ipv4 := cluster{ServiceRanges: []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16")}}
	tests := []struct {
		name      string
		validator service.Validator
		old, next string
		want      string // the only field in error
	}{
		{name: "a node port must be in the default range", next: nodePort, want: "spec.ports[0].nodePort"},
		{name: "a validator takes another range", validator: service.Validator{MinNodePort: 8000, MaxNodePort: 9000}, next: nodePort},
		{name: "an update may keep a node port from outside the range", old: nodePort, next: nodePort},
		{name: "the health check is not on a node port", want: "spec.healthCheckNodePort",
			next: "spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001, ports: [{port: 80, nodePort: 30001}]}"},
		{name: "host bits are refused", next: hostBits, want: "spec.LoadBalancerSourceRanges[0]"},
		{name: "an update may keep host bits", old: hostBits, next: hostBits},
		{name: "a name may begin with a digit", next: "metadata: {name: 1a}, " + plain},
		{name: "but not before 1.36", validator: cluster{Release: "1.35"}, next: "metadata: {name: 1a}, " + plain, want: "metadata.name"},
		{name: "host bits pass before 1.36", validator: cluster{Release: "v1.35.4"}, next: hostBits},
		{name: "and not since", validator: cluster{Release: "1.36"}, next: hostBits, want: "spec.LoadBalancerSourceRanges[0]"},
		{name: "PreferSameNode came in 1.34", validator: cluster{Release: "1.33"}, next: spec(port + "trafficDistribution: PreferSameNode"), want: "spec.trafficDistribution"},
		{name: "a release must be one", validator: cluster{Release: "latest"}, next: plain, want: "Validator.Release"},
		{name: "one family cannot be both", validator: ipv4, next: spec(port + "ipFamilyPolicy: RequireDualStack"), want: "spec.ipFamilyPolicy"},
		{name: "though both may be preferred", validator: ipv4, next: spec(port + "ipFamilyPolicy: PreferDualStack")},
		{name: "nor can it be the other", validator: cluster{IPFamilies: []corev1.IPFamily{"IPv6"}}, next: spec(port + "ipFamilies: [IPv4]"), want: "spec.ipFamilies[0]"},
		{name: "except with no address and no pods", validator: ipv4, next: spec("clusterIP: None, ipFamilies: [IPv6]")},
		{name: "a cluster IP is in a range", validator: ipv4, next: spec(port + "clusterIP: 10.97.0.5"), want: "spec.clusterIPs"},
		{name: "and not the API server's", validator: ipv4, next: spec(port + "clusterIP: 10.96.0.1"), want: "spec.clusterIPs"},
		{name: "and not at its end", validator: ipv4, next: spec(port + "clusterIP: 10.96.255.255"), want: "spec.clusterIPs"},
		{name: "an update may keep one from outside", validator: ipv4, old: spec(port + "clusterIP: 10.97.0.5"), next: plain},
		{name: "a name may be generated", next: "metadata: {name: '', generateName: a-}, " + plain},
		{name: "a name may not change", old: plain, next: "metadata: {name: b}, " + plain, want: "metadata.name"},
		{name: "an unstored Service may have been given any address", old: plain, next: "spec: {clusterIP: 'fd00::1', ports: [{port: 80}]}"},
		{name: "an unstored Service cannot become headless", old: plain, next: "spec: {clusterIP: None}", want: "spec.clusterIPs[0]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			errs := tt.validator.Validate(svc(t, tt.next))
			if tt.old != "" {
				errs = tt.validator.ValidateUpdate(svc(t, tt.next), svc(t, tt.old))
			}
			var got []string
			for _, err := range errs {
				got = append(got, err.Field)
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("got %v, want an error in %q", errs, tt.want)
			}
		})
	}
	if len(service.Validate(nil)) == 0 {
		t.Error("a nil Service is valid")
	}
}
