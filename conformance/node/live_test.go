package node_test

import (
	"errors"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/node"
)

const authentication = "/etc/kubernetes/authentication.yaml"

// authenticate gives the API server an authentication configuration with one field.
func authenticate(path string, value any) func(*node.Change) error {
	return func(c *node.Change) error {
		f, err := c.Config(authentication, componentconfig.Authentication)
		return errors.Join(err, f.Set(path, value),
			c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error { return cmd.SetFileFlag("authentication-config", authentication) }))
	}
}

func setFlag(name, value string) func(*node.Change) error {
	return func(c *node.Change) error {
		return c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error { return cmd.SetFlag(name, value) })
	}
}

func issuer(url string, username map[string]string) []any {
	return []any{map[string]any{"issuer": map[string]any{"url": url, "audiences": []string{"a"}}, "claimMappings": map[string]any{"username": username}}}
}

func TestAChangeThatStopsTheServerIsRolledBack(t *testing.T) {
	root := wholeNode(t, rig.Kubernetes)
	starts := startControlPlane(t, root, rig.Kubernetes, "etcd-3.6")

	n := node.Node{Root: root, Wait: true, Timeout: 3 * time.Minute}
	began := time.Now()
	_, err := n.Edit(t.Context(), setFlag("event-ttl", "48h"))
	if must(t, err); starts.Load() != 2 || !isReady() {
		t.Fatalf("the wait ended at start %d, before the new server was ready", starts.Load())
	}

	// No rule of ours compiles CEL.
	before := files(t, root+"/etc")
	n.Timeout = 2 * time.Since(began) // ample, by what a restart took on this machine
	_, err = n.Edit(t.Context(), authenticate("jwt", issuer("https://127.0.0.1:1", map[string]string{"expression": "claims.sub +"})))
	log, _ := os.ReadFile(root + "/tmp/kube-apiserver.log")
	if !errors.Is(err, node.ErrRolledBack) || !strings.Contains(string(log), "compilation failed") {
		t.Fatalf("the server should have exited on the expression; got %v", err)
	}
	if !maps.Equal(before, files(t, root+"/etc")) {
		t.Error("the old bytes are not back")
	}
	if waitUntilReady(t); starts.Load() != 4 {
		t.Errorf("%d starts, want one for each write", starts.Load())
	}
}

// Each of these is refused for what a flag and a file say together. Once allowed, it
// must really stop the server.
func TestWhatIsRefusedTogetherStopsTheServer(t *testing.T) {
	root := wholeNode(t, "1.37.2")
	supervise(t, root, "etcd", rig.Program(t, "etcd", "etcd-3.7"))
	both := func(a, b func(*node.Change) error) func(*node.Change) error {
		return func(c *node.Change) error { return errors.Join(a(c), b(c)) }
	}
	for says, edit := range map[string]func(*node.Change) error{
		"--anonymous-auth flag cannot be set": both(authenticate("anonymous.enabled", true), setFlag("anonymous-auth", "true")),
		"must not overlap with disallowed issuers": authenticate("jwt",
			issuer("https://kubernetes.default.svc.cluster.local", map[string]string{"claim": "sub", "prefix": "a:"})),
		"private key does not match": setFlag("tls-private-key-file", "/etc/kubernetes/pki/sa.key"),
		"no such file":               setFlag("token-auth-file", "/etc/kubernetes/pki/none"),
		"at least 3 columns":         setFlag("token-auth-file", "/etc/kubernetes/pki/sa.pub"),
		"EventRateLimit": func(c *node.Change) error {
			const file = "/etc/kubernetes/pki/admission.yaml"
			f, err := c.Config(file, componentconfig.Admission)
			return errors.Join(err, f.Set("plugins", []any{}),
				both(setFlag("admission-control-config-file", file), setFlag("enable-admission-plugins", "NodeRestriction,EventRateLimit"))(c))
		},
	} {
		t.Run(says, func(t *testing.T) {
			n := node.Node{Root: root}
			var refusal safecfg.Problem
			if _, err := n.Edit(t.Context(), edit); !errors.As(err, &refusal) {
				t.Fatalf("got %v", err)
			}
			_, err := n.Edit(t.Context(), func(c *node.Change) error { c.Allow(refusal.Code); return edit(c) })
			must(t, err)
			defer func() { _, err := n.Edit(t.Context(), (*node.Change).Undo); must(t, err) }()
			supervise(t, root, "kube-apiserver", rig.Program(t, "kube-apiserver", "1.37.2"))
			wantExit(t, root, controlplane.APIServer, says)
		})
	}
}

func TestMoveWithTheCommandsThatItGives(t *testing.T) {
	for version, etcd := range map[string]string{rig.Kubernetes: "etcd-3.6", "1.37.2": "etcd-3.7"} {
		t.Run(version, func(t *testing.T) {
			root := wholeNode(t, version)
			n := node.Node{Root: root}
			move := func(c *node.Change) error { return c.Move(netip.Addr{}, netip.MustParseAddr(another)) }
			wantSound := func() {
				t.Helper()
				if problems, err := n.Check(t.Context()); err != nil || len(problems) > 0 {
					t.Fatal(err, problems)
				}
			}
			wantSound()
			_, err := n.Edit(t.Context(), move)
			refusals := problem.Of(err)
			if len(refusals) != 3 {
				t.Fatalf("want a refusal for each of three certificates, got %v", err)
			}
			for _, p := range refusals {
				commands := strings.NewReplacer("Dir: /etc/", "Dir: /etc/", " /etc/", " ./etc/").Replace(strings.TrimPrefix(p.Remedy, "on the node, run: "))
				shell := exec.Command("sh", "-c", `kubeadm() { "$0" "$@" --rootfs "$PWD"; }; `+commands, rig.Program(t, "kubeadm", version))
				shell.Dir = root
				if out, err := shell.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", commands, err, out)
				}
			}
			wantSound() // still, at the old address

			if version == rig.Kubernetes {
				startControlPlane(t, root, version, etcd)
				n.Wait = true
			}
			_, err = n.Edit(t.Context(), move)
			must(t, err)
			wantSound()
			theirs := newNode(t, version, configuration(version, another, ""), "control-plane all", "etcd local")
			wantSameManifests(t, theirs, root)
			if n.Wait {
				out := run(t, rig.Program(t, "kubectl", ""), "--kubeconfig", filepath.Join(root, "etc/kubernetes/super-admin.conf"),
					"--cache-dir", root+"/tmp", "get", "--raw", "/api")
				if !strings.Contains(out, another+":6443") {
					t.Errorf("the server advertises %s", out)
				}
			}
		})
	}
}
