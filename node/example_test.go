package node_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"strings"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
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

// A new node gets the files that kubeadm init needs, and no manifests yet.
func Example_newNode() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "node")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root) //nolint:errcheck // a temporary directory

	cluster := kubeadm.Cluster{Version: "v1.34.3"}
	const policy = "/etc/kubernetes/audit.yaml"
	_, err = node.Node{Root: root}.Edit(ctx, func(c *node.Change) error {
		built, err := cluster.Init(kubeadm.Node{Name: "cp-0", Address: netip.MustParseAddr("192.0.2.2")})
		if err != nil {
			return err
		}
		editErr := built.APIServer().SetAudit(controlplane.Audit{PolicyFile: policy, LogPath: "-"})
		data, err := built.Bytes()
		if err := errors.Join(editErr, err); err != nil {
			return err
		}
		if err := c.WriteFile("/etc/kubernetes/kubeadm.yaml", data, 0o600); err != nil {
			return err
		}
		audit, err := c.Config(policy, componentconfig.AuditPolicy)
		return errors.Join(err, audit.Set("rules", []map[string]string{{"level": "Metadata"}}))
	})
	written, _ := os.ReadFile(root + "/etc/kubernetes/kubeadm.yaml")
	fmt.Println(strings.Contains(string(written), "audit-policy-file"), err)
	// Output: true <nil>
}
