package kubeadm_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
)

func TestCheck(t *testing.T) {
	args := func(pairs string) string {
		return node + v3 + "apiServer:\n  extraArgs: {" + pairs + "}\nkubernetesVersion: v1.34.3\n"
	}
	kubeletArg := func(name, value string) string {
		return pinned + "nodeRegistration: {kubeletExtraArgs: [{name: " + name + ", value: '" + value + "'}]}\n---\n" + v4
	}
	for _, tc := range []struct{ rule, text, want string }{
		{"a sound file", args("v: '2'") + "---\n" + kubelet + "reservedSystemCPUs: 0,20\n---\n", ""},
		{"no InitConfiguration", v4, "2 warning no-advertise-address"},
		{"one without an address", v4 + "---\n" + initV4 + "localAPIEndpoint: {advertiseAddress: 0.0.0.0}", "5 warning no-advertise-address"},
		{"a name for an address", initV4 + "localAPIEndpoint: {advertiseAddress: node}", "3 error invalid-value"},
		{"a node's address for all", args("advertise-address: 192.0.2.2"), "8 warning per-node-value"},
		{"another node's", args("advertise-address: 192.0.2.3"), "8 error address-drift"},
		{"two families", node + v4 + "networking: {serviceSubnet: 'fd00::/112'}", "5 error fatal-flag"},
		{"a bare number", args("v: 2"), "8 error retyped-scalar"},
		{"a mapping in v1beta4", node + v4 + "scheduler: {extraArgs: {v: '2'}}", "7 error wrong-type"},
		{"a list before", node + v3 + "scheduler: {extraArgs: []}\nkubernetesVersion: v1.34.3", "7 error wrong-type"},
		{"the kubelet's arguments", pinned + "nodeRegistration: {kubeletExtraArgs: {v: '2'}}", "4 error wrong-type"},
		{"a mistyped flag of the kubelet, once", kubelet + "---\n" + kubeletArg("max-pods", "many"), "7 error fatal-flag"},
		{"a split one, once", kubeletArg("reserved-cpus", "0, 1"), "4 error fatal-flag"},
		{"a flag's way to say false", kubeletArg("anonymous-auth", "0"), ""},
		{"dashes in a name", node + v3 + "etcd: {local: {extraArgs: {--a: b}}}\nkubernetesVersion: v1.34.3", "7 error fatal-flag"},
		{"a misspelt field", node + v4 + "apiServer: {extraargs: []}", "7 error unknown-field"},
		{"a misplaced one", node + v4 + "etcd: {extraArgs: []}", "7 error unknown-field"},
		{"probes without credentials", args("anonymous-auth: 'false'"), "8 warning probe-denied"},
		{"half of OIDC", args("oidc-client-id: a"), "8 error fatal-flag"},
		{"an unmounted file", args("audit-policy-file: /p"), "8 error not-mounted"},
		{"which a patch may mount", strings.Replace(args("audit-policy-file: /p"), "---", "patches: {directory: /a}\n---", 1), "9 warning not-mounted"},
		{"a removed flag", args("insecure-port: '0'"), "8 error flag-version"},
		{"repeats out of order", node + v4 + "apiServer: {extraArgs: [{name: " + issuer + ", value: b}, {name: " + issuer + ", value: a}]}", "7 warning repeated-flag"},
		{"a volume's name", node + v4 + "scheduler: {extraVolumes: [{name: A, hostPath: /a, mountPath: /a}]}", "7 error invalid-pod"},
		{"a volume on kubeadm's own", node + v4 + "apiServer: {extraVolumes: [{name: a, hostPath: /a, mountPath: /etc/ssl/certs}]}", "7 error invalid-pod"},
		{"a document without a kind", node + "a: b", "5 error wrong-type"},
		{"an older version", "apiVersion: kubeadm.k8s.io/v1beta1\nkind: ClusterConfiguration", "1 warning unsupported"},
		{"in a release that reads it", "apiVersion: kubeadm.k8s.io/v1beta1\nkind: ClusterConfiguration\nkubernetesVersion: v1.14.0", ""},
		{"a key twice", pinned + "skipPhases: []\nskipPhases: []", "5 error duplicate-key"},
		{"a version that the release no longer reads", node + v2 + "kubernetesVersion: v1.34.3", "5 error unsupported"},
		{"or that the newest does not", node + v3, "5 warning unsupported"},
		{"one that only the next kubeadm reads", strings.Replace(node, "v1beta4", "v1beta3", 1) + v4 + "kubernetesVersion: v1.30.3", "5 warning unsupported"},
		{"one that none reads", strings.Replace(pinned, "v1beta4", "v1beta9", 1), "1 error unsupported"},
		{"a misspelt kind", node + strings.Replace(v4, "Cluster", "Clustr", 1), "6 error wrong-type"},
		{"a comment as a document", "# A licence.\n---\n" + pinned, "1 error wrong-type"},
		{"a licence with no --- after it", "---\n# A licence.\n" + pinned + "--- # next\n" + v4, ""},
		{"a --- in the ConfigMap", "kind: ConfigMap\ndata:\n  ClusterConfiguration: |\n    ---\n    apiVersion: kubeadm.k8s.io/v1beta4\n    kind: ClusterConfiguration\n", ""},
		{"a directive", "%YAML 1.1\n---\n" + pinned, "1 error wrong-type"},
		{"a document on the line of its ---", pinned + "--- {apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration}", "4 error wrong-type"},
		{"a document that is null", node + "null\n---\n" + v4, "5 error wrong-type"},
		{"a minor release by its label", node + v3 + "kubernetesVersion: stable-1.34\nfeatureGates: {PublicKeysECDSA: true}", ""},
		{"whose rules hold", node + v4 + "kubernetesVersion: stable-1.34\nscheduler: {extraArgs: [{name: port, value: '0'}]}", "8 error flag-version"},
		{"a document that join ignores", join + "---\n" + kubelet + "anything: 1", "6 warning unsupported"},
		{"a SAN that YAML takes for a mapping", node + v4 + "apiServer:\n  certSANs:\n  - fd00::\n", "9 error wrong-type"},
		{"a name that YAML takes for a number", pinned + "nodeRegistration: {name: 1001}", "4 error retyped-scalar"},
		{"a plural", node + v4 + "networking: {podSubnets: 10.244.0.0/16}", "7 error unknown-field"},
		{"a bad setting is reported once", node + v4 + "networking: {serviceSubnet: 10.0.0.0/8}", "7 error invalid-value"},
		{"a gate that is gone", node + v4 + "kubernetesVersion: v1.37.2\nfeatureGates: {PublicKeysECDSA: true}", "8 error invalid-value"},
		{"a gate of a later release", node + v4 + "kubernetesVersion: v1.99.0\nfeatureGates: {Later: true}", "8 warning invalid-value"},
		{"a joining worker", join, ""},
		{"a joining control plane without an address", join + "controlPlane: {}", "2 warning no-advertise-address"},
		{"a kubelet flag that is gone", kubeletArg("pod-infra-container-image", "a") + "kubernetesVersion: v1.35.0", "4 error flag-version"},
		{"but not yet", kubeletArg("pod-infra-container-image", "a") + "kubernetesVersion: v1.34.3", ""},
		{"a misspelt kubelet flag", kubeletArg("node-lables", "a=b"), "4 error unknown-flag"},
		{"one of a fork", kubeletArg("frobnicate", "a"), "4 warning unknown-flag"},
		{"a reserved label", kubeletArg("node-labels", "a=b,node-role.kubernetes.io/worker="), "4 error fatal-flag"},
		{"labels for nodes", kubeletArg("node-labels", "node.kubernetes.io/a=b,topology.kubernetes.io/zone=a"), ""},
		{"a space in a kubelet flag", kubeletArg("node-labels", "a=b, c=d"), "4 error fatal-flag"},
		{"a kubelet flag's type", kubeletArg("fail-swap-on", "no"), "4 error fatal-flag"},
		{"a port that the probes miss", node + v4 + "scheduler: {extraArgs: [{name: secure-port, value: '1259'}]}", "7 warning per-node-value, 7 error address-drift"},
		{"a wildcard that they reach", node + v4 + "scheduler: {extraArgs: [{name: bind-address, value: 0.0.0.0}]}", ""},
		{"metrics on a socket", node + v4 + "etcd: {local: {extraArgs: [{name: listen-metrics-urls, value: 'unix://a:1'}]}}", "7 error probe-denied"},
		{"kubeadm's own flags, in an unknown release", node + v2, "5 warning unsupported"},
		{"also on a pinned etcd", node + v4 + "etcd: {local: {imageTag: 3.5.21-0}}", ""},
		{"but not if the release is known", node + v4 + "etcd: {local: {imageTag: 3.5.21-0}}\nkubernetesVersion: v1.37.2", "7 error flag-version, 7 error flag-version"},
		{"a bare CPU", kubelet + "reservedSystemCPUs: 0", "3 error retyped-scalar"},
		{"a list that only others read", kubelet + "reservedSystemCPUs: 0-3,^2", "3 error invalid-value"},
		{"CPUs beside a cgroup", kubelet + "reservedSystemCPUs: '0'\nkubeReservedCgroup: /a", "3 error invalid-value"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			problems := parse(t, tc.text).Check()
			var got []string
			for _, p := range problems {
				got = append(got, fmt.Sprint(p.Line, " ", p.Severity, " ", p.Code))
			}
			if strings.Join(got, ", ") != tc.want {
				t.Errorf("got %v, want %s", problems, tc.want)
			}
		})
	}
}

func TestBytesRefusesWhatWouldStopThePod(t *testing.T) {
	f := parse(t, fromConfigMap)
	must(t, f.APIServer().SetFlag("insecure-port", "0"))
	must(t, f.APIServer().SetFlag("audit-policy-file", "/etc/audit/p.yaml"))
	must(t, f.APIServer().SetFlag("anonymous-auth", "false"))
	_, err := f.Bytes()
	wantCode(t, err, manifest.ErrProbeDenied)
	wantCode(t, err, manifest.ErrFlagVersion)
	wantCode(t, err, manifest.ErrNotMounted)
}

func isError(p safecfg.Problem) bool { return p.Severity == safecfg.Error }

// The verdicts are those of kubeadm config validate, 1.37.2.
func TestRecordedVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/verdicts.jsonl")
	must(t, err)
	for line := range strings.Lines(string(data)) {
		var row struct{ Verdict, Text, Said string }
		must(t, json.Unmarshal([]byte(line), &row))
		if problems := parse(t, row.Text).Check(); slices.ContainsFunc(problems, isError) != (row.Verdict == "refused") {
			t.Errorf("kubeadm %s it: %s\nwe found %v in\n%s", row.Verdict, row.Said, problems, row.Text)
		}
	}
}

func TestAStatedReleaseListsWhatItWouldRefuse(t *testing.T) {
	f := parse(t, strings.Replace(pinned, "v1beta4", "v1beta3", 1)+"nodeRegistration: {kubeletExtraArgs: {containerd: /a}}\n---\n"+v3+
		"kubernetesVersion: v1.33.4\nfeatureGates: {PublicKeysECDSA: true}\netcd: {local: {extraArgs: {experimental-compaction-batch-limit: '1'}}}\n")
	if problems := f.Check(); len(problems) > 0 {
		t.Fatal(problems)
	}
	wantCode(t, f.SetRelease("3.7"), safecfg.ErrInvalidValue)
	must(t, f.SetRelease("1.37"))
	var got []string
	for _, p := range f.Check() {
		got = append(got, fmt.Sprint(p.Line, " ", p.Severity))
	}
	if want := "1 error, 4 error, 6 error, 9 error, 10 error"; strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s", f.Check(), want)
	}
}
