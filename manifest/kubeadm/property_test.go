package kubeadm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

const full = pinned + "nodeRegistration: {name: a, kubeletExtraArgs: [{name: node-ip, value: 192.0.2.2}]}\n---\n" + fromConfigMap

// verbs returns every kind of edit, each made with one name and one value.
func verbs(name, value string) []edit {
	return []edit{
		set(api, name, value), set(manifest.Etcd, name, value), set(manifest.ControllerManager, name, value),
		onAPIServer(func(c kubeadm.Component) error { return c.AddFlagItem(name, value) }),
		onAPIServer(func(c kubeadm.Component) error { return c.RemoveFlagItem(name, value) }),
		onAPIServer(func(c kubeadm.Component) error { return c.AppendFlag(name, value) }),
		onAPIServer(func(c kubeadm.Component) error { return c.SetFileFlag(name, value) }),
		onAPIServer(func(c kubeadm.Component) error { return c.RemoveFileFlag(name) }),
		onAPIServer(func(c kubeadm.Component) error { return c.ResetFlag(name) }),
		onAPIServer(func(c kubeadm.Component) error { return c.SetEnv(name, value) }),
		func(f *kubeadm.File) error { return f.SetKubeletFlag(name, value) },
		func(f *kubeadm.File) error { return f.Set(name, value) },
		func(f *kubeadm.File) error { return f.Set("apiServer.extraArgs["+name+"].value", value) },
		func(f *kubeadm.File) error { return f.SetEndpoint(netip.MustParseAddrPort("192.0.2.1:1")) },
		func(f *kubeadm.File) error { return f.SetReservedSystemCPUs(cpuset.MustParse("0,20")) },
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomSetting(r *rand.Rand) (name, value string) {
	return pick(r, strings.Fields(`event-ttl event_ttl v authorization-mode authorization-config etcd-servers advertise-address advertise-client-urls
			bind-address anonymous-auth audit-log-path enable-admission-plugins feature-gates flex-volume-plugin-dir client-ca-file oidc-client-id
			service-account-issuer certificatesDir networking.dnsDomain controlPlaneEndpoint clusterName`)...),
		pick(r, "", "1h", "0", "false", "a", "/a/b", "Node", "AlwaysAllow", "192.0.2.2", "0.0.0.0", "https://127.0.0.1:2379", "https://z", "NodeRestriction", "$(A)")
}

func codesOf(problems []safecfg.Problem) (codes []safecfg.Code) {
	for _, p := range slices.DeleteFunc(problems, func(p safecfg.Problem) bool { return !isError(p) }) {
		codes = append(codes, p.Code)
	}
	return codes
}

// setWhatWasRead gives each setter what its getter returns.
func setWhatWasRead(t *testing.T, f *kubeadm.File) {
	cluster, err := f.Cluster()
	id, _ := f.Identity()
	ip, _ := f.KubeletFlag("node-ip")
	var whole any
	must(t, errors.Join(err, f.Get("ClusterConfiguration", &whole)))
	must(t, errors.Join(f.SetCluster(cluster), f.SetIdentity(id), f.SetKubeletFlag("node-ip", ip), f.Set("ClusterConfiguration", whole)))
	for _, program := range []manifest.Program{api, manifest.ControllerManager, manifest.Scheduler, manifest.Etcd} {
		c := f.Component(program)
		flags, err := c.Flags()
		must(t, err)
		for name, values := range flags {
			must(t, c.SetFlag(name, values...))
		}
		for _, m := range c.Mounts() {
			must(t, c.SetMount(m))
		}
		for _, v := range c.Env() {
			must(t, c.SetEnv(v.Name, v.Value))
		}
	}
}

func TestRandomEdits(t *testing.T) {
	written := 0
	for seed := range uint64(400) {
		r, f := rand.New(rand.NewPCG(seed, 0)), parse(t, full)
		for range 1 + r.IntN(3) {
			before := fmt.Sprint(f.Changes())
			if err := pick(r, verbs(randomSetting(r))...)(f); err != nil && fmt.Sprint(f.Changes()) != before {
				t.Fatalf("seed %d: %v, yet the file changed by %v", seed, err, f.Changes())
			}
		}
		data, err := f.Bytes()

		replaced := parse(t, full)
		replaced.Allow(manifest.ErrIdentity)
		must(t, replaced.Replace(f))
		if _, other := replaced.Bytes(); (err == nil) != (other == nil) {
			t.Fatalf("seed %d: the edits give %v, but Replace with their result %v", seed, err, other)
		}
		if err != nil {
			continue
		}
		written++
		again := parse(t, string(data))
		if codes := codesOf(again.Check()); len(codes) > 0 {
			t.Fatalf("seed %d: Bytes let %v through", seed, again.Check())
		}
		wantSameFlags(t, f, again)
		setWhatWasRead(t, again)
		wantText(t, again, string(data))
	}
	if written < 100 {
		t.Errorf("only %d results were written", written)
	}
}

// wantSameFlags holds what an edited File says to what one read from its bytes does.
func wantSameFlags(t *testing.T, edited, read *kubeadm.File) {
	t.Helper()
	for _, program := range []manifest.Program{api, manifest.ControllerManager, manifest.Etcd} {
		want, _ := read.Component(program).Flags()
		got, _ := edited.Component(program).Flags()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-read +edited)\n%s%s", diff, edited.Diff())
		}
	}
}

func TestAPlantedSecretAppearsInNoOutput(t *testing.T) {
	const secret = "hunter2"
	for _, text := range []string{
		"certificateKey: @", "bootstrapTokens: [{token: @}]", "bootstrapTokens: [{description: @}]", "bootstrapTokens: [@]", "bootstrapTokens: @",
		"unknown: {a: [@]}", "bootstrapTokens: [{token:@}]", "skipPhases: [] # @", "nodeRegistration: {name: @a.0123456789abcdef}",
		"nodeRegistration: {kubeletExtraArgs: [{name: manifest-url-header, value: 'a:@'}]}", "nodeRegistration: {kubeletExtraArgs: [{name: a=@}]}",
		"nodeRegistration: {kubeletExtraArgs: [--a=@]}", "nodeRegistration: {kubeletExtraArgs: {manifest-url-header: @}}",
		"---\n" + v4 + "apiServer: {extraEnvs: [{name: A, value: @}]}", "---\n" + v4 + "apiServer: {extraEnvs: {A: @}}",
		"---\n" + v4 + "clusterName: &a @\napiServer: {extraEnvs: [{name: A, value: *a}]}",
		"---\n" + v4 + "etcd: {local: {extraArgs: [{name: discovery, value: 'https://a/@'}]}}", "---\n" + v3 + "apiServer: {extraArgs: {unknown: @}}",
		"---\n" + v4 + "etcd: {external: {endpoints: ['https://root:@\x40a']}}", "---\n" + v4 + "controlPlaneEndpoint: root:@\x40a",
		"---\n" + join + "controlPlane: {certificateKey: @}", "---\n" + strings.Replace(join, "/a", "'https://a/b?c=@'", 1),
		"---\n" + kubelet + "staticPodURLHeader: {a: [@]}", "---\napiVersion: v1\nkind: Secret\nstringData: {name: @}",
	} {
		planted := parse(t, pinned+strings.Replace(strings.Replace(text, "@a.", "abcdef.", 1), "@", secret, 1)+"\n")
		f := parse(t, pinned)
		must(t, f.Replace(planted))
		_, err := f.Bytes()
		upgrade, _ := f.UpgradeChanges(loadPod(t, "1.34.3-ipv4/etcd.yaml"))
		if shown := fmt.Sprint(f.Changes(), f.Diff(), f.Check(), f.Warnings(), err, upgrade); strings.Contains(shown, secret) || strings.Contains(shown, "0123456789abcdef") {
			t.Errorf("%s\nshows as %s", text, shown)
		}
	}
}

func FuzzEdit(f *testing.F) {
	configMap, err := os.ReadFile("testdata/configmap.yaml")
	must(f, err)
	f.Add(full, uint8(0), "event-ttl", "1h")
	f.Add(string(configMap), uint8(11), "networking.podSubnet", "10.244.0.0/16")
	f.Add(v3+"apiServer: {extraArgs: {a_b: c}, extraVolumes: [{name: a}]}\n---\n"+kubelet, uint8(6), "a-b", "/a")
	f.Add(v2+"etcd: {external: {caFile: /a/b}}", uint8(3), "feature-gates", "A=true")
	f.Add(join+"controlPlane: {}\nnodeRegistration: {taints: [{key: a}]}", uint8(10), "node-labels", "a=b")
	f.Fuzz(func(t *testing.T, text string, verb uint8, name, value string) {
		file, err := kubeadm.Parse([]byte(text))
		if err != nil {
			return
		}
		pod := loadPod(t, "1.34.3-ipv4/etcd.yaml")
		if _, err := file.UpgradeChanges(pod); file.Sync(pod) == nil && err != nil {
			t.Fatalf("Sync works, but UpgradeChanges gives %v", err)
		}
		edits := verbs(name, value)
		if err := edits[int(verb)%len(edits)](file); err != nil {
			wantText(t, file, text)
			return
		}
		_, _, _, _ = file.Check(), file.Changes(), file.Diff(), file.Warnings()
		if data, err := file.Bytes(); err == nil {
			wantSameFlags(t, file, parse(t, string(data)))
		}
	})
}
