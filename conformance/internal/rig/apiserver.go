package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const probeTimeout = 5 * time.Second

// StartEtcd starts an empty etcd and returns its client URL, which is plain HTTP
// on 127.0.0.1.
func StartEtcd(tb testing.TB) string {
	tb.Helper()
	clientURL, _ := freeURL(tb, "http")
	peerURL, _ := freeURL(tb, "http")
	client := &http.Client{Timeout: probeTimeout}
	startDaemon(tb, "etcd", "", []string{
		"--data-dir=" + filepath.Join(tb.TempDir(), "etcd"),
		"--listen-client-urls=" + clientURL,
		"--advertise-client-urls=" + clientURL,
		"--listen-peer-urls=" + peerURL,
		"--unsafe-no-fsync",
	}, func() bool { return answersOK(client, clientURL+"/health") })
	return clientURL
}

// An APIServer is a running kube-apiserver, as its administrator reaches it.
type APIServer struct {
	Config     *rest.Config // with no client-side rate limit
	Kubeconfig string       // a file whose cluster, user and current context are all named "test"
}

// StartAPIServer starts kube-apiserver on an etcd of its own. It listens on
// 127.0.0.1, uses RBAC, and gives Services addresses from 10.96.0.0/16 and
// fd00:96::/112. The flags come after the rig's, so they can override those that
// take one value.
func StartAPIServer(tb testing.TB, flags ...string) *APIServer {
	tb.Helper()
	return StartAPIServerOf(tb, "", flags...)
}

// StartAPIServerOf is like [StartAPIServer] for one version, as [Program] takes it.
func StartAPIServerOf(tb testing.TB, version string, flags ...string) *APIServer {
	tb.Helper()
	dir := tb.TempDir()
	url, port := freeURL(tb, "https")
	token := rand.Text()
	signingKey := writeFile(tb, "sa.key", newKey(tb))
	config := &rest.Config{
		Host:            url,
		BearerToken:     token,
		QPS:             -1,
		TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(dir, "apiserver.crt")},
	}
	startDaemon(tb, "kube-apiserver", version, append([]string{
		"--etcd-servers=" + StartEtcd(tb),
		"--cert-dir=" + dir,
		"--bind-address=127.0.0.1",
		"--secure-port=" + strconv.Itoa(port),
		"--advertise-address=192.0.2.1", // there is no default route to take one from
		"--endpoint-reconciler-type=none",
		"--token-auth-file=" + writeFile(tb, "tokens", []byte(token+",admin,1,system:masters\n")),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://test.invalid",
		"--service-account-key-file=" + signingKey,
		"--service-account-signing-key-file=" + signingKey,
		"--service-cluster-ip-range=10.96.0.0/16,fd00:96::/112",
	}, flags...), func() bool { return serves(config) })

	kubeconfig, err := clientcmd.Write(api.Config{
		CurrentContext: "test",
		Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		Clusters:       map[string]*api.Cluster{"test": {Server: url, CertificateAuthority: config.CAFile}},
		AuthInfos:      map[string]*api.AuthInfo{"test": {Token: token}},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return &APIServer{Config: config, Kubeconfig: writeFile(tb, "kubeconfig", kubeconfig)}
}

// serves reports whether the server is ready and has made its own Service, before
// which it cannot allocate addresses to others.
func serves(config *rest.Config) bool {
	// client-go caches a transport by CA file, so wait until the server has written
	// all of that. It writes its key afterwards.
	if _, err := os.Stat(filepath.Join(filepath.Dir(config.CAFile), "apiserver.key")); err != nil {
		return false
	}
	probe := rest.CopyConfig(config)
	probe.Timeout = probeTimeout
	client, err := rest.HTTPClientFor(probe)
	return err == nil &&
		answersOK(client, config.Host+"/readyz") &&
		answersOK(client, config.Host+"/api/v1/namespaces/default/services/kubernetes")
}

func newKey(tb testing.TB) []byte {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		tb.Fatal(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}

// writeFile puts data in a new temporary directory and returns its path.
func writeFile(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}
