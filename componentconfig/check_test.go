package componentconfig_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/internal/problem"
)

const (
	kubelet        = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	proxy          = "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n"
	scheduler      = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
	audit          = "apiVersion: audit.k8s.io/v1\nkind: Policy\n"
	encryption     = "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\n"
	authentication = "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthenticationConfiguration\n"
	authorization  = "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthorizationConfiguration\n"
	admission      = "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\n"
	podSecurity    = "apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\n"
)

func parse(t testing.TB, text string) *componentconfig.File {
	t.Helper()
	f, err := componentconfig.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

// summary gives each problem's code and path, with a ? before a warning.
func summary(problems []safecfg.Problem) string {
	var parts []string
	for _, p := range problems {
		part := strings.TrimSpace(string(p.Code) + " " + p.Path)
		if p.Severity == safecfg.Warning {
			part = "?" + part
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

type verdict struct{ Verdict, Text, Said string }

// verdicts returns files and what Kubernetes 1.37.2 made of them.
func verdicts(t testing.TB) []verdict {
	var rows []verdict
	for _, name := range []string{"verdicts", "written"} {
		data, err := os.ReadFile("testdata/" + name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var row verdict
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func TestCheckAgreesWithTheRecordedVerdicts(t *testing.T) {
	for _, row := range verdicts(t) {
		f := parse(t, row.Text)
		unstated := problem.List(f.Check()).Err()
		if err := f.SetRelease("1.37.2"); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{unstated, problem.List(f.Check()).Err()} {
			if (err != nil) != (row.Verdict == "refused") {
				t.Errorf("%s%s %s, but Check gave %v", row.Text, row.Verdict, row.Said, err)
			}
		}
	}
}

// The validators pass these files, or their verdict depends on the release.
func TestCheckNamesThePlace(t *testing.T) {
	for _, tt := range []struct{ text, release, want string }{
		{kubelet + "cpuManagerPolicy: static", "", "invalid-value cpuManagerPolicy"},
		{kubelet + "cpuManagerPolicy: static\nkubeReserved: {cpu: '0'}", "", "invalid-value cpuManagerPolicy"},
		{kubelet + "cpuManagerPolicy: static\nsystemReserved: {cpu: 100m}", "", ""},
		{kubelet + "cpuManagerPolicy: Static\nreservedSystemCPUs: '0'", "", "invalid-value cpuManagerPolicy"},
		{kubelet + "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}", "", "invalid-value cpuManagerPolicyOptions"},
		{kubelet + "cpuManagerPolicy: static\nreservedSystemCPUs: 0,1\ncpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}", "1.33", ""},
		{kubelet + "cpuManagerPolicy: static\nreservedSystemCPUs: 0,1\ncpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}", "1.31", "invalid-value cpuManagerPolicyOptions.strict-cpu-reservation"},
		{kubelet + "shutdownGracePeriod: 30s\nfeatureGates: {}", "1.34", ""},
		{kubelet + "shutdownGracePeriod: 30s\nfeatureGates: {GracefulNodeShutdown: null, GracefulNodeShutdownBasedOnPodPriority: false}", "1.34", "invalid-value shutdownGracePeriod"},
		{kubelet + "featureGates: {NodeSwap: null}", "1.37", "fatal-flag featureGates.NodeSwap"},
		{kubelet + "cgroupDriver: Systemd", "", "?invalid-value cgroupDriver"},
		{kubelet + "memoryManagerPolicy: BestEffort", "", "?invalid-value memoryManagerPolicy"},
		{kubelet + "authorization: {mode: webhook}\nkubeReserved: {gpu: '1', cpu: '-1'}", "", "?invalid-value authorization.mode, ?invalid-value kubeReserved.gpu, ?invalid-value kubeReserved.cpu"},
		{kubelet + "containerLogMaxSize: '-1'", "", ""},
		{kubelet + "containerLogMaxSize: 10MB", "", "invalid-value containerLogMaxSize"},
		{kubelet + "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]", "", "invalid-value tlsCipherSuites"},
		{kubelet + "featureGates: {NodeSwap: false}", "1.33", ""},
		{audit + "rules: [&a {level: None, users: [a]}, {<<: *a, users: [b]}]", "", ""},
		{kubelet + "reservedCpus: '0'", "", "unknown-field reservedCpus"},
		{kubelet + "kubeReserved: {cpu: 1}", "", "retyped-scalar kubeReserved.cpu"},
		{kubelet + "kubeReserved: {memory: 1GB}", "", "invalid-value kubeReserved.memory"},
		{kubelet + "evictionHard: {memory.avail: 1Gi}", "", `invalid-value evictionHard["memory.avail"]`},
		{kubelet + "evictionSoft: {memory.available: 1Gi}", "", `invalid-value evictionSoft["memory.available"]`},
		{kubelet + "tlsMinVersion: TLS1.2", "", "invalid-value tlsMinVersion"},
		{kubelet + "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, ECDHE-RSA-AES256-GCM-SHA384]", "", "invalid-value tlsCipherSuites"},
		{kubelet + "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]\ntlsMinVersion: VersionTLS12", "", ""},
		{kubelet + "defaultPodSysctls: {net.core.somaxconn: '1'}", "", "invalid-value defaultPodSysctls"},
		{kubelet + "defaultPodSysctls: {net.core.somaxconn: '1'}\nfeatureGates: {DefaultPodSysctls: true}", "", ""},
		{kubelet + "containerLogMaxFiles: 1", "1.32", ""},
		{kubelet + "containerLogMaxFiles: 1", "1.33", "invalid-value containerLogMaxFiles"},
		{kubelet + "maxPods: 1\nmaxPods: 2", "", "duplicate-key maxPods"},
		{kubelet + "---\n" + proxy, "", "?extra-document"},
		{proxy + "clusterCIDR: 10.0.0.0/8,11.0.0.0/8", "", "invalid-value clusterCIDR"},
		{scheduler + "leaderElection: {retryPeriod: 9s}", "", "invalid-value leaderElection.retryPeriod"},
		{scheduler + "profiles: [{schedulerName: a, plugins: &p {score: {enabled: [{name: A}]}}}, {schedulerName: b, plugins: *p}]", "", ""},
		{audit + "rules: [{level: None, user: [a]}]", "", "unknown-field rules[0].user"},
		{audit + "rules: [{verbs: [get]}]", "", "invalid-value rules[0].level"},
		{"apiVersion: audit.k8s.io/v1beta1\nkind: Policy\nrules: [{level: None}]", "1.21", "?invalid-value apiVersion"},
		{"apiVersion: audit.k8s.io/v1\nkind: AuditPolicy\nrules: [{level: None}]", "", "invalid-value kind"},
		{encryption + "resources: [{resources: [secrets], providers: [{aescbc: {keys: [{name: a, secret: '${ENCRYPTION_KEY}'}]}}]}]", "", "invalid-value resources[0].providers[0].aescbc.keys[a].secret"},
		{"apiVersion: v1\nkind: EncryptionConfig\nresources: [{resources: [secrets], providers: [{identity: {}}]}]", "", ""},
		{encryption + "resources: [{resources: [secrets], providers: [{kms: {name: a, endpoint: 'unix:///a'}}]}]", "", "invalid-value resources[0].providers[0].kms.apiVersion"},
		{encryption + "resources: [{resources: [secrets], providers: [{kms: {name: a, endpoint: 'unix:///a'}}]}]", "1.28", ""},
		{kubelet + "clusterDNS: [10.96.0.10/32]", "", "?invalid-value clusterDNS[0]"},
		{authentication, "1.33", "invalid-value apiVersion"},
		{authentication, "1.34", ""},
		{admission + "plugins: [{name: PodSecurty, path: a}]", "", "?unknown-field plugins[PodSecurty].name"},
		{podSecurity + "defaults: {enforce: strict}", "", "invalid-value defaults.enforce"},
	} {
		f := parse(t, tt.text)
		if tt.release != "" {
			if err := f.SetRelease(tt.release); err != nil {
				t.Fatal(err)
			}
		}
		if got := summary(f.Check()); got != tt.want {
			t.Errorf("%s\nfor %q: got %q, want %q", tt.text, tt.release, got, tt.want)
		}
	}
}

func TestAnEditMayNotBringInWhatCheckOnlyWarnsOf(t *testing.T) {
	f := parse(t, kubelet)
	err := f.Set("address", "localhost")
	if _, refusal := f.Bytes(); err != nil || !errors.Is(refusal, safecfg.ErrInvalidValue) || summary(f.Check()) != "?invalid-value address" {
		t.Errorf("got %v, %v, %v", err, refusal, f.Check())
	}
}
