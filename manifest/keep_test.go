package manifest_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

func TestKeepIdentity(t *testing.T) {
	server, member := sample(t, apiServer), sample(t, etcd)
	bound := replace(t, server, advertise, advertise+"    - --aggregator-reject-forwarding-redirect=true\n", "    - --client-ca", "    - --bind-address="+home+"\n    - --client-ca")
	joined := replace(t, member, "--initial-cluster=controller-0=https://"+home+":2380\n", "--initial-cluster=a=https://192.0.2.1:2380,controller-0=https://"+home+":2380\n    - --initial-cluster-state=existing\n")
	loopback := replace(t, server, "host: "+home, "host: 127.0.0.1")
	server6, member6 := sample(t, "1.34.3-ipv6/before.yaml"), sample(t, "1.34.3-ipv6/etcd.yaml")
	const annotation = "  annotations:\n    " + endpoint + ": " + home + ":6443\n"
	bare := replace(t, withVariable(t), annotation, "", "        host: "+home+"\n", "")
	probeless := regexp.MustCompile(`    \w+Probe:\n(      .*\n)+`).ReplaceAllString(bare, "")
	named := replace(t, member, "listen-peer-urls=https://"+home, "listen-peer-urls=https://0.0.0.0", "127.0.0.1:2379,https://"+home, "0.0.0.0", home, "etcd.example")
	openMetrics := replace(t, member, "http://127.0.0.1", "http://"+home, "host: 127.0.0.1", "host: "+home)
	portInVariable := replace(t, server, "6443", "443", "port=443", "port=$(PORT)", "    image:", "    env:\n    - name: PORT\n      value: \"443\"\n    image:")
	restored := replace(t, member, "  path: /var/lib/etcd", "  path: /var/lib/etcd-from-backup")
	everywhere := sample(t, scheduler, "=127.0.0.1", "=0.0.0.0", "        host: 127.0.0.1\n", "")
	drift := func(text string) string { return replace(t, text, home, away) }
	for _, tc := range []struct{ rule, previous, regenerated, want string }{
		{"address and port", server, replace(t, drift(server), "6443", "443"), server},
		{"where only the flag was repaired", server, replace(t, drift(server), "address="+away, "address="+home), server},
		{"not the previous one's stale places", replace(t, drift(server), "address="+away, "address="+home), drift(server), server},
		{"probes of loopback", loopback, drift(server), loopback},
		{"the bound address", bound, replace(t, drift(bound), "    - --bind-address="+away+"\n", ""), bound},
		{"a newly bound address", server, drift(bound), bound},
		{"no address", replace(t, loopback, advertise, ""), drift(server), replace(t, loopback, advertise, "")},
		{"an address in a variable", withVariable(t), drift(server), withVariable(t)},
		{"a member's name and URLs", member, replace(t, drift(member), "controller-0", "localhost"), member},
		{"a member that joined", joined, drift(member), joined},
		{"a metrics URL on the node's address", member, replace(t, drift(member), "http://127.0.0.1", "http://"+away, "host: 127.0.0.1", "host: "+away),
			replace(t, member, "http://127.0.0.1", "http://"+home, "host: 127.0.0.1", "host: "+home)},
		{"a bound address where only the flag was repaired", server, replace(t, drift(bound), "advertise-address="+away, "advertise-address="+home), bound},
		{"not bound to loopback alone", server, replace(t, drift(bound), "bind-address="+away, "bind-address=127.0.0.1"), bound},
		{"variables in their order", withVariable(t), replace(t, drift(server), "    image:", "    env:\n    - name: IP\n      value: "+away+"\n    image:"), withVariable(t)},
		{"a port in a variable", portInVariable, drift(server), portInVariable},
		{"no foreign address where the node's is unknown", probeless, drift(server), bare},
		{"etcd's loopback in the other family", server6, replace(t, server6, "[2001:db8:205::2]", away, "2001:db8:205::2", away, "[::1]", "127.0.0.1"), server6},
		{"but not other etcd servers", server, replace(t, drift(server), "127.0.0.1:2379", away+":2379"), replace(t, server, "127.0.0.1:2379", away+":2379")},
		{"a member in the other family", member6, replace(t, member6, "[2001:db8:205::2]", away, "[::1]", "127.0.0.1", "::1", "127.0.0.1"), member6},
		{"a member with a host name", regexp.MustCompile(`  annotations:\n.*\n`).ReplaceAllString(named, ""), drift(openMetrics), named},
		{"a member's probes where only the flags were repaired", openMetrics, replace(t, openMetrics, "host: "+home, "host: "+away), openMetrics},
		{"metrics beside an address in a variable", openMetrics, replace(t, drift(openMetrics), "--advertise-client-urls=https://"+away, "--advertise-client-urls=https://$(IP)"), openMetrics},
		{"etcd's data on the host", restored, member, restored},
		{"and in the container", replace(t, member, "/var/lib/etcd", "/srv/etcd"), drift(member), replace(t, member, "/var/lib/etcd", "/srv/etcd")},
		{"a wildcard that was asked for", sample(t, scheduler), everywhere, everywhere},
		{"as was etcd's", member, replace(t, drift(member), "127.0.0.1:2379,https://"+away, "0.0.0.0"), replace(t, member, "127.0.0.1:2379,https://"+home, "0.0.0.0")},
		{"but not on another port", member, replace(t, member, "127.0.0.1:2379,https://"+home, "0.0.0.0", ":2379", ":2479"), member},
		{"a wildcard", sample(t, scheduler, "=127.0.0.1", "=0.0.0.0"), sample(t, scheduler), sample(t, scheduler, "=127.0.0.1", "=0.0.0.0")},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.regenerated)
			must(t, f.KeepIdentity(parse(t, tc.previous)))
			wantText(t, f, tc.want)

			f = parse(t, tc.previous)
			for range 2 {
				must(t, f.Replace(parse(t, tc.regenerated)))
				wantText(t, f, tc.want)
			}
		})
	}
	f := parse(t, server)
	wantCode(t, f.KeepIdentity(nil), safecfg.ErrInvalidValue)
	wantCode(t, f.Replace(nil), safecfg.ErrInvalidValue)
	wantCode(t, f.Replace(parse(t, member)), safecfg.ErrWrongType)
	wantText(t, f, server)
}

func TestReplaceSaysWhichIdentityItKept(t *testing.T) {
	for _, tc := range []struct{ file, own, other string }{{apiServer, home, away}, {etcd, "/var/lib/etcd", "/srv/etcd"}} {
		backup := sample(t, tc.file, tc.own, tc.other)
		f := parse(t, sample(t, tc.file))
		must(t, f.Replace(parse(t, backup)))
		if got := f.Warnings(); len(got) != 1 || !strings.Contains(got[0].Message, fmt.Sprintf("%q is kept in the place of %q", tc.own, tc.other)) {
			t.Errorf("got %v", got)
		}
		f.Allow(manifest.ErrIdentity, controlplane.ErrStrandedData)
		must(t, f.Replace(parse(t, backup)))
		wantText(t, f, backup)
	}
	f := parse(t, sample(t, apiServer))
	if must(t, f.Replace(parse(t, sample(t, "1.34.3-ipv4/expected.yaml")))); len(f.Warnings()) > 0 {
		t.Error(f.Warnings())
	}
}

func TestEtcdsDataKeepsItsOwnVolume(t *testing.T) {
	f := parse(t, sample(t, etcd, "etcd-data", "restored", "  path: /var/lib/etcd", "  path: /srv/etcd"))
	must(t, f.Replace(parse(t, sample(t, etcd))))
	if volumes := decode(t, f).Spec.Volumes; len(volumes) != 2 || volumes[1].Name != "restored" || volumes[1].HostPath.Path != "/srv/etcd" {
		t.Error(volumes)
	}
}

func TestKeepIdentityBringsInNoError(t *testing.T) {
	previous := replace(t, withVariable(t), "value: "+home, "valueFrom: {configMapKeyRef: {name: a, key: b}}")
	f := parse(t, sample(t, apiServer))
	must(t, f.KeepIdentity(parse(t, previous)))
	_, err := f.Bytes()
	wantCode(t, err, manifest.ErrInvalidPod)
}

func TestReplaceRefusesAnIdentityThatItCannotReach(t *testing.T) {
	const server = "image: i, command: [kube-apiserver, --advertise-address=" + home + "]"
	for _, tc := range []struct {
		rule, text string
		want       safecfg.Code
	}{
		{"two servers in one pod", podOf("name: a, "+server, "name: b, "+server), "ambiguous-command"},
		{"an unknown program", running("k3s server --advertise-address=" + home), "ambiguous-command"},
		{"a script", podOf("name: a, image: i, command: [sh, -c, 'exec /start --advertise-address=" + home + "']"), manifest.ErrShellScript},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.text)
			wantCode(t, f.Replace(parse(t, replace(t, tc.text, home, away))), tc.want)
			wantText(t, f, tc.text)
		})
	}
	f := parse(t, running("tool"))
	must(t, f.Replace(parse(t, running("other --bind-address=0.0.0.0"))))
	wantText(t, f, running("other --bind-address=0.0.0.0"))
}
