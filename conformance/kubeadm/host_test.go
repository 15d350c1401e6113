package kubeadm

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random samples")
	scale = flag.Int("scale", 1, "how many times larger to make the samples")
)

const newest = "1.37.2"

var programs = []manifest.Program{manifest.APIServer, manifest.ControllerManager, manifest.Scheduler, manifest.Etcd}

func newHost(tb testing.TB, version string) Host {
	h := Host{Kubeadm: rig.Program(tb, "kubeadm", version), Root: tb.TempDir()}
	for _, dir := range []string{"etc/ca-certificates", "etc/pki/ca-trust"} {
		rig.Must(tb, os.MkdirAll(filepath.Join(h.Root, dir), 0o755))
	}
	return h
}

// onHosts runs a test for each of the releases of kubeadm.
func onHosts(t *testing.T, versions []string, test func(t *testing.T, h Host, version string, r *rand.Rand)) {
	for i, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, newHost(t, version), "v"+version, rand.New(rand.NewPCG(*seed, uint64(i))))
		})
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func generate(tb testing.TB, h Host, program manifest.Program, config string) string {
	tb.Helper()
	pod, err := h.Generate(string(program), config)
	if err != nil {
		tb.Fatalf("%v\n%s", err, config)
	}
	return pod
}
