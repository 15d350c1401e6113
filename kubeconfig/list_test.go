package kubeconfig_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

// saveList writes each file into a directory of its own.
func saveList(t *testing.T, files ...string) (paths []string) {
	dir := t.TempDir()
	for i, data := range files {
		paths = append(paths, save(t, dir, fmt.Sprint(i, "/config"), data))
	}
	return paths
}

func contents(paths []string) (files []string) {
	for _, path := range paths {
		files = append(files, string(must(os.ReadFile(path))))
	}
	return files
}

// merged returns the list as clientcmd reads it.
func merged(paths []string) *api.Config {
	return must((&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load())
}

func configDiff(want, got *api.Config) string {
	isOrigin := func(p cmp.Path) bool { return p.Last().String() == ".LocationOfOrigin" }
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.FilterPath(isOrigin, cmp.Ignore()))
}

func editList(t *testing.T, paths []string, edit func(*kubeconfig.File) error) error {
	return second(kubeconfig.EditList(t.Context(), paths, edit))
}

// site has the same names for its cluster and user as every other site.
func site(name, clusterName string) string {
	return text(cluster(clusterName, "https://"+name, nil), user("admin", "token: "+name), pair(name, clusterName, "admin")) + "current-context: " + name + "\n"
}

func TestAListReadsAsClientcmdReadsIt(t *testing.T) {
	paths := saveList(t, "",
		text(clusterWith("c", "server: https://first, certificate-authority: ca.crt"), pair("x", "c", "u"))+"current-context: x\n",
		text(cluster("c", "https://second", nil), user("u", "tokenFile: token"), pair("z", "c", "u"))+"current-context: z\n")
	paths = append([]string{"", os.DevNull, filepath.Join(t.TempDir(), "missing", "config")}, append(paths, paths[1])...)
	f := must(kubeconfig.LoadList(paths...))
	equal(t, configDiff(merged(paths), must(f.Config())), "")
	equal(t, configDiff(merged(paths), loaded(t, f)), "")
	equal(t, checked(f), []string{
		"4 warning unreadable-file clusters[c].cluster.certificate-authority",
		"4 warning shadowed clusters[c]", "6 warning unreadable-file users[u].user.tokenFile",
	})
	equal(t, f.Check()[1].File, paths[5])
}

func TestAListNeedsAFile(t *testing.T) {
	fails(t, second(kubeconfig.LoadList()), safecfg.ErrInvalidValue)
	fails(t, second(kubeconfig.LoadList("", "")), safecfg.ErrInvalidValue)
	equal(t, errors.Is(second(kubeconfig.LoadList(filepath.Join(t.TempDir(), "missing"), "")), fs.ErrNotExist), true)
}

func TestAListHasLimits(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for i := range 1001 {
		paths = append(paths, save(t, dir, fmt.Sprint(i), ""))
	}
	must(kubeconfig.LoadList(paths[:1000]...))
	fails(t, second(kubeconfig.LoadList(paths...)), safecfg.ErrLimit)
	ok(t, os.Truncate(paths[0], 65<<20), os.Truncate(paths[1], 65<<20))
	fails(t, editList(t, paths[:2], (*kubeconfig.File).Repair), safecfg.ErrLimit)
}

func TestEditDoesNotTakeAListForANewFile(t *testing.T) {
	list := strings.Join(saveList(t, "", ""), string(filepath.ListSeparator))
	fails(t, second(kubeconfig.Edit(t.Context(), list, (*kubeconfig.File).Repair)), safecfg.ErrInvalidValue, "EditList")
}

func TestAListSendsNoTokenToAnotherServer(t *testing.T) {
	c, u := cluster("west", "https://west", nil), user("admin", "token: west")
	tests := []struct{ rule, first, want string }{
		{"another cluster's user", site("east", "east"), ""},
		{"another user's cluster", text(cluster("west", "https://east", nil), user("e", "token: e"), pair("east", "west", "e")), ""},
		{"a user that only overrides", text(user("admin", "token: mine")), "https://west mine"},
		{"a cluster that only overrides", text(cluster("west", "https://tunnel", nil)), "https://tunnel west"},
		{"a newer token for the same cluster", text(c, user("admin", "token: new"), pair("mine", "west", "admin")), "https://west new"},
		{"an equal user", text(cluster("east", "https://east", nil), u, pair("east", "east", "admin")), "https://west west"},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			f := must(kubeconfig.LoadList(saveList(t, test.first, site("west", "west"))...))
			equal(t, strings.Contains(fmt.Sprint(checked(f)), "cross-wired"), test.want == "")
			target, err := f.Pin("west")
			if test.want == "" {
				fails(t, err, kubeconfig.ErrCrossWired)
				fails(t, second(f.Extract("west")), kubeconfig.ErrCrossWired)
				fails(t, second(kubeconfig.New().Merge(f, kubeconfig.RenameClash)), kubeconfig.ErrCrossWired)
				return
			}
			ok(t, err)
			config := must(target.RESTConfig())
			equal(t, config.Host+" "+config.BearerToken, test.want)
		})
	}
	f := must(kubeconfig.LoadList(saveList(t, site("east", "east"), site("west", "west"))...))
	fails(t, f.SetContext("new", kubeconfig.Context{Cluster: "west"}), kubeconfig.ErrNoUser)

	// A user that was the same in both files stops being west's when it changes.
	f = must(kubeconfig.LoadList(saveList(t, text(cluster("east", "https://east", nil), u, pair("east", "east", "admin")), site("west", "west"))...))
	ok(t, f.SetContext("new", kubeconfig.Context{Cluster: "west"}), f.DeleteContext("new"), f.SetUser("admin", kubeconfig.User{Token: "east"}))
	fails(t, f.SetContext("new", kubeconfig.Context{Cluster: "west"}), kubeconfig.ErrNoUser)
}

func TestNoEditPutsAHiddenEntryInForce(t *testing.T) {
	paths := saveList(t, site("east", "k"), site("west", "k"))
	before := contents(paths)
	rename := func(f *kubeconfig.File) error { return f.RenameUser("admin", "root") }
	fails(t, editList(t, paths, rename), kubeconfig.ErrShadowed, paths[0], paths[1])
	fails(t, editList(t, paths, func(f *kubeconfig.File) error { return f.PruneCluster("k") }), kubeconfig.ErrShadowed)
	equal(t, contents(paths), before)

	ok(t, editList(t, paths, func(f *kubeconfig.File) error { return f.DeleteContext("east") }))
	equal(t, merged(paths).CurrentContext, "")

	ok(t, editList(t, paths, func(f *kubeconfig.File) error {
		f.Allow(kubeconfig.ErrShadowed)
		defer func() { equal(t, f.Warnings()[0].Code, kubeconfig.ErrShadowed) }()
		return rename(f)
	}))
	equal(t, slices.Sorted(maps.Keys(merged(paths).AuthInfos)), []string{"admin", "root"})
}

func TestAVerbThatFailsHalfWayLeavesNoTrace(t *testing.T) {
	f := must(kubeconfig.LoadList(saveList(t, site("east", "k"), site("west", "k"))...))
	fails(t, f.PruneCluster("k"), kubeconfig.ErrShadowed) // once both contexts have gone
	unchanged(t, f)
	f.Allow(kubeconfig.ErrShadowed)
	fails(t, f.DeleteUser("admin"), kubeconfig.ErrInUse, `"east", "west"`)
	ok(t, f.Use("west"))
	equal(t, f.Warnings(), nil)
}

func TestAVerbThatFailsInALaterFileTakesBackItsEditsOfEarlierOnes(t *testing.T) {
	f := must(kubeconfig.LoadList(saveList(t, "current-context: west\n", site("west", "k"), "current-context: &name west\nnote: *name\n")...))
	equal(t, f.RenameContext("west", "east") != nil, true)
	unchanged(t, f)
	ok(t, f.RenameUser("admin", "root"))
	equal(t, len(f.Changes()) > 0, true)
}

func TestEachFilesCurrentContextFollowsRenames(t *testing.T) {
	paths := saveList(t, site("east", "east"), text(pair("west", "east", "admin"))+"current-context: west\n")
	ok(t, editList(t, paths, func(f *kubeconfig.File) error {
		return errors.Join(f.Use("west"), f.RenameContext("east", "old"), f.RenameContext("west", "next"), f.RenameContext("next", "last"))
	}))
	equal(t, []string{merged(paths).CurrentContext, merged(paths[1:]).CurrentContext}, []string{"last", "last"})
}

func TestPruningLeavesNoTokenForAnotherServer(t *testing.T) {
	for _, prune := range []func(*kubeconfig.File, string) error{(*kubeconfig.File).PruneCluster, (*kubeconfig.File).PruneContext} {
		paths := saveList(t, site("east", "east"), site("west", "west"))
		ok(t, editList(t, paths, func(f *kubeconfig.File) error { return prune(f, "east") }))
		equal(t, wiring(merged(paths)), map[string]string{"west": "https://west west"})

		// A context whose own file has no such user means this one.
		paths = saveList(t, site("east", "east"), text(pair("mine", "west", "admin"), cluster("west", "https://west", nil)))
		ok(t, editList(t, paths, func(f *kubeconfig.File) error { return prune(f, "east") }))
		equal(t, wiring(merged(paths)), map[string]string{"mine": "https://west east"})
	}
}

func TestAListIsWrittenWholeOrNotAtAll(t *testing.T) {
	paths := saveList(t, text(pair("mine", "k", "admin")), site("west", "k"))
	if err := os.Link(paths[0], paths[0]+".link"); err != nil || filepath.Separator != '/' {
		t.Skip("no hard link is there to be refused")
	}
	before := contents(paths)
	fails(t, editList(t, paths, func(f *kubeconfig.File) error { return f.RenameCluster("k", "west") }), safecfg.ErrNotRegular)
	equal(t, contents(paths), before)
	equal(t, len(must(os.ReadDir(filepath.Dir(paths[1])))), 1)
}

func TestAListMayHaveAReadOnlyDirectory(t *testing.T) {
	paths := saveList(t, "", site("west", "k"))
	ok(t, os.Chmod(filepath.Dir(paths[1]), 0o500))
	defer func() { ok(t, os.Chmod(filepath.Dir(paths[1]), 0o700)) }()
	ok(t, editList(t, paths, func(f *kubeconfig.File) error { return f.SetContext("mine", kubeconfig.Context{Cluster: "k"}) }))
	equal(t, wiring(merged(paths))["mine"], "https://west west")
}

func TestRandomEditsOfAListAgreeWithClientcmd(t *testing.T) {
	cas := []*keyPair{newCA(), newCA()}
	clients := []*keyPair{cas[0].issue("ann"), cas[0].issue("N"), cas[1].issue("ann")}
	for seed := range uint64(60) {
		m := &model{api.NewConfig(), rand.New(rand.NewPCG(seed, 1)), cas, clients}
		for range 60 {
			m.next()
		}
		files := []*api.Config{api.NewConfig(), api.NewConfig(), api.NewConfig()}
		for name, c := range sorted(m.Clusters) {
			pick(m.Rand, files...).Clusters[name] = c
		}
		for name, u := range sorted(m.AuthInfos) {
			pick(m.Rand, files...).AuthInfos[name] = u
		}
		for name, c := range sorted(m.Contexts) {
			pick(m.Rand, files...).Contexts[name] = c
		}
		pick(m.Rand, files...).CurrentContext = m.CurrentContext
		var texts []string
		for _, file := range files {
			texts = append(texts, string(must(clientcmd.Write(*file))))
		}
		paths := saveList(t, texts...)
		f := must(kubeconfig.LoadList(paths...))
		for range 40 {
			e := m.next()
			if err := e.call(f); (err == nil) != e.accepted {
				t.Fatalf("seed %d: %s gave %v, but the model's verdict is %t", seed, e.what, err, e.accepted)
			}
		}
		if diff := configDiff(m.Config, loaded(t, f)); diff != "" {
			t.Fatalf("seed %d: -model +list:\n%s", seed, diff)
		}
	}
}

func sorted[T any](entries map[string]T) func(func(string, T) bool) {
	return func(yield func(string, T) bool) {
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if !yield(name, entries[name]) {
				return
			}
		}
	}
}
