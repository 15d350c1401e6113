package kubeconfig_test

import (
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestExtractIsSelfContained(t *testing.T) {
	ca, dir := newCA(), t.TempDir()
	admin := ca.issue("admin")
	for name, data := range map[string][]byte{"ca.crt": ca.cert, "a.crt": admin.cert, "a.key": admin.key, "token": []byte("t\n"), "empty": nil} {
		save(t, dir, name, string(data))
	}
	f := must(kubeconfig.Load(save(t, dir, "config", text(
		clusterWith("c", "server: https://c, certificate-authority: ca.crt"), clusterWith("e", "server: https://e, certificate-authority: empty"),
		user("u", "client-certificate: a.crt, client-key: a.key, tokenFile: token"), user("lost", "tokenFile: gone"),
		pair("x", "c", "u"), pair("lost", "c", "lost"), pair("dangling", "c", "gone"), pair("empty", "e", "u"),
	))))
	out := must(f.Extract("x"))
	equal(t, entries(t, out), []string{"c", "u", "x"})
	config := loaded(t, out)
	ok(t, clientcmd.Validate(*config))
	u := config.AuthInfos["u"]
	equal(t, [][]byte{config.Clusters["c"].CertificateAuthorityData, u.ClientCertificateData, u.ClientKeyData}, [][]byte{ca.cert, admin.cert, admin.key})
	equal(t, []string{config.CurrentContext, u.Token, u.TokenFile}, []string{"x", "t", ""})
	equal(t, written(t, must(out.Extract(""))), written(t, out))
	unchanged(t, f)

	for context, code := range map[string]safecfg.Code{
		"": kubeconfig.ErrAmbiguous, "nothing": safecfg.ErrNotFound, "lost": "unreadable-file", "dangling": kubeconfig.ErrDangling, "empty": "bad-certificate",
	} {
		_, err := f.Extract(context)
		fails(t, err, code)
	}
}
