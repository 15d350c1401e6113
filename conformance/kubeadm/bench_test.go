package kubeadm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

// BenchmarkKubeadm times whole processes, each of which accepts one file.
func BenchmarkKubeadm(b *testing.B) {
	data, err := os.ReadFile("testdata/init.yaml")
	rig.Must(b, err)
	path := filepath.Join(b.TempDir(), "kubeadm.yaml")
	rig.Must(b, os.WriteFile(path, []byte(strings.ReplaceAll(string(data), "VERSION", "v"+newest)), 0o600))
	for _, contender := range [][]string{
		{"safecfg", rig.BuildCommand(b), "check", path},
		{"kubeadm", rig.Program(b, "kubeadm", newest), "config", "validate", "--config", path},
	} {
		b.Run("check/"+contender[0], func(b *testing.B) {
			for b.Loop() {
				if out, err := exec.Command(contender[1], contender[2:]...).CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
			}
		})
	}
}
