package kubeconfig_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/safecfg/safecfg/kubeconfig"
)

func entries(t tester, f *kubeconfig.File) []string {
	config := loaded(t, f)
	return slices.Concat(slices.Sorted(maps.Keys(config.Clusters)), slices.Sorted(maps.Keys(config.AuthInfos)), slices.Sorted(maps.Keys(config.Contexts)))
}

func sharedUser() *kubeconfig.File {
	return parse(text(
		cluster("c", "https://c", nil), cluster("d", "https://d", nil), user("u", "token: t"), user("spare", "token: s"),
		pair("a", "c", "u"), pair("b", "d", "u"),
	) + "current-context: a\n")
}

func TestDelete(t *testing.T) {
	f := sharedUser()
	fails(t, f.DeleteUser("u"), kubeconfig.ErrInUse, `"a", "b"`)
	fails(t, f.DeleteCluster("c"), kubeconfig.ErrInUse, `"a"`)
	ok(t, f.DeleteUser("absent"), f.DeleteContext("absent"), f.PruneContext("absent"))
	unchanged(t, f)
	ok(t, f.DeleteContext("a"))
	equal(t, entries(t, f), []string{"c", "d", "spare", "u", "b"})
	equal(t, loaded(t, f).CurrentContext, "")
	ok(t, f.DeleteCluster("c"), f.DeleteUser("spare"))
	equal(t, entries(t, f), []string{"d", "u", "b"})
}

func TestPruneRemovesOnlyWhatNothingUses(t *testing.T) {
	f := sharedUser()
	ok(t, f.PruneContext("b"))
	equal(t, entries(t, f), []string{"c", "spare", "u", "a"})
	equal(t, loaded(t, f).CurrentContext, "a")
	ok(t, f.PruneContext("a"))
	equal(t, entries(t, f), []string{"spare"})

	f = sharedUser()
	ok(t, f.DeleteContext("b"), f.Prune())
	equal(t, entries(t, f), []string{"c", "u", "a"})
}

func TestPruneSparesWhatADanglingContextMayNeed(t *testing.T) {
	f := build(cluster("c", "https://c", nil), user("u/c", "token: t"), pair("x", "c", "u/lb"))
	fails(t, f.Prune(), kubeconfig.ErrDangling)
	unchanged(t, f)
}

func TestDeleteRemovesTheLastDuplicate(t *testing.T) {
	f := build(cluster("c", "https://c", nil), user("u", "token: first"), user("u", "token: last"), pair("x", "c", "u"))
	ok(t, f.DeleteUser("u"))
	equal(t, wiring(loaded(t, f)), map[string]string{"x": "https://c first"})
}

func TestAPrunedClusterCanBeMadeAgain(t *testing.T) {
	f := stock("old", user("mine", "token: m"), pair("mine", "k", "mine"),
		cluster("other", "https://other", nil), user("shared", "token: s"), pair("here", "k", "shared"), pair("there", "other", "shared"))
	fails(t, second(f.Merge(stock("new"), kubeconfig.RefuseClash)), kubeconfig.ErrClash)
	ok(t, f.PruneCluster("k"), f.PruneCluster("absent"))
	equal(t, entries(t, f), []string{"other", "shared", "there"})
	equal(t, loaded(t, f).CurrentContext, "")
	must(f.Merge(stock("new"), kubeconfig.RefuseClash))
	equal(t, wiring(loaded(t, f)), map[string]string{"admin@k": "https://new new", "there": "https://other s"})
}
