// Operator runs a hosted API server. It reconciles the server's Service, whose type
// follows the way that the control plane is published, and builds its arguments from
// a tenant's extra flags. It plays a short history of one control plane, against
// Services held in memory. The code to copy is in reconcile.go and arguments.go.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() { run(context.Background(), os.Stdout) }

func run(ctx context.Context, out io.Writer) {
	publish(ctx, out)
	configure(out)
}

func publish(ctx context.Context, out io.Writer) {
	client, office := memory{}, []string{"192.0.2.0/24"}
	for _, step := range []struct {
		title, publishing string
		allowed           []string
	}{
		{"Publish through a load balancer, to the office only", "LoadBalancer", office},
		{"Reconcile again", "LoadBalancer", office},
		{"Mistype a range", "LoadBalancer", []string{"198.51.100.7"}},
		{"Admit a second site", "LoadBalancer", []string{"192.0.2.0/24", "198.51.100.0/24"}},
		{"Try node ports", "NodePort", office},
		{"Publish through a route", "Route", office},
	} {
		fmt.Fprintln(out, "#", step.title)
		cp := controlPlane{Namespace: "tenant-a", Publishing: step.publishing, AllowedCIDRs: step.allowed}
		if err := reconcile(ctx, client, cp, out); err != nil {
			fmt.Fprintln(out, "error:", err)
		}
		fmt.Fprintln(out)
	}
}

func configure(out io.Writer) {
	for _, step := range []struct{ title, extraArgs string }{
		{"Misspell a flag", "--event-tll=48h"},
		{"Give a value that the server would exit on", "--tls-min-version=1.2"},
		{"Reach for another tenant's data", "--etcd_prefix /tenant-b"},
		{"Switch authorization off", "--authorization-mode=AlwaysAllow"},
		{"Keep events longer, and sign in through OIDC", "--event-ttl=48h --oidc-issuer-url=https://dex.example --oidc-client-id=$(ETCD_URL)"},
	} {
		fmt.Fprintln(out, "#", step.title)
		args, err := apiServerArgs(controlPlane{Namespace: "tenant-a", Release: "1.34", ExtraArgs: strings.Fields(step.extraArgs)})
		if err != nil {
			fmt.Fprintln(out, "error:", err)
		}
		for _, arg := range args {
			fmt.Fprintln(out, arg)
		}
		fmt.Fprintln(out)
	}
}
