package manifest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

func TestKubeadmsManifestsHaveNoProblems(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.yaml")
	must(t, err)
	for _, path := range paths {
		if filepath.Base(path) == "kubeadm.yaml" {
			continue
		}
		f, err := manifest.Load(path)
		must(t, err)
		if problems := f.Check(); len(problems) > 0 {
			t.Error(problems)
		}
	}
}

func TestCheck(t *testing.T) {
	const old = "1.18.8-ipv4/before.yaml"
	with := func(name, items string) string {
		return sample(t, name, "    image:", "    - "+strings.Join(strings.Fields(items), "\n    - ")+"\n    image:")
	}
	const oidc = "--oidc-issuer-url=https://a.example --oidc-client-id=a "
	for _, tc := range []struct {
		rule, text string
		want       string // each problem's severity and code
		at         string // text on the line of the first
	}{
		{"a stale annotation", sample(t, apiServer, home+":6443", away+":6443"), "error address-drift", away},
		{"the annotation's port", sample(t, apiServer, home+":6443", home+":443"), "error address-drift", ":443"},
		{"an annotation without a port", sample(t, apiServer, home+":6443", home), "error address-drift", endpoint},
		{"a drifted probe", sample(t, old, "host: "+home, "host: "+away), "error address-drift", away},
		{"a drifted port", sample(t, old, "port: 6443", "port: 443"), "error address-drift", "port: 443"},
		{"a probe of an unbound address", with(old, "--bind-address=127.0.0.1"), "error address-drift", "host:"},
		{"a probe of loopback", sample(t, old, "host: "+home, "host: 127.0.0.1"), "", ""},
		{"the same address in capitals", sample(t, "1.21.2-ipv6/before.yaml", "host: 2001:db8", "host: 2001:DB8"), "", ""},
		{"etcd's annotation", sample(t, etcd, "urls: https://"+home, "urls: https://"+away), "error address-drift", away},
		{"etcd's listener", sample(t, etcd, "listen-peer-urls=https://"+home, "listen-peer-urls=https://"+away), "error address-drift", "advertise-peer"},
		{"etcd's name", sample(t, etcd, "--name=controller-0", "--name=other"), "error address-drift, error fatal-flag", "initial-cluster"},
		{"etcd's probe", sample(t, "1.18.8-ipv4/etcd.yaml", "port: 2381", "port: 2382"), "error address-drift", "httpGet"},
		{"etcd's data outside a mount", sample(t, etcd, "dir=/var/lib/etcd", "dir=/data"), "error not-mounted", "/data"},
		{"etcd's flag and variable", sample(t, etcd, "    image:", "    env: [{name: ETCD_SNAPSHOT_COUNT, value: a}]\n    image:"), "error fatal-flag", "snapshot"},

		{"no authorization", sample(t, apiServer, "Node,RBAC", "AlwaysAllow"), "warning open-access", "AlwaysAllow"},
		{"a removed flag", with(apiServer, "--insecure-port=0"), "error flag-version", "insecure"},
		{"in an unknown release", replace(t, with(apiServer, "--insecure-port=0"), ":v1.34.3", "@sha256:0"), "warning flag-version", "insecure"},
		{"a misspelt flag", with(apiServer, "--evnt-ttl=1h"), "error unknown-flag", "evnt"},
		{"an overridden flag", with(apiServer, "--event-ttl=1h"), "warning repeated-flag", "24h"},
		{"a bad duration", sample(t, apiServer, "24h", "1d"), "error fatal-flag", "1d"},
		{"a boolean in two items", with(apiServer, "--profiling 'false'"), "error fatal-flag", "false"},
		{"no value", with(apiServer, "--request-timeout"), "error fatal-flag", "request-timeout"},
		{"an unmounted file", with(apiServer, "--token-auth-file=/etc/t"), "error not-mounted", "token"},
		{"probes without credentials", with(apiServer, "--anonymous-auth=false"), "warning probe-denied", "anonymous"},

		{"a probe without TLS", sample(t, old, "scheme: HTTPS", "scheme: HTTP"), "error probe-denied", "scheme"},
		{"with TLS where etcd has none", sample(t, "1.18.8-ipv4/etcd.yaml", "scheme: HTTP", "scheme: HTTPS"), "error probe-denied", "scheme"},
		{"a misspelt path", sample(t, apiServer, "/readyz", "/ready"), "error probe-denied", "/ready"},
		{"a path with a query", sample(t, apiServer, "/readyz", "/readyz?exclude=etcd"), "", ""},
		{"the scheduler's paths in 1.31", sample(t, scheduler, "1.34.3", "1.31.0", "/livez", "/healthz"), "", ""},
		{"and in 1.30", sample(t, scheduler, "1.34.3", "1.30.0", "/livez", "/healthz"), "error probe-denied", "/readyz"},
		{"no secure port", podOf("name: c, image: 'x:v1.22.0', command: [kube-scheduler, --kubeconfig=/dev/null, --secure-port=0], livenessProbe: {httpGet: {path: /healthz, port: 10259, scheme: HTTPS}}") +
			"  hostNetwork: true\n", "error address-drift", "httpGet"},
		{"a port of no such name", sample(t, old, "port: 6443", "port: https"), "error invalid-pod", "port: https"},
		{"a probe of the node's address, with etcd on loopback", sample(t, "1.18.8-ipv4/etcd.yaml", "        host: 127.0.0.1\n", ""), "error address-drift", "httpGet"},
		{"off the host's network", sample(t, apiServer, "hostNetwork: true", "hostNetwork: false"), "error invalid-pod", "hostNetwork"},

		{"a flag that swallows the next", with(apiServer, "--external-hostname --profiling=false"), "warning ambiguous-command", "external"},
		{"etcd without its data", sample(t, etcd, "    - --data-dir=/var/lib/etcd\n", ""), "warning not-mounted", "command"},

		{"a mount without a volume", sample(t, apiServer, "\n    name: ca-certs", "\n    name: other"), "error invalid-pod", "/etc/ssl/certs"},
		{"a bare number", with(apiServer, "--v 2"), "error invalid-pod", "- 2"},
		{"a bare colon", with(apiServer, oidc+"--oidc-username-prefix=oidc:"), "error invalid-pod", "oidc:"},
		{"a quoted boolean", sample(t, apiServer, "hostNetwork: true", "hostNetwork: 'true'"), "error invalid-pod", "hostNetwork"},
		{"a service account", sample(t, apiServer, "\nspec:", "\nspec:\n  serviceAccountName: a"), "error invalid-pod", "serviceAccountName"},
		{"a Secret", sample(t, apiServer, "  volumes:", "  volumes:\n  - {name: s, secret: {secretName: s}}"), "error invalid-pod", "secret"},
		{"on an older kubelet", sample(t, old, "  volumes:", "  volumes:\n  - {name: s, secret: {secretName: s}}"), "warning invalid-pod", "secret"},
		{"on the last of those", sample(t, apiServer, "1.34.3", "1.33.9", "\nspec:", "\nspec:\n  serviceAccountName: a"), "warning invalid-pod", "serviceAccountName"},
		{"an image volume", sample(t, apiServer, "  volumes:", "  volumes:\n  - {name: i, image: {reference: 'r/a:1'}}"), "", ""},
		{"a misspelt field", sample(t, apiServer, "priorityClassName", "priorityClassNames"), "warning unknown-field", "Names"},
		{"a second document", sample(t, apiServer) + "---\nkind: Other\n", "warning extra-document", "Other"},
		{"a key twice", sample(t, apiServer) + "status: {phase: b}\n", "warning duplicate-key", "phase: b"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			problems := parse(t, tc.text).Check()
			var got []string
			for _, p := range problems {
				got = append(got, fmt.Sprint(p.Severity, " ", p.Code))
			}
			if strings.Join(got, ", ") != tc.want {
				t.Fatalf("got %v, want %s", problems, tc.want)
			}
			if tc.want != "" && !strings.Contains(strings.Split(tc.text, "\n")[problems[0].Line-1], tc.at) {
				t.Errorf("%v is not on the line with %q", problems[0], tc.at)
			}
		})
	}
}

// conformance/manifest holds the same rows against the validation of a real server.
func TestPodRules(t *testing.T) {
	for line := range strings.Lines(sample(t, "pods.tsv")) {
		row := strings.Split(strings.NewReplacer(`\n`, "\n", "\n", "").Replace(line), "\t")
		problems := parse(t, sample(t, apiServer, row[1], row[2])).Check()
		if drops := slices.ContainsFunc(problems, func(p safecfg.Problem) bool { return p.Code == manifest.ErrInvalidPod }); drops != (row[0] == "invalid") {
			t.Errorf("%q is %s, but got %v", row[2], row[0], problems)
		}
	}
}

func TestReleaseCanBeStated(t *testing.T) {
	f := parse(t, sample(t, apiServer, ":v1.34.3", ":v1.32.0", advertise, advertise+"    - --cloud-provider=external\n"))
	wantCode(t, f.SetRelease("latest"), safecfg.ErrInvalidValue)
	if problems := f.Check(); len(problems) > 0 {
		t.Error(problems)
	}
	must(t, f.SetRelease("1.34"))
	if problems := f.Check(); len(problems) != 1 || problems[0].Code != manifest.ErrFlagVersion {
		t.Error(problems)
	}
}

func TestEditRefusesErrorsThatItBringsIn(t *testing.T) {
	for _, tc := range []struct {
		code safecfg.Code
		edit edit
	}{
		{manifest.ErrFatalFlag, set("oidc-client-id", "app")},
		{manifest.ErrProbeDenied, set("anonymous_auth", "False")},
		{manifest.ErrInvalidPod, func(f *manifest.File) error { return f.SetAnnotation("a", strings.Repeat("x", 256<<10)) }},
		{manifest.ErrFlagVersion, set("insecure-port", "0")},
		{manifest.ErrNotMounted, set("audit-policy-file", "/etc/audit/p.yaml")},
		{manifest.ErrNotMounted, func(f *manifest.File) error { return f.RemoveMount("k8s-certs") }},
		{manifest.ErrInvalidPod, func(f *manifest.File) error { return f.SetMount(manifest.Mount{Name: "a", HostPath: "/etc/ssl/certs"}) }},
	} {
		path := filepath.Join(t.TempDir(), "kube-apiserver.yaml")
		must(t, os.WriteFile(path, []byte(sample(t, apiServer)), 0o600))
		_, err := manifest.Edit(t.Context(), path, tc.edit)
		wantCode(t, err, tc.code)
		if data, _ := os.ReadFile(path); string(data) != sample(t, apiServer) {
			t.Errorf("%s: the file was written", tc.code)
		}
	}
}

func TestEtcdKeepsItsData(t *testing.T) {
	f := parse(t, sample(t, etcd))
	must(t, f.RemoveFlag("data-dir"))
	_, err := f.Bytes()
	wantCode(t, err, manifest.ErrNotMounted)
	wantCode(t, err, controlplane.ErrStrandedData)
	must(t, f.SetEnv("ETCD_DATA_DIR", "/var/lib/etcd"))
	decode(t, f)
}

func TestAFlagWithoutItsValueDoesNotTakeTheNextWithIt(t *testing.T) {
	before := sample(t, apiServer, advertise, "    - --external-hostname\n"+advertise)
	for _, edit := range []edit{set("external-hostname", "a"), remove("external-hostname")} {
		f := parse(t, before)
		wantCode(t, edit(f), "ambiguous-command")
		wantText(t, f, before)
	}
}

func TestReplaceRefusesAFileThatWasCutOff(t *testing.T) {
	whole := sample(t, apiServer)
	for marker, code := range map[string]safecfg.Code{"    volumeMounts:": manifest.ErrNotMounted, "  volumes:": manifest.ErrInvalidPod} {
		f := parse(t, whole)
		head, _, _ := strings.Cut(whole, marker)
		must(t, f.Replace(parse(t, head)))
		_, err := f.Bytes()
		wantCode(t, err, code)
	}
}

func TestOldFaultsDoNotBlockAnEdit(t *testing.T) {
	f := parse(t, sample(t, apiServer, "24h", "1d\n    - --anonymous-auth=false\n    - stray\n    - 3", home+":6443", away+":6443"))
	must(t, errors.Join(f.SetFlag("api-audiences", "a"), f.SetMount(manifest.Mount{Name: "a", HostPath: "/a"})))
	_, err := f.Bytes()
	must(t, err)
}

func TestAnonymousRequestsCanBeTurnedOffWhereTheProbesAllow(t *testing.T) {
	for _, probe := range []string{"tcpSocket: {port: 6443}", "httpGet: {port: 6443, scheme: HTTPS, httpHeaders: [{name: authorization, value: a}]}"} {
		f := parse(t, podOf("name: c, image: i, command: [kube-apiserver], livenessProbe: {"+probe+"}"))
		must(t, f.SetFlag("anonymous-auth", "false"))
		decode(t, f)
	}
}
