package kubeconfig_test

import (
	"io/fs"
	"os"
	"runtime"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestCheckFindsCredentialsThatOthersCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no mode")
	}
	const plugin = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: c, "
	for entry, exposed := range map[line]bool{
		user("u", "token: t"): true,
		user("u", "auth-provider: {name: oidc, config: {refresh-token: t}}"): true,
		user("u", plugin+"env: [{name: AWS_SECRET_ACCESS_KEY, value: v}]}"):  true,
		user("u", plugin+"args: [eks, get-token]}"):                          false,
		clusterWith("c", `server: https://c, proxy-url: "http://u:p@proxy"`): true,
		cluster("c", "https://c", newCA()):                                   false,
	} {
		path := save(t, t.TempDir(), "config", text(entry))
		equal(t, checked(must(kubeconfig.Load(path))), nil)
		ok(t, os.Chmod(path, 0o640))
		found := must(kubeconfig.Load(path)).Check()
		equal(t, len(found) == 1 && found[0].Code == "exposed-credentials", exposed)
	}
}

func TestEditPutsNoNewCredentialWhereAllCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no mode")
	}
	set := func(u kubeconfig.User) func(*kubeconfig.File) error {
		return func(f *kubeconfig.File) error { return f.SetUser("u", u) }
	}
	args := func(args ...string) func(*kubeconfig.File) error {
		return set(kubeconfig.User{Exec: kubeconfig.Exec{Command: "login", Args: args}})
	}
	env := func(name, value string) func(*kubeconfig.File) error {
		return set(kubeconfig.User{Exec: kubeconfig.Exec{Command: "login", Env: map[string]string{name: value}}})
	}
	admin := newCA().issue("admin")
	tests := []struct {
		rule    string
		edit    func(*kubeconfig.File) error
		refused bool
	}{
		{"a second token", set(kubeconfig.User{Token: "/new"}), true},
		{"a key", set(kubeconfig.User{Certificate: admin.cert, Key: admin.key}), true},
		{"a password", set(kubeconfig.User{Username: "bob", Password: "p"}), true},
		{"a flag", args("--access-token=abc"), true},
		{"a flag and its value", args("--api-key", "abc"), true},
		{"a flag in a script", args("-c", "login --client-secret abc"), true},
		{"a header", args("-H", "Authorization: Bearer abc"), true},
		{"a JWT", args("eyJhbGciOiJub25lIn0.e30.c2ln"), true},
		{"a URL's password", args("--issuer=https://bob:pw@idp"), true},
		{"a key that is no path", args("--key=abc"), true},
		{"a variable", env("VAULT_TOKEN", "abc"), true},
		{"a variable with a suffix", env("GITHUB_TOKEN_CI", "abc"), true},
		{"a login", args("--auth=bob:pw"), true},
		{"a key in a variable", env("AWS_SECRET_ACCESS_KEY", "/abc"), true},
		{"a proxy's password", func(f *kubeconfig.File) error {
			return f.SetCluster("k", kubeconfig.Cluster{ProxyURL: "http://u:p@proxy"})
		}, true},
		{"a merge", func(f *kubeconfig.File) error { return second(f.Merge(stock("b"), kubeconfig.RenameClash)) }, true},
		{"a replacement", func(f *kubeconfig.File) error { return f.Replace(stock("b")) }, true},
		{"a plugin's settings", args("eks", "get-token", "--cluster-name", "prod", "--token-cache-dir=/tmp", "--use-token", "--id-token=true", "--key", "tls.key"), false},
		{"settings of a token", args("--token-cache-storage=keyring", "--secret-name", "ci", "--token-lifetime=15m"), false},
		{"a switch in a variable", env("USE_CREDENTIALS", "true"), false},
		{"a path in a variable", env("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json"), false},
		{"paths", set(kubeconfig.User{CertificateFile: "a.crt", KeyFile: "a.key", TokenFile: "token"}), false},
		{"a renamed user", func(f *kubeconfig.File) error { return f.RenameUser("admin", "my-token") }, false},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			path := save(t, t.TempDir(), "config", written(t, stock("a")))
			ok(t, os.Chmod(path, 0o644))
			if _, err := kubeconfig.Edit(t.Context(), path, test.edit); !test.refused {
				ok(t, err)
			} else {
				fails(t, err, kubeconfig.ErrExposed, "0644")
				equal(t, string(must(os.ReadFile(path))), written(t, stock("a")))
			}
			equal(t, must(os.Stat(path)).Mode(), 0o644)
		})
	}
}

func TestWhereACredentialMayGo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no mode")
	}
	tests := []struct {
		rule, data    string
		before, after fs.FileMode
		allow         safecfg.Code
		warnings      int
	}{
		{"an empty file is made private", "", 0o644, 0o600, "", 0},
		{"a group's file gives a warning", "", 0o640, 0o640, "", 1},
		{"so does one that is allowed", "kind: Config\n", 0o644, 0o644, kubeconfig.ErrExposed, 1},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			path := save(t, t.TempDir(), "config", test.data)
			ok(t, os.Chmod(path, test.before))
			must(kubeconfig.Edit(t.Context(), path, func(f *kubeconfig.File) error {
				ok(t, f.SetUser("u", kubeconfig.User{Token: "t"}))
				f.Allow(test.allow)
				equal(t, len(f.Warnings()), test.warnings)
				return nil
			}))
			equal(t, must(os.Stat(path)).Mode(), test.after)
		})
	}
}
