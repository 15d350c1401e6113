package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/kubeconfig"
)

func install(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := run(t.Context(), args, &out)
	return out.String(), err
}

func contents(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestSampleIsConfiguredOnce(t *testing.T) {
	t.Setenv("KUBECONFIG", "")
	out, err := install(t)
	if err != nil {
		t.Fatal(err)
	}
	first, second, _ := strings.Cut(out, "The same again")
	for _, want := range []string{
		`+platform::kubernetes::params::k8s_reserved_cpus: "0,20"`,
		"+    - --oidc-client-id=stx-oidc-client-app",
		"+    user: kubernetes-admin\n",
		"+++ etc/kubernetes/kubeadm.yaml",
		"+++ etc/kubernetes/kube-apiserver-service.yaml",
		"https://192.0.2.2:6443 as kubernetes-admin in namespace kube-system",
	} {
		if !strings.Contains(first, want) {
			t.Errorf("the first run does not show %q", want)
		}
	}
	if strings.Contains(first, "+    - --advertise") || strings.Contains(second, "+") || !strings.HasSuffix(second, "Nothing changed.\n") {
		t.Errorf("too much changed:\n%s", out)
	}
}

func TestRealNodeIsWrittenOnlyOnRequest(t *testing.T) {
	root := t.TempDir()
	if err := layOutSample(root); err != nil {
		t.Fatal(err)
	}
	before := contents(t, root)
	if out, err := install(t, "-root", root); err != nil || !strings.Contains(out, "Files to change: 5") {
		t.Fatalf("%v\n%s", err, out)
	}
	if _, err := install(t, "-root", root, "-write", "-service-type", "NodePort"); err == nil {
		t.Error("a NodePort took an allow-list")
	}
	if !maps.Equal(before, contents(t, root)) {
		t.Fatal("a dry run or a refused one wrote something")
	}
	if _, err := install(t, "-root", root, "-write", "-service-type", "LoadBalancer"); err != nil {
		t.Fatal(err)
	}
	if after := contents(t, root); len(after) != len(before)+2 || !strings.Contains(after[apiService], "192.0.2.0/24") {
		t.Errorf("the node holds %d files, and the Service is\n%s", len(after), after[apiService])
	}
}

func TestClusterMayHaveAnyName(t *testing.T) {
	root := t.TempDir()
	if err := layOutSample(root); err != nil {
		t.Fatal(err)
	}
	rename := func(f *kubeconfig.File) error { return f.RenameCluster("kubernetes", "prod") }
	if _, err := kubeconfig.Edit(t.Context(), filepath.Join(root, adminConf), rename); err != nil {
		t.Fatal(err)
	}
	if out, err := install(t, "-root", root, "-write"); err != nil || !strings.Contains(out, "would go to https://192.0.2.2:6443") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestParametersAreSetRemovedAndRolledBack(t *testing.T) {
	root, file := t.TempDir(), filepath.Join(t.TempDir(), "parameters.json")
	if err := errors.Join(layOutSample(root), os.WriteFile(file, []byte(`{"kube-apiserver": {"profiling": "false"}}`), 0o600)); err != nil {
		t.Fatal(err)
	}
	before := contents(t, root)
	// No kubelet restarts the sample's API server.
	if _, err := install(t, "-root", root, "-write", "-parameters", file, "-wait", "1ms"); err == nil || !maps.Equal(before, contents(t, root)) {
		t.Fatalf("the change was not rolled back: %v", err)
	}
	out, err := install(t, "-root", root, "-write", "-parameters", file)
	if err != nil || !strings.Contains(out, "+    - --profiling=false") || !strings.Contains(out, "-    - --event-ttl=24h") {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, err := install(t, "-root", root, "-write", "-parameters", file); out != "Nothing changed.\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
