package kubeadm_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func TestKubeadmsOwnManifestsSurvive(t *testing.T) {
	for folder, names := range map[string][]string{
		"1.18.8-ipv4": {"before", "etcd"},
		"1.21.2-ipv6": {"before", "etcd"},
		"1.34.3-ipv4": {"before", "etcd", "kube-scheduler", "kube-controller-manager"},
	} {
		f, err := kubeadm.Load("../testdata/" + folder + "/kubeadm.yaml")
		must(t, err)
		for _, name := range names {
			if changes, err := f.UpgradeChanges(loadPod(t, folder+"/"+name+".yaml")); err != nil || len(changes) > 0 {
				t.Errorf("%s/%s: %v, %v", folder, name, changes, err)
			}
		}
	}
}

func TestUpgradeChanges(t *testing.T) {
	pod, f := loadPod(t, "1.34.3-ipv4/before.yaml"), parse(t, fromConfigMap)
	must(t, errors.Join(
		pod.SetFlag("oidc-client-id", "app"), pod.RemoveFlag("allow-privileged"), pod.AddFlagItem("enable-admission-plugins", "A"),
		pod.SetFlag("feature-gates", "B=true", "A=true"), f.APIServer().SetFlag("feature-gates", "A=true,B=true"),
		f.APIServer().SetMount(manifest.Mount{Name: "a", HostPath: "/a", ReadOnly: true}),
		pod.SetEnv("A", "b"), pod.SetEnv("https_proxy", "http://a"),
	))
	got, err := f.UpgradeChanges(pod)
	must(t, err)
	if diff := cmp.Diff([]safecfg.Change{
		{Path: "--allow-privileged", Op: safecfg.Added, New: "true"},
		{Path: "--enable-admission-plugins", Op: safecfg.Modified, Old: "NodeRestriction,A", New: "NodeRestriction"},
		{Path: "--oidc-client-id", Op: safecfg.Removed, Old: "app"},
		{Path: "env[A]", Op: safecfg.Removed, Old: safecfg.Redacted},
		{Path: "mounts[a]", Op: safecfg.Added, New: "/a:/a:ro"},
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSyncKeepsWhatTheConfigurationDoesNotSpeakOf(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile("../testdata/1.34.3-ipv4/" + name)
		must(t, err)
		return strings.NewReplacer("cpu: 250m", "cpu: 1 # ours", "    image: ", "    env:\n    - name: no_proxy\n      value: a\n    image: ").Replace(string(data))
	}
	pod, err := manifest.Parse([]byte(read("audit.yaml")))
	must(t, err)
	must(t, parse(t, strings.Replace(node, ".2.2", ".2.3", 1)+fromConfigMap).Sync(pod))
	got, err := pod.Bytes()
	if diff := cmp.Diff(read("before.yaml"), string(got)); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestSyncRefusesWhatItWouldGetWrong(t *testing.T) {
	for text, code := range map[string]safecfg.Code{
		strings.Replace(fromConfigMap, "v1.34.3", "v1.33.4", 1):     kubeadm.ErrUnsupported,
		pinned + "patches: {directory: /a}\n---\n" + fromConfigMap:  kubeadm.ErrUnsupported,
		strings.Replace(fromConfigMap, "extraArgs", "extraargs", 1): safecfg.ErrUnknownField,
	} {
		f, pod := parse(t, text), loadPod(t, "1.34.3-ipv4/audit.yaml")
		wantCode(t, f.Sync(pod), code)
		if len(pod.Changes()) > 0 {
			t.Error(pod.Changes())
		}
		f.Allow(code)
		must(t, f.Sync(pod))
	}
}
