package manifest

import (
	"errors"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/manifest"
)

func TestCluster(t *testing.T) {
	server := rig.StartAPIServer(t, "--disable-admission-plugins=ServiceAccount", "--allow-privileged")
	client, err := kubernetes.NewForConfig(server.Config)
	rig.Must(t, err)
	n := newNode(t, rig.Kubernetes, networks[0])
	rig.Must(t, errors.Join(n.tryPhase(n.config(), "control-plane", "all"), n.tryPhase(n.config(), "etcd", "local")))
	stock := n.read(manifestPath(manifest.APIServer))

	// The kubelet decodes and validates a static pod as the API server does any pod.
	t.Run("Check agrees on invalid pods", func(t *testing.T) {
		rows, err := os.ReadFile("../../manifest/testdata/pods.tsv")
		rig.Must(t, err)
		for line := range strings.Lines(string(rows)) {
			row := strings.Split(strings.NewReplacer(`\n`, "\n", "\n", "").Replace(line), "\t")
			pod, valid := strings.ReplaceAll(stock, row[1], row[2]), row[0] == "valid"
			body, err := yaml.YAMLToJSON([]byte(pod))
			rig.Must(t, err)
			verdict := client.CoreV1().RESTClient().Post().Namespace("kube-system").Resource("pods").Param("dryRun", "All").
				SetHeader("Content-Type", "application/json").Body(body).Do(t.Context()).Error()
			var dropped bool
			for _, p := range errorsIn(rig.ParsePod(t, pod).Check()) {
				dropped = dropped || p.Code == manifest.ErrInvalidPod
			}
			if pod == stock || dropped == valid || (verdict == nil) != valid {
				t.Errorf("%q: Check drops it: %v; the server: %v", row[2], dropped, verdict)
			}
		}
	})

	t.Run("upgrade diff is empty after both patches", func(t *testing.T) {
		n.t = t
		kubeconfig, err := clientcmd.LoadFromFile(server.Kubeconfig)
		rig.Must(t, errors.Join(err, api.FlattenConfig(kubeconfig)))
		rig.Must(t, clientcmd.WriteToFile(*kubeconfig, n.root+"/admin.conf"))
		n.register(client, stock)
		diff := func() string {
			out, err := n.kubeadm(false, "upgrade", "diff", "v"+n.version, "--kubeconfig", "/admin.conf")
			rig.Must(t, err)
			return out
		}
		patch := func(v verbs) error { return errors.Join(v.SetOIDC(oidc), v.SetAudit(audit)) }

		_, err = manifest.Edit(t.Context(), n.root+manifestPath(manifest.APIServer), func(f *manifest.File) error { return patch(f) })
		rig.Must(t, err)
		configMaps := client.CoreV1().ConfigMaps("kube-system")
		configMap, err := configMaps.Get(t.Context(), "kubeadm-config", metav1.GetOptions{})
		rig.Must(t, err)
		config := rig.ParseConfig(t, configMap.Data["ClusterConfiguration"])
		changes, err := config.UpgradeChanges(rig.ParsePod(t, n.read(manifestPath(manifest.APIServer))))
		rig.Must(t, err)
		lost := diff()
		if want := strings.Count(lost, "\n-    - "); want == 0 || len(changes) != want { // flags and mounts
			t.Errorf("UpgradeChanges = %v, but kubeadm would change\n%s", changes, lost)
		}
		for _, c := range changes {
			if c.Op != safecfg.Removed || !strings.Contains(lost, strings.TrimSuffix(strings.TrimPrefix(c.Path, "mounts["), "]")) {
				t.Errorf("kubeadm's diff lacks %v", c)
			}
		}

		rig.Must(t, patch(config.APIServer()))
		configMap.Data["ClusterConfiguration"] = rig.Text(t, config)
		_, err = configMaps.Update(t.Context(), configMap, metav1.UpdateOptions{})
		rig.Must(t, err)
		if out := diff(); strings.Contains(out, "@@") {
			t.Errorf("kubeadm would change\n%s", out)
		}
	})
}

// register makes what kubeadm init and a kubelet would have left for an upgrade.
func (n *node) register(client kubernetes.Interface, apiServer string) {
	t := n.t
	_, err := client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: "controller-0", Labels: map[string]string{corev1.LabelHostname: "controller-0"},
		Annotations: map[string]string{"kubeadm.alpha.kubernetes.io/cri-socket": "unix:///tmp/no-cri.sock"},
	}}, metav1.CreateOptions{})
	rig.Must(t, err)
	var mirror corev1.Pod
	rig.Must(t, yaml.Unmarshal([]byte(apiServer), &mirror))
	mirror.Name, mirror.Spec.NodeName = "kube-apiserver-controller-0", "controller-0"
	_, err = client.CoreV1().Pods("kube-system").Create(t.Context(), &mirror, metav1.CreateOptions{})
	rig.Must(t, err)
	rig.Must(t, errors.Join(n.tryPhase(n.config(), "certs", "ca"), n.tryPhase(n.config(), "kubeconfig", "kubelet")))
	_, err = n.kubeadm(false, "init", "phase", "upload-config", "all", "--config", "/kubeadm.yaml", "--kubeconfig", "/admin.conf")
	rig.Must(t, err)
}
