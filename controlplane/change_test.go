package controlplane_test

import (
	"slices"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

func TestDoors(t *testing.T) {
	const open, lockOut, stranded, other = "error open-access", "error lock-out", "error stranded-data", "error other-file"
	const audit = "file audit-policy-file=/etc/policy.yaml; "
	for _, tc := range []struct {
		rule             string
		program          controlplane.Program
		more, edit, want string
	}{
		{"no authorization", api, "", "remove authorization-mode", open},
		{"nor any mode left", api, "", "no-item authorization-mode=Node|RBAC", open},
		{"an empty list of modes", api, "", "set authorization-mode=", open},
		{"a mode that allows all", api, "", "item authorization-mode=AlwaysAllow", open},
		{"through a variable", api, "", "env M=AlwaysAllow; from-env authorization-mode=M", open},
		{"whose value is unknown", api, "", "raw authorization-mode=$(M)", open},
		{"but not one that says the same", api, "", "env M=Node,RBAC; from-env authorization-mode=M", ""},
		{"a file in the place of the modes", api, "", "remove authorization-mode; set authorization-config=@authz.yaml", ""},
		{"another such file", api, "--authorization-config=@authz.yaml", "set authorization-config=@other.yaml", other},
		{"another webhook", api, "--authorization-webhook-config-file=@a", "file authorization-webhook-config-file=/b", open},
		{"another policy", api, "--authorization-policy-file=@a", "set authorization-policy-file=@b", open},
		{"other keys for encryption", api, "--encryption-provider-config=@a", "file encryption-provider-config=/b", other},
		{"under the same name", api, "--encryption-provider-config=@a", "read-only other=/b|/etc/kubernetes/pki/a", other},
		{"but not the same under another", api, "--encryption-provider-config=@a", "read-only same=@a|/b; set encryption-provider-config=/b", ""},
		{"a door that was open", api, "--authorization-mode=AlwaysAllow", "remove authorization-mode", ""},
		{"and is closed", api, "--authorization-mode=AlwaysAllow", "set authorization-mode=Node,RBAC", ""},
		{"on everyone", api, "--authorization-mode=AlwaysAllow", "set authorization-mode=Node,AlwaysDeny", lockOut},
		{"no RBAC", api, "", "set authorization-mode=Node,Webhook", lockOut},
		{"no Node", api, "", "no-item authorization-mode=Node", lockOut},

		{"anonymous requests", api, "--anonymous-auth=false", "set anonymous-auth=true", open},
		{"by default", api, "--anonymous-auth=0", "remove anonymous-auth", open},
		{"as a file says", api, "--anonymous-auth=false", "remove anonymous-auth; set authentication-config=@authn.yaml", ""},
		{"as before", api, "", "set anonymous-auth=true", ""},
		{"no client CA", api, "", "remove client-ca-file", lockOut},
		{"an empty one", api, "", "set client-ca-file=", lockOut},
		{"another", api, "", "set client-ca-file=@etcd/ca.crt", lockOut},
		{"behind the same path", api, "", "read-only other=/srv/ca.crt|/etc/kubernetes/pki/ca.crt", lockOut},
		{"the same at another path", api, "", "read-only ca=@ca.crt|/ca.crt; set client-ca-file=/ca.crt", ""},
		{"a plugin that refuses every write", api, "", "item enable-admission-plugins=AlwaysDeny", lockOut},
		{"no serving certificate", api, "", "remove tls-cert-file; remove tls-private-key-file", lockOut},

		{"the proxy's last name", api, "", "no-item requestheader-allowed-names=front-proxy-client", open},
		{"the proxy's names", api, "", "remove requestheader-allowed-names", open},
		{"names that may be none", api, "", "raw requestheader-allowed-names=$(N)", open},
		{"with the proxy's CA", api, "", "remove requestheader-allowed-names; remove requestheader-client-ca-file", ""},
		{"the cluster's CA for the proxy", api, "", "set requestheader-client-ca-file=@ca.crt", open},
		{"the scheduler's proxy", scheduler, "--requestheader-client-ca-file=@p --requestheader-allowed-names=a", "remove requestheader-allowed-names", open},
		{"as kubeadm gives the controller manager", scheduler, "", "set requestheader-client-ca-file=@p", ""},
		{"every path of the scheduler", scheduler, "", "item authorization-always-allow-paths=/*", open},
		{"its metrics", scheduler, "", "item authorization-always-allow-paths=/metrics", ""},

		{"no encryption", api, "--encryption-provider-config=@e", "no-file encryption-provider-config", stranded},
		{"another prefix", api, "", "set etcd-prefix=/other", stranded},
		{"back to the default", api, "--etcd-prefix=/other", "remove etcd-prefix", stranded},
		{"the default spelt out", api, "", "set etcd-prefix=registry/", ""},

		{"etcd's clients", etcd, "", "set client-cert-auth=false", open},
		{"its peers", etcd, "", "remove peer-client-cert-auth", open},
		{"moved to a variable", etcd, "", "remove client-cert-auth; env ETCD_CLIENT_CERT_AUTH=true", ""},
		{"the system's authorities", etcd, "", "remove trusted-ca-file", open},
		{"another authority", etcd, "", "set peer-trusted-ca-file=@ca.crt", open},
		{"a listener in clear", etcd, "", "item listen-client-urls=http://127.0.0.1:2378", open},
		{"a second kind of listener", etcd, "", "set listen-client-http-urls=http://0.0.0.0:2378", open},
		{"the default listener", etcd, "", "remove listen-peer-urls", open},
		{"a socket", etcd, "", "item listen-client-urls=unix:///run/etcd.sock", ""},
		{"metrics in clear", etcd, "", "set listen-metrics-urls=http://0.0.0.0:2381", ""},
		{"any peer's name", etcd, "--peer-cert-allowed-cn=a", "remove peer-cert-allowed-cn", open},
		{"any peer's address", etcd, "", "set peer-skip-client-san-verification=true", open},
		{"a config file", etcd, "", "set config-file=@etcd.yaml", open},
		{"another data directory", etcd, "", "set data-dir=/var/lib/etcd/new", stranded},
		{"behind the same path", etcd, "", "writable etcd-data=/srv/etcd|/var/lib/etcd", stranded},
		{"the same at another path", etcd, "", "writable etcd-data=/var/lib/etcd|/data; set data-dir=/data/", ""},
		{"none", etcd, "", "remove data-dir", "error not-mounted, " + stranded},
		{"one where there was none", etcd, "--data-dir=/tmp/etcd", "set data-dir=/var/lib/etcd", ""},
		{"a log directory", etcd, "", "file wal-dir=/srv/wal", stranded},
		{"a new cluster", etcd, "", "set force-new-cluster=true", stranded},

		{"a log on a device", api, "", audit + "file audit-log-path=/dev/shm/audit.log", open},
		{"on the container's own", api, "", audit + "file audit-log-path=/dev/stderr", ""},
		{"a log beside the kubeconfigs", api, "", audit + "file audit-log-path=/etc/kubernetes/audit.log", open},
		{"beside a key", api, "", audit + "file token-auth-file=/srv/k8s/t; file audit-log-path=/srv/k8s/audit.log", open},
		{"in a directory of its own", api, "", audit + "file audit-log-path=/etc/kubernetes/audit/audit.log", ""},
		{"a log that is lost", api, "", audit + "set audit-log-path=/var/log/audit.log", "error not-mounted"},
		{"writable keys", api, "", "writable k8s-certs=/etc/kubernetes/pki", open},
		{"the whole host", scheduler, "", "writable host=/|/host", open},
		{"etcd's data", api, "", "writable lib=/var/lib", open},
		{"read-only", api, "", "read-only host=/|/host", ""},
		{"settings that are no keys", api, "", "writable dex=/etc/dex; set oidc-ca-file=/etc/dex/ca.crt", ""},
		{"a key that comes into etcd's directory", etcd, "", "set key-file=/var/lib/etcd/server.key", open},
		{"a socket's directory", api, "", "writable kms=/run/kms", ""},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := static(tc.program, tc.more)
			must(t, c.Apply(script(tc.edit)))
			found := c.CheckChange(c.Original())
			if summary(found) != tc.want {
				t.Fatalf("got %v, want %q", found, tc.want)
			}
			for _, p := range found {
				_, err := c.Args()
				wantCode(t, err, p.Code)
			}
			for _, p := range found {
				c.Allow(p.Code)
			}
			warnings := c.Warnings()
			for _, p := range found {
				if i := slices.IndexFunc(warnings, func(w safecfg.Problem) bool { return w.Code == p.Code && w.Path == p.Path }); i < 0 {
					t.Errorf("once allowed, %v is not among the warnings %v", p, warnings)
				}
			}
		})
	}
}

func TestTheInsecurePortIsOpenByDefaultBefore120(t *testing.T) {
	for release, want := range map[string]string{"1.19": "error open-access", "1.20": ""} {
		c := controlplane.New(api, release, container(api, "--insecure-port=0").Args)
		must(t, c.RemoveFlag("insecure-port"))
		if got := summary(c.CheckChange(c.Original())); got != want {
			t.Errorf("%s: got %q", release, got)
		}
	}
}

func TestABareCommandGuardsEtcdsData(t *testing.T) {
	c := controlplane.New(etcd, "3.6", container(etcd, "").Args)
	must(t, c.SetFlag("data-dir", "/data"))
	_, err := c.Args()
	wantCode(t, err, controlplane.ErrStrandedData)
}
