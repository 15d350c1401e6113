package kubeadm_test

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

var (
	aCluster   = kubeadm.Cluster{Version: "v1.34.3", Endpoint: "api.example"}
	aNode      = kubeadm.Node{Name: "1001", Address: netip.MustParseAddr("192.0.2.3")}
	aDiscovery = kubeadm.Discovery{Token: "abcdef.0123456789abcdef", CACertHashes: []string{"sha256:" + strings.Repeat("a", 64)}}
)

func TestOneDescriptionGivesEachReleaseItsAPIVersion(t *testing.T) {
	for version, want := range map[string]string{"v1.21.2": "v1beta2", "1.22.0": "v1beta3", "v1.30.3": "v1beta3", "v1.31.0": "v1beta4", "v1.99.0": "v1beta4"} {
		f, err := kubeadm.Cluster{Version: version}.Init(aNode)
		must(t, err)
		var got string
		must(t, f.Get("InitConfiguration.apiVersion", &got))
		if ip, _ := f.KubeletFlag("node-ip"); got != "kubeadm.k8s.io/"+want || ip != "192.0.2.3" || len(f.Check())+len(f.Changes()) > 0 {
			t.Errorf("%s: got %s, node-ip %s, %v, %v", version, got, ip, f.Check(), f.Changes())
		}
	}
}

func TestJoinControlPlane(t *testing.T) {
	f, err := aCluster.JoinControlPlane(aNode, aDiscovery)
	must(t, err)
	wantText(t, f, `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
controlPlane:
  localAPIEndpoint:
    advertiseAddress: "192.0.2.3"
    bindPort: 6443
nodeRegistration:
  name: "1001"
  kubeletExtraArgs:
  - name: node-ip
    value: "192.0.2.3"
discovery:
  bootstrapToken:
    apiServerEndpoint: api.example:6443
    caCertHashes:
    - `+aDiscovery.CACertHashes[0]+`
    token: abcdef.0123456789abcdef
`)
	if shown := fmt.Sprintf("%v %+v %#v", aDiscovery, &aDiscovery, aDiscovery); strings.Contains(shown, aDiscovery.Token) {
		t.Error(shown)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestWhatCannotBeBuilt(t *testing.T) {
	for rule, tc := range map[string]struct {
		err  error
		want safecfg.Code
	}{
		"no release":                   {errorOf(kubeadm.Cluster{}.Build()), safecfg.ErrInvalidValue},
		"half a release":               {errorOf(kubeadm.Cluster{Version: "1.34"}.Build()), safecfg.ErrInvalidValue},
		"a first node with no address": {errorOf(aCluster.Init(kubeadm.Node{})), safecfg.ErrInvalidValue},
		"or a joining one":             {errorOf(aCluster.JoinControlPlane(kubeadm.Node{}, aDiscovery)), safecfg.ErrInvalidValue},
		"an address of another family": {errorOf(aCluster.Init(kubeadm.Node{Address: netip.MustParseAddr("fd00::1")})), controlplane.ErrFatalFlag},
		"no shared endpoint":           {errorOf(kubeadm.Cluster{Version: "v1.34.3"}.JoinControlPlane(aNode, aDiscovery)), safecfg.ErrInvalidValue},
		"no hash of the CA":            {errorOf(aCluster.JoinWorker(aNode, kubeadm.Discovery{Token: aDiscovery.Token})), safecfg.ErrInvalidValue},
		"half a hash":                  {errorOf(aCluster.JoinWorker(aNode, kubeadm.Discovery{Token: aDiscovery.Token, CACertHashes: []string{"ab"}})), safecfg.ErrInvalidValue},
	} {
		t.Run(rule, func(t *testing.T) { wantCode(t, tc.err, tc.want) })
	}
}

func TestSaveMakesAPrivateFileAndGuardsAnOldOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kubeadm.yaml")
	f, err := aCluster.Init(aNode)
	must(t, err)
	for _, want := range []bool{true, false} {
		if changes, err := f.Save(t.Context(), path); err != nil || (len(changes) > 0) != want {
			t.Fatalf("got %v, %v", changes, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
	shared, err := aCluster.Build()
	must(t, errors.Join(err, errorOf(shared.Save(t.Context(), path+".shared"))))
	wantCode(t, errorOf(shared.Save(t.Context(), path)), kubeadm.ErrNoAddress)
	moved := aCluster
	moved.LocalEtcd.DataDir = "/data"
	f, err = moved.Init(aNode)
	must(t, err)
	wantCode(t, errorOf(f.Save(t.Context(), path)), controlplane.ErrStrandedData)
	f.Allow(controlplane.ErrStrandedData)
	must(t, errorOf(f.Save(t.Context(), path)))
}

func TestSetClusterWritesOnlyTheDifference(t *testing.T) {
	const before = v4 + "clusterName: edge # ours\napiServer:\n  certSANs:\n  - a # why\nnetworking: {podSubnet: 10.244.0.1/16, dnsDomain: a}\n"
	f := parse(t, before)
	c, err := f.Cluster()
	c.SANs, c.DNSDomain = append(c.SANs, "fd00::"), ""
	must(t, errors.Join(err, f.SetCluster(c)))
	wantText(t, f, strings.NewReplacer("# why\n", "# why\n  - \"fd00::\"\n", ", dnsDomain: a", "").Replace(before))
}

func TestAFileThatNoClusterRunsOnMayMoveItsData(t *testing.T) {
	built, err := kubeadm.Cluster{Version: "stable-1.34", Endpoint: "api.example"}.Init(aNode)
	must(t, err)
	printed := parse(t, initV4+"localAPIEndpoint: {advertiseAddress: 1.2.3.4}\nnodeRegistration: {name: node}\n---\n"+v4)
	for _, f := range []*kubeadm.File{built, printed} {
		must(t, errors.Join(
			f.Set("etcd.local.dataDir", "/data"), f.Set("certificatesDir", "/etc/kubernetes/ssl"), f.Delete("controlPlaneEndpoint"),
			f.APIServer().SetFlag("etcd-prefix", "/edge"), f.Set("KubeletConfiguration", map[string]string{"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}),
		))
		if _, err := f.Bytes(); err != nil || len(f.Warnings()) > 0 {
			t.Errorf("got %v, with the warnings %v", err, f.Warnings())
		}
		must(t, errors.Join(f.APIServer().SetFlag("authorization-mode", "AlwaysAllow"), f.Component(controlplane.Etcd).SetFlag("force-new-cluster", "true")))
		wantCode(t, errorOf(f.Bytes()), controlplane.ErrOpenAccess)
		wantCode(t, errorOf(f.Bytes()), controlplane.ErrStrandedData)
	}
}

func TestAPartialClusterErasesNothing(t *testing.T) {
	const before = v4 + "kubernetesVersion: v1.34.3\ncontrolPlaneEndpoint: a\nnetworking: {podSubnet: 10.244.0.0/16, serviceSubnet: 10.0.0.0/16}\n"
	wantCode(t, parse(t, before).SetCluster(kubeadm.Cluster{SANs: []string{"b"}}), safecfg.ErrInvalidValue)
	for path, want := range map[string]safecfg.Code{
		"controlPlaneEndpoint": controlplane.ErrLockOut, "networking.podSubnet": controlplane.ErrStrandedData, "networking.serviceSubnet": controlplane.ErrStrandedData,
	} {
		byPath, byCluster := parse(t, before), parse(t, before)
		must(t, errors.Join(byPath.Delete(path), byCluster.SetCluster(kubeadm.Cluster{Version: "v1.34.3"})))
		wantCode(t, errorOf(byPath.Bytes()), want)
		wantCode(t, errorOf(byCluster.Bytes()), want)
	}
}

func TestTheKubeletsAddressFollowsTheNodes(t *testing.T) {
	const before = pinned + "nodeRegistration:\n  kubeletExtraArgs:\n  - {name: node-ip, value: '192.0.2.2,fd00::2'}\n"
	to := netip.MustParseAddrPort("192.0.2.7:6443")
	for old, want := range map[string]string{before: "192.0.2.7,fd00::2", strings.Replace(before, "2.2,", "2.22,", 1): "192.0.2.22,fd00::2"} {
		f := parse(t, old)
		must(t, f.SetEndpoint(to))
		if got, err := f.KubeletFlag("node-ip"); got != want || err != nil {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}
