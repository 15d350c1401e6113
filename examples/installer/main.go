// Installer configures a control-plane node, and on the way avoids five faults
// that have taken clusters down. The code to copy is in steps.go and
// parameters.go.
//
// With no arguments it lays out a sample node in a temporary directory, configures
// it, and configures it again to show that nothing changes:
//
//	go run ./examples/installer
//
// With -root it shows what it would do to a real node's files, and with -write
// does it. It connects to nothing but, with -wait, the probes of what it restarts.
//
//	go run ./examples/installer -root / -reserved-cpus 0,32
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/node"
)

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "installer:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	in := installer{node: node.Node{Diff: true}, out: out, reserved: cpuset.MustParse("0,20")}
	flags := flag.NewFlagSet("installer", flag.ExitOnError)
	flags.StringVar(&in.node.Root, "root", "", "the node's root `directory`; by default a sample")
	write := flags.Bool("write", false, "with -root, write the changes")
	flags.DurationVar(&in.node.Timeout, "wait", 0, "roll the changes back unless what restarts is ready within this `time`")
	parameters := flags.String("parameters", "", "with -root, only set the flags in this JSON `file`, and remove all others")
	flags.Var(&in.reserved, "reserved-cpus", "the `CPUs` to keep from pods")
	flags.StringVar(&in.issuer, "oidc-issuer", "https://198.51.100.165:30556/dex", "the OIDC provider's `URL`")
	flags.StringVar(&in.clientID, "oidc-client-id", "stx-oidc-client-app", "the OIDC client's `ID`")
	flags.StringVar(&in.cluster, "cluster", "", "the cluster's `name` in admin.conf, if it has several")
	flags.StringVar(&in.serviceType, "service-type", "ClusterIP", "the `type` of the API server's Service")
	flags.StringVar(&in.allow, "allow", "192.0.2.0/24", "the `ranges` that may reach that Service")
	if err := flags.Parse(args); err != nil {
		return err
	}
	in.node.DryRun, in.node.Wait = !*write, in.node.Timeout > 0
	switch {
	case flags.NArg() > 0:
		return errors.New("no arguments are taken; name the node's directory with -root")
	case in.node.Root == "":
		return demonstrate(ctx, in)
	case *parameters != "":
		return in.installParameters(ctx, *parameters)
	}
	return in.install(ctx)
}

// demonstrate installs twice on a sample node.
func demonstrate(ctx context.Context, in installer) (err error) {
	if in.node.Root, err = os.MkdirTemp("", "node"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(in.node.Root)) }()
	if err := layOutSample(in.node.Root); err != nil {
		return err
	}
	if err := os.Setenv("KUBECONFIG", in.path("root/.kube/another-cluster")); err != nil {
		return err
	}
	in.node.DryRun, in.node.Wait = false, false
	if err := in.install(ctx); err != nil {
		return err
	}
	fmt.Fprint(in.out, "\nThe same again:\n\n")
	return in.install(ctx)
}
