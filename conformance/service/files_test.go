package service_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/service"
)

// kubectlCreate returns what the server would store for the manifest.
func (c *cluster) kubectlCreate(t *testing.T, manifest []byte) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), rig.Program(t, "kubectl", ""), "--kubeconfig", c.Kubeconfig, "create", "--dry-run=server", "-o", "json", "-f", "-")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(manifest), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	return out, nil
}

func errorsIn(t *testing.T, manifest []byte) []safecfg.Problem {
	t.Helper()
	problems, err := service.CheckFile(manifest)
	must(t, err)
	return slices.DeleteFunc(problems, func(p safecfg.Problem) bool { return p.Severity != safecfg.Error })
}

func TestFiles(t *testing.T) {
	c := startCluster(t, older)

	t.Run("text stays text in every reader", func(t *testing.T) {
		b := apiServer("LoadBalancer")
		b.Meta.Annotations = map[string]string{"on": "", "1e3": "", "010": ""}
		for i, text := range []string{
			"0,20", "yes", "N", "~", "null", "1_000", "0x1F", "1e3", "12:34:56", "2001-01-01", "::1", ":a", "=", "<<",
			"@x: y #z", "%abc", "[::1]:6443", " a ", "a\nb\n", "\ta\r\n", "é\u2028\u0085", "---",
		} {
			b.Meta.Annotations[fmt.Sprint("a", i)] = text
		}
		svc := build(t, b)
		manifest, err := service.Marshal(svc)
		must(t, err)

		out, err := c.kubectlCreate(t, manifest)
		must(t, err)
		var stored corev1.Service
		must(t, json.Unmarshal(out, &stored))
		if diff := cmp.Diff(b.Meta.Annotations, stored.Annotations); diff != "" {
			t.Errorf("kubectl:\n%s", diff)
		}
		want := map[string]any{}
		for key, text := range b.Meta.Annotations {
			want[key] = text
		}
		python, _ := rig.PyYAML(t, manifest)[0].Value.(map[string]any)
		for reader, metadata := range map[string]any{"PyYAML": python["metadata"], "Puppet": rig.PuppetLookup(t, manifest, "metadata")[0].Value} {
			got, _ := metadata.(map[string]any)
			if diff := cmp.Diff(want, got["annotations"]); diff != "" {
				t.Errorf("%s:\n%s", reader, diff)
			}
		}
	})

	t.Run("CheckFile refuses what kubectl does", func(t *testing.T) {
		const head = "apiVersion: v1\nkind: Service\n"
		manifests := []string{
			"apiVersion: v1\nkind: ServiceList\nitems: [{metadata: {name: a}}]",
			"apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Service, metadata: {name: a}}]",
			head + "metadata: {name: a}\nspec: {ports: [{port: 80}]}\nports: []",
			head + "metadata: {name: a}\nspec: {ports: [{port: 80}]}\nname: a",
			head + "metadata: {name: a}\nspec: {ports: [{port: 80}]}\nstatus: {loadBalancer: {ingress: [{ip: x}]}}",
		}
		for _, meta := range []string{
			"labels: {v: 1}", "labels: {v: no}", "labels: {1: a, on: b}", "labels: {v: }", "labels: []", "annotations: {a: 2001-01-01}",
			"annotations: {a: null}", "creationTimestamp: null", "creationTimestamp: 2020-01-02T03:04:05Z", "creationTimestamp: x", "name: b",
			"managedFields: [{manager: m, fieldsV1: {'f:spec': {}}}]", "ownerReferences: [{name: a}]",
		} {
			manifests = append(manifests, head+"metadata: {name: a, "+meta+"}\nspec: {ports: [{port: 80}]}")
		}
		for _, spec := range []string{
			"ports: [{port: '80'}]", "ports: [{port: 80.0}]", "ports: [{port: 80.5}]", "ports: [{port: 0x50}]", "ports: [{port: 4294967376}]",
			"ports: [{port: 80, targetPort: '80'}]", "ports: [{port: 80, targetPort: true}]", "ports: [{port: 80, targetport: 80}]",
			"ports: [{port: 80, name: 1}]", "ports: {port: 80}", "ports: [null]", "ports: [{<<: {port: 80}}]", "clusterIP: None, selector: null",
			"clusterIP: None, publishNotReadyAddresses: yes", "clusterIP: None, publishNotReadyAddresses: 'true'",
			"ports: [{port: 80}], type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1/8]",
		} {
			manifests = append(manifests, head+"metadata: {name: a}\nspec: {"+spec+"}")
		}
		for _, manifest := range manifests {
			_, err := c.kubectlCreate(t, []byte(manifest))
			if ours := errorsIn(t, []byte(manifest)); (err == nil) != (len(ours) == 0) {
				t.Errorf("kubectl: %v\nours: %v\n%s", err, ours, manifest)
			}
		}
	})
}

func TestPublicServicesHaveNoErrors(t *testing.T) {
	paths, err := filepath.Glob(rig.Public(t, "service", "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		if problems := errorsIn(t, data); len(problems) > 0 {
			t.Errorf("%s: %v", path, problems)
		}
	}
}
