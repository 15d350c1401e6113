package manifest

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

// A server is a node with certificates, an etcd and the API server's manifest.
type server struct {
	*node
	manifest string
	port     int
}

func newServer(t *testing.T) *server {
	n := newNode(t, rig.Kubernetes, networks[0])
	must(t, n.tryPhase(n.config()+"encryptionAlgorithm: ECDSA-P256\n", "certs", "all"))
	n.write("/etc/dex/ca.crt", n.read("/etc/kubernetes/pki/ca.crt"))
	n.write(audit.PolicyFile, "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n")
	n.write("/etc/kubernetes/pki/authn.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthenticationConfiguration\n")
	n.write("/etc/kubernetes/pki/authz.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthorizationConfiguration\nauthorizers: [{type: RBAC, name: rbac}]\n")
	n.write("/etc/kubernetes/enc.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources: [{resources: [secrets], providers: [identity: {}]}]\n")
	s := &server{node: n, port: rig.FreePort(t)}
	pod := parsePod(t, n.generate(manifest.APIServer, n.config()))
	must(t, errors.Join(pod.SetIdentity(manifest.Identity{Port: uint16(s.port)}), pod.SetFlag("etcd-servers", rig.StartEtcd(t))))
	s.manifest = text(t, pod)
	return s
}

// commandLine returns the pod's arguments as the kubelet would pass them. Each path
// goes through a folder in which only the pod's mounts exist.
func (s *server) commandLine(t *testing.T, text string) []string {
	var pod corev1.Pod
	must(t, yaml.Unmarshal([]byte(text), &pod))
	container, inside := pod.Spec.Containers[0], t.TempDir()
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		host := pod.Spec.Volumes[i].HostPath
		if *host.Type == corev1.HostPathDirectoryOrCreate {
			must(t, os.MkdirAll(s.root+host.Path, 0o755))
		}
		must(t, os.MkdirAll(filepath.Dir(inside+mount.MountPath), 0o755))
		must(t, os.Symlink(s.root+host.Path, inside+mount.MountPath))
	}
	args := container.Command[1:]
	for i, arg := range args {
		args[i] = strings.Replace(arg, "=/", "="+inside+"/", 1)
	}
	return args
}

// run starts the API server of a manifest. It returns the status of the first
// answer to the readiness probe that settles the matter, or else the output with
// which the server exited.
func (s *server) run(t *testing.T, text string) (status int, output string) {
	var log bytes.Buffer
	cmd := exec.Command(rig.Program(t, "kube-apiserver", ""), s.commandLine(t, text)...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &log, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	defer func() {
		_ = cmd.Process.Kill()
		<-exited
	}()

	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(s.read("/etc/kubernetes/pki/ca.crt")))
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities, ServerName: "kubernetes"}}}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		select {
		case <-exited:
			return 0, log.String()
		case <-time.After(100 * time.Millisecond):
		}
		if resp, err := client.Get(fmt.Sprintf("https://127.0.0.1:%d/readyz", s.port)); err == nil {
			must(t, resp.Body.Close())
			if resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusUnauthorized {
				return resp.StatusCode, ""
			}
		}
	}
	t.Fatal("kube-apiserver neither became ready nor exited")
	return 0, ""
}

// byHand returns the manifest with more items at the end of its command line.
func (s *server) byHand(items string) string {
	return strings.Replace(s.manifest, "    image:", "    - '"+strings.Join(strings.Fields(items), "'\n    - '")+"'\n    image:", 1)
}

func TestAPIServer(t *testing.T) {
	s := newServer(t)

	t.Run("starts on a patched command line", func(t *testing.T) {
		pod := parsePod(t, s.byHand("--event_ttl 2h -v 1 --profiling"))
		must(t, errors.Join(
			pod.SetOIDC(oidc), pod.SetAudit(audit), pod.SetFlag("event-ttl", "48h"),
			pod.SetFileFlag("encryption-provider-config", "/etc/kubernetes/enc.yaml"),
			pod.AddFlagItem("enable-admission-plugins", "AlwaysPullImages"),
			pod.AddFlagItem("feature-gates", "WatchList=true"),
			pod.AppendFlag("service-account-issuer", "https://issuer.example"),
		))
		if problems := pod.Check(); len(problems) > 0 {
			t.Error(problems)
		}
		if status, output := s.run(t, text(t, pod)); status != http.StatusOK {
			t.Fatalf("status %d\n%s", status, output)
		}
		if !strings.Contains(s.read(audit.LogPath), "/readyz") {
			t.Error("the audit log on the host lacks the probe")
		}
	})

	t.Run("fails its probes without anonymous requests", func(t *testing.T) {
		closed := s.byHand("--anonymous-auth=false")
		if problems := parsePod(t, closed).Check(); len(problems) != 1 || problems[0].Code != manifest.ErrProbeDenied {
			t.Errorf("Check = %v, want probe-denied", problems)
		}
		pod := parsePod(t, s.manifest)
		must(t, pod.SetFlag("anonymous-auth", "false"))
		if _, err := pod.Bytes(); !errors.Is(err, manifest.ErrProbeDenied) {
			t.Errorf("Bytes = %v, want probe-denied", err)
		}
		if status, output := s.run(t, closed); status != http.StatusUnauthorized {
			t.Errorf("status %d\n%s", status, output)
		}
	})

	const valid = "--oidc-issuer-url=https://dex.example --oidc-client-id=app "
	const pki = "/etc/kubernetes/pki/"
	for _, tc := range []struct{ items, exitsWith string }{
		{"--oidc-client-id=app", "must be specified together"},
		{"--oidc-issuer-url=https://dex.example", "must be specified together"},
		{"--oidc-groups-claim=groups", "must be specified together"},
		{valid + "--oidc-issuer-url=http://dex.example", "scheme must be https"},
		{valid + "--oidc-issuer-url=https://dex.example/?a=b", "must not contain a query"},
		{valid + "--oidc-issuer-url=https://dex.example/#a", "must not contain a fragment"},
		{valid + "--oidc-issuer-url=https://me@dex.example", "must not contain a username"},
		{valid + "--oidc-username-claim=", "claim or expression is required"},
		{valid + "--oidc-signing-algs=RS256,HS256", "HS256"},
		{valid + "--oidc-ca-file=/etc/dex/ca.crt", "no such file"},
		{valid + "--authentication-config=" + pki + "authn.yaml", "mutually exclusive"},
		{"--authorization-config=" + pki + "authz.yaml", "can not be specified when"},
		{"--authorization-mode=RBAC", "more than once"},
		{"--authorization-mode=Rbac", "not a valid mode"},
		{"--authorization-mode=Webhook", "authorization config file not passed"},
		{"--authorization-policy-file=" + pki + "authz.yaml", "without mode ABAC"},
		{"--disable-admission-plugins=NodeRestriction", "overlapped"},
		{"--service-cluster-ip-range=fd00:96::/112", "must match public address family"},
		{"--insecure-port=0", "unknown flag"},
		{"--cloud-provider=external", "unknown flag"},
		{"--audit-log-path=- --audit-policy-file=" + audit.PolicyFile, "no such file"},
		{"--encryption-provider-config=/etc/kubernetes/enc.yaml", "no such file"},
		{"--client-ca-file=/etc/dex/ca.crt", "no such file"},
		{"--profiling false", "does not take any arguments"},
		{"-profiling", "unknown shorthand"},
		{"--event-ttl", "needs an argument"},
		{"--event-ttl=2d", "invalid argument"},
		{"--profiling=no", "invalid argument"},
		{"--audit-log-maxage=3d", "invalid argument"},
		{"--feature-gates=WatchList", "missing bool value|invalid"},
	} {
		t.Run("exits on "+strings.TrimPrefix(tc.items, valid), func(t *testing.T) {
			manifest := s.byHand(tc.items)
			if errs := errorsIn(parsePod(t, manifest).Check()); len(errs) != 1 {
				t.Errorf("Check finds %v, want one error", errs)
			}
			if status, output := s.run(t, manifest); !regexp.MustCompile(tc.exitsWith).MatchString(output) {
				t.Errorf("status %d, and the output lacks %q:\n%s", status, tc.exitsWith, output[max(0, len(output)-600):])
			}
		})
	}
}
