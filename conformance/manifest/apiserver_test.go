package manifest

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

// A server is a node with certificates, an etcd and the API server's manifest.
type server struct {
	*node
	manifest string
	port     int
	etcd     string
}

func newServer(t *testing.T) *server {
	n := newNode(t, rig.Kubernetes, networks[0])
	rig.Must(t, n.tryPhase(n.config()+"encryptionAlgorithm: ECDSA-P256\n", "certs", "all"))
	n.write("/etc/dex/ca.crt", n.read("/etc/kubernetes/pki/ca.crt"))
	n.write(audit.PolicyFile, "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n")
	n.write("/etc/kubernetes/enc.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources: [{resources: [secrets], providers: [secretbox: {keys: [{name: a, secret: "+
		base64.StdEncoding.EncodeToString([]byte(rand.Text()+"123456"))+"}]}]}]\n")
	s := &server{node: n, port: rig.FreePort(t), etcd: rig.StartEtcd(t)}
	pod := rig.ParsePod(t, n.generate(manifest.APIServer, n.config()))
	rig.Must(t, errors.Join(pod.SetIdentity(manifest.Identity{Port: uint16(s.port)}), pod.SetFlag("etcd-servers", s.etcd)))
	s.manifest = rig.Text(t, pod)
	return s
}

// run starts the API server of a manifest for as long as the test lasts. It returns the
// status of the first answer to the readiness probe that settles the matter, or else
// the output with which the server exited.
func (s *server) run(t *testing.T, text string) (status int, output string) {
	return s.start(t, rig.Program(t, "kube-apiserver", ""), s.commandLine(t, text), s.url("/readyz"))
}

func (s *server) url(path string) string { return fmt.Sprintf("https://127.0.0.1:%d%s", s.port, path) }

// byHand returns the manifest with more items at the end of its command line.
func (s *server) byHand(items string) string {
	return strings.Replace(s.manifest, "    image:", "    - '"+strings.Join(strings.Fields(items), "'\n    - '")+"'\n    image:", 1)
}

func TestAPIServer(t *testing.T) {
	s := newServer(t)

	t.Run("starts on the operator's arguments", func(t *testing.T) {
		output, err := os.ReadFile("../../examples/operator/testdata/output.txt") // which that example's test holds it to
		rig.Must(t, err)
		expand := strings.NewReplacer("$$", "$", "$(POD_IP)", s.address.String(), "$(ETCD_URL)", s.etcd, "=/pki/", "="+s.root+pki, "=6443", fmt.Sprint("=", s.port))
		args := regexp.MustCompile(`(?m)^--.*`).FindAllString(expand.Replace(string(output)), -1)
		if status, output := s.start(t, rig.Program(t, "kube-apiserver", ""), args, s.url("/readyz")); status != http.StatusOK {
			t.Fatalf("status %d with %q\n%s", status, args, output)
		}
		if !slices.Contains(args, "--oidc-client-id=$(ETCD_URL)") {
			t.Errorf("the tenant's text was expanded: %q", args)
		}
	})

	t.Run("starts on a patched command line", func(t *testing.T) {
		pod := rig.ParsePod(t, s.byHand("--event_ttl 2h -v 1 --profiling"))
		rig.Must(t, errors.Join(
			pod.SetOIDC(oidc), pod.SetAudit(audit), pod.SetFlag("event-ttl", "48h"),
			pod.SetFileFlag("encryption-provider-config", "/etc/kubernetes/enc.yaml"),
			pod.AddFlagItem("enable-admission-plugins", "AlwaysPullImages"),
			pod.AddFlagItem("feature-gates", "WatchList=true"),
			pod.AppendFlag("service-account-issuer", "https://issuer.example"),
		))
		if problems := pod.Check(); len(problems) > 0 {
			t.Error(problems)
		}
		if status, output := s.run(t, rig.Text(t, pod)); status != http.StatusOK {
			t.Fatalf("status %d\n%s", status, output)
		}
		if !strings.Contains(s.read(audit.LogPath), "/readyz") {
			t.Error("the audit log on the host lacks the probe")
		}
	})

	t.Run("fails its probes without anonymous requests", func(t *testing.T) {
		closed := s.byHand("--anonymous-auth=false")
		if problems := rig.ParsePod(t, closed).Check(); len(problems) != 1 || problems[0].Code != manifest.ErrProbeDenied {
			t.Errorf("Check = %v, want probe-denied", problems)
		}
		pod := rig.ParsePod(t, s.manifest)
		rig.Must(t, pod.SetFlag("anonymous-auth", "false"))
		if _, err := pod.Bytes(); !errors.Is(err, manifest.ErrProbeDenied) {
			t.Errorf("Bytes = %v, want probe-denied", err)
		}
		if status, output := s.run(t, closed); status != http.StatusUnauthorized {
			t.Errorf("status %d\n%s", status, output)
		}
	})

	// conformance/release has the flags that are fatal whatever the pod.
	const valid = "--oidc-issuer-url=https://dex.example --oidc-client-id=app "
	for _, tc := range []struct{ items, exitsWith string }{
		{valid + "--oidc-ca-file=/etc/dex/ca.crt", "no such file"},
		{"--audit-log-path=- --audit-policy-file=" + audit.PolicyFile, "no such file"},
		{"--encryption-provider-config=/etc/kubernetes/enc.yaml", "no such file"},
		{"--client-ca-file=/etc/dex/ca.crt", "no such file"},
		{"--profiling false", "does not take any arguments"},
		{"-profiling", "unknown shorthand"},
		{"--event-ttl", "needs an argument"},
	} {
		t.Run("exits on "+strings.TrimPrefix(tc.items, valid), func(t *testing.T) {
			manifest := s.byHand(tc.items)
			if errs := errorsIn(rig.ParsePod(t, manifest).Check()); len(errs) != 1 {
				t.Errorf("Check finds %v, want one error", errs)
			}
			if status, output := s.run(t, manifest); !regexp.MustCompile(tc.exitsWith).MatchString(output) {
				t.Errorf("status %d, and the output lacks %q:\n%s", status, tc.exitsWith, output[max(0, len(output)-600):])
			}
		})
	}
}
