package kubeconfig_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func pinned(t *testing.T) *kubeconfig.Target {
	target := must(kubeconfig.Pin(save(t, t.TempDir(), "config", twoContexts()), "b", kubeconfig.InNamespace("pinned")))
	t.Cleanup(func() { ok(t, target.Close()) })
	return target
}

func variables(cmd *exec.Cmd) map[string]string {
	env := map[string]string{}
	for _, variable := range cmd.Env {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return env
}

func TestCommandReadsAPrivateCopy(t *testing.T) {
	for _, name := range strings.Fields(`KUBECONFIG KUBECACHEDIR KUBERC KUBECTL_KUBERC KUBERNETES_MASTER KUBERNETES_SERVICE_HOST
		POD_NAMESPACE HELM_NAMESPACE HELM_KUBEAPISERVER HELM_KUBETOKEN HELM_KUBEFUTURE`) {
		t.Setenv(name, "ambient")
	}
	t.Setenv("AWS_PROFILE", "for the plugin")
	target := pinned(t)
	cmd := must(target.Command(t.Context(), "kubectl", "get", "pods"))
	env := variables(cmd)
	for name, value := range env {
		if value == "ambient" || strings.Contains(value, "token-b") {
			t.Errorf("%s=%s is passed on", name, value)
		}
	}
	path := env["KUBECONFIG"]
	equal(t, []string{env["AWS_PROFILE"], env["KUBERC"]}, []string{"for the plugin", "off"})
	equal(t, cmd.Args, []string{"kubectl", "--kubeconfig=" + path, "get", "pods"})
	config := must(clientcmd.LoadFromFile(path))
	equal(t, wiring(config), map[string]string{config.CurrentContext: "https://b token-b"})
	equal(t, config.Contexts["b"].Namespace, "pinned")
	if runtime.GOOS != "windows" {
		equal(t, []fs.FileMode{must(os.Stat(path)).Mode(), must(os.Stat(filepath.Dir(path))).Mode().Perm()}, []fs.FileMode{0o600, 0o700})
	}

	self := must(target.Command(t.Context(), must(os.Executable()), "--test.run=^$"))
	if variables(self)["KUBECONFIG"] == path {
		t.Error("two commands share a copy")
	}
	ok(t, target.Close())
	_, gone := os.Stat(filepath.Dir(path))
	_, closed := target.Command(t.Context(), "kubectl")
	equal(t, []bool{errors.Is(gone, fs.ErrNotExist), errors.Is(closed, fs.ErrClosed), errors.Is(self.Run(), context.Canceled)}, []bool{true, true, true})
}

func TestCommandPutsNoFlagBeforeAPlugin(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin would need an extension")
	}
	dir := t.TempDir()
	ok(t, os.Chmod(save(t, dir, "kubectl-argo-roll_outs", ""), 0o700))
	t.Setenv("PATH", dir)
	equal(t, must(pinned(t).Command(t.Context(), "oc", "argo", "roll-outs", "list")).Args, []string{"oc", "argo", "roll-outs", "list"})
}

func TestCommandRefusesADirectoryThatReadsAsAList(t *testing.T) {
	target := pinned(t)
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(t.TempDir(), "a"+string(filepath.ListSeparator)+"b"))
	}
	_, err := target.Command(t.Context(), "kubectl")
	fails(t, err, safecfg.ErrInvalidValue)
}

func TestCommandKeepsOnlyThePolicyOfAKuberc(t *testing.T) {
	const (
		head   = "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n"
		alias  = "aliases: [{name: g, command: get, options: [{name: server, default: elsewhere}]}]\n"
		policy = "credentialPluginPolicy: DenyAll\n"
	)
	tests := []struct{ rule, kuberc, want string }{
		{"with no policy there is no kuberc", head + alias, "off"},
		{"aliases are left out", head + alias + policy, "---\n" + head + policy},
		{"in every document", head + alias + "---\n" + head + policy + alias, "---\n" + head + "---\n" + head + policy},
		{"as Windows saves it", "\uFEFF" + strings.ReplaceAll(head+policy, "\n", "\r\n"), "---\n" + head + policy},
		{"a broken one is nothing to a token", "{", "off"},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			home := t.TempDir()
			save(t, home, ".kube/kuberc", test.kuberc)
			for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "KUBERC": "", "KUBECTL_KUBERC": ""} {
				t.Setenv(name, value)
			}
			got := variables(must(pinned(t).Command(t.Context(), "kubectl")))["KUBERC"]
			if got != "off" {
				got = string(must(os.ReadFile(got)))
			}
			equal(t, got, test.want)
		})
	}
}

func TestAPluginDoesNotRunPastABrokenKuberc(t *testing.T) {
	t.Setenv("KUBECTL_KUBERC", "")
	t.Setenv("KUBERC", save(t, t.TempDir(), "kuberc", "credentialPluginPolicy: ["))
	path := save(t, t.TempDir(), "config", text(cluster("c", "https://c", nil), user("u", loginPlugin), pair("x", "c", "u")))
	_, err := must(kubeconfig.Pin(path, "x")).Command(t.Context(), "kubectl")
	fails(t, err, safecfg.ErrSyntax, "kuberc")
}
