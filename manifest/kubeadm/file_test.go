package kubeadm_test

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

const (
	v2      = "apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\n"
	v3      = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n"
	v4      = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	initV4  = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
	pinned  = initV4 + "localAPIEndpoint: {advertiseAddress: 192.0.2.2}\n"
	node    = pinned + "---\n"
	join    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ndiscovery: {file: {kubeConfigPath: /a}}\n"
	kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func parse(tb testing.TB, text string) *kubeadm.File {
	tb.Helper()
	f, err := kubeadm.Parse([]byte(text))
	must(tb, err)
	return f
}

func loadPod(tb testing.TB, name string) *manifest.File {
	tb.Helper()
	pod, err := manifest.Load(filepath.Join("../testdata", name))
	must(tb, err)
	return pod
}

func wantText(tb testing.TB, f *kubeadm.File, want string) {
	tb.Helper()
	got, err := f.Bytes()
	must(tb, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		tb.Errorf("(-want +got)\n%s", diff)
	}
}

func wantCode(tb testing.TB, err error, want safecfg.Code) {
	tb.Helper()
	var p safecfg.Problem
	if !errors.Is(err, want) || !errors.As(err, &p) || p.Remedy == "" {
		tb.Fatalf("got %v, want a problem of code %s with a remedy", err, want)
	}
}

func TestEditWritesOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeadm.yaml")
	must(t, os.WriteFile(path, []byte("# ours\r\n"+strings.ReplaceAll(v3, "\n", "\r\n")), 0o600))
	for _, want := range []string{"[+ apiServer.extraArgs.v: 2]", "[]"} {
		changes, err := kubeadm.Edit(t.Context(), path, func(f *kubeadm.File) error { return f.APIServer().SetFlag("v", "2") })
		if got := fmt.Sprint(changes); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	f, err := kubeadm.Load(path)
	must(t, err)
	wantText(t, f, strings.ReplaceAll("# ours\napiServer:\n  extraArgs:\n    v: \"2\"\n"+v3, "\n", "\r\n"))
}

func TestReplace(t *testing.T) {
	f := parse(t, v3)
	must(t, errors.Join(f.Replace(parse(t, v4+"scheduler: {}\n")), f.Component(manifest.Scheduler).SetFlag("v", "2")))
	wantText(t, f, v4+"scheduler:\n  extraArgs:\n  - name: v\n    value: \"2\"\n")
	wantCode(t, f.Replace(nil), safecfg.ErrInvalidValue)
}

func TestParseRefusesOtherFiles(t *testing.T) {
	for _, text := range []string{"", "kind: Pod", "apiVersion: eksctl.io/v1\nkind: ClusterConfiguration", "kind: ConfigMap\ndata: {ClusterConfiguration: a}"} {
		_, err := kubeadm.Parse([]byte(text))
		wantCode(t, err, safecfg.ErrWrongType)
	}
}

func TestCredentialsStayOutOfChangesAndDiffs(t *testing.T) {
	const secret = "hunter2"
	f := parse(t, initV4+"certificateKey: "+secret+"\nbootstrapTokens:\n- token: "+secret+"\n  description: abcdef.0123456789abcdef\n---\n"+
		v4+"etcd: {external: {endpoints: ['https://root:"+secret+"@etcd']}}\n---\n"+
		"apiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\ndiscovery: {tlsBootstrapToken: "+secret+"}\n"+
		"nodeRegistration: {kubeletExtraArgs: {registry-password: "+secret+"}}\n")
	other := parse(t, v4)
	must(t, errors.Join(other.APIServer().SetEnv("A", secret), other.APIServer().SetFlag("client-secret", secret), other.APIServer().SetFlag("event-ttl", "48h")))
	upgrade, err := other.UpgradeChanges(loadPod(t, "1.34.3-ipv4/before.yaml"))
	must(t, errors.Join(err, f.Replace(other)))
	shown := fmt.Sprint(f.Changes(), f.Diff(), f.Check(), upgrade)
	if strings.Contains(shown, secret) || strings.Contains(shown, "0123456789") || !strings.Contains(f.Diff(), "48h") {
		t.Error(shown)
	}
}

func TestTheZeroFileFailsWithoutPanicking(t *testing.T) {
	for _, zero := range []*kubeadm.File{nil, {}} {
		f := parse(t, v4)
		_, bytesErr := zero.Bytes()
		_, editErr := kubeadm.Edit(t.Context(), filepath.Join(t.TempDir(), "a"), nil)
		pod := loadPod(t, "1.34.3-ipv4/before.yaml")
		_, saveErr := zero.Save(t.Context(), filepath.Join(t.TempDir(), "a"))
		zero.Allow(safecfg.ErrInvalidValue)
		_, upgradeErr := zero.UpgradeChanges(pod)
		for _, err := range []error{
			bytesErr, editErr, upgradeErr, zero.Check()[0], zero.APIServer().SetFlag("v", "1"), kubeadm.Component{}.RemoveOIDC(), zero.KeepIdentity(pod),
			zero.SetEndpoint(netip.AddrPort{}), zero.SetReservedSystemCPUs(cpuset.Set{}), zero.Replace(f),
			zero.Set("a", 1), zero.Get("a", new(int)), zero.Delete("a"), zero.SetCluster(kubeadm.Cluster{}), zero.SetKubeletFlag("v", "1"), zero.SetRelease("1.37"),
			zero.Sync(pod), f.Sync(nil), zero.SetIdentity(manifest.Identity{}), zero.APIServer().ResetFlag("v"), saveErr,
			f.Replace(zero), f.KeepIdentity(&manifest.File{}),
		} {
			wantCode(t, err, safecfg.ErrInvalidValue)
		}
		if zero.Changes() != nil || zero.Warnings() != nil || zero.Diff() != "" {
			t.Error("the zero File has content")
		}
	}
}

func TestTheConfigMapIsEditedAsItIs(t *testing.T) {
	data, err := os.ReadFile("testdata/configmap.yaml")
	must(t, err)
	asJSON, err := yaml.YAMLToJSON(data)
	must(t, err)
	for _, text := range []string{string(data), "# ours\n" + string(data), strings.ReplaceAll(string(data), "\n", "\r\n"), string(asJSON)} {
		path := filepath.Join(t.TempDir(), "configmap")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		want := strings.Replace(text, "email", "sub", 1)
		changes, err := kubeadm.Edit(t.Context(), path, func(f *kubeadm.File) error {
			if problems := f.Check(); len(problems) > 0 {
				t.Error(problems)
			}
			wantText(t, f, text)
			must(t, f.APIServer().SetFlag("oidc-username-claim", "sub"))
			wantText(t, f, want)
			return nil
		})
		if got := fmt.Sprint(changes); err != nil || got != "[~ apiServer.extraArgs[oidc-username-claim].value: email -> sub]" {
			t.Errorf("got %s, %v", got, err)
		}
		f, err := kubeadm.Load(path)
		must(t, err)
		wantText(t, f, want)
	}
}

func TestTheConfigMapHoldsOnlyWhatNodesShare(t *testing.T) {
	f, err := kubeadm.Load("testdata/configmap.yaml")
	must(t, err)
	must(t, errors.Join(f.SetEndpoint(netip.MustParseAddrPort("192.0.2.2:6443")), f.APIServer().SetFlag("event-ttl", "soon")))
	_, err = f.Bytes()
	wantCode(t, err, kubeadm.ErrPerNode)
	if !strings.Contains(err.Error(), "testdata/configmap.yaml:6:") {
		t.Errorf("%v does not name the line in the ConfigMap", err)
	}
}

func TestACopyOfTheConfigMapsTextHasNoMoreLines(t *testing.T) {
	const inner = v4 + "clusterName: a\n"
	configMap := "apiVersion: v1\nkind: ConfigMap\ndata:\n  ClusterConfiguration: |\n    " + strings.ReplaceAll(strings.TrimSpace(inner), "\n", "\n    ") + "\n"
	f := parse(t, v4)
	must(t, f.Replace(parse(t, configMap)))
	if data, err := f.Bytes(); err != nil || string(data) != inner {
		t.Errorf("got %q, %v", data, err)
	}
}
