package kubeconfig_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

// secret stands for every credential. It is also valid base64.
const secret = "S3CR3Tsecret"

// everyWay returns v as fmt, encoding/json and log/slog show it.
func everyWay(v any) string {
	var b strings.Builder
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&b, verb+"\n", v)
	}
	b.Write(must(json.Marshal(v)))
	slog.New(slog.NewTextHandler(&b, nil)).Info("", "v", v)
	slog.New(slog.NewJSONHandler(&b, nil)).Info("", "v", v)
	return b.String()
}

func keepsSecret(t *testing.T, source string, values ...any) {
	t.Helper()
	asNumbers := strings.Trim(fmt.Sprintf("%d", []byte(secret)), "[]")
	for _, v := range values {
		shown := everyWay(v)
		if p := reflect.ValueOf(v); p.Kind() == reflect.Pointer && !p.IsNil() {
			shown += everyWay(p.Elem().Interface())
		}
		for _, form := range []string{secret[:6], b64([]byte(secret)), asNumbers} {
			if strings.Contains(shown, form) {
				t.Fatalf("a %T leaks:\n%s\nfrom\n%s", v, shown, source)
			}
		}
	}
}

func TestValuesPrintWithoutSecrets(t *testing.T) {
	plugin := kubeconfig.Exec{Command: "login " + secret, Args: []string{secret}, Env: map[string]string{"KEY": secret}, InstallHint: secret}
	u := kubeconfig.User{Key: []byte(secret), Certificate: []byte(secret), KeyFile: secret + "\n", Token: secret, TokenFile: "bob.token", Username: secret, Password: secret, Exec: plugin}
	c := kubeconfig.Cluster{Server: "https://" + secret + "@c", ProxyURL: "http://u:" + secret + "@proxy", CA: []byte(secret)}
	f := kubeconfig.New()
	keepsSecret(t, "", &plugin, &u, &c, map[string][]kubeconfig.User{"nested": {u}}, f.SetUser("u", u), f.SetCluster("c", c), &kubeconfig.File{})
	for _, shown := range []string{"bob", "KEY", "@proxy"} {
		equal(t, strings.Contains(fmt.Sprint(u, c), shown), true)
	}
}

// fmt calls no method of a value in an unexported field.
func TestUnexportedFieldsPrintWithoutSecrets(t *testing.T) {
	f := build(cluster("c", "https://c", nil), user("u", "token: "+secret), pair("x", "c", "u"))
	must(f.Merge(stock("c"), kubeconfig.RenameClash))
	target := must(f.Pin("x"))
	holder := struct {
		user   *kubeconfig.User
		file   kubeconfig.File
		target kubeconfig.Target
	}{&kubeconfig.User{Token: secret}, *f, *target}
	if shown := fmt.Sprintf("%v %+[1]v %#[1]v", holder); strings.Contains(shown, secret) {
		t.Error(shown)
	}
	holder.user = nil
	keepsSecret(t, "", holder, struct{ f, target any }{f, target})
}

func TestADiffShowsWhatIsPublic(t *testing.T) {
	f := parse("users:\n- name: u\n  user:\n    as: bob # or ann\n    token: old\n")
	ok(t, f.SetUser("u", kubeconfig.User{Token: "new"}))
	equal(t, f.Changes(), []safecfg.Change{{Path: "users[u].user.token", Op: safecfg.Modified, Old: safecfg.Redacted, New: safecfg.Redacted}})
	equal(t, f.Diff(), `--- file
+++ file
@@ -2,4 +2,4 @@
 - name: u
   user:
     as: bob # <redacted>
-    token: <redacted>
+    token: <redacted>
`)
}

func TestASecretIsHiddenAtItsAnchor(t *testing.T) {
	f := parse("users:\n- name: u\n  user:\n    as: &both " + secret + "\n    token: *both\n")
	ok(t, f.DeleteUser("u"))
	keepsSecret(t, "", f.Changes(), f.Diff())
}

// In these, $ is a secret in one of YAML's spellings, and ! is one as it is.
func secretPlaces() (inUser, inCluster []string) {
	const plugin = "exec:\n  apiVersion: client.authentication.k8s.io/v1beta1\n  "
	return []string{
			"token: $", "password: $", "client-key-data: $", "client-certificate-data: $", "Token: $", "future: {a: [$]}",
			"token: {a: $}", "token: [{name: $}]", "# token: !", "as: bob # !", "? !\n: x", "future: {token:!}", "token: *!", "token: &!",
			"token: |\n  !\n  !", "token: 'a\n  !'", "token: \"!", "token:!", "<<: {token: $}", "<<: [{password: $}]",
			"username: $", "client-key: \"-----BEGIN KEY-----\\n!\"", "tokenFile: !==", "tokenFile: eyJhbGci.!.c2ln",
			plugin + "command: c\n  args: [--secret, $]", plugin + "command: c\n  env: [{name: K, value: $}]", plugin + "command: c --token !",
			"auth-provider: {name: oidc, config: {refresh-token: $}}", "extensions: [{name: e, extension: {name: $}}]", "as-user-extra: {k: [$]}",
		}, []string{
			"proxy-url: http://u:!@p", "proxy-url: socks5://!@p:1080", "proxy-url: http://u:!/x@p", "proxy-url: u:!@p", "proxy-url: \"http://u:!#x@p\"",
			"proxy-url: ftp://u:a@!@p", "proxy-url: http://p?key=!", "server: https://u:!@c", "server: https://c/?token=!", "server: \"https://u:!@::1\"",
			"extensions: [{name: e, extension: $}]", "certificate-authority-data: $", "token: $",
		}
}

func TestNoSecretIsEverShown(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	inUser, inCluster := secretPlaces()
	body := func(places []string) string {
		spelling := pick(r, "!", `"!"`, "'!'", "!!str \x00", "&a \x00", `"!\n"`, "!\x00 x")
		if !strings.Contains(spelling, "\x00") {
			spelling = strings.ReplaceAll(spelling, "!", "\x00")
		}
		text := strings.NewReplacer("!", "\x00", "$", spelling).Replace(pick(r, places...))
		return strings.NewReplacer("\x00", secret+fmt.Sprint(1000+r.IntN(3)), "\n", "\n    ").Replace(text)
	}
	random := func() string {
		return "clusters:\n- name: c\n  cluster:\n    server: https://c\n    " + body(inCluster) +
			"\nusers:\n- name: u\n  user:\n    " + body(inUser) + "\n- name: " + pick(r, "v", "v", "u") + "\n  user:\n    " + body(inUser) +
			"\ncontexts:\n- {name: x, context: {cluster: c, user: u}}\n"
	}
	parsed := 0
	for range 500 {
		data, otherData := random(), random()
		source := data + "---\n" + otherData
		f, err := kubeconfig.Parse([]byte(data))
		other, otherErr := kubeconfig.Parse([]byte(otherData))
		if keepsSecret(t, source, err, otherErr); err != nil || otherErr != nil {
			continue
		}
		parsed++
		err = pick(r,
			func() error { return f.Replace(other) },
			func() error { return f.Replace(kubeconfig.New()) },
			func() error { return second(f.Merge(other, kubeconfig.OnClash(r.IntN(3)))) },
			func() error { return f.PruneContext("x") },
			func() error { return f.RenameUser("u", "w") },
			func() error { return f.SetUser("u", kubeconfig.User{Token: secret}) },
			func() error { return f.SetCluster("c", kubeconfig.Cluster{ProxyURL: "http://" + secret + "@q"}) },
			func() error { return f.SetContext("y", kubeconfig.Context{Cluster: "c", Identity: "z"}) },
			f.Repair,
		)()
		keepsSecret(t, source, err, f, f.Changes(), f.Diff(), f.Check(), f.Warnings(), second(f.Expiry("x")), second(f.Pin("x")), second(f.Bytes()), second(f.Config()))
		target, err := kubeconfig.Pin(save(t, dir, "config", data), "x")
		keepsSecret(t, source, err, target)
		if extracted, err := f.Extract("x"); err == nil {
			keepsSecret(t, source, extracted.Changes(), extracted.Diff())
		} else {
			keepsSecret(t, source, err)
		}
	}
	if parsed < 200 {
		t.Errorf("only %d pairs of files were well-formed", parsed)
	}
}

func second[T any](_ T, err error) error { return err }
