package node_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/node"
)

const policy = "/etc/kubernetes/audit/policy.yaml"

var setTTL = setFlag(controlplane.APIServer, "event-ttl", "48h")

// everything edits one file of each kind, the manifest first.
func everything(c *node.Change) error {
	err := c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error {
		return cmd.SetAudit(controlplane.Audit{PolicyFile: policy, LogPath: "-"})
	})
	audit, auditErr := c.Config(policy, componentconfig.AuditPolicy)
	kubelet, kubeletErr := c.Kubelet()
	admin, adminErr := c.Kubeconfig(adminConf)
	data, dataErr := c.Hiera(hieradata)
	return errors.Join(err, auditErr, kubeletErr, adminErr, dataErr,
		audit.Set("rules[+].level", "Metadata"), kubelet.Set("maxPods", 50),
		admin.SetContext("default", kubeconfig.Context{Namespace: "infra"}), data.Set("db::password", "made-up"),
		c.WriteFile(pki+"tokens.csv", []byte("made-up,someone,1\n"), 0o600))
}

func TestOneChangeReachesEveryKindOfFile(t *testing.T) {
	f := newFixture(t)
	before := f.files()
	f.DryRun, f.Diff = true, true
	dry := f.edit(everything)
	f.wantFiles(before)
	if _, err := os.Stat(filepath.Dir(f.path(last))); err == nil {
		t.Error("a dry run left a directory")
	}

	f.DryRun = false
	result := f.edit(everything)
	if diff := cmp.Diff(dry, result); diff != "" {
		t.Errorf("(-dry run +real)\n%s", diff)
	}
	if len(result.Files) != 7 || result.Files[6].Path != f.path(apiServer) {
		t.Errorf("the manifest is not the last of seven: %v", result.Files)
	}
	if got := fmt.Sprint(result.Restarts, result.NeedRestart, result.Warnings); got != "[kube-apiserver] [kubelet] []" {
		t.Error(got)
	}
	if text := fmt.Sprint(result) + result.Diff(); strings.Contains(text, "made-up") {
		t.Errorf("a secret is shown: %s", text)
	}
	for name, want := range map[string]string{
		apiServer: "--audit-policy-file=" + policy, kubeadmYAML: policy, policy: "Metadata", kubeletYAML: "maxPods: 50", adminConf: "infra", hieradata: "made-up",
	} {
		if !strings.Contains(f.read(name), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	if problems := f.check(); len(problems) > 0 {
		t.Error(problems)
	}
	if info, err := os.Stat(f.path(last)); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the record is not private: %v, %v", info, err)
	}

	f.edit((*node.Change).Undo)
	f.wantFiles(before)
	_ = f.refuse((*node.Change).Undo, safecfg.ErrNotFound)
}

func TestNoChangeIsNoWriteAndKeepsTheUndo(t *testing.T) {
	f := newFixture(t)
	before := f.files()
	f.edit(setTTL)
	f.Verify = func(context.Context, node.Result) error { return errors.New("nothing changed, so nothing is verified") }
	if result := f.edit(setTTL); result.Changed() || result.Restarts != nil {
		t.Error(result)
	}
	f.Verify = nil
	f.edit((*node.Change).Undo)
	f.wantFiles(before)
}

func TestOnlyTheFinalStateIsJudged(t *testing.T) {
	f := newFixture(t)
	fatal := setFlag(controlplane.APIServer, "event-ttl", "soon")
	_ = f.refuse(fatal, controlplane.ErrFatalFlag)
	f.edit(all(fatal, setTTL))
}

func writeFile(name, text string) func(*node.Change) error {
	return func(c *node.Change) error { return c.WriteFile(name, []byte(text), 0o600) }
}

func TestBytesAreJudgedAsTheChangeLeavesThem(t *testing.T) {
	f := newFixture(t)
	sound := f.read(kubeletYAML)
	open := writeFile(kubeletYAML, sound+"readOnlyPort: 10255\n")
	_ = f.refuse(all(writeFile(kubeletYAML, "neither: kind\n"), open), controlplane.ErrOpenAccess)
	if result := f.edit(all(open, writeFile(kubeletYAML, sound))); result.Changed() {
		t.Errorf("nothing is written, but the result is %v", result)
	}
}

func TestANewNodeIsCheckedBeforeKubeadmRuns(t *testing.T) {
	const config = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.2}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.33.4
apiServer:
  extraArgs: [{name: authentication-config, value: ` + pki + `authn.yaml}]
`
	authentication := func(version string) func(*node.Change) error {
		return writeFile(pki+"authn.yaml", "apiVersion: apiserver.config.k8s.io/"+version+"\nkind: AuthenticationConfiguration\n")
	}
	f := &fixture{Node: node.Node{Root: t.TempDir()}, t: t}
	_ = f.refuse(all(authentication("v1"), writeFile(kubeadmYAML, config)), safecfg.ErrInvalidValue) // which came in 1.34
	for _, found := range [][]safecfg.Problem{f.edit(writeFile(kubeadmYAML, config)).Warnings, f.check()} {
		if len(found) != 1 || found[0].Code != node.ErrMissingFile || found[0].Severity != safecfg.Warning {
			t.Errorf("without the file: %v", found)
		}
	}
	if found := slices.Concat(f.edit(authentication("v1beta1")).Warnings, f.check()); len(found) > 0 {
		t.Errorf("with the file: %v", found)
	}
}

func TestManyNewFilesCostNoMoreEach(t *testing.T) {
	each := func(n int) float64 {
		f := &fixture{Node: node.Node{Root: t.TempDir(), DryRun: true}, t: t}
		return testing.AllocsPerRun(1, func() {
			f.edit(func(c *node.Change) (err error) {
				for i := range n {
					data, openErr := c.Hiera(fmt.Sprintf("/hieradata/%d.yaml", i))
					err = errors.Join(err, openErr, data.Set("a", 1))
				}
				return err
			})
		}) / float64(n)
	}
	if few, many := each(10), each(100); many > few {
		t.Errorf("%.0f allocations for each of 10 files, and %.0f for each of 100", few, many)
	}
}

func TestOneRefusalStopsEveryFile(t *testing.T) {
	f, errOwn := newFixture(t), errors.New("the caller's own")
	_ = f.refuse(all(everything, setFlag(controlplane.Scheduler, "v", "loud")), controlplane.ErrFatalFlag)
	_ = f.refuse(all(everything, setFlag(controlplane.APIServer, "authorization-mode", "AlwaysAllow")), controlplane.ErrOpenAccess)
	_ = f.refuse(all(everything, func(*node.Change) error { return errOwn }), errOwn)
	_ = f.refuse(func(c *node.Change) error { return c.WriteFile(apiServer+".bak", []byte("x"), 0o600) }, safecfg.ErrInvalidValue)

	calls := 0
	_ = f.refuse(func(c *node.Change) error { // ignores an error after which only the manifest has the flag
		_ = c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error {
			if calls++; calls%2 == 0 {
				return errOwn
			}
			return cmd.SetFlag("event-ttl", "48h")
		})
		return nil
	}, errOwn)

	if runtime.GOOS != "windows" {
		must(t, os.Link(f.path(apiServer), f.path("/link")))
		_ = f.refuse(everything, safecfg.ErrNotRegular)
	}
}

func TestAllowHoldsWhereverItIsCalled(t *testing.T) {
	open, missing := setFlag(controlplane.APIServer, "authorization-mode", "AlwaysAllow"), setFlag(controlplane.APIServer, "token-auth-file", pki+"none")
	for code, edit := range map[safecfg.Code]func(*node.Change) error{controlplane.ErrOpenAccess: open, node.ErrMissingFile: missing} {
		for _, edit := range []func(*node.Change) error{all(allow(code), edit), all(edit, allow(code))} {
			warnings := newFixture(t).edit(edit).Warnings
			if !slices.ContainsFunc(warnings, func(p safecfg.Problem) bool { return p.Code == code && p.Severity == safecfg.Warning }) {
				t.Errorf("%s is not among %v", code, warnings)
			}
		}
	}
}

func TestAnOldFaultBlocksNoOtherChange(t *testing.T) {
	f := newFixture(t)
	must(t, os.RemoveAll(f.path(pki)))
	if result := f.edit(setTTL); len(result.Files) != 2 || result.Warnings != nil {
		t.Error(result)
	}
}

func TestAFileThatIsReadOnlyAtTheStartNeedsARestart(t *testing.T) {
	f := newFixture(t)
	f.edit(everything)
	result := f.edit(func(c *node.Change) error {
		audit, err := c.Config(policy, componentconfig.AuditPolicy)
		return errors.Join(err, audit.Set("rules[0].level", "Request"))
	})
	if got := fmt.Sprint(result.Restarts, result.NeedRestart); got != "[] [kube-apiserver]" {
		t.Error(got)
	}
}

func TestWithoutAKubeadmConfiguration(t *testing.T) {
	f := newFixture(t)
	elsewhere := filepath.Join(t.TempDir(), "kubeadm.yaml")
	must(t, os.Rename(f.path(kubeadmYAML), elsewhere))
	if result := f.edit(setTTL); len(result.Files) != 1 || len(result.Warnings) != 1 || result.Warnings[0].Code != node.ErrLostOnUpgrade {
		t.Error(result)
	}
	_ = f.refuse((*node.Change).Sync, safecfg.ErrNotFound)

	f.KubeadmConfig = elsewhere + ".misspelt"
	_ = f.refuse(setTTL, node.ErrMissingFile)

	f.KubeadmConfig = elsewhere
	for _, edit := range []func(*node.Change) error{setTTL, (*node.Change).Undo} {
		if result := f.edit(edit); len(result.Files) != 1 || filepath.Base(result.Files[0].Path) != "kubeadm.yaml" {
			t.Error(result)
		}
	}
}

func TestSyncAndResetBringBackWhatKubeadmWrote(t *testing.T) {
	f := newFixture(t)
	before := f.files()
	f.addFlag(scheduler, "v=2")
	f.replace(apiServer, "event-ttl=24h", "event-ttl=1h")
	if result := f.edit((*node.Change).Sync); fmt.Sprint(result.Restarts) != "[kube-apiserver kube-scheduler]" {
		t.Error(result)
	}
	f.wantFiles(before)

	f.edit(all(setFlag(controlplane.APIServer, "enable-admission-plugins", "NodeRestriction,AlwaysPullImages"), setFlag(controlplane.APIServer, "v", "2")))
	f.edit(func(c *node.Change) error { return c.Reset(controlplane.APIServer, "enable-admission-plugins", "v") })
	f.wantFiles(before)
}

func TestLinksStayInsideTheRoot(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	if err := os.Symlink(outside, f.path("/etc/puppet")); err != nil {
		t.Skip(err)
	}
	f.edit(func(c *node.Change) error {
		data, err := c.Hiera("/../.." + hieradata)
		return errors.Join(err, data.Set("a", 1))
	})
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || !strings.Contains(f.read(outside+"/hieradata/node.yaml"), "a: 1") {
		t.Errorf("written outside: %v", entries)
	}
}

func TestChangesAndPlainEditsLoseNothing(t *testing.T) {
	const writers = 8
	f, done := newFixture(t), make(chan error)
	for i := range writers {
		name := fmt.Sprint("V", i)
		steps := []func(*node.Change) error{
			func(c *node.Change) error {
				pod, err := c.Manifest(controlplane.APIServer)
				return errors.Join(err, pod.SetEnv("NODE_"+name, "x"))
			},
			func(c *node.Change) error {
				data, err := c.Hiera(hieradata)
				return errors.Join(err, data.Set("NODE_"+name, "x"))
			},
		}
		go func() { _, err := f.Edit(t.Context(), all(steps[i%2], steps[1-i%2])); done <- err }()
		go func() {
			_, podErr := manifest.Edit(t.Context(), f.path(apiServer), func(pod *manifest.File) error { return pod.SetEnv("PLAIN_"+name, "x") })
			_, err := hiera.Edit(t.Context(), f.path(hieradata), func(data *hiera.File) error { return data.Set("PLAIN_"+name, "x") })
			done <- errors.Join(podErr, err)
		}()
	}
	for range 2 * writers {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{apiServer, hieradata} {
		if got := strings.Count(f.read(name), "_V"); got != 2*writers {
			t.Errorf("%s has %d edits, want %d", name, got, 2*writers)
		}
	}
}

func TestKubectlsLockIsHonoured(t *testing.T) {
	f := newFixture(t)
	f.write(adminConf+".lock", "")
	before := f.files()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := f.Edit(ctx, everything); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	f.wantFiles(before)
}

func TestZeroAndSpentValues(t *testing.T) {
	var spent *node.Change
	f := newFixture(t)
	f.edit(func(c *node.Change) error { spent = c; return nil })
	for _, c := range []*node.Change{nil, {}, spent} {
		c.Allow(node.ErrBadPEM)
		_, kubeadmErr := c.Kubeadm()
		_, kubeletErr := c.Kubelet()
		for i, err := range []error{kubeadmErr, kubeletErr, setTTL(c), c.Sync(), c.Undo(), c.Reset(""), c.Move(old, moved), c.WriteFile("a", []byte("a"), 0o600)} {
			if !errors.Is(err, safecfg.ErrInvalidValue) {
				t.Errorf("call %d: %v", i, err)
			}
		}
	}
	_, rootErr := node.Node{}.Edit(t.Context(), setTTL)
	_, checkErr := node.Node{}.Check(t.Context())
	_, nilErr := f.Edit(t.Context(), nil)
	for _, err := range []error{rootErr, checkErr, nilErr} {
		if !errors.Is(err, safecfg.ErrInvalidValue) {
			t.Error(err)
		}
	}
}
