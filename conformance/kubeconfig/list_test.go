package kubeconfig_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/kubeconfig"
)

var lists = flag.Uint64("lists", 40, "how many seeded lists to edit")

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomList writes files that share some names, with equal or different entries, and
// whose contexts refer to entries of any file. It adds empty and missing elements.
func randomList(t *testing.T, r *rand.Rand) (list, files []string) {
	dir, names := t.TempDir(), []string{"a", "b", "c", "d", "N", "007"}
	configs := []*api.Config{api.NewConfig(), api.NewConfig(), api.NewConfig(), api.NewConfig()}[r.IntN(3):]
	for _, name := range names {
		for range pick(r, 1, 1, 1, 2) {
			variant := pick(r, name, name, name+"-other")
			pick(r, configs...).Clusters[name] = &api.Cluster{Server: "https://" + variant + ".example"}
			pick(r, configs...).AuthInfos[name] = &api.AuthInfo{Token: variant}
			pick(r, configs...).Contexts[name] = &api.Context{Cluster: pick(r, names...), AuthInfo: pick(r, names...)}
		}
	}
	for i, config := range configs {
		config.CurrentContext = pick(r, "", pick(r, names...))
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(path, append([]byte("# A comment that clientcmd would drop.\n"), must(clientcmd.Write(*config))...), 0o600); err != nil {
			t.Fatal(err)
		}
		list, files = append(list, pick(r, "", filepath.Join(dir, "missing", "config")), path), append(files, path)
	}
	return list, files
}

// randomEdit returns one edit, for a File and for clientcmd's model.
func randomEdit(r *rand.Rand, m *api.Config) (ours func(*kubeconfig.File) error, theirs func()) {
	context, cluster, user := pick(r, slices.Sorted(maps.Keys(m.Contexts))...), pick(r, slices.Sorted(maps.Keys(m.Clusters))...), pick(r, slices.Sorted(maps.Keys(m.AuthInfos))...)
	fresh := fmt.Sprint("n", r.Uint32())
	remove := func(name string) {
		if delete(m.Contexts, name); m.CurrentContext == name {
			m.CurrentContext = ""
		}
	}
	switch r.IntN(7) {
	case 0:
		return func(f *kubeconfig.File) error { return f.Use(context) }, func() { m.CurrentContext = context }
	case 1:
		name := pick(r, cluster, fresh)
		return func(f *kubeconfig.File) error {
				return f.SetCluster(name, kubeconfig.Cluster{Server: "https://" + fresh})
			},
			func() { m.Clusters[name] = &api.Cluster{Server: "https://" + fresh} }
	case 2:
		name := pick(r, user, fresh)
		return func(f *kubeconfig.File) error { return f.SetUser(name, kubeconfig.User{Token: fresh}) }, func() { m.AuthInfos[name] = &api.AuthInfo{Token: fresh} }
	case 3:
		return func(f *kubeconfig.File) error { return f.RenameUser(user, fresh) }, func() {
			m.AuthInfos[fresh] = m.AuthInfos[user]
			delete(m.AuthInfos, user)
			for _, c := range m.Contexts {
				if c.AuthInfo == user {
					c.AuthInfo = fresh
				}
			}
		}
	case 4:
		if len(m.Contexts) > 1 {
			return func(f *kubeconfig.File) error { return f.DeleteContext(context) }, func() { remove(context) }
		}
	}
	name := pick(r, context, fresh)
	return func(f *kubeconfig.File) error {
			return f.SetContext(name, kubeconfig.Context{Cluster: cluster, User: user, Namespace: fresh})
		}, func() {
			m.Contexts[name] = &api.Context{Cluster: cluster, AuthInfo: user, Namespace: fresh}
		}
}

func TestKubectlSeesTheEditsOfAList(t *testing.T) {
	kubectl, made, refused := rig.Program(t, "kubectl", ""), 0, 0
	options := cmp.Options{cmpopts.EquateEmpty(), cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".LocationOfOrigin" }, cmp.Ignore())}
	for seed := range *lists {
		r := rand.New(rand.NewPCG(seed, 0))
		list, files := randomList(t, r)
		model := must((&clientcmd.ClientConfigLoadingRules{Precedence: list}).Load())
		for range 12 {
			before := map[string][]byte{}
			for _, path := range files {
				before[path] = must(os.ReadFile(path))
			}
			ours, theirs := randomEdit(r, model)
			switch _, err := kubeconfig.EditList(t.Context(), list, ours); {
			case err == nil:
				theirs()
				made++
			case errors.Is(err, kubeconfig.ErrShadowed): // it would have put a hidden entry in force
				refused++
			default:
				t.Fatalf("seed %d: %v", seed, err)
			}
			for path, old := range before {
				now := must(os.ReadFile(path))
				if same := cmp.Equal(must(clientcmd.Load(old)), must(clientcmd.Load(now)), options); same != bytes.Equal(old, now) || now[0] != '#' {
					t.Fatalf("seed %d: %s was rewritten:\n%s", seed, path, now)
				}
			}
		}
		view := exec.Command(kubectl, "config", "view", "--raw")
		view.Env = append(os.Environ(), "KUBECONFIG="+strings.Join(list, ":"))
		if diff := cmp.Diff(model, must(clientcmd.Load([]byte(run(t, view)))), options); diff != "" {
			t.Fatalf("seed %d: -model +kubectl:\n%s", seed, diff)
		}
		if left := must(os.ReadDir(filepath.Dir(files[0]))); len(left) != len(files) {
			t.Fatalf("seed %d: the directory holds %v", seed, left)
		}
	}
	if t.Logf("%d edits were made, and %d refused", made, refused); refused > made/10 {
		t.Error("too many edits were refused")
	}
}

// kubectl reads a file before it locks it, so only the lock itself can be tested.
func TestAListIsLockedAgainstKubectl(t *testing.T) {
	list, _ := randomList(t, rand.New(rand.NewPCG(1, 0)))
	list = slices.DeleteFunc(list, func(path string) bool { return path == "" || strings.Contains(path, "missing") })
	must(kubeconfig.EditList(t.Context(), list, func(*kubeconfig.File) error {
		out, err := exec.Command(rig.Program(t, "kubectl", ""), "config", "set-cluster", "x", "--kubeconfig", list[len(list)-1]).CombinedOutput()
		if err == nil || !strings.Contains(string(out), ".lock") {
			t.Errorf("kubectl wrote to a locked list: %s", out)
		}
		return nil
	}))
}
