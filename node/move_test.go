package node_test

import (
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/node"
)

var old, moved = netip.MustParseAddr("192.0.2.2"), netip.MustParseAddr("192.0.2.22")

func move(from, to netip.Addr) func(*node.Change) error {
	return func(c *node.Change) error { return c.Move(from, to) }
}

// spread puts the node's address in the further places where nodes have it.
func (f *fixture) spread() {
	f.replace(kubeadmYAML, "apiServer:\n", "apiServer:\n  certSANs: [\"192.0.2.2\", 192.0.2.200]\n")
	f.replace(kubeadmYAML, "nodeRegistration:\n", "nodeRegistration:\n  kubeletExtraArgs: [{name: node-ip, value: \"192.0.2.2\"}]\n")
	f.replace(apiServer, "    image:", "    env:\n    - name: NO_PROXY\n      value: 192.0.2.2,192.0.2.200\n    image:")
	f.write(kubeletYAML, f.read(kubeletYAML)+"address: \"192.0.2.2\"\n")
}

func TestMoveChangesEveryFileOnceTheCertificatesAllow(t *testing.T) {
	f := newFixture(t)
	f.spread()
	err := f.refuse(move(netip.Addr{}, moved), node.ErrUncoveredName)
	for _, phase := range []string{"apiserver", "etcd-server", "etcd-peer"} {
		if !strings.Contains(err.Error(), "kubeadm init phase certs "+phase+" --config") {
			t.Errorf("no command for %s in %v", phase, err)
		}
	}

	f.issueServing("192.0.2.22", "192.0.2.2")
	before, want := f.files(), f.files()
	for name, text := range want {
		want[name] = strings.NewReplacer("192.0.2.200", "192.0.2.200", "192.0.2.2", "192.0.2.22").Replace(text)
	}
	f.edit(move(netip.Addr{}, moved))
	f.wantFiles(want)
	if problems := f.check(); len(problems) > 0 || f.edit(move(netip.Addr{}, moved)).Changed() {
		t.Errorf("the move is not complete: %v", problems)
	}
	f.edit((*node.Change).Undo)
	f.wantFiles(before)
}

func TestMoveGoesByTheConfigurationUnlessToldWhere(t *testing.T) {
	f := newFixture(t)
	f.replace(kubeadmYAML, "192.0.2.2", "192.0.2.22")
	f.issueServing("192.0.2.22")
	f.edit(move(netip.Addr{}, netip.Addr{}))
	if problems := f.check(); len(problems) > 0 || !strings.Contains(f.read(adminConf), "192.0.2.22") {
		t.Errorf("the move is not complete: %v", problems)
	}
}

func TestAnAddressThatIsTheEndpointTooIsNamedOnce(t *testing.T) {
	f := newFixture(t)
	f.replace(kubeadmYAML, "kind: ClusterConfiguration\n", "kind: ClusterConfiguration\ncontrolPlaneEndpoint: 192.0.2.2:6443\n")
	if err := f.refuse(move(old, moved), node.ErrUncoveredName); strings.Contains(err.Error(), "lacks 192.0.2.22 and") {
		t.Error(err)
	}
}

func TestMoveOffersNoCommandThatCannotWork(t *testing.T) {
	f := newFixture(t)
	must(t, os.Remove(f.path(pki+"etcd/ca.key")))
	if err := f.refuse(move(old, moved), node.ErrUncoveredName); strings.Count(err.Error(), "on the node, run") != 1 {
		t.Error(err)
	}
}

func TestMoveRefusesWhatIsNoNodesAddress(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{"127.0.0.1", "0.0.0.0", "224.0.0.1", "fe80::1", "2001:db8::1%eth0"} {
		address, _ := netip.ParseAddr(text)
		_ = f.refuse(move(old, address), safecfg.ErrInvalidValue)
	}
	_ = f.refuse(move(netip.MustParseAddr("127.0.0.1"), moved), safecfg.ErrInvalidValue)
}

func TestANodeWhoseManifestsAloneHaveMoved(t *testing.T) {
	f := newFixture(t)
	f.spread()
	f.replace(apiServer, "192.0.2.2\n", "192.0.2.22\n")
	f.replace(apiServer, "192.0.2.2:", "192.0.2.22:")
	f.replace(etcd, "192.0.2.2:", "192.0.2.22:")
	f.replace(kubeadmYAML, `advertiseAddress: "192.0.2.2"`, `advertiseAddress: "192.0.2.22"`)
	f.wantErrors(
		"apiserver.crt uncovered-name", "server.crt uncovered-name", "peer.crt uncovered-name",
		"kubeadm.yaml apiServer.certSANs old-address", "kubeadm.yaml --node-ip old-address", "kubeadm-flags.env --node-ip old-address",
		"admin.conf clusters[kubernetes].cluster.server old-address", "kubelet.conf clusters[kubernetes].cluster.server old-address",
		"controller-manager.conf clusters[kubernetes].cluster.server old-address", "scheduler.conf clusters[kubernetes].cluster.server old-address")

	_ = f.refuse(move(old, moved), node.ErrUncoveredName)
	_ = f.refuse(move(netip.Addr{}, moved), node.ErrUncoveredName)
	f.issueServing("192.0.2.22", "192.0.2.2")
	f.edit(move(old, moved))
	if problems := f.check(); len(problems) > 0 {
		t.Error(problems)
	}
}
