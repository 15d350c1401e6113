// Package command_test runs the safecfg command beside the real programs.
package command_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
)

func TestPublicFilesGiveNoErrorOfOurOwn(t *testing.T) {
	paths, err := filepath.Glob(rig.Public(t, "*", "*"))
	must(t, err)
	out, _ := exec.Command(rig.BuildCommand(t), append([]string{"check", "-o", "json"}, paths...)...).Output()
	var report struct {
		Problems []safecfg.Problem
		Checked  map[string]int
	}
	must(t, json.Unmarshal(out, &report))
	if t.Log(report.Checked); len(report.Checked) < 5 {
		t.Errorf("not every kind of file was recognized")
	}
	for _, p := range report.Problems {
		if p.Severity != safecfg.Error || strings.Contains(p.File, "minikube") && strings.Contains(p.Path, "extraArgs[") { // it makes flags up
			continue
		}
		if filepath.Base(filepath.Dir(p.File)) == "kubeconfig" {
			config, err := clientcmd.LoadFromFile(p.File)
			if err != nil || clientcmd.Validate(*config) != nil {
				continue
			}
		}
		t.Error(p)
	}
}

func TestExecReachesTheServerThatItNames(t *testing.T) {
	server, program := rig.StartAPIServer(t), rig.BuildCommand(t)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "elsewhere"))
	out := run(t, program, "exec", "--kubeconfig", server.Kubeconfig, "--context", "test", "--namespace", "kube-public", "--",
		rig.Program(t, "kubectl", ""), "create", "configmap", "pinned", "-o", "jsonpath={.metadata.namespace}/{.metadata.uid}")
	if namespace, uid, _ := strings.Cut(string(out), "/"); namespace != "kube-public" || uid == "" {
		t.Errorf("kubectl printed %s", out)
	}
}
