package node_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/node"
)

const (
	apiServer   = "/etc/kubernetes/manifests/kube-apiserver.yaml"
	manager     = "/etc/kubernetes/manifests/kube-controller-manager.yaml"
	scheduler   = "/etc/kubernetes/manifests/kube-scheduler.yaml"
	etcd        = "/etc/kubernetes/manifests/etcd.yaml"
	kubeadmYAML = "/etc/kubernetes/kubeadm.yaml"
	adminConf   = "/etc/kubernetes/admin.conf"
	kubeletYAML = "/var/lib/kubelet/config.yaml"
	kubeletEnv  = "/var/lib/kubelet/kubeadm-flags.env"
	pki         = "/etc/kubernetes/pki/"
	hieradata   = "/etc/puppet/hieradata/node.yaml"
	pending     = "/var/lib/safecfg/pending.json"
	last        = "/var/lib/safecfg/last.json"
)

// A fixture is a sound node at 192.0.2.2, with the manifests that kubeadm 1.34 wrote.
type fixture struct {
	node.Node
	t           testing.TB
	authorities map[string]keyPair
}

type keyPair struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func newFixture(t testing.TB) *fixture {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{Node: node.Node{Root: root}, t: t, authorities: map[string]keyPair{}}
	must(t, os.CopyFS(root, os.DirFS("testdata/node")))
	for _, name := range []string{"ca", "front-proxy-ca", "etcd/ca", "sa"} {
		f.issue(name, "", time.Hour)
	}
	f.write(pki+"sa.pub", f.read(pki+"sa.key"))
	f.issue("apiserver-kubelet-client", "ca", time.Hour)
	f.issue("front-proxy-client", "front-proxy-ca", time.Hour)
	f.issue("apiserver-etcd-client", "etcd/ca", time.Hour)
	f.issueServing("192.0.2.2")
	embed := func(name string) string { return base64.StdEncoding.EncodeToString([]byte(f.read(pki + name))) }
	for _, name := range []string{"admin", "kubelet", "controller-manager", "scheduler"} {
		f.write("/etc/kubernetes/"+name+".conf", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: default
clusters:
- {name: kubernetes, cluster: {server: "https://192.0.2.2:6443", certificate-authority-data: %s}}
contexts:
- {name: default, context: {cluster: kubernetes, user: someone}}
users:
- {name: someone, user: {client-certificate-data: %s, client-key-data: %s}}
`, embed("ca.crt"), embed("apiserver-kubelet-client.crt"), embed("apiserver-kubelet-client.key")))
	}
	f.write(kubeletYAML, "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS: [203.0.113.10]\n")
	f.write(kubeletEnv, `KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.2 --v=2"`+"\n")
	f.write("/sys/devices/system/cpu/online", "0-3\n")
	return f
}

func (f *fixture) issueServing(addresses ...string) {
	f.issue("apiserver", "ca", time.Hour, append([]string{"203.0.113.1"}, addresses...)...)
	f.issue("etcd/server", "etcd/ca", time.Hour, append(addresses, "127.0.0.1")...)
	f.issue("etcd/peer", "etcd/ca", time.Hour, append(addresses, "127.0.0.1")...)
}

// issue writes a certificate and its key. Without an issuer it is an authority.
func (f *fixture) issue(name, issuer string, lifetime time.Duration, addresses ...string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(f.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().Add(lifetime),
		IsCA: issuer == "", BasicConstraintsValid: true,
	}
	for _, address := range addresses {
		template.IPAddresses = append(template.IPAddresses, net.ParseIP(address))
	}
	signer := f.authorities[issuer]
	if issuer == "" {
		signer = keyPair{template, key}
		f.authorities[name] = signer
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.certificate, key.Public(), signer.key)
	must(f.t, err)
	private, err := x509.MarshalECPrivateKey(key)
	must(f.t, err)
	f.write(pki+name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	f.write(pki+name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})))
}

func (f *fixture) path(name string) string { return filepath.Join(f.Root, name) }

func (f *fixture) write(name, text string) {
	f.t.Helper()
	must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	must(f.t, os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(f.path(name))
	must(f.t, err)
	return string(data)
}

// replace edits a file behind the library's back.
func (f *fixture) replace(name, old, text string) {
	f.t.Helper()
	if !strings.Contains(f.read(name), old) {
		f.t.Fatalf("%s does not hold %q", name, old)
	}
	f.write(name, strings.ReplaceAll(f.read(name), old, text))
}

// addFlag gives a manifest one more argument, behind the library's back.
func (f *fixture) addFlag(name, flag string) {
	f.replace(name, "    image:", "    - --"+flag+"\n    image:")
}

// files returns every file but the record of the last change.
func (f *fixture) files() map[string]string {
	files := map[string]string{}
	must(f.t, fs.WalkDir(os.DirFS(f.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && "/"+name != last {
			files["/"+name] = f.read(name)
		}
		return err
	}))
	return files
}

func (f *fixture) wantFiles(want map[string]string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.files()); diff != "" {
		f.t.Errorf("the node's files (-want +got):\n%s", diff)
	}
}

func (f *fixture) edit(edit func(*node.Change) error) node.Result {
	f.t.Helper()
	result, err := f.Edit(f.t.Context(), edit)
	must(f.t, err)
	return result
}

// refuse wants the change to fail, in a dry run too, and to leave no trace.
func (f *fixture) refuse(edit func(*node.Change) error, want error) error {
	f.t.Helper()
	before, dry := f.files(), f.Node
	dry.DryRun = true
	_, dryErr := dry.Edit(f.t.Context(), edit)
	_, err := f.Edit(f.t.Context(), edit)
	if !errors.Is(err, want) || dryErr == nil || dryErr.Error() != err.Error() {
		f.t.Fatalf("got error %v, and in a dry run %v; want %v", err, dryErr, want)
	}
	f.wantFiles(before)
	return err
}

func (f *fixture) check() []safecfg.Problem {
	f.t.Helper()
	problems, err := f.Check(f.t.Context())
	must(f.t, err)
	return problems
}

func setFlag(program controlplane.Program, name, value string) func(*node.Change) error {
	return func(c *node.Change) error {
		return c.Apply(program, func(cmd *controlplane.Command) error { return cmd.SetFlag(name, value) })
	}
}

func all(edits ...func(*node.Change) error) func(*node.Change) error {
	return func(c *node.Change) error {
		for _, edit := range edits {
			if err := edit(c); err != nil {
				return err
			}
		}
		return nil
	}
}

func allow(code safecfg.Code) func(*node.Change) error {
	return func(c *node.Change) error { c.Allow(code); return nil }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
