package kubeconfig_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/kubeconfig"
)

// These files name real hosts and plugins, so they are only parsed and edited.
func TestFilesThatOthersWrote(t *testing.T) {
	dir := rig.Public(t, "kubeconfig")
	for _, file := range must(os.ReadDir(dir)) {
		t.Run(file.Name(), func(t *testing.T) {
			path := filepath.Join(dir, file.Name())
			want := must(clientcmd.Load(must(os.ReadFile(path))))
			f := must(kubeconfig.Load(path))
			// clientcmd leaves it to the client to find that it lacks a provider.
			isError := func(p safecfg.Problem) bool {
				return p.Severity == safecfg.Error && p.Code != kubeconfig.ErrUnsupportedAuth
			}
			if slices.ContainsFunc(f.Check(), isError) && clientcmd.Validate(*want) == nil {
				t.Errorf("clientcmd accepts the file, but Check finds %v", f.Check())
			}

			current := want.Contexts[want.CurrentContext]
			err := errors.Join(
				f.SetCluster("N", kubeconfig.Cluster{Server: "https://[2001:db8::1]:6443"}),
				f.RenameUser(current.AuthInfo, "007"),
				f.SetContext("on", kubeconfig.Context{Cluster: "N", User: "007", Namespace: "1e3"}),
				f.Use("on"),
			)
			if err != nil {
				t.Fatal(err)
			}
			want.Clusters["N"] = &api.Cluster{Server: "https://[2001:db8::1]:6443"}
			want.AuthInfos["007"] = want.AuthInfos[current.AuthInfo]
			delete(want.AuthInfos, current.AuthInfo)
			current.AuthInfo = "007"
			want.Contexts["on"], want.CurrentContext = &api.Context{Cluster: "N", AuthInfo: "007", Namespace: "1e3"}, "on"
			if diff := cmp.Diff(want, must(clientcmd.Load(must(f.Bytes()))), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
