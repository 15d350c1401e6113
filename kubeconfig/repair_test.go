package kubeconfig_test

import (
	"strings"
	"testing"

	"github.com/safecfg/safecfg/kubeconfig"
)

func TestRepair(t *testing.T) {
	f := parse(`current-context: gone
clusters:
- {name: N, cluster: {server: "https://n"}}
- {name: N, cluster: {server: "https://n"}}
users:
- {name: ann/n, user: {token: 0123}}
contexts:
- {name: works, context: {cluster: N, user: ann/n}}
- {name: restored, context: {cluster: N, user: ann/lb}}
- {name: hopeless, context: {cluster: N, user: bob}}
`)
	ok(t, f.Repair())
	equal(t, wiring(loaded(t, f)), map[string]string{"works": "https://n 0123", "restored": "https://n 0123", "hopeless": "dangling"})
	equal(t, checked(f), []string{"9 error dangling-reference contexts[hopeless].context.user"})

	f = parse(written(t, f))
	ok(t, f.Repair())
	unchanged(t, f)
}

func TestRepairLeavesAFileThatOnlyChoosesAContext(t *testing.T) {
	for _, data := range []string{"", text(user("u", "token: t")), text(user("u", "token: t"), pair("dev", "elsewhere", "u"))} {
		f := parse(data + "current-context: prod\n")
		ok(t, f.Repair())
		unchanged(t, f)
	}
}

func TestRepairOfAListKeepsACurrentContextThatAnotherFileHolds(t *testing.T) {
	first := strings.Replace(site("east", "east"), "current-context: east", "current-context: west", 1)
	f := must(kubeconfig.LoadList(saveList(t, first, site("west", "west"))...))
	ok(t, f.Repair())
	unchanged(t, f)
}
