package kubeadm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/manifest"
)

func TestCheck(t *testing.T) {
	args := func(pairs string) string { return node + v3 + "apiServer:\n  extraArgs: {" + pairs + "}\nkubernetesVersion: v1.34.3\n" }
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
		{"dashes in a name", node + v3 + "etcd: {local: {extraArgs: {--a: b}}}\nkubernetesVersion: v1.34.3", "7 error fatal-flag"},
		{"a misspelt field", node + v4 + "apiServer: {extraargs: []}", "7 error unknown-field"},
		{"a misplaced one", node + v4 + "etcd: {extraArgs: []}", "7 error unknown-field"},
		{"probes without credentials", args("anonymous-auth: 'false'"), "8 error probe-denied"},
		{"half of OIDC", args("oidc-client-id: a"), "8 error fatal-flag"},
		{"an unmounted file", args("audit-policy-file: /p"), "8 error not-mounted"},
		{"which a patch may mount", strings.Replace(args("audit-policy-file: /p"), "---", "patches: {directory: /a}\n---", 1), "9 warning not-mounted"},
		{"a removed flag", args("insecure-port: '0'"), "8 error flag-version"},
		{"repeats out of order", node + v4 + "apiServer: {extraArgs: [{name: " + issuer + ", value: b}, {name: " + issuer + ", value: a}]}", "7 warning repeated-flag"},
		{"a volume's name", node + v4 + "scheduler: {extraVolumes: [{name: A, hostPath: /a, mountPath: /a}]}", "7 error invalid-pod"},
		{"a volume on kubeadm's own", node + v4 + "apiServer: {extraVolumes: [{name: a, hostPath: /a, mountPath: /etc/ssl/certs}]}", "7 error invalid-pod"},
		{"a document without a kind", node + "a: b", "5 error wrong-type"},
		{"an older version", "apiVersion: kubeadm.k8s.io/v1beta1\nkind: ClusterConfiguration", "1 warning unsupported"},
		{"a key twice", pinned + "skipPhases: []\nskipPhases: []", "5 error duplicate-key"},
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
