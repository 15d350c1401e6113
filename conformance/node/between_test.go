package node_test

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/node"
)

// The rules between programs, each shown on the programs themselves.

// flags sets those given as NAME=VALUE, and removes those given as NAME.
func flags(flags ...string) func(*manifest.File) error {
	return func(pod *manifest.File) (err error) {
		for _, flag := range flags {
			if name, value, isSet := strings.Cut(flag, "="); isSet {
				err = cmp.Or(err, pod.SetFlag(name, value))
			} else {
				err = cmp.Or(err, pod.RemoveFlag(name))
			}
		}
		return err
	}
}

func port(number uint16) func(*manifest.File) error {
	return func(pod *manifest.File) error { return pod.SetIdentity(manifest.Identity{Port: number}) }
}

// runEdited runs a program on its edited manifest until the test ends. The edit must be
// refused with the code until that is allowed; "" is for none.
func runEdited(t *testing.T, root string, code safecfg.Code, program controlplane.Program, change func(*manifest.File) error) {
	t.Helper()
	edit := func(c *node.Change) error {
		pod, err := c.Manifest(program)
		must(t, err)
		return change(pod)
	}
	n := node.Node{Root: root}
	if code != "" {
		if _, err := n.Edit(t.Context(), edit); !errors.Is(err, code) {
			t.Fatalf("got %v, want %s", err, code)
		}
	}
	path := root + "/etc/kubernetes/manifests/" + string(program) + ".yaml"
	before, err := os.ReadFile(path)
	must(t, err)
	t.Cleanup(func() { must(t, os.WriteFile(path, before, 0o600)) })
	_, err = n.Edit(t.Context(), func(c *node.Change) error { c.Allow(code); return edit(c) })
	must(t, err)
	supervise(t, root, string(program), rig.Program(t, string(program), "1.37.2"))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}

// wantExit waits for a program to give up, having logged the cause.
func wantExit(t *testing.T, root string, program controlplane.Program, cause string) {
	t.Helper()
	eventually(t, "an exit after "+cause, func() bool {
		log, _ := os.ReadFile(root + "/tmp/" + string(program) + ".log")
		return strings.Contains(string(log), cause) && (strings.Contains(string(log), `"command failed"`) || strings.Contains(string(log), "\nF"))
	})
}

func accepts(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

func TestEtcdsAddressAndPorts(t *testing.T) {
	root := wholeNode(t, "1.37.2")
	supervise(t, root, "etcd", rig.Program(t, "etcd", "etcd-3.7"))
	eventually(t, "etcd", func() bool { return accepts("127.0.0.1:2381") })

	t.Run("a port on which etcd does not listen", func(t *testing.T) {
		runEdited(t, root, node.ErrDisagreement, controlplane.APIServer, flags("etcd-servers=https://127.0.0.1:2479"))
		wantExit(t, root, controlplane.APIServer, "connection refused")
	})
	t.Run("an authority that has not signed etcd", func(t *testing.T) {
		runEdited(t, root, node.ErrBadPEM, controlplane.APIServer, flags("etcd-cafile=/etc/kubernetes/pki/ca.crt"))
		wantExit(t, root, controlplane.APIServer, "unknown authority")
	})
	t.Run("a port that etcd has", func(t *testing.T) {
		runEdited(t, root, node.ErrDisagreement, controlplane.Scheduler, port(2381))
		wantExit(t, root, controlplane.Scheduler, "address already in use")
	})
	t.Run("a port that etcd has on another address", func(t *testing.T) {
		runEdited(t, root, "", controlplane.Scheduler, port(2380))
		eventually(t, "the scheduler", func() bool { return accepts("127.0.0.1:2380") })
	})
	t.Run("another address on which etcd listens", func(t *testing.T) {
		runEdited(t, root, "", controlplane.APIServer, flags("etcd-servers=https://"+address+":2379"))
		waitUntilReady(t)
	})
}

// The controller manager starts in each case. The harm is a node whose pods would get the
// addresses of Services, which are in 10.96.0.0/12.
func TestRangesOfPodsAndServices(t *testing.T) {
	root := wholeNode(t, "1.37.2")
	startControlPlane(t, root, "1.37.2", "etcd-3.7")
	kubectl := func(args ...string) string {
		return run(t, rig.Program(t, "kubectl", "1.37.2"),
			append(args, "--kubeconfig", root+"/etc/kubernetes/super-admin.conf", "--cache-dir", root+"/tmp")...)
	}
	must(t, os.WriteFile(root+"/tmp/node.json", []byte(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}`), 0o600))
	for name, tt := range map[string]struct {
		flag string
		code safecfg.Code
		want string
	}{
		"it is not told of the Services": {"service-cluster-ip-range", node.ErrDisagreement, "10.96.0.0/24"},
		"it is told of others":           {"service-cluster-ip-range=10.128.0.0/12", node.ErrDisagreement, "10.96.0.0/24"},
		"it keeps pods out of them":      {"service-cluster-ip-range=10.96.0.0/12", "", "10.112.0.0/24"},
	} {
		t.Run(name, func(t *testing.T) {
			kubectl("create", "--raw", "/api/v1/nodes", "-f", root+"/tmp/node.json")
			defer kubectl("delete", "--raw", "/api/v1/nodes/a")
			runEdited(t, root, tt.code, controlplane.ControllerManager, flags(tt.flag, "cluster-cidr=10.96.0.0/11", "controllers=nodeipam", "leader-elect=false"))
			var got string
			eventually(t, "a range", func() bool {
				_, got, _ = strings.Cut(kubectl("get", "--raw", "/api/v1/nodes/a"), `"podCIDR":"`)
				return got != ""
			})
			if !strings.HasPrefix(got, tt.want) {
				t.Errorf("the node has %.20s, want %s", got, tt.want)
			}
		})
	}
}
