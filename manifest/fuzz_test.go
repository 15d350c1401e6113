package manifest_test

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/manifest"
)

// pick returns one of the ordinary edits.
func pick(verb uint8, name, value string) edit {
	edits := []edit{
		set(name, value), set(name, value, value+"2"), remove(name), appendFlag(name, value), addItem(name, value), removeItem(name, value),
		func(f *manifest.File) error { return f.SetFileFlag(name, value) },
		func(f *manifest.File) error { return f.RemoveFileFlag(name) },
		func(f *manifest.File) error { return f.SetMount(manifest.Mount{Name: name, HostPath: value}) },
		func(f *manifest.File) error { return f.RemoveMount(name) },
		func(f *manifest.File) error { return f.SetEnv(name, value) },
		func(f *manifest.File) error { return f.RemoveEnv(name) },
		func(f *manifest.File) error { return f.SetAnnotation(name, value) },
	}
	return edits[int(verb)%len(edits)]
}

func countErrors(f *manifest.File) int {
	return len(slices.DeleteFunc(f.Check(), func(p safecfg.Problem) bool { return p.Severity != safecfg.Error }))
}

// fixedIdentity returns what no ordinary edit changes.
func fixedIdentity(f *manifest.File) manifest.Identity {
	id, _ := f.Identity()
	if f.Program() != manifest.APIServer && f.Program() != manifest.Etcd && !id.Address.IsGlobalUnicast() {
		id.Address = netip.Addr{} // loopback and the wildcard suit every node
	}
	return id
}

// holdToContract makes an edit and checks what every edit promises: a refusal is a
// Problem and changes nothing; the result reads back as f says, with the same
// identity and no errors that a sound file lacked; a second time changes nothing.
func holdToContract(t *testing.T, f *manifest.File, edit edit) {
	t.Helper()
	before, beforeErr := f.Bytes()
	identity := fixedIdentity(f)
	flagsBefore, _ := f.Flags()
	sound := beforeErr == nil && countErrors(f) == 0
	err := edit(f)
	after, afterErr := f.Bytes()
	if err != nil && (!errors.As(err, new(safecfg.Problem)) || string(after) != string(before)) {
		t.Fatalf("%v left\n%s", err, f.Diff())
	}
	if err != nil || afterErr != nil {
		return
	}
	again := parse(t, string(after))
	flags, _ := f.Flags()
	flagsAgain, _ := again.Flags()
	for name, values := range flagsAgain {
		if release.Program(f.Program()).Kind(name, release.Version{}) == release.Unknown && slices.Equal(flagsBefore[name], []string{"true"}) && !slices.Equal(flags[name], values) {
			return // a stray word has come to follow an unknown flag, and whether that takes it is a guess
		}
	}
	identityAgain := fixedIdentity(again)
	if diff := cmp.Diff(flags, flagsAgain) + cmp.Diff(f.Mounts(), again.Mounts()) + cmp.Diff(identity, identityAgain); diff != "" {
		t.Fatalf("%s\n%s", diff, after)
	}
	if sound && countErrors(again) > 0 {
		t.Fatal(again.Check())
	}
	must(t, edit(again))
	wantText(t, again, string(after))
}

func TestRandomEdits(t *testing.T) {
	names := []string{"v", "api_audiences", "feature-gates", "token-auth-file", "audit-log-path", "bind-address", "secure-port", "listen-metrics-urls", "name", "a", "zz"}
	values := []string{"", "1", "-", "--v", "a=true", "b=false", "/a", "/a/b", "/etc/kubernetes/pki/c", "0.0.0.0", "http://[::1]:1", "$(a)", "a: b #c", "a\nb"}
	r := rand.New(rand.NewPCG(4, 4))
	for _, text := range []string{sample(t, "edited/before.yaml"), sample(t, etcd), sample(t, "tenant.yaml", "kube-scheduler", "other"), running("kube-scheduler -v 1 --zz b"), running("tool")} {
		for range 15 {
			f := parse(t, text)
			for range 8 {
				holdToContract(t, f, pick(uint8(r.Uint32()), names[r.IntN(len(names))], values[r.IntN(len(values))]))
			}
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add(sample(f, "1.18.8-ipv4/etcd.yaml"), uint8(0), "listen-metrics-urls", "http://0.0.0.0:1")
	f.Add(sample(f, "1.18.8-ipv4/before.yaml"), uint8(6), "audit-log-path", "/var/log/a")
	f.Add(running("kube-apiserver --advertise_address 192.0.2.1 -v2 --profiling --feature-gates=A=true --event-ttl"), uint8(4), "feature-gates", "B=true")
	f.Add(workload("StatefulSet", "name: c, command: [etcd], args: [--data-dir, /d]"), uint8(8), "d", "/d")
	f.Add(podOf("name: etcd, command: [w], args: [--a, /bin/etcd, -name, $(N)], env: [{name: 'N'}]", "name: s"), uint8(10), "N", "$$")
	f.Fuzz(func(t *testing.T, text string, verb uint8, name, value string) {
		file, err := manifest.Parse([]byte(text))
		if err != nil {
			return
		}
		holdToContract(t, file, pick(verb, name, value))
		_, _ = file.Changes(), file.Diff()

		moved := parse(t, text)
		identity, err := moved.Identity()
		if err != nil || moved.SetIdentity(manifest.Identity{Address: addr(away), Port: 1}) != nil || moved.KeepIdentity(parse(t, text)) != nil {
			return
		}
		if kept, _ := moved.Identity(); kept != identity {
			t.Fatalf("kept %v of %v", kept, identity)
		}
	})
}
