package kubeconfig_test

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"os/exec"
	"slices"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestCredentialsOnARealServer(t *testing.T) {
	kubectl := rig.Program(t, "kubectl", "")
	ca, admin := newAdmin("by-certificate")
	server := rig.StartAPIServer(t, "--client-ca-file="+save(t, ca))
	saveUser := func(user *api.AuthInfo) string {
		return saveContext(t, "c", &api.Cluster{Server: server.Config.Host, CertificateAuthority: server.Config.CAFile}, "u", user)
	}
	whoami := func(path string) *exec.Cmd {
		return exec.Command(kubectl, "auth", "whoami", "--kubeconfig", path, "-o", "jsonpath={.status.userInfo.username}")
	}
	setUser := func(path string, u kubeconfig.User) {
		must(kubeconfig.Edit(t.Context(), path, func(f *kubeconfig.File) error { return f.SetUser("u", u) }))
	}
	plugin := func(version string) *api.ExecConfig {
		return &api.ExecConfig{APIVersion: version, Command: "echo", Args: []string{
			`{"apiVersion": "` + version + `", "kind": "ExecCredential", "status": {"token": "` + server.Config.BearerToken + `"}}`,
		}}
	}

	t.Run("the server sees the credential that was set last", func(t *testing.T) {
		path := saveUser(admin)
		run(t, exec.Command(kubectl, "config", "set-credentials", "u", "--token", server.Config.BearerToken, "--kubeconfig", path))
		if got := run(t, whoami(path)); got != "by-certificate" {
			t.Errorf("after kubectl's own edit the server sees %q: the fault is gone", got)
		}
		certificate, login := kubeconfig.User{Certificate: admin.ClientCertificateData, Key: admin.ClientKeyData}, plugin("client.authentication.k8s.io/v1")
		for _, step := range []struct {
			user kubeconfig.User
			want string
		}{
			{kubeconfig.User{Token: server.Config.BearerToken}, "admin"},
			{certificate, "by-certificate"},
			{kubeconfig.User{Exec: kubeconfig.Exec{Command: login.Command, Args: login.Args}}, "admin"},
			{certificate, "by-certificate"},
		} {
			if setUser(path, step.user); run(t, whoami(path)) != step.want {
				t.Errorf("after %v the server does not see %s", step.user, step.want)
			}
		}
	})

	t.Run("Check finds an error where kubectl fails", func(t *testing.T) {
		early := *admin
		early.ClientCertificateData = must(cert.EncodeCertificates(&x509.Certificate{Raw: must(x509.CreateCertificate(rand.Reader, &x509.Certificate{
			Subject: pkix.Name{CommonName: "early"}, NotBefore: time.Now().Add(10 * time.Minute), NotAfter: time.Now().Add(time.Hour),
		}, must(cert.ParseCertsPEM(ca))[0], rsaKey().Public(), rsaKey()))}))
		for name, user := range map[string]*api.AuthInfo{
			"a certificate": admin, "one that is not valid yet": &early,
			"v1beta1": {Exec: plugin("client.authentication.k8s.io/v1beta1")}, "v1alpha1": {Exec: plugin("client.authentication.k8s.io/v1alpha1")},
			"gcp": {AuthProvider: &api.AuthProviderConfig{Name: "gcp"}}, "azure": {AuthProvider: &api.AuthProviderConfig{Name: "azure"}},
			"openstack": {AuthProvider: &api.AuthProviderConfig{Name: "openstack"}},
		} {
			path := saveUser(user)
			found := must(kubeconfig.Load(path)).Check()
			out, err := whoami(path).CombinedOutput()
			if (err != nil) != slices.ContainsFunc(found, func(p safecfg.Problem) bool { return p.Severity == safecfg.Error }) {
				t.Errorf("%s: Check finds %v, and kubectl says: %s", name, found, out)
			}
		}
	})

	t.Run("a token expires when the server says", func(t *testing.T) {
		run(t, exec.Command(kubectl, "create", "serviceaccount", "ci", "--kubeconfig", server.Kubeconfig))
		accounts := must(corev1.NewForConfig(server.Config)).ServiceAccounts("default")
		issued := must(accounts.CreateToken(t.Context(), "ci", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})).Status
		path := saveContext(t, "c", &api.Cluster{Server: server.Config.Host}, "u", &api.AuthInfo{Token: issued.Token})
		if got := must(must(kubeconfig.Load(path)).Expiry("c")); got.Sub(issued.ExpirationTimestamp.Time).Abs() > time.Second {
			t.Errorf("got %v, want %v", got, issued.ExpirationTimestamp)
		}
	})
}
