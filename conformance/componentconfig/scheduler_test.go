package componentconfig

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/conformance/internal/rig"
)

// The scheduler's validator passes all of these files.
func TestAStartingSchedulerAgreesBeyondItsValidator(t *testing.T) {
	server := rig.StartAPIServerOf(t, release)
	for i, tt := range []struct{ election, plugins string }{
		{"retryPeriod: 8s", "score: {enabled: [{name: NodeAffinity}]}"},
		{"retryPeriod: 9s", ""},
		{"", "score: {enabled: [{}]}"},
		{"", "multiPoint: {enabled: [{}]}"},
		{"", "filter: {enabled: [{name: NodeAffinity}, {name: NodeAffinity}]}"},
		{"", "multiPoint: {enabled: [{name: NodeAffinity}, {name: NodeAffinity}]}"},
	} {
		text := fmt.Sprintf("apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nclientConnection: {kubeconfig: %q}\n"+
			"leaderElection: {resourceName: lease-%d, %s}\nprofiles: [{plugins: {%s}}]\n", server.Kubeconfig, i, tt.election, tt.plugins)
		f, err := componentconfig.Parse([]byte(text))
		must(t, err)
		fails := slices.ContainsFunc(f.Check(), func(p safecfg.Problem) bool { return p.Severity == safecfg.Error })
		if leads, said := startScheduler(t, text); leads == fails {
			t.Errorf("%swe say %v; the scheduler says %s", text, f.Check(), said)
		} else {
			t.Log(said)
		}
	}
}

// startScheduler runs the scheduler until it leads or ends, and returns its last line.
func startScheduler(t *testing.T, config string) (leads bool, said string) {
	path := filepath.Join(t.TempDir(), "scheduler.yaml")
	must(t, os.WriteFile(path, []byte(config), 0o600))
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	cmd := exec.CommandContext(ctx, rig.Program(t, "kube-scheduler", release), "--config", path, "--secure-port=0")
	log, err := cmd.StderrPipe()
	must(t, err, cmd.Start())
	for lines := bufio.NewScanner(log); !leads && lines.Scan(); {
		said = lines.Text()
		leads = strings.Contains(strings.ToLower(said), "successfully acquired lease")
	}
	must(t, ctx.Err())
	stop()
	_ = cmd.Wait() // it was killed, or has said why it ended
	return leads, said
}
