package kubeconfig_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

// twoContexts leads to https://a by default, and to https://b by name.
func twoContexts() string {
	return text(
		cluster("a", "https://a", nil), user("a", "token: token-a"), pair("a", "a", "a"),
		cluster("b", "https://b", nil), user("b", "token: token-b"), pair("b", "b", "b"),
	) + "current-context: a\n"
}

func TestRESTConfigReachesThePinnedServer(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	dir := t.TempDir()
	ca := save(t, dir, "ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	token := save(t, dir, "token", "first")
	path := save(t, dir, "config", text(
		clusterWith("b", fmt.Sprintf("server: %q, certificate-authority: ca.crt", server.URL)), user("b", "tokenFile: token"), pair("b", "b", "b"),
	))
	t.Setenv("KUBECONFIG", save(t, t.TempDir(), "ambient", twoContexts()))
	t.Setenv("KUBERNETES_MASTER", "https://a")
	t.Setenv("POD_NAMESPACE", "pod")

	target := must(kubeconfig.Pin(path, "", kubeconfig.ExpectServer(server.URL+"/")))
	equal(t, fmt.Sprint(target), server.URL+" as b in namespace default")
	save(t, dir, "config", twoContexts())
	save(t, dir, "token", "rotated")
	ok(t, os.Remove(ca))

	config := must(target.RESTConfig())
	response, err := must(rest.HTTPClientFor(config)).Get(config.Host)
	ok(t, err)
	equal(t, string(must(io.ReadAll(response.Body))), "Bearer rotated")
	ok(t, response.Body.Close(), os.Remove(token))
	_, err = target.RESTConfig()
	fails(t, err, "unreadable-file", "does not exist")
}

func TestPinIgnoresTheCurrentContext(t *testing.T) {
	path := save(t, t.TempDir(), "config", twoContexts())
	target := must(kubeconfig.Pin(path, "b", kubeconfig.InNamespace("n"), kubeconfig.ExpectServer("https://B:443")))
	equal(t, []string{target.Context(), target.Server(), target.User(), target.Namespace()}, []string{"b", "https://b", "b", "n"})
	must(target.RESTConfig()).Host = "each caller has its own"
	config := must(target.RESTConfig())
	equal(t, config.Host+" "+config.BearerToken, "https://b token-b")
}

func TestAnEmptyPinOptionCannotBeAllowed(t *testing.T) {
	f := parse(twoContexts())
	f.Allow(safecfg.ErrInvalidValue, kubeconfig.ErrWrongServer)
	equal(t, must(f.Pin("a", kubeconfig.ExpectServer("https://b"))).Server(), "https://a")
	fails(t, second(f.Pin("a", kubeconfig.InNamespace(""))), safecfg.ErrInvalidValue)
	fails(t, second(f.Pin("a", kubeconfig.ExpectServer(""))), safecfg.ErrInvalidValue)
}

func TestPinRefuses(t *testing.T) {
	ca := newCA()
	c, u, x := cluster("c", "https://c", ca), user("u", "token: t"), pair("x", "c", "u")
	tests := []struct {
		rule, data, context string
		option              kubeconfig.PinOption
		code                safecfg.Code
	}{
		{"an empty file", "", "", nil, safecfg.ErrNotFound},
		{"a choice of contexts", twoContexts(), "", nil, kubeconfig.ErrAmbiguous},
		{"an unknown context", twoContexts(), "z", nil, safecfg.ErrNotFound},
		{"another server", twoContexts(), "a", kubeconfig.ExpectServer("https://b"), kubeconfig.ErrWrongServer},
		{"an empty expectation", twoContexts(), "a", kubeconfig.ExpectServer(""), safecfg.ErrInvalidValue},
		{"an empty namespace", twoContexts(), "a", kubeconfig.InNamespace(""), safecfg.ErrInvalidValue},
		{"a bad namespace", twoContexts(), "a", kubeconfig.InNamespace("A"), safecfg.ErrInvalidValue},
		{"a dangling cluster", text(u, x), "x", nil, kubeconfig.ErrDangling},
		{"a dangling user", text(c, x), "x", nil, kubeconfig.ErrDangling},
		{"a duplicated user", text(c, u, u, x), "x", nil, kubeconfig.ErrDuplicateName},
		{"no user", text(c, pair("x", "c", "")), "x", nil, kubeconfig.ErrNoUser},
		{"an empty user", text(c, user("u", ""), x), "x", nil, kubeconfig.ErrNoUser},
		{"no server", text(clusterWith("c", ""), u, x), "x", nil, safecfg.ErrInvalidValue},
		{"no scheme", text(cluster("c", "c:6443", ca), u, x), "x", nil, safecfg.ErrInvalidValue},
		{"an expired user", text(c, user("u", ca.issueExpired("u").fields()), x), "x", nil, kubeconfig.ErrExpired},
		{"a missing token file", text(c, user("u", "tokenFile: gone"), x), "x", nil, "unreadable-file"},
		{"an empty token file", text(c, user("u", "tokenFile: empty"), x), "x", nil, "unreadable-file"},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			var options []kubeconfig.PinOption
			if test.option != nil {
				options = append(options, test.option)
			}
			dir := t.TempDir()
			save(t, dir, "empty", "\n")
			_, err := kubeconfig.Pin(save(t, dir, "config", test.data), test.context, options...)
			fails(t, err, test.code)
		})
	}
	_, err := kubeconfig.Pin("", "a")
	fails(t, err, safecfg.ErrInvalidValue)
	_, err = new(kubeconfig.Target).RESTConfig()
	fails(t, err, safecfg.ErrInvalidValue)
}
