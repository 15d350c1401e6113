package kubeconfig_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

const loginPlugin = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: login}"

func TestPinFromBytesNeedsNoDisk(t *testing.T) {
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(t.TempDir(), "missing"))
	}
	f := parse(twoContexts())
	target := must(f.Pin("b"))
	ok(t, f.SetUser("b", kubeconfig.User{Token: "later"}))
	config := must(target.RESTConfig())
	equal(t, config.Host+" "+config.BearerToken, "https://b token-b")
}

func TestBytesReachNoFileOrPluginUntilAllowed(t *testing.T) {
	ca, dir := newCA(), t.TempDir()
	admin, c := ca.issue("admin"), cluster("c", "https://c", ca)
	file := func(key string, data []byte) string {
		return fmt.Sprintf("%s: %q", key, save(t, dir, key, string(data)))
	}
	tests := []struct {
		cluster line
		user    string
		code    safecfg.Code
	}{
		{c, file("tokenFile", []byte("t")), kubeconfig.ErrLocalFile},
		{c, "token: t, " + file("tokenFile", []byte("t")), kubeconfig.ErrLocalFile},
		{c, "<<: {" + file("tokenFile", []byte("t")) + "}", kubeconfig.ErrLocalFile},
		{c, file("client-certificate", admin.cert) + ", client-key-data: " + b64(admin.key), kubeconfig.ErrLocalFile},
		{c, file("client-key", admin.key) + ", client-certificate-data: " + b64(admin.cert), kubeconfig.ErrLocalFile},
		{clusterWith("c", "server: https://c, "+file("certificate-authority", ca.cert)), "token: t", kubeconfig.ErrLocalFile},
		{c, loginPlugin, kubeconfig.ErrPlugin},
		{c, "auth-provider: {name: oidc, config: {idp-certificate-authority: /etc/ca}}", kubeconfig.ErrPlugin},
	}
	onDisk := func() *kubeconfig.File { return must(kubeconfig.Load(save(t, dir, "config", ""))) }
	routes := map[string]func(tenant *kubeconfig.File) error{
		"Pin": func(tenant *kubeconfig.File) error { return second(tenant.Pin("x")) },
		"Extract": func(tenant *kubeconfig.File) error {
			out, err := tenant.Extract("x")
			if err != nil {
				return err
			}
			return second(out.Pin("x"))
		},
		"Merge on disk":   func(tenant *kubeconfig.File) error { return second(onDisk().Merge(tenant, kubeconfig.RefuseClash)) },
		"Replace on disk": func(tenant *kubeconfig.File) error { return onDisk().Replace(tenant) },
		"Merge in memory": func(tenant *kubeconfig.File) error {
			f := kubeconfig.New()
			must(f.Merge(tenant, kubeconfig.RefuseClash))
			return second(f.Pin("x"))
		},
		"Replace in memory": func(tenant *kubeconfig.File) error {
			f := kubeconfig.New()
			ok(t, f.Replace(tenant))
			return second(f.Pin("x"))
		},
	}
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			for _, test := range tests {
				tenant := build(test.cluster, user("u", test.user), pair("x", "c", "u"))
				fails(t, route(tenant), test.code)
				tenant.Allow(test.code)
				ok(t, route(tenant))
			}
		})
	}
}

func TestBytesCannotBorrowAFileOrPluginOfOurs(t *testing.T) {
	for fields, code := range map[string]safecfg.Code{fmt.Sprintf("tokenFile: %q", filepath.Join(t.TempDir(), "token")): kubeconfig.ErrLocalFile, loginPlugin: kubeconfig.ErrPlugin} {
		f := must(kubeconfig.Load(save(t, t.TempDir(), "config", text(cluster("c", "https://c", nil), user("u", fields), pair("x", "c", "u")))))
		tenant := build(cluster("t", "https://tenant", nil), user("u", fields), pair("t", "t", "u"))
		fails(t, second(f.Merge(tenant, kubeconfig.RefuseClash)), code)
		unchanged(t, f)
	}
}

// clientcmd's parser and ours must not differ over which fields a tenant's user has.
func TestNoSpellingHidesAFileOrPlugin(t *testing.T) {
	token := save(t, t.TempDir(), "token", secret)
	for _, fields := range []string{
		"!!binary dG9rZW5GaWxl: %q", "tokenFile: '', <<: {tokenFile: %q}", "<<: [{tokenFile: ''}, {tokenFile: %q}]", `"<<": {tokenFile: %q}`,
		"tokenFile: %q, tokenFile: ''", "TokenFile: %q", `"token\x46ile": %q`, "a: &k tokenFile, *k : %q",
		"a: &k !!binary dG9rZW5GaWxl, *k : %q", "<<: {!!binary dG9rZW5GaWxl: %q}", "!!merge x: {tokenFile: %q}",
		"exec: null, <<: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: %q}}",
	} {
		tenant, err := kubeconfig.Parse([]byte(text(cluster("c", "https://c", nil), user("u", "token: t, "+fmt.Sprintf(fields, token)), pair("x", "c", "u"))))
		if err != nil {
			continue
		}
		if target, err := tenant.Pin("x"); err == nil {
			if config := must(target.RESTConfig()); config.BearerTokenFile != "" || config.ExecProvider != nil {
				t.Errorf("Pin lets %s through", fields)
			}
		}
		for name, bring := range map[string]func(*kubeconfig.File) error{
			"Merge":   func(f *kubeconfig.File) error { return second(f.Merge(tenant, kubeconfig.RefuseClash)) },
			"Replace": func(f *kubeconfig.File) error { return f.Replace(tenant) },
		} {
			f := must(kubeconfig.Load(save(t, t.TempDir(), "config", "")))
			if bring(f) != nil || second(f.Bytes()) != nil {
				continue
			}
			if u := loaded(t, f).AuthInfos["u"]; u.TokenFile != "" || u.Exec != nil {
				t.Errorf("%s lets %s through", name, fields)
			}
		}
	}
}

func TestCheckOfBytesReadsNoFile(t *testing.T) {
	expired := save(t, t.TempDir(), "ca.crt", string(newCA().issueExpired("ca").cert))
	f := build(clusterWith("c", fmt.Sprintf("server: https://c, certificate-authority: %q", expired)))
	equal(t, f.Check(), nil)
	f.Allow(kubeconfig.ErrLocalFile)
	equal(t, checked(f), []string{"4 error expired clusters[c].cluster.certificate-authority"})
}
