package node_test

import (
	"os"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

// BenchmarkNodeSet times whole processes on a tmpfs, each of which gives the API server
// of a whole node one more flag. kubeadm is handed a configuration that has it already.
func BenchmarkNodeSet(b *testing.B) {
	root := wholeNode(b, rig.Kubernetes)
	original := files(b, root+"/etc")
	contender := func(name, config, program string, args ...string) {
		b.Run("add-a-flag/"+name, func(b *testing.B) {
			for b.Loop() {
				must(b, os.WriteFile(root+kubeadmYAML, []byte(config), 0o600))
				must(b, os.WriteFile(root+apiServer, []byte(original[strings.TrimPrefix(apiServer, "/etc/")]), 0o600))
				run(b, program, args...)
			}
			if pod, _ := os.ReadFile(root + apiServer); !strings.Contains(string(pod), "--event-ttl=48h") {
				b.Fatal("the flag is not in the result")
			}
		})
	}
	contender("safecfg", configuration(rig.Kubernetes, address, ""), rig.BuildCommand(b), "node", "set", "--root", root, "event-ttl=48h")
	contender("kubeadm", configuration(rig.Kubernetes, address, "apiServer: {extraArgs: [{name: event-ttl, value: 48h}]}\n"),
		rig.Program(b, "kubeadm", ""), "init", "phase", "control-plane", "apiserver", "--rootfs", root, "--config", kubeadmYAML)
}
