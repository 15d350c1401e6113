// Package safecfg generates and edits the configuration of Kubernetes clusters, and
// refuses what their programs would not start on. It is for installers and
// operators, in place of templates and of load-change-dump code. How many fatal
// edits it refuses is measured: see docs/releases.md.
//
// This package holds what the others share, [Problem] and [Change]:
//
//   - [github.com/safecfg/safecfg/node]: the files of one node, changed
//     together or not at all.
//   - [github.com/safecfg/safecfg/controlplane]: the command line of etcd or a
//     kube-* program, as a value.
//   - [github.com/safecfg/safecfg/manifest]: the pods that run those, and in
//     manifest/kubeadm the configuration that they are made from.
//   - [github.com/safecfg/safecfg/componentconfig]: the kubelet's
//     configuration, and the files that flags point to.
//   - [github.com/safecfg/safecfg/kubeconfig]: contexts whose user exists,
//     and commands pinned to one cluster.
//   - [github.com/safecfg/safecfg/service]: Services that the API server
//     accepts.
//   - [github.com/safecfg/safecfg/hiera]: Puppet data that reads back as it
//     was given.
//   - [github.com/safecfg/safecfg/cpuset]: CPU sets that no encoder turns
//     into a number.
//
// # Editing a file
//
// Every kind of file is edited in the same way:
//
//	changes, err := manifest.Edit(ctx, path, func(f *manifest.File) error {
//		return f.SetFlag("event-ttl", "48h")
//	})
//
// Edit locks and reads the file, calls the function, verifies the result and
// replaces the file in one step. Only the edited bytes differ, and if there are
// none it writes nothing. The changes are safe to log.
//
// Parse and Load give a File without the lock. Its Bytes method returns the
// verified result, Changes and Diff say what differs, and Check finds its faults.
//
// # Errors
//
// What the file's reader would refuse is refused first, by a [Problem] that names
// the place, the cause and the way out. Branch on its [Code]:
//
//	if errors.Is(err, kubeconfig.ErrNoUser) { ... }
//
// So is an edit that lets more people in, locks the administrator out or strands
// data. To make one anyway, pass its code to the File's Allow method. Warnings then
// returns it, with the other warnings that the edit brought in.
//
// No package prints, logs or lets the environment choose a file, an address or a
// cluster. None connects to anything, unless a node is told to wait for its probes.
package safecfg
