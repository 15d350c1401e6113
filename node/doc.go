// Package node changes the files of one control-plane node together: all of them
// or none, checked against each other, and taken back if the node does not come up.
//
//	n := node.Node{Root: "/", Wait: true}
//	result, err := n.Edit(ctx, func(c *node.Change) error {
//		return c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error {
//			return cmd.SetFlag("event-ttl", "48h")
//		})
//	})
//
// That edits the manifest and the kubeadm configuration, so that the flag outlasts
// an upgrade, and waits for the new API server. A [Change] also opens the node's
// other files, each with the verbs and the rules of its own package, and has
// [Change.Sync], [Change.Move] and [Change.Undo].
//
// Nothing is written until every file has been verified, and a change that brings
// in an error of [Node.Check] is refused. The manifests are written last and once,
// so each pod restarts once, with the files that it needs in place. If the process
// dies on the way, the next call takes back what it had written.
//
// Paths are as on the node, and start from its Root, as do absolute links. The
// files are where kubeadm puts them. What it takes to undo the last change,
// credentials included, is kept private in /var/lib/safecfg.
package node
