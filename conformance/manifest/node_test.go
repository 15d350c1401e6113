package manifest

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

// A network is one IP family of a node with two interfaces.
type network struct {
	name             string
	address, another netip.Addr // on the cluster's network
	outside, gateway netip.Addr // where the default route is
	services         string
}

var networks = []network{
	{"ipv4", netip.MustParseAddr("192.0.2.2"), netip.MustParseAddr("192.0.2.77"),
		netip.MustParseAddr("198.51.100.165"), netip.MustParseAddr("198.51.100.1"), "203.0.113.0/24"},
	{"ipv6", netip.MustParseAddr("2001:db8:205::2"), netip.MustParseAddr("2001:db8:205::77"),
		netip.MustParseAddr("2001:db8:a103::165"), netip.MustParseAddr("2001:db8:a103::1"), "2001:db8:207::/112"},
}

// A node is a root directory in which one release of kubeadm works.
type node struct {
	network
	t       *testing.T
	version string
	root    string
}

func newNode(t *testing.T, version string, net network) *node {
	n := &node{network: net, t: t, version: version, root: t.TempDir()}
	for _, dir := range []string{"proc", "tmp", "etc/ssl/certs", "etc/ca-certificates", "etc/pki/ca-trust"} {
		rig.Must(t, os.MkdirAll(filepath.Join(n.root, dir), 0o755))
	}
	return n
}

// onEveryNode runs a test for each release of kubeadm and each IP family.
func onEveryNode(t *testing.T, test func(t *testing.T, n *node)) {
	for _, version := range slices.Compact(append(rig.KubeadmVersions(), "1.37.2")) {
		for _, net := range networks {
			t.Run(version+"/"+net.name, func(t *testing.T) { test(t, newNode(t, version, net)) })
		}
	}
}

func (n *node) minor() int {
	minor, err := strconv.Atoi(strings.Split(n.version, ".")[1])
	rig.Must(n.t, err)
	return minor
}

func (n *node) apiVersion() string {
	switch {
	case n.minor() >= 31:
		return "kubeadm.k8s.io/v1beta4"
	case n.minor() >= 22:
		return "kubeadm.k8s.io/v1beta3"
	}
	return "kubeadm.k8s.io/v1beta2"
}

func (n *node) clusterConfig() string {
	return fmt.Sprintf("apiVersion: %s\nkind: ClusterConfiguration\nkubernetesVersion: v%s\nnetworking:\n  serviceSubnet: %q\n",
		n.apiVersion(), n.version, n.services)
}

func (n *node) config() string {
	return fmt.Sprintf(`apiVersion: %s
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: "%s"
nodeRegistration:
  name: controller-0
  criSocket: unix:///tmp/no-cri.sock
---
%s`, n.apiVersion(), n.address, n.clusterConfig())
}

// kubeadm runs kubeadm under the node's root. With ownNetwork it gets the node's
// two interfaces, and otherwise the network of the test's servers.
func (n *node) kubeadm(ownNetwork bool, args ...string) (string, error) {
	n.t.Helper()
	namespaces, script := "-mu", `mount -t proc proc "$0/proc"; hostname controller-0; `
	if ownNetwork {
		bits, options := 24, ""
		if n.outside.Is6() {
			bits, options = 64, "nodad"
		}
		namespaces += "n"
		script += fmt.Sprintf(`ip -batch - <<END
link set lo up
link add outside type veth peer name cluster
link set outside up
link set cluster up
addr add %[1]s/%[3]d dev cluster %[4]s
addr add %[2]s/%[3]d dev outside %[4]s
route add default via %[5]s
END
`, n.address, n.outside, bits, options, n.gateway)
	}
	command := []string{namespaces, "sh", "-ec", script + `exec "$@" --rootfs "$0"`, n.root, rig.Program(n.t, "kubeadm", n.version)}
	var stderr strings.Builder
	cmd := exec.Command("unshare", append(command, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubeadm %v: %w\n%s", args, err, &stderr)
	}
	return string(out), err
}

func (n *node) tryPhase(config string, phase ...string) error {
	n.write("/kubeadm.yaml", config)
	_, err := n.kubeadm(true, append(append([]string{"init", "phase"}, phase...), "--config", "/kubeadm.yaml")...)
	return err
}

func manifestPath(program manifest.Program) string {
	return "/etc/kubernetes/manifests/" + string(program) + ".yaml"
}

// generate returns the manifest that kubeadm makes from config.
func (n *node) generate(program manifest.Program, config string) string {
	n.t.Helper()
	phase := []string{"control-plane", strings.TrimPrefix(string(program), "kube-")}
	if program == manifest.Etcd {
		phase = []string{"etcd", "local"}
	}
	rig.Must(n.t, n.tryPhase(config, phase...))
	return n.read(manifestPath(program))
}

func (n *node) write(path, text string) {
	n.t.Helper()
	rig.Must(n.t, os.MkdirAll(filepath.Dir(n.root+path), 0o755))
	rig.Must(n.t, os.WriteFile(n.root+path, []byte(text), 0o600))
}

func (n *node) read(path string) string {
	n.t.Helper()
	data, err := os.ReadFile(n.root + path)
	rig.Must(n.t, err)
	return string(data)
}

func errorsIn(problems []safecfg.Problem) (errs []safecfg.Problem) {
	for _, p := range problems {
		if p.Severity == safecfg.Error {
			errs = append(errs, p)
		}
	}
	return errs
}
