package kubeadm_test

import (
	"fmt"
	"log"
	"net/netip"
	"strings"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// fromConfigMap stands for data.ClusterConfiguration in kube-system/kubeadm-config.
const fromConfigMap = `apiServer:
  extraArgs:
  - name: event-ttl
    value: 24h
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
networking:
  serviceSubnet: 203.0.113.0/24
`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleCluster_Init() {
	cluster := kubeadm.Cluster{
		Version:  "v1.34.3",
		Endpoint: "api.example:6443",
		Pods:     []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16")},
	}
	f, err := cluster.Init(kubeadm.Node{Name: "cp-0", Address: netip.MustParseAddr("192.0.2.2")})
	check(err)
	check(f.APIServer().SetFlag("event-ttl", "48h"))
	check(f.Set("KubeletConfiguration.maxPods", 200))
	data, err := f.Bytes()
	check(err)
	fmt.Print(string(data))
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: InitConfiguration
	// localAPIEndpoint:
	//   advertiseAddress: "192.0.2.2"
	//   bindPort: 6443
	// nodeRegistration:
	//   name: cp-0
	//   kubeletExtraArgs:
	//   - name: node-ip
	//     value: "192.0.2.2"
	// ---
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// kubernetesVersion: v1.34.3
	// controlPlaneEndpoint: api.example:6443
	// networking:
	//   podSubnet: "10.244.0.0/16"
	// apiServer:
	//   extraArgs:
	//   - name: event-ttl
	//     value: "48h"
	// ---
	// apiVersion: kubelet.config.k8s.io/v1beta1
	// kind: KubeletConfiguration
	// maxPods: 200
}

func ExampleFile_Set() {
	f, err := kubeadm.Load("testdata/configmap.yaml")
	check(err)
	check(f.Set("apiServer.certSANs[+]", "api.example"))
	check(f.APIServer().AddFlagItem("enable-admission-plugins", "AlwaysPullImages"))
	data, err := f.Bytes() // the ConfigMap, ready for kubectl replace
	check(err)
	fmt.Println(len(f.Changes()), strings.Contains(string(data), "kind: ConfigMap"))
	// Output: 2 true
}

func ExampleComponent_AddFlagItem() {
	f, err := kubeadm.Parse([]byte(fromConfigMap))
	check(err)
	check(f.APIServer().AddFlagItem("enable-admission-plugins", "AlwaysPullImages"))
	fmt.Println(f.Changes()[0].New)
	// Output: {name: enable-admission-plugins, value: "NodeRestriction,AlwaysPullImages"}
}

func ExampleFile_UpgradeChanges() {
	pod, err := manifest.Load("../testdata/1.34.3-ipv4/audit.yaml")
	check(err)
	f, err := kubeadm.Parse([]byte(fromConfigMap))
	check(err)
	changes, err := f.UpgradeChanges(pod)
	check(err)
	for _, change := range changes {
		fmt.Println(change.Op, change.Path)
	}

	audit, err := pod.Audit()
	check(err)
	check(f.APIServer().SetAudit(audit))
	changes, err = f.UpgradeChanges(pod)
	check(err)
	fmt.Println(changes)
	// Output:
	// removed --audit-log-maxage
	// removed --audit-log-path
	// removed --audit-policy-file
	// removed mounts[audit-log]
	// removed mounts[audit-policy]
	// []
}

func ExampleFile_KeepIdentity() {
	pod, err := manifest.Load("../testdata/1.34.3-ipv4/before.yaml")
	check(err)
	f, err := kubeadm.Parse([]byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"))
	check(err)
	check(f.KeepIdentity(pod))
	data, err := f.Bytes()
	check(err)
	fmt.Print(string(data))
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// ---
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: InitConfiguration
	// localAPIEndpoint:
	//   advertiseAddress: "192.0.2.2"
	//   bindPort: 6443
}

func ExampleFile_SetReservedSystemCPUs() {
	f, err := kubeadm.Parse([]byte(`{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}`))
	check(err)
	check(f.SetReservedSystemCPUs(cpuset.MustParse("0")))
	data, err := f.Bytes()
	check(err)
	fmt.Println(string(data))
	// Output: {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "reservedSystemCPUs": "0"}
}
