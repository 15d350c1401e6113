// Package kubeconfig edits kubeconfig files, and pins a client or a command to
// one cluster.
//
// # Editing
//
// [Edit] locks a file against kubectl and other writers, applies a function to
// it and replaces it in one step. Comments, order and unknown fields stay.
//
//	changes, err := kubeconfig.Edit(ctx, path, func(f *kubeconfig.File) error {
//		return f.SetContext("default", kubeconfig.Context{Cluster: "master-1:443"})
//	})
//
// That call names no user. [File.SetContext] finds the one that the file already
// has for the cluster, or fails and lists the candidates. It never invents a
// user, and never hands one cluster's token to another.
//
// [New], [File.SetCluster] and [File.SetUser] build a file from nothing.
// [File.Merge] brings in another file, and [File.Extract] takes one context out.
// [File.Check] finds the faults of a file, and [File.Repair] mends those that
// have one right answer. [LoadList] and [EditList] do all this for the files of a
// KUBECONFIG list, which the caller names.
//
// # Pinning
//
// [Pin] names a file and a context. The [Target] reaches that server, as that
// user, in that namespace, whatever KUBECONFIG, current-context, a kuberc or
// HELM_KUBEAPISERVER say. [File.Pin] does the same for a list, or for a Secret's
// bytes, which can make it read no local file and run no plugin.
//
//	target, err := kubeconfig.Pin(path, "default", kubeconfig.InNamespace("infra"))
//	defer target.Close()
//	config, err := target.RESTConfig()
//	cmd, err := target.Command(ctx, "kubectl", "apply", "-f", "router.yaml")
//
// # Credentials
//
// Errors, changes and diffs show only what is known to be public: names, paths,
// and URLs less their passwords. Everything else, comments included, is
// redacted, and so are this package's values when they are printed or logged.
// Only [File.Bytes], [File.Config] and [Target.RESTConfig] give credentials out.
// The package itself connects to nothing and runs no exec plugin.
package kubeconfig
