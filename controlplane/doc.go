// Package controlplane holds the command line of kube-apiserver,
// kube-controller-manager, kube-scheduler or etcd as a plain value. It reads no
// file and no YAML.
//
//	cmd := controlplane.New(controlplane.APIServer, "1.34", container.Args)
//	err := cmd.SetOIDC(controlplane.OIDC{IssuerURL: "https://dex.example", ClientID: "kubernetes"})
//	container.Args, err = cmd.Args()
//
// [Command.Args] refuses a result on which that release of the program would exit,
// and one that lets more people in, locks the administrator out or strands data.
// That is judged at the end, so the order of calls does not matter, and
// [Command.Allow] is the way out. [FromLayers] joins an operator's flags with those
// of its users.
//
// Flags are named without their dashes and found as the program finds them:
// repeated, with underscores, or with the value in a word of its own. Values are
// text, so $(X) reaches the program as $(X) although the kubelet expands arguments.
// [Command.SetFlagRaw] and [Command.SetFlagFromEnv] write references.
//
// One func(*Command) error serves a container, a static pod, a workload and a
// kubeadm configuration: each has an Apply method that takes it. See packages
// [github.com/safecfg/safecfg/manifest] and
// [github.com/safecfg/safecfg/manifest/kubeadm].
package controlplane
