package node_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/node"
)

var seeds = flag.Uint64("seeds", 8, "how many pairs of configurations to sync on each release")

func wantSameManifests(t *testing.T, theirs, ours string) {
	t.Helper()
	const dir = "/etc/kubernetes/manifests"
	if diff := cmp.Diff(files(t, theirs+dir), files(t, ours+dir)); diff != "" {
		t.Errorf("(-kubeadm +ours)\n%s", diff)
	}
}

// randomCluster returns the programs' sections of a ClusterConfiguration.
func randomCluster(random *rand.Rand) string {
	some := func(field, format string, items ...string) string {
		var chosen []string
		for _, i := range random.Perm(len(items))[:random.IntN(len(items)+1)] {
			name, value, _ := strings.Cut(items[i], "=")
			chosen = append(chosen, fmt.Sprintf(format, name, value))
		}
		return field + ": [" + strings.Join(chosen, ", ") + "]"
	}
	section := func(flags ...string) string {
		return some("extraArgs", "{name: %q, value: %q}", flags...) + ", " + some("extraEnvs", "{name: %q, value: %q}", "GOGC=50", "TZ=UTC")
	}
	volumes := func() string {
		return some("extraVolumes", "{name: %s, hostPath: %s, mountPath: %[2]s, readOnly: true, pathType: DirectoryOrCreate}", "a=/srv/a", "m=/srv/m", "z=/srv/z")
	}
	return fmt.Sprintf("apiServer: {%s, %s}\ncontrollerManager: {%s, %s}\nscheduler: {%s, %s}\netcd: {local: {%s}}\n",
		section(fmt.Sprintf("event-ttl=%dh", 1+random.IntN(9)), "profiling=false", "enable-admission-plugins=NodeRestriction,AlwaysPullImages", "v=2"), volumes(),
		section("terminated-pod-gc-threshold=100", "leader-elect=false", "profiling=false"), volumes(),
		section("v=3", "kube-api-qps=80"), volumes(),
		section("snapshot-count=5000", "quota-backend-bytes=8589934592", "auto-compaction-retention=8"))
}

func TestSyncGivesKubeadmsOwnManifests(t *testing.T) {
	for _, version := range []string{rig.Kubernetes, "1.37.2"} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(version, "/", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				first, second := randomCluster(random), randomCluster(random)
				ours := newNode(t, version, configuration(version, another, first), "control-plane all", "etcd local")
				theirs := newNode(t, version, configuration(version, another, second), "control-plane all", "etcd local")

				// A second controller is given the configuration of the first.
				must(t, os.WriteFile(ours+kubeadmYAML, []byte(configuration(version, address, second)), 0o600))
				_, err := node.Node{Root: ours}.Edit(t.Context(), (*node.Change).Sync)
				must(t, err)
				wantSameManifests(t, theirs, ours)
			})
		}
	}
}
