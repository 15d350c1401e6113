package kubeconfig_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/kubeconfig"
)

func TestOneKindOfCredentialReplacesAllOthers(t *testing.T) {
	admin := newCA().issue("admin")
	kinds := []kubeconfig.User{
		{Certificate: admin.cert, Key: admin.key}, {CertificateFile: "a.crt", KeyFile: "a.key"}, {Token: "@x: y #z"}, {TokenFile: "t"},
		{Username: "N", Password: "0123"}, {Exec: kubeconfig.Exec{Command: "login"}},
		{Certificate: admin.cert, Key: admin.key, Token: "for a gateway"},
	}
	for _, before := range kinds {
		for _, after := range kinds {
			f, fresh := build(user("u", "as: bob, auth-provider: {name: oidc}")), build(user("u", "as: bob"))
			ok(t, f.SetUser("u", before), f.SetUser("u", after), fresh.SetUser("u", after))
			equal(t, loaded(t, f).AuthInfos["u"], loaded(t, fresh).AuthInfos["u"])
			equal(t, loaded(t, f).AuthInfos["u"].Impersonate, "bob")
		}
	}
}

func TestSetUserKeepsTheHalfThatIsLeftOut(t *testing.T) {
	f := build(user("a", "client-certificate: a.crt, client-key: a.key"), user("b", "username: bob, password: old"))
	ok(t, f.SetUser("a", kubeconfig.User{CertificateFile: "new.crt"}), f.SetUser("b", kubeconfig.User{Password: "new"}), f.SetUser("b", kubeconfig.User{}))
	users := loaded(t, f).AuthInfos
	equal(t, []string{users["a"].ClientCertificate, users["a"].ClientKey, users["b"].Username, users["b"].Password}, []string{"new.crt", "a.key", "bob", "new"})
}

func TestSetUserPlugin(t *testing.T) {
	f := build(user("u", "auth-provider: {name: gcp}"))
	ok(t, f.SetUser("u", kubeconfig.User{Exec: kubeconfig.Exec{
		Command: "login", Args: []string{"--id", "1"}, Env: map[string]string{"B": "true", "A": ""}, ProvideClusterInfo: true,
	}}))
	ok(t, f.SetUser("u", kubeconfig.User{Exec: kubeconfig.Exec{Args: []string{}, InstallHint: "see\nthe wiki"}}))
	equal(t, loaded(t, f).AuthInfos["u"], &api.AuthInfo{Extensions: map[string]runtime.Object{}, Exec: &api.ExecConfig{
		Command: "login", Args: []string{}, Env: []api.ExecEnvVar{{Name: "A"}, {Name: "B", Value: "true"}}, ProvideClusterInfo: true,
		InstallHint: "see\nthe wiki", APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.IfAvailableExecInteractiveMode,
	}})
}

func TestSetUserRefuses(t *testing.T) {
	ca := newCA()
	admin, renewed, expired := ca.issue("admin"), ca.issue("admin"), ca.issueExpired("admin")
	early := ca.issueFrom("admin", time.Hour)
	tests := []struct {
		mention, name string
		user          kubeconfig.User
	}{
		{"not the private key", "admin", kubeconfig.User{Certificate: renewed.cert}},
		{"expired on 2020-01-02", "admin", kubeconfig.User{Certificate: expired.cert, Key: expired.key}},
		{"no PEM certificate", "admin", kubeconfig.User{Certificate: admin.key, Key: admin.cert}},
		{"has no key", "new", kubeconfig.User{Certificate: admin.cert}},
		{"not valid until", "admin", kubeconfig.User{Certificate: early.cert, Key: early.key}},
		{"no credentials", "new", kubeconfig.User{}},
		{"no credentials", "new", kubeconfig.User{Key: admin.key}},
		{"no credentials", "admin", kubeconfig.User{Password: "p"}},
		{"blank", "new", kubeconfig.User{Token: " "}},
		{"do not run a plugin", "new", kubeconfig.User{Token: "t", Exec: kubeconfig.Exec{Command: "c"}}},
		{"no plugin of version", "new", kubeconfig.User{Exec: kubeconfig.Exec{Command: "c", APIVersion: "client.authentication.k8s.io/v1alpha1"}}},
		{"line end", "new", kubeconfig.User{Token: "t\n"}},
		{"token file", "new", kubeconfig.User{Token: "t", TokenFile: "f"}},
		{"together with", "new", kubeconfig.User{Token: "t", Password: "p"}},
		{"no command", "new", kubeconfig.User{Exec: kubeconfig.Exec{Args: []string{"a"}}}},
		{"mode", "new", kubeconfig.User{Exec: kubeconfig.Exec{Command: "c", InteractiveMode: "never"}}},
		{"no name", "new", kubeconfig.User{Exec: kubeconfig.Exec{Command: "c", Env: map[string]string{"": "v"}}}},
	}
	for _, test := range tests {
		t.Run(test.mention, func(t *testing.T) {
			f := build(user("admin", admin.fields()))
			err := f.SetUser(test.name, test.user)
			fails(t, err, codeOf(err), test.mention, "users["+test.name+"]")
			unchanged(t, f)
		})
	}
}

func TestAnOldFaultDoesNotBlockARefresh(t *testing.T) {
	f := build(user("u", "as-groups: [g], token: old"))
	ok(t, f.SetUser("u", kubeconfig.User{Token: "new"}))
	equal(t, loaded(t, f).AuthInfos["u"].Token, "new")
}
