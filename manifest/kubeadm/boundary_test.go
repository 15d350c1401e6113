package kubeadm_test

import (
	"slices"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func TestWhatKubeadmChangedIn131(t *testing.T) {
	const running = "{kind: Pod, spec: {containers: [{command: [kube-scheduler, --port=0]}]}}"
	pod, err := manifest.Parse([]byte(running))
	must(t, err)
	for version, since131 := range map[string]bool{"v1.30.9": false, "v1.31.0": true} {
		f := parse(t, v3+"kubernetesVersion: "+version+"\n")
		mounts := func(dir string) bool { return f.APIServer().HostPath(dir) != "" }
		if mounts("/etc/pki/ca.crt") == since131 || !mounts("/etc/pki/ca-trust/ca.crt") {
			t.Errorf("%s mounts %v", version, f.APIServer().Mounts())
		}
		changes, err := f.UpgradeChanges(pod)
		must(t, err)
		if slices.ContainsFunc(changes, func(c safecfg.Change) bool { return c.Path == "--port" }) != since131 {
			t.Errorf("%s would change %v", version, changes)
		}
	}
}

func TestTheAPIServerCannotBindLoopback(t *testing.T) {
	f := parse(t, v4)
	wantCode(t, f.APIServer().SetFlag("bind-address", "127.0.0.1"), kubeadm.ErrPerNode)
	must(t, f.Component(manifest.Scheduler).SetFlag("bind-address", "::1"))
}
