package sweep

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKubeconfigIsFollowedFromFileToFile(t *testing.T) {
	files := map[string]string{
		"site.yml": `
- hosts: a
  environment: {KUBECONFIG: /a}
  roles: [pinned, {role: both}]
- hosts: b
  roles: [both]
  tasks:
    - {script: files/run.sh a, environment: {KUBECONFIG: /a}}
    - {shell: "bash {{ dir }}/rendered.sh", environment: {KUBECONFIG: /a}}
    - {script: twice.sh, environment: {KUBECONFIG: /a}}
    - script: twice.sh
    - {import_tasks: imported.yml, environment: {KUBECONFIG: /a}}
    - {include_tasks: included.yml, environment: {KUBECONFIG: /a}}
    - include_tasks: {file: applied.yml, apply: {environment: {KUBECONFIG: /a}}}`,
		"roles/pinned/tasks/main.yml": "- command: kubectl get a\n- script: deep.sh",
		"roles/both/tasks/main.yml":   "- command: ▶kubectl get a",
		"imported.yml":                "- command: kubectl get a",
		"included.yml":                "- command: ▶kubectl get a",
		"applied.yml":                 "- command: kubectl get a",
		"run.sh":                      "kubectl get a\nsudo ▶kubectl get a\nunset KUBECONFIG\n▶kubectl get a",
		"rendered.sh.j2":              "kubectl get a",
		"deep.sh":                     "kubectl get a",
		"twice.sh":                    "▶kubectl get a",
		"loop.sh":                     "./loop.sh\n▶kubectl get a",
		"env.sh":                      "export KUBECONFIG=/a",
		"sources.sh":                  "▶kubectl get a\n. \"$dir/env.sh\"\nkubectl get a",
	}
	names := slices.Sorted(maps.Keys(files))
	reports, want := make([]*Report, len(names)), make([][]string, len(names))
	for i, name := range names {
		var clean string
		clean, want[i] = marked(files[name])
		reports[i] = read(name, []byte(clean), nil)
	}
	for i, warnings := range Warnings(reports) {
		if diff := cmp.Diff(want[i], places(warnings)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", names[i], diff)
		}
	}
}
