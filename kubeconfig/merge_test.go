package kubeconfig_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

// stock has the same names for every cluster, as kubeadm's admin.conf does.
func stock(id string, more ...line) *kubeconfig.File {
	return parse(text(append(more, cluster("k", "https://"+id, nil), user("admin", "token: "+id), pair("admin@k", "k", "admin"))...) +
		"current-context: admin@k\n")
}

func TestMergeRefusesAClashByDefault(t *testing.T) {
	var byDefault kubeconfig.OnClash
	f := stock("a")
	_, err := f.Merge(stock("b"), byDefault)
	fails(t, err, kubeconfig.ErrClash, "clusters[k]", "users[admin]")
	unchanged(t, f)
	_, err = f.Merge(stock("b"), 9)
	fails(t, err, safecfg.ErrInvalidValue)
}

func TestMergeRenames(t *testing.T) {
	f := kubeconfig.New()
	for _, step := range [][2]string{{"a", "admin@k"}, {"b", "admin@k-2"}, {"c", "admin@k-3"}, {"b", "admin@k-2"}} {
		equal(t, must(f.Merge(stock(step[0]), kubeconfig.RenameClash)), map[string]string{"admin@k": step[1]})
	}
	config := loaded(t, f)
	equal(t, wiring(config), map[string]string{"admin@k": "https://a a", "admin@k-2": "https://b b", "admin@k-3": "https://c c"})
	equal(t, config.CurrentContext, "admin@k")

	again := parse(written(t, f))
	must(again.Merge(stock("c"), kubeconfig.RenameClash))
	must(again.Merge(again, kubeconfig.RefuseClash))
	unchanged(t, again)
}

func TestMergeDoesNotRenameOntoAnIncomingName(t *testing.T) {
	f := stock("a")
	must(f.Merge(stock("b", user("admin-2", "token: second"), pair("x", "k", "admin-2")), kubeconfig.RenameClash))
	equal(t, wiring(loaded(t, f)), map[string]string{"admin@k": "https://a a", "admin@k-2": "https://b b", "x": "https://b second"})
}

func TestMergeReplaces(t *testing.T) {
	f := stock("a")
	must(f.Merge(stock("b"), kubeconfig.ReplaceClash))
	equal(t, wiring(loaded(t, f)), map[string]string{"admin@k": "https://b b"})

	f = stock("a", pair("second", "k", "admin"))
	must(f.Merge(build(cluster("k", "https://a", nil), user("admin", "token: fresh"), pair("admin@k", "k", "admin")), kubeconfig.ReplaceClash))
	equal(t, wiring(loaded(t, f)), map[string]string{"admin@k": "https://a fresh", "second": "https://a fresh"})
}

func TestMergeNeverCrossWires(t *testing.T) {
	mine := cluster("mine", "https://mine", nil)
	tests := []struct {
		rule    string
		file    *kubeconfig.File
		onClash kubeconfig.OnClash
	}{
		{"a replaced cluster would get my token", stock("a", user("me", "token: me"), pair("x", "k", "me")), kubeconfig.ReplaceClash},
		{"my cluster would get a replaced token", stock("a", mine, pair("x", "mine", "admin")), kubeconfig.ReplaceClash},
		{"a dangling user would be captured", build(mine, pair("x", "mine", "admin")), kubeconfig.RefuseClash},
		{"a dangling cluster would be captured", build(user("me", "token: me"), pair("x", "k", "me")), kubeconfig.RefuseClash},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			_, err := test.file.Merge(stock("b"), test.onClash)
			fails(t, err, kubeconfig.ErrCrossWired, "contexts[x]")
			unchanged(t, test.file)

			before := wiring(loaded(t, test.file))["x"]
			must(test.file.Merge(stock("b"), kubeconfig.RenameClash))
			equal(t, wiring(loaded(t, test.file))["x"], before)
		})
	}
	_, err := stock("a").Merge(build(mine, pair("x", "mine", "admin")), kubeconfig.RenameClash)
	fails(t, err, kubeconfig.ErrDangling)
	_, err = build(user("", "token: t")).Merge(build(mine, pair("x", "mine", "")), kubeconfig.RenameClash)
	fails(t, err, kubeconfig.ErrCrossWired)
}

func TestMergeSharesWhatKubectlRewrote(t *testing.T) {
	plugin := func(args string) *kubeconfig.File {
		return build(user("u", "unknown: 1, exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: login, args: "+args+"}"))
	}
	f := parse(string(must(clientcmd.Write(*loaded(t, plugin("[a]"))))))
	must(f.Merge(plugin("[a]"), kubeconfig.RefuseClash))
	unchanged(t, f)
	_, err := f.Merge(plugin(`[a, ""]`), kubeconfig.RefuseClash)
	fails(t, err, kubeconfig.ErrClash)
}

func TestMergeKeepsRelativePathsRight(t *testing.T) {
	here, there := t.TempDir(), t.TempDir()
	plugin := "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: "
	data := text(user("u", "tokenFile: token"), user("local", plugin+filepath.Join("bin", "login")+"}"), user("global", plugin+"login}"))
	f := must(kubeconfig.Load(save(t, here, "config", data)))

	must(f.Merge(must(kubeconfig.Load(save(t, here, "beside", data))), kubeconfig.RefuseClash))
	f.Allow(kubeconfig.ErrLocalFile, kubeconfig.ErrPlugin)
	_, err := f.Merge(parse(data), kubeconfig.RenameClash)
	fails(t, err, "unreadable-file", "relative", "5:33: users[u]")
	unchanged(t, f)

	other := must(kubeconfig.Load(save(t, there, "config", data)))
	must(f.Merge(other, kubeconfig.RenameClash))
	must(f.Merge(other, kubeconfig.RenameClash))
	equal(t, entries(t, f), []string{"global", "local", "local-2", "u", "u-2"})
	users := loaded(t, f).AuthInfos
	equal(t, []string{users["u"].TokenFile, users["u-2"].TokenFile, users["local-2"].Exec.Command},
		[]string{"token", filepath.Join(there, "token"), filepath.Join(there, "bin", "login")})
	unchanged(t, other)
}

// Whatever the names and the policy, every context ends with a server and a token
// that one of the two files paired, or as it was.
func TestRandomMergesKeepEachTokenWithItsServer(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	random := func(mayDangle bool) *kubeconfig.File {
		names := []string{"a", "a-2", "b"}[r.IntN(3):]
		var lines []line
		for _, name := range names {
			if !mayDangle || r.IntN(4) > 0 {
				lines = append(lines, cluster(name, "https://"+pick(r, "east", "west"), nil))
			}
			if !mayDangle || r.IntN(4) > 0 {
				lines = append(lines, user(name, "token: "+pick(r, "p", "q", "r")))
			}
			if r.IntN(3) > 0 {
				lines = append(lines, pair(name, pick(r, names...), pick(r, names...)))
			}
		}
		return build(lines...)
	}
	merged := map[kubeconfig.OnClash]int{}
	for range 600 {
		f, other, onClash := random(true), random(false), pick(r, kubeconfig.RefuseClash, kubeconfig.RenameClash, kubeconfig.ReplaceClash)
		ours, theirs := wiring(loaded(t, f)), wiring(loaded(t, other))
		contexts, err := f.Merge(other, onClash)
		if onClash != kubeconfig.RenameClash && (errors.Is(err, kubeconfig.ErrClash) || errors.Is(err, kubeconfig.ErrCrossWired)) {
			unchanged(t, f)
			continue
		}
		ok(t, err)
		merged[onClash]++
		result := written(t, f)
		now := wiring(loaded(t, f))
		for name, wire := range theirs {
			equal(t, now[contexts[name]], wire)
		}
		for name, wire := range ours {
			if now[name] != wire && (onClash == kubeconfig.RenameClash || !slices.Contains(slices.Collect(maps.Values(theirs)), now[name])) {
				t.Fatalf("context %s went from %q to %q:\n%s", name, wire, now[name], f.Diff())
			}
		}
		equal(t, must(f.Merge(other, onClash)), contexts)
		equal(t, written(t, f), result)
	}
	equal(t, len(merged), 3)
}
