package kubeconfig_test

import "testing"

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
	for _, data := range []string{"current-context: prod\n", text(user("u", "token: t")) + "current-context: prod\n"} {
		f := parse(data)
		ok(t, f.Repair())
		unchanged(t, f)
	}
}
