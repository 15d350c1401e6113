// Package manifest patches the pods of a control plane: kube-apiserver,
// kube-controller-manager, kube-scheduler and etcd, as static pods or in workloads.
//
// The kubelet restarts a static pod whenever its manifest changes, and removes it if
// the manifest is invalid. So make all changes in one [Edit], which writes once,
// atomically, and only if something changed:
//
//	changes, err := manifest.Edit(ctx, "/etc/kubernetes/manifests/kube-apiserver.yaml", func(f *manifest.File) error {
//		return f.SetOIDC(manifest.OIDC{IssuerURL: "https://dex.example", ClientID: "kubernetes"})
//	})
//
// Comments, order and layout stay, and new text is what kubeadm would have written.
// A result that would stop the program, fail its probes, open a door or make the
// kubelet drop the pod is refused. That is judged at the end, so the order of calls
// does not matter, and [File.Allow] is the way out.
//
// A [File] embeds a [controlplane.Command], which has the verbs for flags, mounts and
// variables. They find the flags in command or args, also behind a wrapper. In a pod
// with sidecars, calls go to the control-plane container.
//
// # Identity
//
// A node's address stands in a flag, an annotation and every probe, and kubeadm
// replaces it with that of the default route unless it is told otherwise. No
// ordinary edit can change the address, the port or etcd's member name.
// [File.SetIdentity] moves them on purpose. [File.Replace] and [File.KeepIdentity]
// carry them, and etcd's data directory, into a regenerated manifest before that is
// written.
//
// # Workloads
//
// A file may instead hold Deployments, StatefulSets and DaemonSets, among any other
// objects. If several containers run a part of the control plane, [File.Select]
// chooses one. They have no identity, and a file flag must lie in one of their mounts.
//
// # Upgrades
//
// kubeadm upgrade writes the manifests anew from the ClusterConfiguration. Make the
// same edit there, with package [github.com/safecfg/safecfg/manifest/kubeadm].
package manifest
