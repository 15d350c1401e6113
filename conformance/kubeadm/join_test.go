package kubeadm

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// A node joins with the address in its JoinConfiguration, and with the flags in the
// ConfigMap, which is edited as the API server gives it.
func TestAJoiningNodeKeepsItsAddress(t *testing.T) {
	const adminConf = "/etc/kubernetes/admin.conf"
	server, h := rig.StartAPIServer(t), newHost(t, rig.Kubernetes)
	client, err := kubernetes.NewForConfig(server.Config)
	rig.Must(t, err)
	kubeconfig, err := clientcmd.LoadFromFile(server.Kubeconfig)
	rig.Must(t, errors.Join(err, api.FlattenConfig(kubeconfig)))
	rig.Must(t, clientcmd.WriteToFile(*kubeconfig, filepath.Join(h.Root, adminConf)))

	cluster := kubeadm.Cluster{Version: "v" + rig.Kubernetes, Endpoint: strings.TrimPrefix(server.Config.Host, "https://")}
	shared, err := cluster.Build()
	rig.Must(t, err)
	public, err := clientcmd.Write(api.Config{Clusters: map[string]*api.Cluster{"": kubeconfig.Clusters["test"]}})
	rig.Must(t, err)
	for name, data := range map[string]map[string]string{
		"kube-system/kubeadm-config": {"ClusterConfiguration": rig.Text(t, shared)},
		"kube-system/kubelet-config": {"kubelet": "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"},
		"kube-system/kube-proxy":     {"config.conf": "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n"},
		"kube-public/cluster-info":   {"kubeconfig": string(public)},
	} {
		namespace, name, _ := strings.Cut(name, "/")
		_, err := client.CoreV1().ConfigMaps(namespace).Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: data}, metav1.CreateOptions{})
		rig.Must(t, err)
	}
	const configMap = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"
	stored, err := client.RESTClient().Get().AbsPath(configMap).SetHeader("Accept", "application/yaml").DoRaw(t.Context())
	rig.Must(t, err)
	edited := rig.ParseConfig(t, string(stored))
	rig.Must(t, edited.APIServer().SetFlag("event-ttl", "48h"))
	_, err = client.RESTClient().Put().AbsPath(configMap).SetHeader("Content-Type", "application/yaml").Body([]byte(rig.Text(t, edited))).DoRaw(t.Context())
	rig.Must(t, err)

	join := func(config string) (string, error) {
		rig.Must(t, os.WriteFile(filepath.Join(h.Root, "join.yaml"), []byte(config), 0o600))
		if _, err := h.RunOnline("join", "phase", "control-plane-prepare", "control-plane", "--config", "/join.yaml"); err != nil {
			return "", err
		}
		return h.Manifest("kube-apiserver")
	}
	node := kubeadm.Node{Name: "controller-1", Address: netip.MustParseAddr("192.0.2.3"), Port: 7443, CRISocket: socket}
	built, err := cluster.JoinControlPlane(node, kubeadm.Discovery{Kubeconfig: adminConf})
	rig.Must(t, err)
	running, err := join(rig.Text(t, built))
	rig.Must(t, err)
	if !strings.Contains(running, "--advertise-address=192.0.2.3\n") || !strings.Contains(running, "--event-ttl=48h\n") {
		t.Fatalf("kubeadm wrote\n%s", running)
	}

	built.Allow(kubeadm.ErrNoAddress)
	rig.Must(t, built.Delete("controlPlane.localAPIEndpoint"))
	unpinned := rig.Text(t, built)
	init, _, _ := strings.Cut(rig.Text(t, stock(t, cluster.Version, false)), "---")
	if pod, _ := join(unpinned + "---\n" + init); strings.Contains(pod, "192.0.2.2") {
		t.Error("kubeadm join took its address from an InitConfiguration")
	}
	f := rig.ParseConfig(t, unpinned)
	if problems := f.Check(); len(problems) != 1 || problems[0].Code != kubeadm.ErrNoAddress {
		t.Errorf("Check = %v, want the missing address", problems)
	}
	rig.Must(t, f.KeepIdentity(rig.ParsePod(t, running)))
	again, err := join(rig.Text(t, f))
	rig.Must(t, err)
	rig.WantSame(t, running, again)
	if changes, err := edited.UpgradeChanges(rig.ParsePod(t, again)); err != nil || len(changes) > 0 {
		t.Errorf("UpgradeChanges of %s = %v, %v; want none", manifest.APIServer, changes, err)
	}
}
