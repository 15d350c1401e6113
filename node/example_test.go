package node_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/node"
)

func Example() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "node")
	if err := errors.Join(err, os.CopyFS(root, os.DirFS("testdata/node"))); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root) //nolint:errcheck // a temporary copy

	const policy = "/etc/kubernetes/audit.yaml"
	n := node.Node{Root: root} // on the node itself: Root: "/", Wait: true
	result, err := n.Edit(ctx, func(c *node.Change) error {
		audit, err := c.Config(policy, componentconfig.AuditPolicy)
		if err != nil {
			return err
		}
		if err := audit.Set("rules", []map[string]string{{"level": "Metadata"}}); err != nil {
			return err
		}
		return c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error {
			return cmd.SetAudit(controlplane.Audit{PolicyFile: policy, LogPath: "-"})
		})
	})
	fmt.Println(len(result.Files), "files;", result.Restarts, err)

	result, err = n.Edit(ctx, (*node.Change).Undo)
	fmt.Println(len(result.Files), "files;", result.Restarts, err)
	// Output:
	// 3 files; [kube-apiserver] <nil>
	// 3 files; [kube-apiserver] <nil>
}
