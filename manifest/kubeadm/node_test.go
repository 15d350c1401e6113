package kubeadm_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func TestKeepIdentity(t *testing.T) {
	server, member := loadPod(t, "1.21.2-ipv6/before.yaml"), loadPod(t, "1.21.2-ipv6/etcd.yaml")
	const cluster = v2 + "kubernetesVersion: v1.21.2\nnetworking: {serviceSubnet: 'fd00::/112'}\n"
	f := parse(t, cluster)
	must(t, errors.Join(f.KeepIdentity(member), f.KeepIdentity(server)))
	wantText(t, f, cluster+`---
apiVersion: kubeadm.k8s.io/v1beta2
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: "2001:db8:205::2"
  bindPort: 6443
nodeRegistration:
  name: controller-0
`)
	if problems := f.Check(); len(problems) > 0 {
		t.Error(problems)
	}
	wantCode(t, f.KeepIdentity(loadPod(t, "1.34.3-ipv4/kube-scheduler.yaml")), safecfg.ErrNotFound)
	wantCode(t, f.KeepIdentity(nil), safecfg.ErrInvalidValue)
	wantCode(t, parse(t, kubelet).KeepIdentity(server), safecfg.ErrNotFound)
}

func TestKeepIdentityRefusesToLeaveEtcdOnAnotherAddress(t *testing.T) {
	const elsewhere = initV4 + "localAPIEndpoint: {advertiseAddress: 192.0.2.99}\n---\n" + v4
	f, member := parse(t, elsewhere), loadPod(t, "1.34.3-ipv4/etcd.yaml")
	wantCode(t, f.KeepIdentity(member), manifest.ErrAddressDrift)
	wantText(t, f, elsewhere)
	must(t, errors.Join(f.KeepIdentity(loadPod(t, "1.34.3-ipv4/before.yaml")), f.KeepIdentity(member)))
}

func TestSetEndpoint(t *testing.T) {
	f := parse(t, node+v4)
	wantCode(t, f.SetEndpoint(netip.MustParseAddrPort("0.0.0.0:6443")), safecfg.ErrInvalidValue)
	must(t, f.SetEndpoint(netip.MustParseAddrPort("192.0.2.2:443")))
	wantText(t, f, initV4+"localAPIEndpoint: {advertiseAddress: 192.0.2.2, bindPort: 443}\n---\n"+v4)
}

func TestAJoiningNodesAddressGoesInItsOwnDocument(t *testing.T) {
	f := parse(t, join+"controlPlane: {}\n")
	must(t, f.KeepIdentity(loadPod(t, "1.34.3-ipv4/before.yaml")))
	wantText(t, f, join+"controlPlane:\n  localAPIEndpoint:\n    advertiseAddress: \"192.0.2.2\"\n    bindPort: 6443\n")

	both := parse(t, node+join+"controlPlane: {}\n")
	must(t, both.SetIdentity(manifest.Identity{Address: netip.MustParseAddr("192.0.2.9")}))
	for _, path := range []string{"InitConfiguration.localAPIEndpoint.advertiseAddress", "controlPlane.localAPIEndpoint.advertiseAddress"} {
		var got string
		if err := both.Get(path, &got); got != "192.0.2.9" {
			t.Errorf("%s = %q, %v", path, got, err)
		}
	}
	wantCode(t, parse(t, join).SetEndpoint(netip.MustParseAddrPort("192.0.2.2:443")), kubeadm.ErrUnsupported)
}

func TestReplaceKeepsTheIdentityUnlessAllowed(t *testing.T) {
	const ip = "nodeRegistration: {kubeletExtraArgs: [{name: node-ip, value: 192.0.2.2}]}\n"
	other := parse(t, strings.ReplaceAll(pinned+ip, ".2.2", ".2.3"))
	f := parse(t, node+v4)
	must(t, f.Replace(other))
	wantText(t, f, strings.ReplaceAll(pinned+ip, "192.0.2.2", `"192.0.2.2"`))
	if warnings := f.Warnings(); len(warnings) != 1 || warnings[0].Code != manifest.ErrIdentity {
		t.Errorf("got %v, want to be told what was kept", warnings)
	}
	f.Allow(manifest.ErrIdentity)
	must(t, f.Replace(other))
	wantText(t, f, strings.ReplaceAll(pinned+ip, ".2.2", ".2.3"))
}

func TestReplaceAddress(t *testing.T) {
	const text = pinned + "nodeRegistration: {kubeletExtraArgs: [{name: node-ip, value: '192.0.2.2,fd00::2'}]}\n---\n" + v4 +
		"controlPlaneEndpoint: 192.0.2.2:6443\napiServer:\n  certSANs: [192.0.2.2, 192.0.2.20]\n  extraArgs: [{name: " + issuer + ", value: 'https://192.0.2.2'}]\n"
	f := parse(t, text)
	must(t, f.ReplaceAddress(netip.MustParseAddr("192.0.2.2"), netip.MustParseAddr("192.0.2.9")))
	data, err := f.Bytes()
	must(t, err)
	if got, want := strings.ReplaceAll(string(data), `"`, ""), strings.Replace(text, "192.0.2.2", "192.0.2.9", 4); got != want {
		t.Errorf("got\n%s", got)
	}
}
