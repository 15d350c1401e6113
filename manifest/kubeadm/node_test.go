package kubeadm_test

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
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
