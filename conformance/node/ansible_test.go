package node_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

const playbook = `- hosts: all
  gather_facts: false
  tasks:
  - safecfg:
      argv: [node, set, --root, "{{ root }}", event-ttl=48h]
    register: flags
  - assert:
      that: (flags.restarts | default([]) == ["kube-apiserver"]) == flags.changed
  - safecfg:
      argv: [hiera, set, "{{ root }}/etc/puppet/node.yaml", "cpus=0,20", --from-file, "db::password=-"]
      stdin: made-up
  - safecfg:
      argv: [kubeconfig, set-context, "{{ root }}/etc/kubernetes/admin.conf", default, --cluster, kubernetes]
  - safecfg:
      argv: [config, set, "{{ root }}/etc/kubelet.yaml", maxPods=50]
  - safecfg:
      argv: [node, set, --root, "{{ root }}", event-ttl=soon]
    register: refused
    failed_when: refused.problems[0].code != "fatal-flag" or "event-ttl" not in refused.msg
`

func TestAnsible(t *testing.T) {
	root, dir := wholeNode(t, rig.Kubernetes), t.TempDir()
	must(t, os.WriteFile(root+"/etc/kubelet.yaml", []byte("apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"), 0o600))
	must(t, os.WriteFile(dir+"/playbook.yaml", []byte(playbook), 0o600))
	library := filepath.Dir(rig.BuildCommand(t))
	play := func(want string, args ...string) string {
		t.Helper()
		cmd := exec.Command(rig.Program(t, "ansible-playbook", "ansible"),
			append(args, "--diff", "-i", "localhost,", "-c", "local", "-M", library, "-e", "root="+root, dir+"/playbook.yaml")...)
		cmd.Env = append(os.Environ(), "HOME="+dir, "ANSIBLE_REMOTE_TMP="+dir, "LC_ALL=C.UTF-8")
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "made-up") {
			t.Fatalf("want %s and no secret: %v\n%s", want, err, out)
		}
		return string(out)
	}

	before := files(t, root+"/etc")
	if out := play("changed=4 ", "--check"); !strings.Contains(out, "+    - --event-ttl=48h") || !strings.Contains(out, "+maxPods: 50") {
		t.Errorf("check mode shows no diff:\n%s", out)
	}
	if _, err := os.Stat(root + "/var/lib/safecfg"); err == nil || !maps.Equal(before, files(t, root+"/etc")) {
		t.Error("check mode wrote")
	}
	play("changed=4 ")
	after := files(t, root+"/etc")
	if play("changed=0 "); maps.Equal(before, after) || !maps.Equal(after, files(t, root+"/etc")) {
		t.Error("the first run must write, and the second must not")
	}
}
