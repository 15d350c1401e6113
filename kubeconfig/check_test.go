package kubeconfig_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/safecfg/safecfg/kubeconfig"
)

func checked(f *kubeconfig.File) []string {
	var found []string
	for _, p := range f.Check() {
		found = append(found, fmt.Sprintf("%d %s %s %s", p.Line, p.Severity, p.Code, p.Path))
	}
	return found
}

func TestCheck(t *testing.T) {
	ca := newCA()
	admin, c, u := ca.issue("admin"), cluster("c", "https://c", ca), user("u", "token: t")
	tests := []struct{ want, data string }{
		{"", text(c, user("u", admin.fields()), pair("x", "c", "u"))},
		{"", text(cluster("", "https://cluster-info", ca))},
		{"", text(cluster("proxy", "http://127.0.0.1:8001", nil), pair("x", "proxy", ""))},
		{"", text(cluster("c", "https://c", &keyPair{cert: append(ca.issueExpired("old").cert, ca.cert...)}))},
		{"7 error dangling-reference contexts[x].context.user", text(c, pair("x", "c", "u"))},
		{"7 error dangling-reference contexts[x].context.cluster", text(u, pair("x", "c", "u"))},
		{"6 error dangling-reference current-context", text() + "current-context: x\n"},
		{"6 error duplicate-name users[u]", text(u, u)},
		{"1 error duplicate-name extensions[e]", "extensions: [{name: e}, {name: e}]"},
		{"2 error duplicate-key users", "users: [{name: u}]\nusers: []\n"},
		{"2 warning duplicate-key kind", "kind: Config\nkind: Config\n"},
		{"5 error unsupported-auth users[u].user.exec.apiVersion", text(user("u", "exec: {command: c, apiVersion: client.authentication.k8s.io/v1alpha1}"))},
		{"5 error unsupported-auth users[u].user.auth-provider.name", text(user("u", "auth-provider: {name: gcp}"))},
		{"5 error unsupported-auth users[u].user.auth-provider.name", text(user("u", "auth-provider: {name: azure}"))},
		{"", text(user("u", "auth-provider: {name: oidc}"))},
		{"5 error not-yet-valid users[u].user.client-certificate-data", text(user("u", ca.issueFrom("u", time.Hour).fields()))},
		{"4 error not-yet-valid clusters[c].cluster.certificate-authority-data", text(cluster("c", "https://c", ca.issueFrom("ca", time.Hour)))},
		{"", text(user("u", ca.issueFrom("u", 10*time.Second).fields()))},
		{"5 error invalid-value users[u].user.token", text(user("u", `token: "t\n"`))},
		{"8 warning anonymous contexts[x].context.user", text(c, user("u", "password: p"), pair("x", "c", "u"))},
		{"1 error retyped-scalar users[N].name", "users: [{name: N}]"},
		{"1 error retyped-scalar users[0].name", "users: [{name: null}]"},
		{"5 error retyped-scalar users[u].user.password", text(user("u", "password: 1e3"))},
		{"1 error wrong-type users", "users: {u: {}}"},
		{"4 error wrong-type clusters[c].cluster.insecure-skip-tls-verify", text(clusterWith("c", `server: https://c, insecure-skip-tls-verify: "true"`))},
		{"1 error invalid-value apiVersion", "apiVersion: v2"},
		{"5 error invalid-value users[u].user.client-key-data", text(user("u", "client-key-data: a b"))},
		{"4 error invalid-value clusters[c].cluster.server", text(cluster("c", "https://2001:db8::1:6443", nil))},
		{"4 warning invalid-value clusters[c].cluster.server", text(cluster("c", "c:6443", nil))},
		{"5 error invalid-value users[u].user.as", text(user("u", "as-groups: [g]"))},
		{"5 error invalid-value users[u].user.exec.interactiveMode", text(user("u", "exec: {command: c, apiVersion: client.authentication.k8s.io/v1}"))},
		{"5 error auth-conflict users[u].user.token", text(user("u", "token: t, username: bob"))},
		{"5 warning auth-conflict users[u].user.exec", text(user("u", "token: t, exec: {command: c, apiVersion: client.authentication.k8s.io/v1beta1}"))},
		{"5 error expired users[u].user.client-certificate-data", text(user("u", ca.issueExpired("u").fields()))},
		{"4 error expired clusters[c].cluster.certificate-authority-data", text(cluster("c", "https://c", ca.issueExpired("ca")))},
		{"5 error key-mismatch users[u].user.client-key-data", text(user("u", (&keyPair{cert: admin.cert, key: ca.key}).fields()))},
		{"4 warning bad-certificate clusters[c].cluster.certificate-authority-data", text(clusterWith("c", "server: https://c, certificate-authority-data: DATA+OMITTED"))},
		{"5 warning unreadable-file users[u].user.tokenFile", text(user("u", "tokenFile: gone"))},
		{"8 warning anonymous contexts[x].context.user", text(c, user("u", ""), pair("x", "c", "u"))},
		{"8 warning anonymous contexts[x].context.user", text(cluster("c", "http://c", nil), u, pair("x", "c", "u"))},
		{"3 warning extra-document ", "kind: Config\n---\nkind: Config\n"},
	}
	dir := t.TempDir()
	for _, test := range tests {
		t.Run(test.want, func(t *testing.T) {
			var want []string
			if test.want != "" {
				want = []string{test.want}
			}
			equal(t, checked(must(kubeconfig.Load(save(t, dir, "config", test.data)))), want)
		})
	}
}
