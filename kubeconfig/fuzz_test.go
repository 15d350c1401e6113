package kubeconfig_test

import (
	"errors"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func fuzzedEdits() []func(file *kubeconfig.File, name string) error {
	return []func(file *kubeconfig.File, name string) error{
		func(file *kubeconfig.File, name string) error {
			return file.SetCluster(name, kubeconfig.Cluster{Server: "https://c"})
		},
		func(file *kubeconfig.File, name string) error { return file.SetUser("u", kubeconfig.User{Token: name}) },
		func(file *kubeconfig.File, name string) error {
			return file.SetContext(name, kubeconfig.Context{Cluster: "c"})
		},
		func(file *kubeconfig.File, name string) error { return file.RenameUser("u", name) },
		func(file *kubeconfig.File, _ string) error {
			return second(file.Merge(parse(tiny), kubeconfig.RenameClash))
		},
		func(file *kubeconfig.File, _ string) error {
			return second(parse(tiny).Merge(file, kubeconfig.ReplaceClash))
		},
		func(file *kubeconfig.File, name string) error { return second(file.Extract(name)) },
		func(file *kubeconfig.File, _ string) error { return file.Repair() },
		func(file *kubeconfig.File, _ string) error { return file.Prune() },
		(*kubeconfig.File).Use,
		(*kubeconfig.File).PruneContext,
		(*kubeconfig.File).PruneCluster,
		func(file *kubeconfig.File, name string) error { return second(file.Pin(name)) },
		func(file *kubeconfig.File, name string) error { return second(file.Expiry(name)) },
	}
}

// FuzzEdit holds that an edit never turns a file that clientcmd loads into one that
// it does not, and that one which fails changes nothing. An input gets one edit,
// which keeps the fuzzer quick; the model test has the sequences.
func FuzzEdit(f *testing.F) {
	edits := fuzzedEdits()
	for i := range uint8(len(edits)) {
		f.Add(handWritten, "N", i)
		f.Add(tiny, "a", i)
		f.Add(`{"clusters": null, "users": [null, {"name": "u"}]}`, "u", i)
		f.Add("users: [{name: &u u, user: &t {token: t}}, {name: v, user: {<<: *t}}]\ncontexts: [{name: a, context: {user: *u}}]\n", "v", i)
	}
	f.Fuzz(func(t *testing.T, data, name string, edit uint8) {
		file, err := kubeconfig.Parse([]byte(data))
		if err != nil {
			return
		}
		if edits[int(edit)%len(edits)](file, name) != nil {
			if diff := file.Diff(); diff != "" {
				t.Fatalf("an edit that failed left a change:\n%s", diff)
			}
			return
		}
		result, err := file.Bytes()
		if errors.Is(err, safecfg.ErrLayout) || errors.Is(err, kubeconfig.ErrAnonymous) || err != nil && slices.ContainsFunc(parse(data).Check(), isError) {
			return
		}
		ok(t, err)
		if string(result) == data {
			return
		}
		if _, err := clientcmd.Load(result); err != nil && second(clientcmd.Load([]byte(data))) == nil {
			t.Fatalf("clientcmd no longer loads the file: %v", err)
		}
	})
}

// FuzzList holds that a sound list reads as clientcmd reads it, before an edit and
// after, and that an edit which fails leaves every file as it was.
func FuzzList(f *testing.F) {
	edits := fuzzedEdits()
	for i := range uint8(len(edits)) {
		f.Add(handWritten, tiny, "a", i)
		f.Add(tiny, tiny, "c", i)
		f.Add("current-context: a\n", tiny, "a", i)
	}
	f.Fuzz(func(t *testing.T, first, second, name string, edit uint8) {
		paths := saveList(t, first, second)
		agrees := func() {
			list, err := kubeconfig.LoadList(paths...)
			want, theirErr := (&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load()
			if err != nil || theirErr != nil || slices.ContainsFunc(list.Check(), isError) {
				return
			}
			if got, err := list.Config(); err == nil {
				equal(t, wiring(got), wiring(want))
				equal(t, got.CurrentContext, want.CurrentContext)
			}
		}
		agrees()
		if editList(t, paths, func(list *kubeconfig.File) error { return edits[int(edit)%len(edits)](list, name) }) != nil {
			equal(t, contents(paths), []string{first, second})
		}
		agrees()
	})
}

func isError(p safecfg.Problem) bool { return p.Severity == safecfg.Error }

const tiny = `clusters: [{name: c, cluster: {server: "https://c"}}]
users: [{name: u, user: {token: t}}]
contexts: [{name: a, context: {cluster: c, user: u}}]
`
