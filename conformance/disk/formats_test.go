package disk

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// The values that an edit moves between. They suit every format's field.
const oldValue, newValue = "1h", "22h"

const fileName = "config.yaml"

// A format is a kind of file with one field, and the Edit that sets it.
type format struct {
	name     string
	template string // VALUE stands for the field's value
	set      func(ctx context.Context, path, value string) error
}

func formats() []format { return append(eachEdit(), contextAdder()) }

func eachEdit() []format {
	return []format{
		{"hiera", "platform::ttl: 'VALUE'\n", func(ctx context.Context, path, value string) error {
			_, err := hiera.Edit(ctx, path, func(f *hiera.File) error { return f.Set("platform::ttl", value) })
			return err
		}},
		{"kubeconfig", kubeconfigTemplate, func(ctx context.Context, path, value string) error {
			_, err := kubeconfig.Edit(ctx, path, func(f *kubeconfig.File) error {
				return f.SetContext("main", kubeconfig.Context{Namespace: value})
			})
			return err
		}},
		{"manifest", podTemplate, func(ctx context.Context, path, value string) error {
			_, err := manifest.Edit(ctx, path, func(f *manifest.File) error { return f.SetFlag("event-ttl", value) })
			return err
		}},
		{"kubeadm", kubeadmTemplate, func(ctx context.Context, path, value string) error {
			_, err := kubeadm.Edit(ctx, path, func(f *kubeadm.File) error { return f.APIServer().SetFlag("event-ttl", value) })
			return err
		}},
	}
}

// contextAdder adds a context named by the value, so that a lost edit shows.
func contextAdder() format {
	return format{"contexts", kubeconfigTemplate, func(ctx context.Context, path, value string) error {
		_, err := kubeconfig.Edit(ctx, path, func(f *kubeconfig.File) error {
			return f.SetContext(value, kubeconfig.Context{Cluster: "local", User: "admin"})
		})
		return err
	}}
}

const kubeconfigTemplate = `apiVersion: v1
kind: Config
clusters:
- name: local
  cluster:
    server: https://127.0.0.1:6443
users:
- name: admin
  user:
    token: made-up
contexts:
- name: main
  context:
    cluster: local
    user: admin
    namespace: 'VALUE'
`

const podTemplate = `apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver
  namespace: kube-system
spec:
  containers:
  - name: kube-apiserver
    image: example.invalid/kube-apiserver:v1.34.3
    command:
    - kube-apiserver
    - --event-ttl=VALUE
`

const kubeadmTemplate = `apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  extraArgs:
  - name: event-ttl
    value: 'VALUE'
`

// content is the whole file with that value. It is many pages long, so that a
// write can stop half way.
func (f format) content(value string) string {
	return strings.Replace(f.template, "VALUE", value, 1) + strings.Repeat("# "+strings.Repeat("-", 61)+"\n", 1024)
}

// create writes the file with the old value.
func (f format) create(t *testing.T, dir string) string {
	t.Helper()
	path := filepath.Join(dir, fileName)
	must(t, os.WriteFile(path, []byte(f.content(oldValue)), 0o600))
	return path
}

// wantWhole checks that the file is exactly what one of the values gives.
func (f format) wantWhole(t *testing.T, path string, values ...string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if !slices.ContainsFunc(values, func(value string) bool { return string(data) == f.content(value) }) {
		t.Fatalf("want the file with one of %q, got %d bytes:\n%.400s", values, len(data), data)
	}
}

// wantOnly also checks that the file is alone in its directory.
func (f format) wantOnly(t *testing.T, path, value string) {
	t.Helper()
	f.wantWhole(t, path, value)
	wantNoLitter(t, path)
}

func forEachEdit(t *testing.T, test func(*testing.T, format)) {
	for _, f := range eachEdit() {
		t.Run(f.name, func(t *testing.T) { test(t, f) })
	}
}

// litter returns the names of the other files in path's directory.
func litter(t *testing.T, path string) []string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	var names []string
	for _, entry := range entries {
		if entry.Name() != filepath.Base(path) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func wantNoLitter(t *testing.T, path string) {
	t.Helper()
	if names := litter(t, path); names != nil {
		t.Errorf("litter beside the file: %q", names)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
