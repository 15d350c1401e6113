// Oidc changes the API server's OIDC settings in its manifest and in the kubeadm
// configuration together, so that they hold now and after the next upgrade.
//
//	go run ./examples/oidc                     # on a copy of a sample node
//	go run ./examples/oidc -root / -issuer https://dex.example -client-id kubernetes -write
//
// With -root it shows the diffs, and writes only with -write. An upgrade reads the
// ConfigMap kubeadm-config, so on a real cluster follow it with kubeadm init phase
// upload-config kubeadm --config /etc/kubernetes/kubeadm.yaml.
package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

const (
	manifestPath = "etc/kubernetes/manifests/kube-apiserver.yaml"
	configPath   = "etc/kubernetes/kubeadm.yaml"
)

//go:embed node
var sample embed.FS

func main() {
	var oidc manifest.OIDC
	flag.StringVar(&oidc.IssuerURL, "issuer", "", "the provider's https `URL`")
	flag.StringVar(&oidc.ClientID, "client-id", "kubernetes", "the `ID` that tokens are issued for")
	flag.StringVar(&oidc.CAFile, "ca-file", "", "the provider's CA `file` on the node")
	flag.StringVar(&oidc.UsernameClaim, "username-claim", "email", "the `claim` that names the user")
	flag.StringVar(&oidc.GroupsClaim, "groups-claim", "groups", "the `claim` that lists the user's groups")
	root := flag.String("root", "", "a real node's root `directory`")
	write := flag.Bool("write", false, "with -root, write the files")
	flag.Parse()

	var err error
	if *root == "" {
		err = demonstrate(context.Background(), os.Stdout, oidc)
	} else {
		err = configure(context.Background(), os.Stdout, *root, oidc, *write)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// demonstrate configures a copy of the sample node, twice.
func demonstrate(ctx context.Context, out io.Writer, oidc manifest.OIDC) (err error) {
	if oidc.IssuerURL == "" {
		oidc.IssuerURL, oidc.CAFile = "https://dex.example", "/etc/dex/ca.crt"
	}
	dir, err := os.MkdirTemp("", "oidc")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, sample); err != nil {
		return err
	}
	if err := configure(ctx, out, filepath.Join(dir, "node"), oidc, true); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nOnce more:")
	return configure(ctx, out, filepath.Join(dir, "node"), oidc, true)
}

// configure gives the node under root the settings, or only shows what that takes.
func configure(ctx context.Context, out io.Writer, root string, oidc manifest.OIDC, write bool) error {
	podFile, configFile := filepath.Join(root, manifestPath), filepath.Join(root, configPath)
	editPod := func(f *manifest.File) error { return f.SetOIDC(oidc) }
	editConfig := func(f *kubeadm.File) error { return f.APIServer().SetOIDC(oidc) }

	// Try both edits in memory first, so that neither file changes if one is refused.
	pod, podErr := manifest.Load(podFile)
	config, configErr := kubeadm.Load(configFile)
	if err := errors.Join(podErr, configErr); err != nil {
		return err
	}
	if err := errors.Join(editPod(pod), editConfig(config)); err != nil {
		return err
	}
	_, podErr = pod.Bytes()
	_, configErr = config.Bytes()
	drift, err := config.UpgradeChanges(pod)
	if err := errors.Join(podErr, configErr, err); err != nil {
		return err
	}
	fmt.Fprint(out, cmp.Or(config.Diff()+pod.Diff(), "Nothing to change.\n"))
	for _, change := range drift {
		fmt.Fprintln(out, "The next upgrade would also do this:", change)
	}
	if !write {
		return nil
	}

	// The manifest goes last, as writing it restarts the API server.
	if _, err := kubeadm.Edit(ctx, configFile, editConfig); err != nil {
		return err
	}
	_, err = manifest.Edit(ctx, podFile, editPod)
	return err
}
