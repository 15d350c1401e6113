package kubeadm_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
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

func TestAComponentFollowsEveryOtherEdit(t *testing.T) {
	f := parse(t, v4+"etcd: {local: {extraArgs: [{name: advertise-client-urls, value: 'https://192.0.2.2:2379'}]}}\n")
	server := f.APIServer()
	want := func(name string, values ...string) {
		t.Helper()
		if got, err := server.Flag(name); !cmp.Equal(got, values) {
			t.Errorf("--%s = %q, %v; want %q", name, got, err, values)
		}
	}
	must(t, errors.Join(f.Component(manifest.Etcd).RemoveFlag("advertise-client-urls"), server.AddFlagItem("etcd-servers", "https://b:2379")))
	want("etcd-servers", "https://127.0.0.1:2379,https://b:2379")
	must(t, f.Set("networking.dnsDomain", "a.example"))
	want(issuer, "https://kubernetes.default.svc.a.example")
	must(t, server.SetFileFlag("authorization-config", "/a"))
	want("authorization-mode")
	must(t, server.Apply(func(*controlplane.Command) error { return f.Set("apiServer.extraArgs[v].value", "2") }))
	want("v", "2")
}

func TestUnderscoresDoNotReplaceKubeadmsOwn(t *testing.T) {
	f := parse(t, v3+"apiServer:\n  extraArgs:\n    enable_admission_plugins: A\n")
	if got, _ := f.APIServer().FlagItems("enable-admission-plugins"); !cmp.Equal(got, []string{"NodeRestriction", "A"}) {
		t.Errorf("got %q", got)
	}
	must(t, f.APIServer().SetFlag("enable-admission-plugins", "AlwaysPullImages"))
	wantText(t, f, v3+"apiServer:\n  extraArgs:\n    enable-admission-plugins: AlwaysPullImages\n")
}

// Each of these is refused by whichever verb it is reached, until its code is allowed.
func TestBytesRefusesUntilAllowed(t *testing.T) {
	const before = node + v4 + "kubernetesVersion: v1.34.3\napiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/kubernetes/pki/e}]}\n"
	path := func(path string, value any) edit { return func(f *kubeadm.File) error { return f.Set(path, value) } }
	remove := func(path string) edit { return func(f *kubeadm.File) error { return f.Delete(path) } }
	removeItem := func(name, item string) edit {
		return onAPIServer(func(c kubeadm.Component) error { return c.RemoveFlagItem(name, item) })
	}
	for rule, tc := range map[string]struct {
		edit edit
		want safecfg.Code
	}{
		"no authorization":        {set(api, "authorization-mode", "AlwaysAllow"), controlplane.ErrOpenAccess},
		"by a path":               {path("apiServer.extraArgs[authorization-mode].value", "AlwaysAllow"), controlplane.ErrOpenAccess},
		"any front proxy":         {removeItem("requestheader-allowed-names", "front-proxy-client"), controlplane.ErrOpenAccess},
		"any client of etcd":      {set(manifest.Etcd, "client-cert-auth", "false"), controlplane.ErrOpenAccess},
		"an anonymous kubelet":    {path("KubeletConfiguration.authentication.anonymous.enabled", true), controlplane.ErrOpenAccess},
		"by its flag":             {func(f *kubeadm.File) error { return f.SetKubeletFlag("anonymous-auth", "true") }, controlplane.ErrOpenAccess},
		"no client CA":            {set(api, "client-ca-file", ""), controlplane.ErrLockOut},
		"no encryption":           {remove("apiServer"), controlplane.ErrStrandedData},
		"by a reset":              {onAPIServer(func(c kubeadm.Component) error { return c.ResetFlag("encryption-provider-config") }), controlplane.ErrStrandedData},
		"another data directory":  {path("etcd.local.dataDir", "/data"), controlplane.ErrStrandedData},
		"other certificates":      {path("certificatesDir", "/pki"), controlplane.ErrLockOut},
		"another etcd":            {path("etcd.external.endpoints", []string{"https://a:2379"}), controlplane.ErrStrandedData},
		"no etcd":                 {removeItem("etcd-servers", "https://127.0.0.1:2379"), controlplane.ErrFatalFlag},
		"no address":              {remove("localAPIEndpoint"), kubeadm.ErrNoAddress},
		"a node's value for all":  {path("scheduler.extraArgs[bind-address].value", "192.0.2.2"), kubeadm.ErrPerNode},
		"a value kubeadm refuses": {path("apiServer.certSANs[+]", "a_b"), safecfg.ErrInvalidValue},
		"a taint's effect":        {path("nodeRegistration.taints[+]", map[string]string{"key": "a", "effect": "Never"}), safecfg.ErrInvalidValue},
	} {
		t.Run(rule, func(t *testing.T) {
			f := parse(t, before)
			must(t, tc.edit(f))
			_, err := f.Bytes()
			wantCode(t, err, tc.want)
			f.Allow(tc.want)
			if _, err = f.Bytes(); errors.Is(err, tc.want) || !slices.ContainsFunc(f.Warnings(), func(p safecfg.Problem) bool { return p.Code == tc.want }) {
				t.Errorf("once allowed: %v, with the warnings %v", err, f.Warnings())
			}
		})
	}
}
