package manifest

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

// allowed returns a manifest with an edit that is refused with code until that is allowed.
func allowed(t *testing.T, before string, code safecfg.Code, edit func(*manifest.File) error) string {
	t.Helper()
	pod := rig.ParsePod(t, before)
	rig.Must(t, edit(pod))
	if _, err := pod.Bytes(); !errors.Is(err, code) {
		t.Fatalf("Bytes = %v, want %v", err, code)
	}
	pod.Allow(code)
	return rig.Text(t, pod)
}

func removing(flags ...string) func(*manifest.File) error {
	return func(f *manifest.File) (err error) {
		for _, flag := range flags {
			err = errors.Join(err, f.RemoveFlag(flag))
		}
		return err
	}
}

// Each door that we guard does open, or shut, on the real server.
func TestDoorsOfTheAPIServer(t *testing.T) {
	s := newServer(t)
	const secrets = "/api/v1/namespaces/kube-system/secrets"
	admin, kubelet, stranger := s.user("ca", "admin", "system:masters"), s.user("ca", "system:node:a", "system:nodes"), s.user("front-proxy-ca", "stranger")
	asAdmin := http.Header{"X-Remote-User": {"admin"}, "X-Remote-Group": {"system:masters"}}
	answers := func(t *testing.T, text string) string {
		if status, output := s.start(t, rig.Program(t, "kube-apiserver", ""), s.commandLine(t, text), s.url("/readyz"), admin); status == 0 {
			t.Fatal(output)
		}
		return fmt.Sprintf("admin %d, kubelet %d, its node %d, stranger %d", get(t, s.url(secrets), nil, admin), get(t, s.url(secrets), nil, kubelet),
			get(t, s.url("/api/v1/nodes/a"), nil, kubelet), get(t, s.url(secrets), asAdmin, stranger))
	}
	t.Run("as kubeadm writes it", func(t *testing.T) {
		if got, want := answers(t, s.manifest), "admin 200, kubelet 403, its node 404, stranger 401"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	for _, tc := range []struct {
		name string
		code safecfg.Code
		edit func(*manifest.File) error
		want string
	}{
		{"no authorization", controlplane.ErrOpenAccess, removing("authorization-mode"), "kubelet 200"},
		{"no client CA", controlplane.ErrLockOut, removing("client-ca-file"), "admin 403, kubelet 403, its node 403"},
		{"no Node mode", controlplane.ErrLockOut, func(f *manifest.File) error { return f.RemoveFlagItem("authorization-mode", "Node") }, "its node 403"},
		{"no names for the proxy", controlplane.ErrOpenAccess, func(f *manifest.File) error {
			return f.RemoveFlagItem("requestheader-allowed-names", "front-proxy-client")
		}, "stranger 200"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := answers(t, allowed(t, s.manifest, tc.code, tc.edit)); !strings.Contains(got, tc.want) {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}

	encrypting := rig.ParsePod(t, s.manifest)
	rig.Must(t, encrypting.SetFileFlag("encryption-provider-config", "/etc/kubernetes/enc.yaml"))
	t.Run("a Secret is stored encrypted", func(t *testing.T) {
		answers(t, rig.Text(t, encrypting))
		if status := request(t, http.MethodPost, s.url(secrets), `{"metadata": {"name": "a"}}`, nil, admin); status != http.StatusCreated {
			t.Errorf("status %d", status)
		}
	})
	t.Run("and cannot be read without the flag", func(t *testing.T) {
		plain := allowed(t, rig.Text(t, encrypting), controlplane.ErrStrandedData, removing("encryption-provider-config"))
		if status, output := s.start(t, rig.Program(t, "kube-apiserver", ""), s.commandLine(t, plain), s.url("/version"), admin); status == 0 {
			t.Fatal(output)
		}
		if status := get(t, s.url(secrets+"/a"), nil, admin); status != http.StatusInternalServerError {
			t.Errorf("status %d", status)
		}
	})
}

func TestDoorsAndProbesOfEtcd(t *testing.T) {
	n := newNode(t, rig.Kubernetes, networks[0])
	rig.Must(t, n.tryPhase(n.config()+"encryptionAlgorithm: ECDSA-P256\n", "certs", "all"))
	port, metrics := rig.FreePort(t), fmt.Sprint("127.0.0.1:", rig.FreePort(t))
	pod := rig.ParsePod(t, strings.Replace(n.generate(manifest.Etcd, n.config()), "https://127.0.0.1:2379,", "", 1))
	rig.Must(t, errors.Join(
		pod.SetIdentity(manifest.Identity{Address: netip.MustParseAddr("127.0.0.1"), Port: uint16(port), PeerPort: uint16(rig.FreePort(t))}),
		pod.SetFlag("listen-metrics-urls", "http://"+metrics),
	))
	stock, client := rig.Text(t, pod), fmt.Sprintf("https://127.0.0.1:%d/version", port)
	answers := func(t *testing.T, text string) string {
		if status, output := n.start(t, rig.Program(t, "etcd", "etcd-3.6"), n.commandLine(t, text), client, n.user("etcd/ca", "client")); status == 0 {
			t.Fatal(output)
		}
		return fmt.Sprintf("stranger %d, probe %d", get(t, client, nil), get(t, rig.ParsePod(t, text).Probes()[1].URL.String(), nil))
	}
	rig.Must(t, errors.Join(
		pod.SetFlag("listen-client-urls", fmt.Sprint("https://0.0.0.0:", port)),
		pod.AddFlagItem("advertise-client-urls", fmt.Sprint("https://localhost:", port)),
	))
	for name, tc := range map[string]struct{ manifest, want string }{
		"reached in more ways":     {rig.Text(t, pod), "stranger 0, probe 200"},
		"as kubeadm writes it":     {stock, "stranger 0, probe 200"},
		"no client authentication": {allowed(t, stock, controlplane.ErrOpenAccess, removing("client-cert-auth", "trusted-ca-file")), "stranger 200, probe 200"},
		"metrics over https": {allowed(t, stock, manifest.ErrProbeDenied, func(f *manifest.File) error {
			return f.SetFlag("listen-metrics-urls", "https://"+metrics)
		}), "stranger 0, probe 0"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := answers(t, tc.manifest); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

// A probe's path is an error exactly where the program does not answer it.
func TestHealthPaths(t *testing.T) {
	for _, version := range []string{rig.Kubernetes, "1.37.2"} {
		for _, program := range []manifest.Program{manifest.ControllerManager, manifest.Scheduler} {
			t.Run(version+"/"+string(program), func(t *testing.T) {
				n, port := newNode(t, version, networks[0]), rig.FreePort(t)
				stock, url := n.generate(program, n.config()), fmt.Sprint("https://127.0.0.1:", port)
				args := []string{"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port), fmt.Sprint("--master=https://127.0.0.1:", rig.FreePort(t))}
				if status, output := n.start(t, rig.Program(t, string(program), version), args, url+"/healthz"); status != http.StatusOK {
					t.Fatalf("status %d\n%s", status, output)
				}
				for _, path := range []string{"/healthz", "/livez", "/readyz", "/health"} {
					refused := errorsIn(rig.ParsePod(t, regexp.MustCompile(`path: /(health|live|ready)z`).ReplaceAllString(stock, "path: "+path)).Check()) != nil
					if status := get(t, url+path, nil); refused != (status == http.StatusNotFound || status == http.StatusForbidden) {
						t.Errorf("%s gets the status %d; refused: %v", path, status, refused)
					}
				}
			})
		}
	}
}
