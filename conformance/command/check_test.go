package command_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
)

func findings(t *testing.T, program string, args ...string) []safecfg.Problem {
	t.Helper()
	out, _ := exec.Command(program, append([]string{"check", "-o", "json"}, args...)...).Output()
	var report struct{ Problems []safecfg.Problem }
	must(t, json.Unmarshal(out, &report))
	return report.Problems
}

func TestExcludeAgreesWithGit(t *testing.T) {
	program := rig.BuildCommand(t)
	t.Chdir(t.TempDir())
	for _, dir := range []string{".", "a", "b", "a/b", "b/a", "a/b/a", "a+b", "{a,b}"} {
		for _, name := range []string{"a.yaml", "ab.yml"} {
			must(t, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), []byte("a::b: 0,20\n"), 0o600)))
		}
	}
	run(t, "git", "init", "--quiet")
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 200 {
		var args []string
		for range 1 + r.IntN(3) {
			parts := make([]string, 1+r.IntN(3))
			for i := range parts {
				parts[i] = pick("a", "b", "*", "**", "?", "a*", "*.yaml", "[!a]", "[a-b].yaml", "a+b", "{a,b}")
			}
			args = append(args, "--exclude", pick("", "", "!")+pick("", "", "/")+strings.Join(parts, "/")+pick("", "", "/"))
		}
		want := strings.Fields(string(run(t, "git", append([]string{"ls-files", "--others"}, args...)...)))
		got := []string{}
		for _, p := range findings(t, program, append(args, ".")...) {
			got = append(got, p.File)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%q (-git +safecfg):\n%s", args, cmp.Diff(want, got))
		}
	}
}

// The kubeconfig's server is a closed port, so a call fails if it needs a cluster.
func TestTheSweepWarnsOfTheCallsThatNeedACluster(t *testing.T) {
	program := rig.BuildCommand(t)
	t.Chdir(t.TempDir())
	t.Setenv("KUBECONFIG", "kubeconfig")
	must(t, errors.Join(
		os.WriteFile("a.yaml", []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), 0o600),
		os.WriteFile("kubeconfig", []byte(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: a, user: {token: made-up}}]}`), 0o600)))
	for _, call := range []string{
		"kubectl apply -f a.yaml --dry-run=client",
		"kubectl create -f a.yaml --dry-run=client",
		"kubectl create secret generic a --dry-run=client",
		"kubectl create role a --verb=get --resource=pods --dry-run=client",
		"kubectl create job a --from=cronjob/b --dry-run=client",
		"kubectl run a --image=b --dry-run=client",
		"kubectl label --local -f a.yaml a=b",
		"kubectl get pods --config=kubeconfig",
		"kubectl version --client",
		"oc get pods --config=kubeconfig",
		"oc create configmap a --dry-run=client",
		"helm create chart",
		"helm template a chart",
		"helm install a chart --dry-run=client",
		"helm upgrade --install a chart --dry-run=client",
	} {
		must(t, os.WriteFile("call.sh", []byte(call), 0o600))
		words := strings.Fields(call)
		out, err := exec.Command(rig.Program(t, words[0], ""), words[1:]...).CombinedOutput()
		if warned := len(findings(t, program, "call.sh")) > 0; warned != (err != nil) {
			t.Errorf("%s: warned is %v, and it printed %s", call, warned, out)
		}
	}
}
