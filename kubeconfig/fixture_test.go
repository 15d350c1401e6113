package kubeconfig_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

// must is for calls that cannot fail unless the test itself is wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A keyPair is a real certificate and its key.
type keyPair struct {
	cert, key []byte // PEM
	parsed    *x509.Certificate
	private   ed25519.PrivateKey
}

func newCA() *keyPair {
	return sign(nil, x509.Certificate{Subject: pkix.Name{CommonName: "kubernetes"}, IsCA: true, BasicConstraintsValid: true})
}

func (k *keyPair) issue(cn string) *keyPair {
	return sign(k, x509.Certificate{Subject: pkix.Name{CommonName: cn}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
}

func (k *keyPair) issueExpired(cn string) *keyPair {
	return sign(k, x509.Certificate{Subject: pkix.Name{CommonName: cn}, NotAfter: time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)})
}

// issueFrom returns a certificate that is valid only after a wait.
func (k *keyPair) issueFrom(cn string, wait time.Duration) *keyPair {
	return sign(k, x509.Certificate{Subject: pkix.Name{CommonName: cn}, NotBefore: time.Now().Add(wait), NotAfter: time.Now().Add(2 * wait).Add(time.Hour)})
}

func sign(ca *keyPair, template x509.Certificate) *keyPair {
	seed := make([]byte, ed25519.SeedSize)
	must(rand.Read(seed))
	k := &keyPair{private: ed25519.NewKeyFromSeed(seed), parsed: &template}
	if template.NotAfter.IsZero() {
		template.NotAfter = time.Now().Add(time.Hour)
	}
	if ca == nil {
		ca = k
	}
	der := must(x509.CreateCertificate(rand.Reader, &template, ca.parsed, k.private.Public(), ca.private))
	k.parsed = must(x509.ParseCertificate(der))
	k.cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	k.key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(k.private))})
	return k
}

func b64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

// fields returns k as the fields of a user.
func (k *keyPair) fields() string {
	return fmt.Sprintf("client-certificate-data: %s, client-key-data: %s", b64(k.cert), b64(k.key))
}

// A line is one entry of a kubeconfig, and the list that it belongs in.
type line struct{ list, text string }

func cluster(name, server string, ca *keyPair) line {
	if ca == nil {
		return clusterWith(name, fmt.Sprintf("server: %q", server))
	}
	return clusterWith(name, fmt.Sprintf("server: %q, certificate-authority-data: %s", server, b64(ca.cert)))
}

func clusterWith(name, fields string) line {
	return line{"clusters", fmt.Sprintf("{name: %q, cluster: {%s}}", name, fields)}
}

func user(name, fields string) line {
	return line{"users", fmt.Sprintf("{name: %q, user: {%s}}", name, fields)}
}

func pair(name, cluster, user string) line {
	return line{"contexts", fmt.Sprintf("{name: %q, context: {cluster: %q, user: %q}}", name, cluster, user)}
}

// text lays the lines out as a kubeconfig, without the package's help.
func text(lines ...line) string {
	var b strings.Builder
	b.WriteString("apiVersion: v1\nkind: Config\n")
	for _, list := range []string{"clusters", "users", "contexts"} {
		b.WriteString(list + ":\n")
		for _, l := range lines {
			if l.list == list {
				b.WriteString("- " + l.text + "\n")
			}
		}
	}
	return b.String()
}

func parse(data string) *kubeconfig.File { return must(kubeconfig.Parse([]byte(data))) }

func build(lines ...line) *kubeconfig.File { return parse(text(lines...)) }

// save writes a file into dir, and returns its path.
func save(t *testing.T, dir, name, data string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	ok(t, os.MkdirAll(filepath.Dir(path), 0o700))
	ok(t, os.WriteFile(path, []byte(data), 0o600))
	return path
}

// tester is what the assertions need of a testing.T or a rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ok(t tester, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// fails asserts that err is a whole problem of that code, which mentions each part.
func fails(t tester, err error, code safecfg.Code, parts ...string) {
	t.Helper()
	var p safecfg.Problem
	if !errors.Is(err, code) || !errors.As(err, &p) || p.Remedy == "" {
		t.Fatalf("got %v, want a problem of code %s, with a remedy", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("the error does not mention %s: %v", part, err)
		}
	}
}

func unchanged(t tester, f *kubeconfig.File) {
	t.Helper()
	equal(t, f.Changes(), nil)
	equal(t, f.Diff(), "")
}

func written(t tester, f *kubeconfig.File) string {
	t.Helper()
	data, err := f.Bytes()
	ok(t, err)
	return string(data)
}

// loaded returns the result as clientcmd reads it.
func loaded(t tester, f *kubeconfig.File) *api.Config {
	t.Helper()
	config, err := clientcmd.Load([]byte(written(t, f)))
	ok(t, err)
	return config
}

// wiring returns each context's server and token.
func wiring(config *api.Config) map[string]string {
	wires := map[string]string{}
	for name, c := range config.Contexts {
		wires[name] = "dangling"
		if cluster, user := config.Clusters[c.Cluster], config.AuthInfos[c.AuthInfo]; cluster != nil && user != nil {
			wires[name] = cluster.Server + " " + user.Token
		}
	}
	return wires
}

func codeOf(err error) safecfg.Code {
	var p safecfg.Problem
	errors.As(err, &p)
	return p.Code
}
