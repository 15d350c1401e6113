package schema_test

import (
	"errors"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

const (
	kubelet   = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	cluster   = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	admission = "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\n"
	scheduler = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
	pod       = "apiVersion: v1\nkind: Pod\n"
)

func parse(t testing.TB, text string) schema.Document {
	t.Helper()
	doc, err := yamledit.Parse("", []byte(text), yamledit.Kubernetes())
	if err != nil {
		t.Fatal(err)
	}
	return schema.Document{Doc: doc, Root: doc.Root()}
}

func textOf(t testing.TB, d schema.Document) string {
	t.Helper()
	data, err := d.Doc.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSetWritesWhatTheReaderNeeds(t *testing.T) {
	cpus, _ := cpuset.Parse("0,20")
	subnets := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/16"), netip.MustParsePrefix("fd00::/56")}
	for _, tt := range []struct {
		head, path string
		value      any
		want       string
	}{
		{kubelet, "maxPods", 250, "maxPods: 250\n"},
		{kubelet, "maxPods", schema.Text("250"), "maxPods: 250\n"},
		{kubelet, "reservedSystemCPUs", cpus, "reservedSystemCPUs: \"0,20\"\n"},
		{kubelet, "reservedSystemCPUs", schema.Text("0"), "reservedSystemCPUs: \"0\"\n"},
		{kubelet, "syncFrequency", 90 * time.Second, "syncFrequency: \"1m30s\"\n"},
		{kubelet, "nodeLeaseDurationSeconds", time.Minute, "nodeLeaseDurationSeconds: 60\n"},
		{kubelet, "systemReserved", schema.Text("{cpu: 1}"), "systemReserved:\n  cpu: \"1\"\n"},
		{kubelet, "systemReserved.memory", resource.MustParse("1Gi"), "systemReserved:\n  memory: \"1Gi\"\n"},
		{kubelet, "staticPodURLHeader[\"a.b\"][+]", "c", "staticPodURLHeader:\n  a.b:\n  - c\n"},
		{kubelet, "systemReserved.a.b/c", "d", "systemReserved:\n  a.b/c: d\n"},
		{kubelet, "tlsCipherSuites.0", "a", "tlsCipherSuites:\n- a\n"},
		{cluster, "networking.podSubnet", subnets, "networking:\n  podSubnet: \"10.0.0.0/16,fd00::/56\"\n"},
		{cluster, "scheduler.extraArgs[v].value", schema.Text("2"), "scheduler:\n  extraArgs:\n  - name: v\n    value: \"2\"\n"},
		{admission, "plugins[P].configuration", schema.Text("{apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration, defaults: {warn-version: 1.30}}"), "warn-version: \"1.30\"\n"},
	} {
		d := parse(t, tt.head)
		if err := d.Set(tt.path, tt.value); err != nil {
			t.Errorf("%s: %v", tt.path, err)
		} else if got := textOf(t, d); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got\n%swant\n%s", tt.path, got, tt.want)
		}
	}
}

func TestARefusedSetChangesNothing(t *testing.T) {
	loop := map[string]any{}
	loop["a"] = loop
	for _, tt := range []struct {
		path  string
		value any
		code  safecfg.Code
		says  string
	}{
		{"maxPod", 1, safecfg.ErrUnknownField, "maxPods?"},
		{"reservedCpus", "1", safecfg.ErrUnknownField, "reservedSystemCPUs?"},
		{"logging", map[string]any{"formt": "json"}, safecfg.ErrUnknownField, "format?"},
		{"maxPods.a", 1, safecfg.ErrUnknownField, ""},
		{"maxPods", "200", safecfg.ErrWrongType, "integer"},
		{"maxPods", schema.Text("010"), safecfg.ErrWrongType, "integer"},
		{"maxPods", int64(1) << 40, safecfg.ErrInvalidValue, "32 bits"},
		{"syncFrequency", 30, safecfg.ErrWrongType, "duration"},
		{"syncFrequency", "1d", safecfg.ErrInvalidValue, "duration"},
		{"clusterDNS[3]", "a", safecfg.ErrNotFound, "[+]"},
		{"reservedMemory[+].limits.memory", "1e-999999999", safecfg.ErrInvalidValue, "quantity"},
		{"kind", "Pod", safecfg.ErrWrongType, "kind"},
		{"a..b", 1, safecfg.ErrInvalidValue, "path"},
		{"logging", loop, safecfg.ErrInvalidValue, "itself"},
		{"logging", struct{ hidden int }{1}, safecfg.ErrInvalidValue, "no exported field"},
		{"logging", func() {}, safecfg.ErrInvalidValue, ""},
	} {
		d := parse(t, kubelet)
		if err := d.Set(tt.path, tt.value); !errors.Is(err, tt.code) || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%s: got %v, want %s with %q", tt.path, err, tt.code, tt.says)
		}
		if got := textOf(t, d); got != kubelet {
			t.Errorf("%s: the document became\n%s", tt.path, got)
		}
	}
}

func TestOverlayKeepsWhatTheValueDoesNotSet(t *testing.T) {
	d := parse(t, pod+"metadata:\n  labels: {a: b, c: d} # ours\nspec:\n  containers:\n  - name: old\n")
	err := errors.Join(
		d.Overlay("", corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.PodSpec{HostNetwork: true}}),
		d.Overlay("metadata.labels", map[string]any{"a": nil}))
	want := pod + "metadata:\n  labels: {c: d} # ours\n  name: web\nspec:\n  containers:\n  - name: old\n  hostNetwork: true\n"
	if got := textOf(t, d); err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestSettingWhatWasReadChangesNothing(t *testing.T) {
	const text = kubelet + "syncFrequency: 5m\nreadOnlyPort: 0\nreservedSystemCPUs: 0,1\nnodeLeaseDurationSeconds: 40\npodCIDR: 10.0.0.0/24\n"
	var typed struct {
		Sync  time.Duration  `json:"syncFrequency"`
		Lease time.Duration  `json:"nodeLeaseDurationSeconds"`
		Port  int            `json:"readOnlyPort,omitempty"`
		CPUs  cpuset.Set     `json:"reservedSystemCPUs"`
		Pods  []netip.Prefix `json:"podCIDR"`
	}
	var untyped any
	for _, value := range []any{&typed, &untyped} {
		d := parse(t, text)
		if err := errors.Join(d.Get("", value), d.Set("", value), d.Overlay("", value)); err != nil || textOf(t, d) != text {
			t.Errorf("%T: got %v\n%s", value, err, textOf(t, d))
		}
	}
	if typed.Sync != 5*time.Minute || typed.Lease != 40*time.Second || typed.CPUs.String() != "0-1" || len(typed.Pods) != 1 {
		t.Errorf("read %+v", typed)
	}
}

func TestDeletedPathsDoNotShiftEachOther(t *testing.T) {
	d := parse(t, kubelet+"clusterDNS: [a, b, c]\nmaxPod: 1\nlogging: {format: json}\n")
	err := d.Delete("clusterDNS[0]", "clusterDNS.1", "clusterDNS[0]", "maxPod", "logging", "logging.format", "maxPods")
	if got := textOf(t, d); err != nil || got != kubelet+"clusterDNS: [c]\n" {
		t.Errorf("got %v\n%s", err, got)
	}
	for path, code := range map[string]safecfg.Code{"maxPod": safecfg.ErrUnknownField, "kind": safecfg.ErrWrongType, "": safecfg.ErrLayout} {
		if err := d.Delete(path); !errors.Is(err, code) {
			t.Errorf("%q: got %v, want %s", path, err, code)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, tt := range []struct {
		text, release string
		want          string // the one problem's severity and code
	}{
		{kubelet + "maxPods: 1e2\nclusterDNS:\nlogging: {flushFrequency: 5}", "", ""},
		{kubelet + "kubeReserved: {cpu: 1}", "", "error retyped-scalar"},
		{kubelet + "featureGates: {on: true}", "", "warning retyped-scalar"},
		{"apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources: [{providers: [{identity: {a: 1}}]}]", "", "error unknown-field"},
		{kubelet + "syncFrequency:", "", "error wrong-type"},
		{kubelet + "cpuCFSQuotaPeriod:", "", ""},
		{kubelet + "cpuCFSQuotaPeriod: 100", "", "error wrong-type"},
		{kubelet + "singleProcessOOMKill: true", "1.32", ""},
		{kubelet + "singleProcessOOMKill: true", "1.31", "error unknown-field"},
		{kubelet + "somethingNew: true", "", "error unknown-field"},
		{kubelet + "somethingNew: true", "1.99", "warning unknown-field"},
		{kubelet + "maxPod: 1", "1.99", "error unknown-field"},
		{cluster + "apiServer:\n  certSANs:\n  - fd00::\n", "", "error wrong-type"},
		{"apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\ndns: {type: CoreDNS, x: 1}", "", "error unknown-field"},
		{scheduler + "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoring: 1}}, {name: Ours, args: {a: 1}}]}]", "", "error unknown-field"},
		{pod + "spec: {containers: [{resources: {limits: {cpu: 0.5, memory: 1GB}}}]}", "", "error invalid-value"},
		{"apiVersion: example.com/v1\nkind: Other\na: 1", "", ""},
	} {
		var got []string
		for _, p := range schema.Check(parse(t, tt.text).Root, release.ParseVersion(tt.release)) {
			got = append(got, string(p.Severity)+" "+string(p.Code))
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s\nfor %q: got %v, want %s", tt.text, tt.release, got, tt.want)
		}
	}
}

// Package manifest runs this after every edit.
func BenchmarkCheckOfAPod(b *testing.B) {
	data, err := os.ReadFile("../../manifest/testdata/1.34.3-ipv4/before.yaml")
	if err != nil {
		b.Fatal(err)
	}
	root := parse(b, string(data)).Root
	for b.Loop() {
		if found := schema.CheckAs(root, release.Version{}, "v1", "Pod"); found != nil {
			b.Fatal(found)
		}
	}
}
