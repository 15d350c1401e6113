package kubeadm_test

import (
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func TestPathsReachEveryDocument(t *testing.T) {
	type kubeletSettings struct {
		MaxPods int  `json:"maxPods,omitempty"`
		Swap    bool `json:"failSwapOn,omitempty"`
	}
	f := parse(t, node+v4+"apiServer:\n  certSANs: [a, b, c]\n")
	must(t, errors.Join(
		f.Set("timeouts.discovery", time.Minute), f.Set("networking.podSubnet", netip.MustParsePrefix("10.244.0.0/16")),
		f.Delete("apiServer.certSANs[0]", "apiServer.certSANs[1]", "KubeProxyConfiguration.mode"),
		f.Overlay("KubeletConfiguration", kubeletSettings{MaxPods: 200}), f.Set("UpgradeConfiguration.apply.etcdUpgrade", false),
	))
	wantText(t, f, pinned+"timeouts:\n  discovery: \"1m0s\"\n---\n"+v4+"apiServer:\n  certSANs: [c]\nnetworking:\n  podSubnet: \"10.244.0.0/16\"\n---\n"+
		kubelet+"maxPods: 200\n---\napiVersion: kubeadm.k8s.io/v1beta4\napply:\n  etcdUpgrade: false\nkind: UpgradeConfiguration\n")
	var got kubeletSettings
	if err := f.Get("KubeletConfiguration", &got); got.MaxPods != 200 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRefusedPathsChangeNothing(t *testing.T) {
	for _, tc := range []struct {
		before, path string
		want         safecfg.Code
	}{
		{v4, "networking.podSubnets", safecfg.ErrUnknownField},
		{node + v4, "maxPods", safecfg.ErrUnknownField},
		{v4, "KubeletConfiguration.maxPods", safecfg.ErrWrongType},
		{node + join, "nodeRegistration.name", safecfg.ErrInvalidValue},
		{v3, "UpgradeConfiguration.apply.kubernetesVersion", kubeadm.ErrUnsupported},
		{v4, "kind", safecfg.ErrWrongType},
	} {
		f := parse(t, tc.before)
		wantCode(t, f.Set(tc.path, "a"), tc.want)
		wantText(t, f, tc.before)
	}
	wantCode(t, parse(t, v4).Get("JoinConfiguration.caCertPath", new(string)), safecfg.ErrNotFound)
}
