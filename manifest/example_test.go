package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

func load(name string) *manifest.File {
	f, err := manifest.Load("testdata/1.34.3-ipv4/" + name)
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func ExampleEdit() {
	changes, err := manifest.Edit(context.Background(), "/etc/kubernetes/manifests/kube-apiserver.yaml", func(f *manifest.File) error {
		return errors.Join(
			f.SetFlag("event-ttl", "48h"),
			f.AddFlagItem("enable-admission-plugins", "AlwaysPullImages"),
			f.SetFileFlag("encryption-provider-config", "/etc/kubernetes/encryption.yaml"),
		)
	})
	if err != nil {
		log.Fatal(err)
	}
	if len(changes) > 0 {
		log.Print("the API server restarts for ", changes)
	}
}

func ExampleFile_SetOIDC() {
	f := load("before.yaml")
	if err := f.SetOIDC(manifest.OIDC{IssuerURL: "https://dex.example", ClientID: "kubernetes", UsernamePrefix: "oidc:"}); err != nil {
		log.Fatal(err)
	}
	for _, change := range f.Changes() {
		fmt.Println(change.Op, change.New)
	}
	// Output:
	// added --oidc-client-id=kubernetes
	// added --oidc-issuer-url=https://dex.example
	// added --oidc-username-prefix=oidc:
}

func ExampleFile_Bytes() {
	f := load("before.yaml")
	if err := f.SetFlag("audit-policy-file", "/etc/audit/policy.yaml"); err != nil {
		log.Fatal(err)
	}
	_, err := f.Bytes()
	fmt.Println(errors.Is(err, manifest.ErrNotMounted))

	if err := f.SetFileFlag("audit-policy-file", "/etc/audit/policy.yaml"); err != nil {
		log.Fatal(err)
	}
	_, err = f.Bytes()
	fmt.Println(err)
	// Output:
	// true
	// <nil>
}

func ExampleFile_KeepIdentity() {
	running := load("before.yaml")
	regenerated := load("drifted.yaml") // by kubeadm init phase, without an InitConfiguration
	if err := regenerated.KeepIdentity(running); err != nil {
		log.Fatal(err)
	}
	for _, change := range regenerated.Changes() {
		fmt.Println(change.Old, "->", change.New)
	}
	// Output:
	// 198.51.100.165:6443 -> 192.0.2.2:6443
	// --advertise-address=198.51.100.165 -> --advertise-address=192.0.2.2
	// 198.51.100.165 -> 192.0.2.2
	// 198.51.100.165 -> 192.0.2.2
	// 198.51.100.165 -> 192.0.2.2
}

func ExampleFile_SetIdentity() {
	f := load("before.yaml")
	fmt.Println(errors.Is(f.SetFlag("advertise-address", "192.0.2.9"), manifest.ErrIdentity))

	if err := f.SetIdentity(manifest.Identity{Address: netip.MustParseAddr("192.0.2.9")}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(f.Changes()), "places moved")
	// Output:
	// true
	// 5 places moved
}

func ExampleFile_Apply() {
	harden := func(c *controlplane.Command) error { return c.SetFlag("profiling", "false") }

	f, err := manifest.Load("testdata/tenant.yaml") // a Deployment with two programs
	if err != nil {
		log.Fatal(err)
	}
	for _, container := range f.Containers() {
		if err := errors.Join(f.Select(container), f.Apply(harden)); err != nil {
			log.Fatal(err)
		}
	}
	for _, change := range f.Changes() {
		fmt.Println(change)
	}
	// Output:
	// + spec.template.spec.containers[kube-apiserver].args[--profiling]: --profiling=false
	// + spec.template.spec.containers[kube-scheduler].args[--profiling]: --profiling=false
}
