package kubeadm_test

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

type edit = func(*kubeadm.File) error

func set(program manifest.Program, name string, values ...string) edit {
	return func(f *kubeadm.File) error { return f.Component(program).SetFlag(name, values...) }
}

func onAPIServer(call func(kubeadm.Component) error) edit {
	return func(f *kubeadm.File) error { return call(f.APIServer()) }
}

const (
	api    = manifest.APIServer
	issuer = "service-account-issuer"
)

func TestEdits(t *testing.T) {
	const list, mapping = v4 + "apiServer:\n  extraArgs:\n", v2 + "apiServer:\n  extraArgs:\n"
	const later = v4 + "kubernetesVersion: v1.35.1\nscheduler: {}\napiServer:"
	for _, tc := range []struct {
		rule, before string
		edit         edit
		want         string
	}{
		{"a list keeps its comments", list + "  - name: v # why\n    value: '1'\n", set(api, "v", "2"), list + "  - name: v # why\n    value: '2'\n"},
		{"a mapping keeps its spelling", mapping + "    event_ttl: 1h\n", set(api, "event-ttl", "2h"), mapping + "    event_ttl: \"2h\"\n"},
		{"a value stays text", mapping, set(api, "external-hostname", "$(A)"), mapping + "    external-hostname: \"$$(A)\"\n"},
		{"a bare number is repaired", mapping + "    v: 2\n", set(api, "v", "2"), mapping + "    v: \"2\"\n"},
		{"etcd is under local", v3 + "etcd: {}\n", set(manifest.Etcd, "quota-backend-bytes", "1"), v3 + "etcd:\n  local:\n    extraArgs:\n      quota-backend-bytes: \"1\"\n"},
		{"a wildcard suits every node", v3, set(manifest.Scheduler, "bind-address", "::"), v3 + "scheduler:\n  extraArgs:\n    bind-address: \"::\"\n"},
		{"the default items stay", mapping, onAPIServer(func(c kubeadm.Component) error { return c.AddFlagItem("enable-admission-plugins", "A") }),
			mapping + "    enable-admission-plugins: \"NodeRestriction,A\"\n"},
		{"a default item can go", mapping, onAPIServer(func(c kubeadm.Component) error {
			return c.RemoveFlagItem("enable-admission-plugins", "NodeRestriction")
		}),
			mapping + "    enable-admission-plugins: \"\"\n"},
		{"a default counts as present", v4, onAPIServer(func(c kubeadm.Component) error { return c.SetFlagIfAbsent("allow-privileged", "false") }), v4},
		{"a default stays first", later + "\n", onAPIServer(func(c kubeadm.Component) error { return c.AppendFlag(issuer, "a") }),
			later + "\n  extraArgs:\n  - name: " + issuer + "\n    value: https://kubernetes.default.svc.cluster.local\n  - name: " + issuer + "\n    value: a\n"},
		{"a per-node value can go", mapping + "    advertise-address: 192.0.2.1\n    v: a\n",
			onAPIServer(func(c kubeadm.Component) error { return c.RemoveFlag("advertise-address") }), mapping + "    v: a\n"},
		{"a default comes back on request", mapping + "    allow-privileged: 'false'\n",
			onAPIServer(func(c kubeadm.Component) error { return c.ResetFlag("allow_privileged") }), v2 + "apiServer: {}\n"},
		{"certificatesDir is mounted already", mapping + "certificatesDir: /pki\n",
			onAPIServer(func(c kubeadm.Component) error { return c.SetFileFlag("token-auth-file", "/pki/t") }), mapping + "    token-auth-file: /pki/t\ncertificatesDir: /pki\n"},
		{"any other file gets a volume", mapping, onAPIServer(func(c kubeadm.Component) error { return c.SetFileFlag("token-auth-file", "/t") }),
			mapping + "    token-auth-file: /t\n  extraVolumes:\n  - name: token-auth\n    hostPath: /t\n    mountPath: /t\n    readOnly: true\n    pathType: File\n"},
		{"a reference is asked for", list, onAPIServer(func(c kubeadm.Component) error { return errors.Join(c.SetEnv("A", "2"), c.SetFlagFromEnv("v", "A")) }),
			list + "  - name: v\n    value: \"$(A)\"\n  extraEnvs:\n  - name: A\n    value: \"2\"\n"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			for range 2 { // the second time changes nothing
				must(t, tc.edit(f))
				wantText(t, f, tc.want)
			}
		})
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	twoClaims := manifest.OIDC{IssuerURL: "https://a", ClientID: "a", CAFile: "/ca", RequiredClaims: map[string]string{"a": "1", "b": "2"}}
	for _, tc := range []struct {
		rule, before string
		edit         edit
		want         safecfg.Code
	}{
		{"a node's address", v4, set(api, "advertise_address", "192.0.2.1"), kubeadm.ErrPerNode},
		{"a node's port", v3, set(api, "secure-port", "443"), kubeadm.ErrPerNode},
		{"binding a node's address", v4, set(manifest.Scheduler, "bind-address", "192.0.2.1"), kubeadm.ErrPerNode},
		{"a member's name", v4, set(manifest.Etcd, "name", "a"), kubeadm.ErrPerNode},
		{"a member's listener", v4, set(manifest.Etcd, "listen-metrics-urls", "http://127.0.0.1:1,http://192.0.2.1:1"), kubeadm.ErrPerNode},
		{"a member's variable", v4, func(f *kubeadm.File) error { return f.Component(manifest.Etcd).SetEnv("ETCD_NAME", "a") }, kubeadm.ErrPerNode},
		{"repeats in a mapping", v3, set(api, issuer, "a", "b"), manifest.ErrRepeatedFlag},
		{"also from a setting", v3, onAPIServer(func(c kubeadm.Component) error { return c.SetOIDC(twoClaims) }), manifest.ErrRepeatedFlag},
		{"repeats that kubeadm sorts", v4 + "kubernetesVersion: v1.34.3\n", set(api, issuer, "b", "a"), manifest.ErrRepeatedFlag},
		{"or may sort", v4, onAPIServer(func(c kubeadm.Component) error { return c.AppendFlag(issuer, "https://a") }), manifest.ErrRepeatedFlag},
		{"removing a default", v4, onAPIServer(func(c kubeadm.Component) error { return c.RemoveFlag("allow-privileged") }), kubeadm.ErrDefault},
		{"removing a default mount", v4, onAPIServer(func(c kubeadm.Component) error { return c.RemoveMount("k8s-certs") }), kubeadm.ErrDefault},
		{"a variable before v1beta4", v3, onAPIServer(func(c kubeadm.Component) error { return c.SetEnv("A", "b") }), kubeadm.ErrUnsupported},
		{"a volume for etcd", v4, func(f *kubeadm.File) error { return f.Component(manifest.Etcd).SetFileFlag("client-crl-file", "/a") }, kubeadm.ErrUnsupported},
		{"an external etcd", v4 + "etcd: {external: {endpoints: [a]}}", set(manifest.Etcd, "a", "b"), kubeadm.ErrUnsupported},
		{"an unknown version", "apiVersion: kubeadm.k8s.io/v1\nkind: ClusterConfiguration", set(api, "v", "1"), kubeadm.ErrUnsupported},
		{"the wrong shape", v4 + "apiServer: {extraArgs: {v: a}}", set(api, "v", "1"), safecfg.ErrWrongType},
		{"no ClusterConfiguration", initV4, set(api, "v", "1"), safecfg.ErrNotFound},
		{"two of them", v4 + "---\n" + v4, set(api, "v", "1"), safecfg.ErrDuplicateKey},
		{"another program", v4, set("kubelet", "v", "1"), safecfg.ErrInvalidValue},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			f := parse(t, tc.before)
			wantCode(t, tc.edit(f), tc.want)
			wantText(t, f, tc.before)
		})
	}
}

func TestSettingsComeBackAndComeOff(t *testing.T) {
	oidc := manifest.OIDC{IssuerURL: "https://a", ClientID: "1", CAFile: "/ca", RequiredClaims: map[string]string{"a": "1", "b": "2"}}
	audit := manifest.Audit{PolicyFile: "/policy", LogPath: "/var/log/audit/log", MaxBackups: 3}
	f := parse(t, fromConfigMap)
	must(t, errors.Join(f.APIServer().SetOIDC(oidc), f.APIServer().SetAudit(audit)))
	data, err := f.Bytes()
	must(t, err)

	f = parse(t, string(data))
	gotOIDC, _ := f.APIServer().OIDC()
	gotAudit, _ := f.APIServer().Audit()
	if diff := cmp.Diff(oidc, gotOIDC) + cmp.Diff(audit, gotAudit); diff != "" {
		t.Error(diff)
	}
	server := f.APIServer()
	must(t, errors.Join(server.SetEnv("A", "b"), server.SetFileFlag("token-auth-file", "/t")))
	must(t, errors.Join(server.RemoveOIDC(), server.RemoveAudit(), server.RemoveEnv("A"), server.RemoveFileFlag("token-auth-file")))
	wantText(t, f, fromConfigMap)
}

func FuzzEdit(f *testing.F) {
	f.Add(node+fromConfigMap, uint8(0), "event-ttl", "1h")
	f.Add(v3+"apiServer: {extraArgs: {a_b: c}, extraVolumes: [{name: a}]}\n---\n"+kubelet, uint8(3), "a-b", "/a")
	f.Add(v2+"etcd: {external: {caFile: /a/b}}", uint8(1), "feature-gates", "A=true")
	f.Fuzz(func(t *testing.T, text string, verb uint8, name, value string) {
		file, err := kubeadm.Parse([]byte(text))
		if err != nil {
			return
		}
		edits := []edit{
			set(api, name, value),
			onAPIServer(func(c kubeadm.Component) error { return c.AddFlagItem(name, value) }),
			onAPIServer(func(c kubeadm.Component) error { return c.AppendFlag(name, value) }),
			onAPIServer(func(c kubeadm.Component) error { return c.SetFileFlag(name, value) }),
			onAPIServer(func(c kubeadm.Component) error { return c.RemoveFlag(name) }),
			func(f *kubeadm.File) error { return f.SetEndpoint(netip.MustParseAddrPort("192.0.2.1:1")) },
			func(f *kubeadm.File) error { return f.SetReservedSystemCPUs(cpuset.MustParse("0,20")) },
		}
		edit := edits[int(verb)%len(edits)]
		if err := edit(file); err != nil {
			wantText(t, file, text)
			return
		}
		_, _, _ = file.Check(), file.Changes(), file.Diff()
		data, err := file.Bytes()
		if err != nil {
			return
		}
		again := parse(t, string(data))
		want, _ := file.APIServer().Flag(name)
		if got, _ := again.APIServer().Flag(name); !cmp.Equal(got, want) {
			t.Fatalf("got %q, want %q from\n%s", got, want, data)
		}
		must(t, edit(again))
		wantText(t, again, string(data))
	})
}
