package controlplane_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/safecfg/safecfg/controlplane"
)

var serverArgs = []string{
	"--authorization-mode=Node,RBAC",
	"--etcd-servers=https://etcd:2379",
	"--service-account-issuer=https://tenant.example",
	"--service-account-key-file=/keys/sa.pub",
	"--service-account-signing-key-file=/keys/sa.key",
}

func Example() {
	cmd := controlplane.New(controlplane.APIServer, "1.34", serverArgs)
	if err := cmd.SetOIDC(controlplane.OIDC{IssuerURL: "https://dex.example", ClientID: "kubernetes"}); err != nil {
		log.Fatal(err)
	}
	args, err := cmd.Args()
	fmt.Println(args[len(serverArgs):], err)
	// Output: [--oidc-client-id=kubernetes --oidc-issuer-url=https://dex.example] <nil>
}

func ExampleFromLayers() {
	_, err := controlplane.FromLayers(controlplane.APIServer, "1.34", controlplane.Layers{
		Defaults: []string{"--event-ttl=1h"},
		User:     []string{"--event-ttl=48h", "--etcd-servers=https://other:2379"},
		Managed:  serverArgs,
	}).Args()
	fmt.Println(err)
	// Output: --etcd-servers: the flag is managed, so the user's value would be overridden; leave it out [managed-flag]
}

func ExampleCommand_Allow() {
	cmd := controlplane.New(controlplane.APIServer, "1.34", serverArgs)
	if err := cmd.RemoveFlag("authorization-mode"); err != nil {
		log.Fatal(err)
	}
	_, err := cmd.Args()
	fmt.Println(errors.Is(err, controlplane.ErrOpenAccess))

	cmd.Allow(controlplane.ErrOpenAccess)
	_, err = cmd.Args()
	fmt.Println(err, len(cmd.Warnings()))
	// Output:
	// true
	// <nil> 1
}
