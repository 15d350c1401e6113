package kubeconfig_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/kubeconfig"
)

// TestMain lets the test binary be a client-go program, which can be put in a pod.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "client-go" {
		m.Run()
		return
	}
	target := must(kubeconfig.Pin(os.Args[2], "pinned"))
	pods := must(corev1.NewForConfig(must(target.RESTConfig()))).Pods(target.Namespace())
	if _, err := pods.List(context.Background(), metav1.ListOptions{}); err != nil {
		log.Fatal(err)
	}
}

// newestKubectl knows the policy on plugins, which came with 1.35.
const newestKubectl = "1.37.2"

// A stage has two servers, and a kubeconfig that has a context for each.
type stage struct {
	pinned, decoy   *recorder
	path, decoyPath string
}

func newStage(t *testing.T) *stage {
	s := &stage{pinned: newRecorder(t), decoy: newRecorder(t)}
	s.decoyPath = s.decoy.kubeconfig(t, "decoy", "decoy-token")
	s.path = s.pinned.kubeconfig(t, "pinned", "pinned-token")
	must(kubeconfig.Edit(t.Context(), s.path, func(f *kubeconfig.File) error {
		_, err := f.Merge(must(kubeconfig.Load(s.decoyPath)), kubeconfig.RenameClash)
		return errors.Join(err, f.Use("decoy"))
	}))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("KUBECONFIG", s.decoyPath)
	return s
}

func (s *stage) pin(t *testing.T, options ...kubeconfig.PinOption) *kubeconfig.Target {
	target := must(kubeconfig.Pin(s.path, "pinned", options...))
	t.Cleanup(func() {
		if err := target.Close(); err != nil {
			t.Error(err)
		}
	})
	return target
}

// setAmbient points everything that a client looks at to the decoy.
func (s *stage) setAmbient(t *testing.T) {
	kuberc := fmt.Appendf(nil, `{apiVersion: kubectl.config.k8s.io/v1beta1, kind: Preference, defaults: [{command: get, options: [
		{name: server, default: %q}, {name: as, default: decoy}, {name: namespace, default: decoy}]}]}`, s.decoy.URL)
	home := filepath.Join(os.Getenv("HOME"), ".kube")
	err := errors.Join(
		os.Mkdir(home, 0o700),
		os.WriteFile(filepath.Join(home, "kuberc"), append([]byte("# preferences\n"), kuberc...), 0o600),
		os.Symlink(s.decoyPath, filepath.Join(home, "config")),
	)
	if err != nil {
		t.Fatal(err)
	}
	address := must(url.Parse(s.decoy.URL))
	for name, value := range map[string]string{
		"KUBERC": filepath.Join(home, "kuberc"), "KUBECTL_KUBERC": "true", "KUBECACHEDIR": filepath.Join(home, "cache"),
		"KUBERNETES_MASTER": s.decoy.URL, "KUBERNETES_SERVICE_HOST": address.Hostname(), "KUBERNETES_SERVICE_PORT": address.Port(),
		"POD_NAMESPACE": "decoy", "HELM_NAMESPACE": "decoy", "HELM_KUBEAPISERVER": s.decoy.URL, "HELM_KUBECONTEXT": "decoy",
		"HELM_KUBETOKEN": "decoy-token", "HELM_KUBEASUSER": "decoy", "HELM_KUBEASGROUPS": "decoy",
		"HELM_KUBECAFILE": save(t, s.decoy.ca()), "HELM_KUBETLS_SERVER_NAME": "example.com",
	} {
		t.Setenv(name, value)
	}
}

// inPod makes cmd see a service account of the decoy, in a mount namespace of its own.
func (s *stage) inPod(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	const script = `mount -t tmpfs none /var/run && d=/var/run/secrets/kubernetes.io/serviceaccount && mkdir -p $d &&
		printf pod-token >$d/token && printf pod >$d/namespace && cp "$0" $d/ca.crt && exec "$@"`
	wrapped := exec.Command("unshare", append([]string{"--mount", "sh", "-c", script, save(t, s.decoy.ca())}, cmd.Args...)...)
	wrapped.Env = cmd.Env
	return wrapped
}

func (s *stage) expectPinned(t *testing.T, token, namespace string) {
	t.Helper()
	s.pinned.expect(t, request{token: token, namespace: namespace})
	if requests := s.decoy.take(); len(requests) > 0 {
		t.Errorf("the decoy got %+v", requests)
	}
}

func listCommands(t *testing.T) map[string][]string {
	return map[string][]string{
		"kubectl": {rig.Program(t, "kubectl", ""), "get", "pods"},
		"oc":      {rig.Program(t, "oc", ""), "get", "pods"},
		"helm":    {rig.Program(t, "helm", ""), "list"},
	}
}

func TestOutageAmbientKubeconfig(t *testing.T) {
	for name, words := range listCommands(t) {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			run(t, exec.Command(words[0], words[1:]...))
			s.decoy.expect(t, request{token: "decoy-token", namespace: "default"})

			run(t, must(s.pin(t, kubeconfig.InNamespace("infra")).Command(t.Context(), words[0], words[1:]...)))
			s.expectPinned(t, "pinned-token", "infra")
		})
	}
}

// Each client is first shown to go elsewhere although it is given the file and the context.
func TestOutageFlagsAreNotEnough(t *testing.T) {
	misled := map[string]func(*testing.T, *stage){
		"kubectl": func(t *testing.T, s *stage) { s.decoy.expect(t, request{"pinned-token", "decoy", "decoy"}) },
		"oc":      func(t *testing.T, s *stage) { s.pinned.expect(t, request{"pinned-token", "", "decoy"}) },
		"helm":    func(t *testing.T, s *stage) { s.decoy.expect(t, request{"decoy-token", "decoydecoy", "decoy"}) },
	}
	for name, words := range listCommands(t) {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.setAmbient(t)
			contextFlag := "--context=pinned"
			if name == "helm" {
				contextFlag = "--kube-context=pinned"
			}
			run(t, s.inPod(t, exec.Command(words[0], append(words[1:], "--kubeconfig="+s.path, contextFlag)...)))
			misled[name](t, s)

			cache := os.Getenv("KUBECACHEDIR")
			if err := os.RemoveAll(cache); err != nil {
				t.Fatal(err)
			}
			run(t, s.inPod(t, must(s.pin(t).Command(t.Context(), words[0], words[1:]...))))
			s.expectPinned(t, "pinned-token", "default")
			if _, err := os.Stat(cache); err == nil {
				t.Error("the shared discovery cache was used")
			}

			// A script has the environment alone to go by.
			run(t, s.inPod(t, must(s.pin(t).Command(t.Context(), "sh", "-c", strings.Join(words, " ")))))
			s.expectPinned(t, "pinned-token", "default")
		})
	}
}

func TestClientGoStaysOnTarget(t *testing.T) {
	s := newStage(t)
	s.setAmbient(t)
	usual := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	if host := must(usual.ClientConfig()).Host; host != s.decoy.URL {
		t.Errorf("the usual loader chose %s: nothing is set against the pin", host)
	}
	run(t, s.inPod(t, exec.Command(must(os.Executable()), "client-go", s.path)))
	s.expectPinned(t, "pinned-token", "default")
}

func TestOneCommandDoesNotMoveTheNext(t *testing.T) {
	s, kubectl := newStage(t), rig.Program(t, "kubectl", "")
	target := s.pin(t)
	move := must(target.Command(t.Context(), kubectl, "config", "set", "contexts.pinned.namespace", "moved"))
	list := must(target.Command(t.Context(), kubectl, "get", "pods"))
	run(t, move)
	run(t, list)
	s.expectPinned(t, "pinned-token", "default")
}

// usePlugin has the pinned user get the token ops-007 from a script.
func (s *stage) usePlugin(t *testing.T) {
	const plugin = `#!/bin/sh
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'$PROFILE-$1'"}}'
`
	if err := os.WriteFile(filepath.Join(filepath.Dir(s.path), "login"), []byte(plugin), 0o700); err != nil {
		t.Fatal(err)
	}
	must(kubeconfig.Edit(t.Context(), s.path, func(f *kubeconfig.File) error {
		return f.SetUser("admin", kubeconfig.User{Exec: kubeconfig.Exec{Command: "./login", Args: []string{"007"}}})
	}))
	t.Setenv("PROFILE", "ops")
}

func TestAPluginKeepsItsPathAndEnvironment(t *testing.T) {
	s := newStage(t)
	s.usePlugin(t)
	for _, words := range listCommands(t) {
		run(t, must(s.pin(t).Command(t.Context(), words[0], words[1:]...)))
		s.expectPinned(t, "ops-007", "default")
	}
}

func TestThePolicyOfAKubercHoldsAndItsDefaultsDoNot(t *testing.T) {
	s, kubectl := newStage(t), rig.Program(t, "kubectl", newestKubectl)
	s.usePlugin(t)
	allowlist := func(command string) string {
		return fmt.Sprintf("Allowlist\ncredentialPluginAllowlist: [{command: %q}]", command)
	}
	for policy, runs := range map[string]bool{
		"DenyAll": false, "AllowAll": true, allowlist("/bin/true"): false, allowlist(filepath.Join(filepath.Dir(s.path), "login")): true,
	} {
		t.Setenv("KUBERC", save(t, fmt.Appendf(nil, `apiVersion: kubectl.config.k8s.io/v1beta1
kind: Preference
defaults: [{command: get, options: [{name: server, default: %q}]}]
aliases: [{name: pods, command: get, prependArgs: [pods], options: [{name: server, default: %[1]q}]}]
credentialPluginPolicy: %s
`, s.decoy.URL, policy)))
		out, err := must(s.pin(t).Command(t.Context(), kubectl, "get", "pods")).CombinedOutput()
		if (err == nil) != runs || strings.Contains(string(out), "getting credentials: plugin") == runs {
			t.Errorf("%s: %v\n%s", policy, err, out)
		}
		if must(s.pin(t).Command(t.Context(), kubectl, "pods")).Run() == nil {
			t.Errorf("%s: the alias ran", policy)
		}
		if runs {
			s.expectPinned(t, "ops-007", "default")
		}
	}
}

// Python closes every inherited file in its children, so only the environment shows
// that this job uses the copy.
func TestAJobThatIsLeftRunningStaysOnTarget(t *testing.T) {
	safecfg, s, dir, signals := rig.BuildCommand(t), newStage(t), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", dir)
	job := fmt.Sprintf("until [ -e %s/go ]; do sleep 0.1; done; %s get pods; touch %[1]s/done", signals, rig.Program(t, "kubectl", ""))
	const script = "import subprocess, sys; subprocess.Popen(sys.argv[1], shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)"
	run(t, exec.Command(safecfg, "exec", "--kubeconfig", s.path, "--context", "pinned", "--", rig.Program(t, "python3", ""), "-c", script, job))
	if err := os.WriteFile(filepath.Join(signals, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := os.Stat(filepath.Join(signals, "done"))
		return err == nil && len(must(os.ReadDir(dir))) == 0, nil
	})
	if err != nil {
		t.Errorf("the job did not end, or its copy stayed: %v", err)
	}
	s.expectPinned(t, "pinned-token", "default")
}

func TestTheSubjectOfABindingIsNotThePinnedUser(t *testing.T) {
	s, kubectl := newStage(t), rig.Program(t, "kubectl", "")
	for _, kind := range []string{"rolebinding", "clusterrolebinding"} {
		// If kubectl took --user for the kubeconfig's, it would find no bob there.
		cmd := must(s.pin(t).Command(t.Context(), kubectl, "create", kind, "b", "--clusterrole=view", "--user=bob", "--dry-run=client", "-o", "jsonpath={.subjects[0].name}"))
		if got := run(t, cmd); got != "bob" {
			t.Errorf("the %s is for %q", kind, got)
		}
	}
}

// Each line must get as far as the client, and the client as far as the target.
func TestEverydayCommandsReachTheTarget(t *testing.T) {
	for command := range strings.Lines(`kubectl get pods -ojson
		kubectl -n infra logs -f web
		kubectl delete -f -
		kubectl exec web -- tail -n 5 log
		oc rsh web tail -n 5 --server=elsewhere
		oc get pods -lapp=dns
		helm list -q`) {
		s, words := newStage(t), strings.Fields(command)
		cmd := must(s.pin(t, kubeconfig.InNamespace("infra")).Command(t.Context(), rig.Program(t, words[0], ""), words[1:]...))
		cmd.Stdin = strings.NewReader(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}`)
		out, _ := cmd.CombinedOutput() // the server has no pod, so some fail once they are there
		t.Logf("%s: %s", words, out)
		s.expectPinned(t, "pinned-token", "infra")
	}
}

// A flag that a new client adds fails this test until it is known to be harmless.
func TestEveryGlobalFlagIsRefusedOrHarmless(t *testing.T) {
	harmless := strings.Fields(`--disable-compression --log-flush-frequency --loglevel --match-server-version --profile --profile-output
		--request-timeout --v --vmodule --warnings-as-errors --burst-limit --color --colour --content-cache --debug --help --qps
		--registry-config --repository-cache --repository-config`)
	target := newStage(t).pin(t)
	for name, help := range map[string]string{"kubectl": "options", "oc": "options", "helm": "--help"} {
		program := rig.Program(t, name, "")
		flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)`).FindAllStringSubmatch(run(t, exec.Command(program, help)), -1)
		if len(flags) < 10 {
			t.Errorf("%s lists only %d flags", name, len(flags))
		}
		for _, flag := range flags {
			_, err := target.Command(t.Context(), program, flag[1]+"=x")
			if refused := errors.Is(err, kubeconfig.ErrRetarget); refused == slices.Contains(harmless, flag[1]) {
				t.Errorf("%s %s: got %v", name, flag[1], err)
			}
		}
	}
}
