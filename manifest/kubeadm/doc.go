// Package kubeadm builds, edits and checks the configuration from which kubeadm
// makes a node, and the kubelet's and kube-proxy's beside it.
//
// A [Cluster] builds the file of each node, in the API version that its release reads:
//
//	cluster := kubeadm.Cluster{Version: "v1.34.3", Endpoint: "api.example:6443"}
//	f, err := cluster.Init(kubeadm.Node{Name: "cp-0", Address: address})
//
// A [Component] has the flag and mount verbs of package controlplane, and paths
// reach every other field:
//
//	changes, err := kubeadm.Edit(ctx, "/etc/kubernetes/kubeadm.yaml", func(f *kubeadm.File) error {
//		return errors.Join(
//			f.APIServer().SetOIDC(manifest.OIDC{IssuerURL: "https://dex.example", ClientID: "kubernetes"}),
//			f.Set("KubeletConfiguration.maxPods", 200),
//		)
//	})
//
// A [File] is a kubeadm.yaml of any number of documents in v1beta2, v1beta3 or
// v1beta4, a kubelet's configuration, or the ConfigMap kube-system/kubeadm-config.
//
// # Upgrades
//
// kubeadm upgrade writes each manifest anew from that ConfigMap, so a flag that is
// only in the manifest is lost then. [File.UpgradeChanges] tells whether a manifest
// would survive, and [File.Sync] makes it what the configuration says.
//
// # One cluster, many nodes
//
// Every control-plane node shares the ClusterConfiguration, so a node's own address
// is refused there. It belongs in the InitConfiguration or the JoinConfiguration,
// without which kubeadm takes the address of the default route. [File.KeepIdentity]
// writes it from the manifest that the node runs.
package kubeadm
