package kubeadm

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

const socket = "unix:///tmp/no-cri.sock"

func prefixes(list string) (all []netip.Prefix) {
	for _, text := range strings.Fields(list) {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// stock returns the least configuration of a first node.
func stock(tb testing.TB, version string, ipv6 bool) *kubeadm.File {
	tb.Helper()
	cluster, node := kubeadm.Cluster{Version: version}, kubeadm.Node{Name: "controller-0", Address: netip.MustParseAddr("192.0.2.2"), CRISocket: socket}
	if ipv6 {
		cluster.Services, node.Address = prefixes("2001:db8:207::/112"), netip.MustParseAddr("2001:db8:205::2")
	}
	f, err := cluster.Init(node)
	rig.Must(tb, err)
	return f
}

// sometimes returns one of good, or now and then one of bad.
func sometimes[T any](r *rand.Rand, good []T, bad ...T) T {
	if r.IntN(25) == 0 {
		return pick(r, bad...)
	}
	return pick(r, good...)
}

func randomCluster(r *rand.Rand, version string) (kubeadm.Cluster, kubeadm.Node) {
	sans := func() []string {
		return sometimes(r, [][]string{nil, {"fd00::", "1001", "*.example", "no"}, {"192.0.2.1", "1e3"}}, []string{""}, []string{"a_b"}, []string{"192.0.2.0/24"})
	}
	family := r.IntN(2)
	c := kubeadm.Cluster{
		Version: version, Name: pick(r, "", "edge", "0123", "a: b #c", "true"), SANs: sans(),
		Endpoint:        sometimes(r, []string{"", "api.example", "[fd00::1]:443", "fd00::", "192.0.2.1:6443"}, "https://a", "a:0", "A"),
		ImageRepository: sometimes(r, []string{"", "registry.example:5000/k8s", "1"}, "a/", "https://a"),
		CertificatesDir: sometimes(r, []string{"", "/srv/pki", "/srv/my certs/"}, "pki"),
		DNSDomain:       sometimes(r, []string{"", "k8s.example", "1.5"}, "a_b"),
		Services: prefixes(sometimes(r, [][]string{{"", "10.96.0.0/16", "10.96.0.0/28 fd00:96::/108"}, {"fd00:96::/112", "fd00:96::/112 10.96.0.0/12"}}[family],
			"10.0.0.0/8", "10.96.0.0/29", "10.0.0.0/24 10.1.0.0/24")),
		Pods:      prefixes(sometimes(r, [][]string{{"", "10.244.0.0/16"}, {"", "fd00:244::/56"}}[family], "10.244.0.0/25", "fd00::/32")),
		LocalEtcd: kubeadm.LocalEtcd{DataDir: sometimes(r, []string{"", "/data/etcd/"}, "etcd"), ServerSANs: sans(), PeerSANs: sans()},
	}
	if r.IntN(3) == 0 {
		c.ExternalEtcd = sometimes(r, []kubeadm.ExternalEtcd{
			{Endpoints: []string{"http://192.0.2.9:2379"}},
			{Endpoints: []string{"https://a:2379", "https://[fd00::9]:2379"}, CAFile: "/etc/etcd/ca.crt", CertFile: "/srv/etcd/a.crt", KeyFile: "/srv/etcd/keys/a.key"},
		}, kubeadm.ExternalEtcd{Endpoints: []string{"http://a"}, CAFile: "/ca"}, kubeadm.ExternalEtcd{Endpoints: []string{"https://a"}, CertFile: "/a"})
	}
	return c, kubeadm.Node{
		Name: sometimes(r, []string{"", "cp-0", "1001", "no"}, "a_b"), Port: pick[uint16](r, 0, 443), CRISocket: sometimes(r, []string{socket}, "unixs://a"),
		Address: sometimes(r, []netip.Addr{netip.MustParseAddr([]string{"192.0.2.2", "fd00:205::"}[family])}, netip.Addr{}, netip.IPv6Loopback()),
	}
}

func TestKubeadmAcceptsWhatTheBuildersBuild(t *testing.T) {
	onHosts(t, []string{"1.30.3", rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, r *rand.Rand) {
		built, tries := 0, 50**scale
		for range tries {
			cluster, node := randomCluster(r, version)
			discovery := kubeadm.Discovery{
				Server: pick(r, "", "192.0.2.1"), Token: sometimes(r, []string{"123456.1234567890123456"}, "", "a.b"),
				CACertHashes:   sometimes(r, [][]string{{"sha256:" + strings.Repeat("0", 64)}}, nil),
				CertificateKey: sometimes(r, []string{"", strings.Repeat("1", 64)}, "ab"),
			}
			f, err := pick(r,
				func() (*kubeadm.File, error) { return cluster.Init(node) }, func() (*kubeadm.File, error) { return cluster.Init(node) }, cluster.Build,
				func() (*kubeadm.File, error) { return cluster.JoinControlPlane(node, discovery) },
				func() (*kubeadm.File, error) { return cluster.JoinWorker(node, discovery) },
			)()
			if err != nil {
				continue
			}
			built++
			if err := h.WithConfig(rig.Text(t, f), "config", "validate"); err != nil {
				t.Errorf("%v\n%s", err, rig.Text(t, f))
			} else if strings.Contains(rig.Text(t, f), "InitConfiguration") {
				wantValuesIn(t, rig.ParsePod(t, generate(t, h, manifest.APIServer, rig.Text(t, f))), f, cluster, node)
			}
		}
		if t.Logf("built %d of %d", built, tries); built < tries/3 {
			t.Error("the builders refuse too much")
		}
	})
}

func wantValuesIn(t *testing.T, pod *manifest.File, f *kubeadm.File, cluster kubeadm.Cluster, node kubeadm.Node) {
	t.Helper()
	id, err := pod.Identity()
	rig.Must(t, err)
	changes, err := f.UpgradeChanges(pod)
	if id.Address != node.Address || node.Port != 0 && id.Port != node.Port || len(changes) > 0 || err != nil {
		t.Errorf("%v became %v, and would change by %v, %v", node, id, changes, err)
	}
	read, err := f.Cluster()
	rig.Must(t, err)
	if diff := cmp.Diff(fmt.Sprint(cluster.SANs, cluster.Pods, cluster.Endpoint), fmt.Sprint(read.SANs, read.Pods, read.Endpoint)); diff != "" {
		t.Error(diff)
	}
}
