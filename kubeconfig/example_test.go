package kubeconfig_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/safecfg/safecfg/kubeconfig"
)

// Build a kubeconfig on disk, then pin a client and a command to it.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "admin.conf")

	_, err = kubeconfig.Edit(ctx, path, func(f *kubeconfig.File) error {
		return errors.Join(
			f.SetCluster("prod", kubeconfig.Cluster{Server: "https://prod.example:6443"}),
			f.SetUser("installer", kubeconfig.User{Token: "s3cret"}),
			f.SetContext("prod", kubeconfig.Context{Cluster: "prod", User: "installer"}),
		)
	})
	if err != nil {
		log.Panic(err)
	}

	target, err := kubeconfig.Pin(path, "prod", kubeconfig.InNamespace("infra"))
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = target.Close() }()
	fmt.Println(target)

	_, err = target.Command(ctx, "kubectl", "get", "pods", "--context", "staging")
	fmt.Println(errors.Is(err, kubeconfig.ErrRetarget))
	// Output:
	// https://prod.example:6443 as installer in namespace infra
	// true
}

func ExampleNew() {
	server := kubeconfig.ServerURL(netip.MustParseAddrPort("[2001:db8::1]:6443"))

	f := kubeconfig.New()
	err := errors.Join(
		f.SetCluster("lab", kubeconfig.Cluster{Server: server, CAFile: "ca.crt"}),
		f.SetUser("ci", kubeconfig.User{Exec: kubeconfig.Exec{Command: "login", Args: []string{"--team", "007"}}}),
		f.SetContext("lab", kubeconfig.Context{Cluster: "lab"}),
		f.Use("lab"),
	)
	if err != nil {
		log.Fatal(err)
	}
	data, err := f.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", data)
	// Output:
	// apiVersion: v1
	// clusters:
	// - cluster:
	//     certificate-authority: ca.crt
	//     server: "https://[2001:db8::1]:6443"
	//   name: lab
	// contexts:
	// - context:
	//     cluster: lab
	//     user: ci
	//   name: lab
	// current-context: lab
	// kind: Config
	// users:
	// - name: ci
	//   user:
	//     exec:
	//       apiVersion: client.authentication.k8s.io/v1
	//       args:
	//       - "--team"
	//       - "007"
	//       command: login
	//       interactiveMode: IfAvailable
}

// An upgrade has left a context with a user that does not exist. Setting the
// context again finds the one that the file has for that cluster.
func ExampleFile_SetContext() {
	f, err := kubeconfig.Parse([]byte(`
clusters:
- {name: master, cluster: {server: "https://master-1"}}
users:
- {name: admin/master-1:443, user: {token: s3cret}}
contexts:
- {name: infra, context: {cluster: master, user: admin/master-1:443}}
- {name: default, context: {cluster: master, user: admin/lb-1:443}}
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Check()[0].Message)

	if err := f.SetContext("default", kubeconfig.Context{Cluster: "master"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Changes()[0])
	// Output:
	// there is no user "admin/lb-1:443", so clients ask for a password or go anonymous
	// ~ contexts[default].context.user: admin/lb-1:443 -> admin/master-1:443
}

// kubeadm gives every cluster's entries the same names.
func ExampleFile_Merge() {
	const adminConf = `
clusters: [{name: kubernetes, cluster: {server: "https://%s"}}]
users: [{name: admin, user: {token: token-for-%[1]s}}]
contexts: [{name: admin@kubernetes, context: {cluster: kubernetes, user: admin}}]
`
	all := kubeconfig.New()
	for _, host := range []string{"east", "west"} {
		f, err := kubeconfig.Parse(fmt.Appendf(nil, adminConf, host))
		if err != nil {
			log.Fatal(err)
		}
		contexts, err := all.Merge(f, kubeconfig.RenameClash)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(host, "is", contexts["admin@kubernetes"])
	}
	// Output:
	// east is admin@kubernetes
	// west is admin@kubernetes-2
}

// A tenant's kubeconfig cannot have an operator send it the operator's own token.
func ExampleFile_Pin() {
	data := []byte(`
clusters: [{name: tenant, cluster: {server: "https://tenant.example"}}]
users: [{name: admin, user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}}]
contexts: [{name: admin, context: {cluster: tenant, user: admin}}]
`)
	f, err := kubeconfig.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	_, err = f.Pin("admin")
	fmt.Println(errors.Is(err, kubeconfig.ErrLocalFile))
	// Output: true
}

func ExampleEditList() {
	ctx := context.Background()
	paths := kubeconfig.SplitList(os.Getenv("KUBECONFIG"))
	changes, err := kubeconfig.EditList(ctx, paths, func(f *kubeconfig.File) error {
		return f.PruneCluster("kind-test")
	})
	fmt.Println(changes, err)
}

func ExampleOpenShiftNames() {
	names, err := kubeconfig.OpenShiftNames("https://api.example.com:6443", "system:admin", "default")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names.User)
	fmt.Println(names.Context)
	// Output:
	// system:admin/api-example-com:6443
	// default/api-example-com:6443/system:admin
}
