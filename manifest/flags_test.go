package manifest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

// podOf returns a manifest with these containers, each given by its fields in flow style.
func podOf(containers ...string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {" + strings.Join(containers, "}\n  - {") + "}\n"
}

// running returns a manifest whose command is the words of line.
func running(line string) string {
	return podOf("name: c, image: 'x:v1.34.3', command: ['" + strings.Join(strings.Fields(line), "', '") + "']")
}

// decode reads a manifest as the kubelet does.
func decode(tb testing.TB, f *manifest.File) corev1.Pod {
	tb.Helper()
	data, err := f.Bytes()
	must(tb, err)
	var pod corev1.Pod
	must(tb, yaml.UnmarshalStrict(data, &pod))
	return pod
}

// commandLines returns each container's command and args, as "command | args".
func commandLines(tb testing.TB, f *manifest.File) string {
	tb.Helper()
	var lines []string
	for _, c := range decode(tb, f).Spec.Containers {
		lines = append(lines, strings.TrimSuffix(strings.Join(c.Command, " ")+" | "+strings.Join(c.Args, " "), " | "))
	}
	return strings.Join(lines, "; ")
}

type edit = func(*manifest.File) error

func set(name string, values ...string) edit {
	return func(f *manifest.File) error { return f.SetFlag(name, values...) }
}

func remove(name string) edit { return func(f *manifest.File) error { return f.RemoveFlag(name) } }

func appendFlag(name, value string) edit {
	return func(f *manifest.File) error { return f.AppendFlag(name, value) }
}

func addItem(name, item string) edit {
	return func(f *manifest.File) error { return f.AddFlagItem(name, item) }
}

func removeItem(name, item string) edit {
	return func(f *manifest.File) error { return f.RemoveFlagItem(name, item) }
}

func TestFlagEdits(t *testing.T) {
	const api, issuer = "kube-apiserver ", "--service-account-issuer="
	ifAbsent := func(f *manifest.File) error { return f.SetFlagIfAbsent("event-ttl", "9h") }
	for _, tc := range []struct {
		rule, before string
		edit         edit
		want         string
	}{
		{"sorts by name, not by the whole item", running(api + "--etcd-servers=a --v=2"), set("etcd-servers-overrides", "b"),
			api + "--etcd-servers=a --etcd-servers-overrides=b --v=2"},
		{"passes over a flag put in by hand", running(api + "--v=2 --a=1 --b=1 --x=1"), set("c", "1"), api + "--v=2 --a=1 --b=1 --c=1 --x=1"},
		{"appends where there is no order", running(api + "--z=1 --y=1 --b=1 --a=1"), set("c", "1"), api + "--z=1 --y=1 --b=1 --a=1 --c=1"},
		{"appends as a later kubeadm does", strings.Replace(running(api+"--v=2"), "1.34.3", "1.34.4", 1), set("event-ttl", "1h"), api + "--v=2 --event-ttl=1h"},
		{"as does the one that installs etcd 3.6.8", podOf("name: c, image: 'etcd:3.6.8-0', command: [etcd, --name=a]"), set("max-wals", "1"), "etcd --name=a --max-wals=1"},
		{"keeps the two-item form", running(api + "--event-ttl 1h -v 2"), set("v", "4"), api + "--event-ttl 1h -v 4"},
		{"removes both items", running(api + "--event-ttl 1h --profiling"), remove("event_ttl"), api + "--profiling"},
		{"never feeds a flag that lacks its value", running(api + "--event-ttl"), set("v", "1"), api + "--v=1 --event-ttl"},
		{"such a flag can get an empty one", running(api + "--cert-dir"), set("cert-dir", ""), api + "--cert-dir="},
		{"or go", running(api + "--v=1 --cert-dir"), remove("cert-dir"), api + "--v=1"},
		{"repeats stay if they say what is set", running(api + "--v=1 --v 2"), set("v", "2"), api + "--v=1 --v 2"},
		{"stays before the terminator", running(api + "--"), set("v", "1"), api + "--v=1 --"},
		{"repeats collapse", running(api + "--v=1 --event-ttl=1h --v=2"), set("v", "3"), api + "--event-ttl=1h --v=3"},
		{"appends after the last repeat", running(api + issuer + "b --v=1"), appendFlag("service-account-issuer", "a"), api + issuer + "b " + issuer + "a --v=1"},
		{"sets what is absent", running(api), ifAbsent, api + "--event-ttl=9h"},
		{"leaves what is present", running(api + "--event_ttl 1h"), ifAbsent, api + "--event_ttl 1h"},
		{"a value stays text", running(api), set("external-hostname", "$(HOME)$$"), api + "--external-hostname=$$(HOME)$$$$"},
		{"repairs an unquoted colon", podOf("name: c, image: x, command: [etcd, {--cors=a: }]"), set("cors", "a:"), "etcd --cors=a:"},
		{"repairs an unquoted number", podOf("name: c, image: x, command: [kube-scheduler, -v, 2]"), set("v", "2"), "kube-scheduler -v 2"},

		{"adds an item", running(api + "--api-audiences=a"), addItem("api-audiences", "b"), api + "--api-audiences=a,b"},
		{"removes an emptied flag", running(api + "--feature-gates=A=true --v=1"), removeItem("feature-gates", "A"), api + "--v=1"},

		{"in args", podOf("name: c, image: x, command: [kube-scheduler], args: [--a=1]"), set("b", "2"), "kube-scheduler | --a=1 --b=2"},
		{"across command and args", podOf("name: c, image: x, command: [kube-scheduler, -v], args: ['1']"), remove("v"), "kube-scheduler"},
		{"after a repeat that ends command", podOf("name: c, image: x, command: [kube-apiserver, --api-audiences, a], args: [--v=1]"), appendFlag("api-audiences", "b"),
			"kube-apiserver --api-audiences a --api-audiences=b | --v=1"},
		{"for the image's entry point", podOf("name: c, image: r/etcd:3"), set("b", "2"), " | --b=2"},
		{"behind a wrapper", podOf("name: c, image: x, command: [/go-runner], args: [--v=9, --also-stdout, /usr/bin/kube-scheduler, --x=1]"), set("v", "2"),
			"/go-runner | --v=9 --also-stdout /usr/bin/kube-scheduler --v=2 --x=1"},
		{"behind a wrapper's terminator", running("tini -- /bin/etcd --b=1"), set("a", "1"), "tini -- /bin/etcd --a=1 --b=1"},
		{"behind hyperkube", running("/hyperkube scheduler --x=1"), set("v", "2"), "/hyperkube scheduler --v=2 --x=1"},
		{"beside a sidecar", podOf("name: p, image: x, command: [backup, --data-dir, /var/lib/etcd]", "name: c, image: x, command: [etcd]"), set("a", "1"),
			"backup --data-dir /var/lib/etcd; etcd --a=1"},
		{"in any other pod", podOf("name: vip, image: x, args: [manager, --z=1]"), set("a_b", "1"), " | manager --z=1 --a_b=1"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			f.Allow(controlplane.ErrUnknownFlag, manifest.ErrFatalFlag) // these commands are too short to start
			for range 2 {                                               // the second time changes nothing
				must(t, tc.edit(f))
				if got := commandLines(t, f); got != tc.want {
					t.Fatalf("got  %s\nwant %s", got, tc.want)
				}
			}
		})
	}
}

func TestRefusedFlagEditsChangeNothing(t *testing.T) {
	stock := sample(t, apiServer)
	for _, tc := range []struct {
		rule, before string
		edit         edit
		want         safecfg.Code
	}{
		{"dashes in the name", stock, set("--v", "1"), safecfg.ErrInvalidValue},
		{"a second value that is not text", stock, set("service-account-issuer", "a", "\xff"), safecfg.ErrInvalidValue},
		{"a second issuer before 1.22", sample(t, "1.21.2-ipv6/before.yaml"), appendFlag("service-account-issuer", "b"), manifest.ErrRepeatedFlag},
		{"an undefined variable", stock, func(f *manifest.File) error { return f.SetFlagFromEnv("v", "LEVEL") }, safecfg.ErrNotFound},
		{"a script", podOf("name: c, image: x, command: [/bin/bash, -ec], args: [exec kube-apiserver --v=2]"), set("v", "1"), manifest.ErrShellScript},
		{"a script behind a wrapper", running("timeout 9 sh -e -c kube-apiserver"), remove("v"), manifest.ErrShellScript},
		{"two programs", podOf("name: a, image: x, command: [etcd]", "name: b, image: x, command: [etcd]"), set("a", "1"), "ambiguous-command"},
		{"a word that may be no value", running("tool --verbose run"), remove("verbose"), "ambiguous-command"},
		{"an unknown program behind a wrapper", running("tini -- tool --a=1"), set("a", "2"), "ambiguous-command"},
		{"a shared command", "kind: Pod\nx: &c [etcd]\nspec: {containers: [{command: *c}]}", set("a", "1"), safecfg.ErrSharedValue},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			flags, _ := f.Flags()
			wantCode(t, tc.edit(f), tc.want)
			wantText(t, f, tc.before)
			if after, _ := f.Flags(); !cmp.Equal(flags, after) {
				t.Error(cmp.Diff(flags, after))
			}
		})
	}
}

func TestReferenceIsAskedFor(t *testing.T) {
	f := parse(t, running("kube-apiserver"))
	must(t, errors.Join(f.SetEnv("NAME", "$(2)"), f.SetFlagFromEnv("api-audiences", "NAME")))
	if c := decode(t, f).Spec.Containers[0]; c.Command[1] != "--api-audiences=$(NAME)" || c.Env[0].Value != "$$(2)" {
		t.Errorf("got %q with %v", c.Command, c.Env)
	}
	must(t, f.RemoveEnv("NAME"))
	_, err := f.Bytes()
	wantCode(t, err, "undefined-variable")
}

func TestARefusedCallLeavesLaterOnesInTheirPlaces(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	wantCode(t, f.Apply(func(c *controlplane.Command) error {
		return errors.Join(c.SetFileFlag("token-auth-file", "/t"), c.SetEnv("A", "b"), c.RemoveFlag("event-ttl"), c.SetFlag("secure-port", "1"))
	}), manifest.ErrIdentity)
	must(t, errors.Join(f.SetFlag("v", "1"), f.RemoveFlag("v"), f.SetOIDC(oidcFor("ipv4"))))
	wantText(t, f, sample(t, "1.34.3-ipv4/expected.yaml"))
}

func TestAMethodValueOutlivesACallThatReadsTheFileAnew(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	setOIDC, remove := f.SetOIDC, f.RemoveFlag
	must(t, errors.Join(f.SetIdentity(manifest.Identity{}), f.Replace(parse(t, sample(t, apiServer))), setOIDC(oidcFor("ipv4"))))
	wantText(t, f, sample(t, "1.34.3-ipv4/expected.yaml"))
	must(t, errors.Join(remove("authorization-mode"), f.SetRelease("1.34"), f.SetRelease("1.34")))
	_, err := f.Bytes()
	wantCode(t, err, controlplane.ErrOpenAccess)
}

func TestACommandThatWasKeptCannotEditBehindTheFilesBack(t *testing.T) {
	f := tenant(t, manifest.APIServer)
	kept := f.Command
	must(t, f.Select(manifest.Container{Program: manifest.Scheduler}))
	wantCode(t, kept.SetFlag("v", "9"), safecfg.ErrInvalidValue)
	wantText(t, f, sample(t, "tenant.yaml"))

	f = parse(t, sample(t, apiServer))
	wantCode(t, f.Apply(func(c *controlplane.Command) error { return errors.Join(c.SetFlag("v", "9"), f.SetRelease("1.34")) }), safecfg.ErrInvalidValue)
	wantText(t, f, sample(t, apiServer))
	if values, err := f.Flag("v"); values != nil || err != nil {
		t.Errorf("the flag is %q, %v", values, err)
	}
}

func TestAToolNamedAfterEtcdIsNotEtcd(t *testing.T) {
	for container, want := range map[string]manifest.Program{
		"name: etcd, image: 'r/etcd-manager:3.0.2', args: [--backup-store=a]":                  "",
		"name: etcd, image: x, command: [/etcd-manager, --backup-store=a]":                     "",
		"name: etcd, image: r/etcd-fips, command: [etcd]":                                      manifest.Etcd,
		"name: etcd-manager, image: r/etcd, command: [/go-runner], args: [--a, /etcd-manager]": "",
		"name: c, image: r/etcd-amd64":                                                         manifest.Etcd,
	} {
		if got := parse(t, podOf(container)).Program(); got != want {
			t.Errorf("%s runs %q", container, got)
		}
	}
}

func TestTheOriginalIsACopy(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	must(t, f.SetFlag("v", "1"))
	c := f.Original()
	must(t, c.RemoveFlag("event-ttl"))
	v, _ := c.Flag("v")
	if ttl, _ := f.Flag("event-ttl"); v != nil || ttl == nil || len(f.Changes()) != 1 || c.Release() != "v1.34.3" || !cmp.Equal(c.Mounts(), f.Mounts()) {
		t.Errorf("the copy has --v %q and the release %q; the file has the changes %v", v, c.Release(), f.Changes())
	}
}

func BenchmarkManyEdits(b *testing.B) {
	before := sample(b, apiServer)
	for _, count := range []int{1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				f := parse(b, before)
				f.Allow(controlplane.ErrUnknownFlag)
				for i := range count {
					name := fmt.Sprint("x", i*7919%count)
					must(b, errors.Join(f.SetFlag(name, "1"), f.SetEnv(name, "1"), f.SetAnnotation(name, "1"), f.SetMount(manifest.Mount{Name: name, HostPath: "/" + name})))
				}
				_, err := f.Bytes()
				must(b, err)
			}
		})
	}
}
