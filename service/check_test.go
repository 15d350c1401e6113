package service_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/service"
)

const (
	header   = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n"
	balancer = header + "spec:\n  type: LoadBalancer\n  ports:\n  - port: 80\n" // 8 lines
	outage   = header + "spec:\n  ports:\n  - port: 80\n  loadBalancerSourceRanges:\n  - 10.0.0.0/8\n"
)

var checkTests = []struct{ name, text, want string }{
	{"a sound Service", balancer, ""},
	{"ranges on a ClusterIP", outage, "8:3 error invalid-value spec.loadBalancerSourceRanges"},
	{"CRLF and a byte order mark", "\ufeff" + strings.ReplaceAll(outage, "\n", "\r\n"), "8:3 error invalid-value spec.loadBalancerSourceRanges"},
	{"a later document", "kind: Pod\n---\n---\n" + outage, "11:3 error invalid-value spec.loadBalancerSourceRanges"},
	{"a List in JSON", `{"apiVersion": "v1", "kind": "List", "items": [{"kind": "Pod"},` + "\n" +
		`{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": {"ports": [{"port": 0}]}}]}`,
		"2:87 error invalid-value spec.ports[0].targetPort\n2:96 error invalid-value spec.ports[0].port"},
	{"an empty ServiceList", "apiVersion: v1\nkind: ServiceList\nitems: []\n", ""},
	{"a missing field is at its parent", header + "spec:\n  type: NodePort\n", "5:1 error invalid-value spec.ports"},
	{"a label is at its line", header + "  labels:\n    a: b\n    c: d e\nspec: {clusterIP: None}", "7:8 error invalid-value metadata.labels"},
	{"a wrong key too", header + "  labels:\n    a: b\n    c d: e\nspec: {clusterIP: None}", "7:5 error invalid-value metadata.labels"},
	{"clusterIP stands for clusterIPs", balancer + "  clusterIP: None\n", "9:14 error invalid-value spec.clusterIPs[0]"},
	{"a bare address", balancer + "  loadBalancerSourceRanges: [10.0.0.0/8, 192.0.2.1]\n", "9:42 error invalid-value spec.loadBalancerSourceRanges[1]"},
	{"an annotation", header + "  annotations:\n    " + rangesAnnotation + ": 10.0.0.0/8\nspec: {clusterIP: None}",
		"6:61 error invalid-value metadata.annotations[" + rangesAnnotation + "]"},
	{"every mistyped value", header + "  labels: {v: 1.0}\nspec:\n  ports:\n  - port: '80'\n",
		"5:15 error retyped-scalar metadata.labels.v\n8:11 error wrong-type spec.ports[0].port"},
	{"a misspelled field", balancer + "    targetport: 81\n", "9:5 error unknown-field spec.ports[0].targetport"},
	{"a repeated key", balancer + "  type: NodePort\n", "9:3 warning duplicate-key spec.type"},
	{"host bits pass some servers", balancer + "  loadBalancerSourceRanges: [10.0.0.1/8]\n", "9:30 warning server-version spec.loadBalancerSourceRanges[0]"},
	{"a list that a template left empty", balancer + "  loadBalancerSourceRanges:\n", "9:3 warning allow-list-fails-open spec.loadBalancerSourceRanges"},
	{"a family with no range", balancer + "  ipFamilyPolicy: PreferDualStack\n  " + strings.TrimSuffix(listed, ", "),
		"10:3 warning allow-list-fails-open spec.loadBalancerSourceRanges"},
	{"a list that is meant to be open", balancer + "  ipFamilyPolicy: PreferDualStack\n  loadBalancerSourceRanges: [0.0.0.0/0]", ""},
	{"external IPs beside a list", balancer + "  externalIPs: [192.0.2.9]\n  " + strings.TrimSuffix(listed, ", "), "9:3 warning allow-list-fails-open spec.externalIPs"},
}

func TestCheckFile(t *testing.T) {
	for _, tt := range checkTests {
		t.Run(tt.name, func(t *testing.T) {
			problems, err := service.CheckFile([]byte(tt.text))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, p := range problems {
				got = append(got, fmt.Sprintf("%s %s %s %s", p.Position(), p.Severity, p.Code, p.Path))
			}
			if diff := cmp.Diff(tt.want, strings.Join(got, "\n")); diff != "" {
				t.Errorf("%v\n%s", problems, diff)
			}
		})
	}
}

func TestCheckFileRefusesOtherFiles(t *testing.T) {
	for text, want := range map[string]error{
		"": safecfg.ErrWrongType,
		"apiVersion: serving.knative.dev/v1\nkind: Service\n": safecfg.ErrWrongType,
		"a: [": safecfg.ErrSyntax,
	} {
		if _, err := service.CheckFile([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func TestCheckFileAgreesWithTheServer(t *testing.T) {
	for _, row := range verdicts(t, "create") {
		row.New.APIVersion, row.New.Kind = "v1", "Service"
		data, err := yaml.Marshal(row.New)
		if err != nil {
			t.Fatal(err)
		}
		problems, err := service.CheckFile(data)
		if err != nil || !row.Varies && hasError(problems) == row.OK {
			t.Errorf("%s: accepted is %v, but got %v and %v", row.ID, row.OK, problems, err)
		}
	}
}

func hasError(problems []safecfg.Problem) bool {
	return slices.ContainsFunc(problems, func(p safecfg.Problem) bool { return p.Severity == safecfg.Error })
}

// Every problem has a line and a way out, and what Marshal writes has no error.
func FuzzCheckFile(f *testing.F) {
	for _, tt := range checkTests {
		f.Add([]byte(tt.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		problems, err := service.CheckFile(data)
		for _, p := range problems {
			if p.Line == 0 || p.Remedy == "" {
				t.Errorf("incomplete: %#v", p)
			}
		}
		var svc corev1.Service
		if err != nil || hasError(problems) || yaml.Unmarshal(data, &svc) != nil {
			return
		}
		if out, err := service.Marshal(&svc); err == nil {
			if problems, err := service.CheckFile(out); err != nil || hasError(problems) {
				t.Errorf("%v, %v in\n%s", problems, err, out)
			}
		}
	})
}
