package manifest_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
)

const (
	home, away = "192.0.2.2", "198.51.100.165"
	advertise  = "    - --advertise-address=" + home + "\n"
	endpoint   = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
)

var addr = netip.MustParseAddr

// withVariable returns the API server's manifest with its address in a variable.
func withVariable(t *testing.T) string {
	return sample(t, apiServer, "address="+home, "address=$(IP)", "    image:", "    env:\n    - name: NODE\n      value: "+home+"\n    - name: IP\n      value: $(NODE)\n    image:")
}

func TestOrdinaryEditsCannotChangeTheIdentity(t *testing.T) {
	server, member := sample(t, apiServer), sample(t, etcd)
	setEnv := func(name string) edit { return func(f *manifest.File) error { return f.SetEnv(name, "x") } }
	for _, tc := range []struct {
		rule, before string
		edit         edit
	}{
		{"the address", server, set("advertise-address", away)},
		{"with an underscore", server, set("advertise_address", away)},
		{"written with an underscore", replace(t, server, "--advertise-", "--advertise_"), remove("advertise-address")},
		{"where it is absent", replace(t, server, advertise, ""), appendFlag("advertise-address", away)},
		{"behind a script of another name", replace(t, server, "- kube-apiserver\n", "- /start\n"), set("advertise-address", away)},
		{"the port", server, set("secure-port", "443")},
		{"by binding another", server, set("bind-address", "127.0.0.1")},
		{"by unbinding the one it advertises", replace(t, server, "--advertise-", "--bind-"), remove("bind-address")},
		{"also if that is in a variable", replace(t, withVariable(t), "--advertise-", "--bind-"), set("bind-address", "0.0.0.0")},
		{"as a file", server, func(f *manifest.File) error { return f.SetFileFlag("advertise-address", "/a") }},
		{"the annotation", server, func(f *manifest.File) error { return f.SetAnnotation(endpoint, away+":6443") }},
		{"by removing the annotation", server, func(f *manifest.File) error { return f.RemoveAnnotation(endpoint) }},
		{"through a variable", withVariable(t), setEnv("NODE")},
		{"through the variable that it binds", replace(t, withVariable(t), "address=$(IP)", "address="+home+"\n    - --bind-address=$(IP)"), setEnv("NODE")},
		{"in a container of another name", replace(t, server, "- kube-apiserver\n", "- /start\n", "    name: kube-apiserver", "    name: main", "io/kube-apiserver:", "io/own:"), set("advertise-address", away)},
		{"the scheduler's address", sample(t, scheduler), set("bind-address", home)},
		{"once it has one", sample(t, scheduler, "127.0.0.1", home), set("bind-address", "0.0.0.0")},
		{"the member's name", member, set("name", "other")},
		{"a member's URL", member, addItem("listen-client-urls", "https://"+away+":2379")},
		{"a listener that the API server uses", member, set("listen-client-urls", "https://"+home+":2379")},
		{"a wildcard on another port", member, set("listen-client-urls", "https://0.0.0.0:2479")},
		{"or without TLS", member, set("listen-peer-urls", "http://0.0.0.0:2380")},
		{"loopback in the place of a wildcard", replace(t, member, "127.0.0.1:2379,https://"+home, "0.0.0.0"), set("listen-client-urls", "https://127.0.0.1:2379")},
		{"another first URL", member, set("advertise-client-urls", "https://"+away+":2379,https://"+home+":2379")},
		{"a further one in clear", member, addItem("advertise-client-urls", "http://"+home+":2379")},
		{"a port that is read as octal", server, set("secure-port", "06443")},
		{"the scheduler's port", sample(t, scheduler), set("secure-port", "10260")},
		{"through etcd's own variable", member, setEnv("ETCD_NAME")},
		{"through etcd's config file", member, set("config-file", "/var/lib/etcd/config")},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			err := tc.edit(f)
			if wantCode(t, err, manifest.ErrIdentity); !strings.Contains(err.Error(), "SetIdentity") {
				t.Errorf("%v does not name the call that can", err)
			}
			wantText(t, f, tc.before)
		})
	}
	for _, harmless := range []edit{set("advertise-address", home), set("bind-address", "0.0.0.0"), set("bind-address", home)} {
		f := parse(t, server)
		must(t, harmless(f))
		decode(t, f)
	}
}

func TestEtcdMayBeReachedInMoreWays(t *testing.T) {
	for flag, values := range map[string][]string{
		"listen-client-urls":    {"https://0.0.0.0:2379", "https://[::]:2379", "https://127.0.0.1:2379,https://" + home + ":2379,https://[::1]:2379"},
		"listen-peer-urls":      {"https://0.0.0.0:2380"},
		"advertise-client-urls": {"https://" + home + ":2379,https://etcd.example:2379", "https://127.0.0.1:2379,https://" + home + ":2379"},
	} {
		for _, value := range values {
			f := parse(t, sample(t, etcd))
			old, _ := f.Flag(flag)
			must(t, f.SetFlag(flag, value))
			wantText(t, f, sample(t, etcd, "--"+flag+"="+old[0], "--"+flag+"="+value))
			if !strings.Contains(value, "[::1]") { // which someone may have come to use
				must(t, f.SetFlag(flag, old...))
				wantText(t, f, sample(t, etcd))
			}
		}
	}
	f := parse(t, sample(t, etcd))
	must(t, f.AddFlagItem("listen-client-urls", "https://0.0.0.0:2379"))
	_, err := f.Bytes() // the port is taken by the others
	wantCode(t, err, manifest.ErrFatalFlag)
}

func TestIdentity(t *testing.T) {
	for text, want := range map[string]manifest.Identity{
		sample(t, apiServer):                {Address: addr(home), Port: 6443},
		sample(t, "1.21.2-ipv6/etcd.yaml"):  {Address: addr("2001:db8:205::2"), Port: 2379, PeerPort: 2380, Member: "controller-0"},
		sample(t, scheduler):                {Address: addr("127.0.0.1"), Port: 10259},
		sample(t, apiServer, advertise, ""): {Port: 6443},
	} {
		got, err := parse(t, text).Identity()
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	_, err := parse(t, running("tool")).Identity()
	wantCode(t, err, safecfg.ErrWrongType)
}

func TestSetIdentityMovesEveryPlace(t *testing.T) {
	const peers = "--initial-cluster=b=https://192.0.2.22:2380,"
	for _, tc := range []struct {
		rule, before string
		to           manifest.Identity
		pairs        []string
	}{
		{"address and port", sample(t, apiServer), manifest.Identity{Address: addr("::ffff:" + away), Port: 443}, []string{home, away, "6443", "443"}},
		{"a numbered probe port", sample(t, "1.18.8-ipv4/before.yaml"), manifest.Identity{Port: 443}, []string{"6443", "443"}},
		{"the bound address", sample(t, apiServer, advertise, advertise+"    - --bind-address="+home+"\n"), manifest.Identity{Address: addr(away)}, []string{home, away}},
		{"the host's port", sample(t, apiServer, "      name: probe-port", "      hostPort: 6443\n      name: probe-port"), manifest.Identity{Port: 443}, []string{"6443", "443"}},
		{"not a probe of loopback", sample(t, apiServer, "host: "+home, "host: 127.0.0.1"), manifest.Identity{Address: addr(away)}, []string{home, away}},
		{"stale places", sample(t, apiServer, "host: "+home, "host: "+away, home+":6443", away+":443"), manifest.Identity{}, []string{away + ":443", home + ":6443", away, home}},
		{"the scheduler", sample(t, scheduler), manifest.Identity{Address: addr(home)}, []string{"127.0.0.1", home}},
		{"a member, and not its peers", sample(t, etcd, "--initial-cluster=", peers), manifest.Identity{Address: addr(away), Port: 12379, PeerPort: 12380, Member: "m"},
			[]string{home + ":2380", away + ":12380", home + ":", away + ":", ":2379", ":12379", "controller-0", "m"}},
		{"not the metrics of a member on loopback", sample(t, etcd, "https://127.0.0.1:2379,", "", home, "127.0.0.1"), manifest.Identity{Address: addr(away)},
			[]string{"https://127.0.0.1", "https://" + away}},
		{"an IPv6 host gets brackets", sample(t, etcd), manifest.Identity{Address: addr("2001:db8::2")}, []string{home, "[2001:db8::2]"}},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			must(t, f.SetIdentity(tc.to))
			wantText(t, f, replace(t, tc.before, tc.pairs...))
		})
	}
}

func TestSetIdentityRefuses(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	for _, id := range []manifest.Identity{{Address: addr("0.0.0.0")}, {Address: addr("127.0.0.1")}, {Address: addr("2001:db8::1%eth0")}, {Member: "a"}} {
		wantCode(t, f.SetIdentity(id), safecfg.ErrInvalidValue)
	}
	wantCode(t, parse(t, sample(t, etcd)).SetIdentity(manifest.Identity{Member: "a=b"}), safecfg.ErrInvalidValue)
	wantCode(t, parse(t, sample(t, etcd, home, "etcd.example")).SetIdentity(manifest.Identity{Address: addr(away)}), safecfg.ErrNotFound)

	must(t, f.SetIdentity(manifest.Identity{Address: addr("2001:db8::1")}))
	_, err := f.Bytes() // the service range is still IPv4
	wantCode(t, err, manifest.ErrFatalFlag)
}

func TestProbesFollowTheirFlags(t *testing.T) {
	for _, tc := range []struct {
		rule, file  string
		flag, value string
		pairs       []string
	}{
		{"etcd's metrics", etcd, "listen-metrics-urls", "http://0.0.0.0:9379", []string{"http://127.0.0.1", "http://0.0.0.0", "2381", "9379", "host: 127.0.0.1", "host: 0.0.0.0"}},
		{"past a socket", etcd, "listen-metrics-urls", "unix://m:1,http://127.0.0.1:9379", []string{"http://127", "unix://m:1,http://127", "2381", "9379"}},
		{"the scheduler on every address", scheduler, "bind-address", "0.0.0.0", []string{"=127.0.0.1", "=0.0.0.0", "        host: 127.0.0.1\n", ""}},
		{"on the other loopback", scheduler, "bind-address", "::1", []string{"127.0.0.1", "::1"}},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, sample(t, tc.file))
			must(t, f.SetFlag(tc.flag, tc.value))
			wantText(t, f, sample(t, tc.file, tc.pairs...))
		})
	}
}

func TestEtcdKeepsAListenerThatItsProbesCanUse(t *testing.T) {
	for urls, code := range map[string]safecfg.Code{
		"unix://localhost:2381": manifest.ErrAddressDrift, "unix:///run/m.sock": manifest.ErrAddressDrift, "https://127.0.0.1:2381": manifest.ErrProbeDenied,
	} {
		f := parse(t, sample(t, etcd))
		must(t, f.SetFlag("listen-metrics-urls", urls))
		_, err := f.Bytes()
		wantCode(t, err, code)
	}
}

func TestAnAllowedChangeOfIdentityMovesEveryPlace(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	f.Allow(manifest.ErrIdentity)
	must(t, f.SetFlag("advertise-address", away))
	wantText(t, f, sample(t, apiServer, home, away))
	if warnings := f.Warnings(); len(warnings) != 1 || warnings[0].Code != manifest.ErrIdentity {
		t.Error(warnings)
	}
}

func TestProbes(t *testing.T) {
	got := fmt.Sprint(parse(t, sample(t, apiServer, "/readyz", "/readyz?verbose\n        httpHeaders: [{name: x-a, value: b}]")).Probes()[:2])
	if want := "[{https://192.0.2.2:6443/readyz?verbose map[X-A:[b]]} {https://192.0.2.2:6443/livez map[]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestThePortMayBeLeftToItsDefault(t *testing.T) {
	f, err := manifest.Load("testdata/1.34.3-ipv4/before.yaml")
	if err == nil {
		err = f.RemoveFlag("secure-port")
	}
	if err == nil {
		_, err = f.Bytes()
	}
	if err != nil || len(f.Changes()) != 1 {
		t.Errorf("got %v, %v", f.Changes(), err)
	}
}
