package kubeadm_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// The verdicts are those of the real programs, in the format that the tests of
// package controlplane describe.
func TestAFlagGetsTheVerdictOfItsProgram(t *testing.T) {
	for _, minor := range []string{"1.34", "1.37"} {
		data, err := os.ReadFile("../../controlplane/testdata/starts/single-" + minor + ".tsv")
		must(t, err)
		var program controlplane.Program
		for line := range strings.Lines(string(data)) {
			verdict, change, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
			if verdict == "etcd" || strings.HasPrefix(verdict, "kube-") {
				program = controlplane.Program(verdict)
				continue
			}
			f := parse(t, node+v4+"kubernetesVersion: stable-"+minor+"\nnetworking: {podSubnet: 10.244.0.0/16}\n")
			if name, value, isSet := strings.Cut(change, "="); isSet {
				err = f.Component(program).SetFlag(name, value)
			} else if err = f.Component(program).RemoveFlag(name); errors.Is(err, kubeadm.ErrDefault) {
				continue // which the configuration has no way to say
			}
			if err = errors.Join(err, errorOf(f.Bytes())); verdict != "either" && (err == nil) != (verdict == "starts") {
				t.Errorf("%s %s %s after %s, and the edit gives: %v", program, minor, verdict, change, err)
			}
		}
	}
}
