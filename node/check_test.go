package node_test

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/node"
)

// wantErrors takes each as its file's name, its path if it is a flag or has no line, and its code.
func (f *fixture) wantErrors(want ...string) {
	f.t.Helper()
	var got []string
	problems := f.check()
	for _, p := range problems {
		if p.Line > 0 {
			p.Path = ""
		}
		if p.Severity == safecfg.Error {
			got = append(got, strings.Join(strings.Fields(filepath.Base(p.File)+" "+p.Path+" "+string(p.Code)), " "))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got)\n%s\n%v", diff, problems)
	}
}

func (f *fixture) configure(flag, kind, body string) {
	f.write(pki+"config.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: "+kind+"\n"+body+"\n")
	f.addFlag(apiServer, flag+"="+pki+"config.yaml")
}

func (f *fixture) authenticate(body string) {
	f.configure("authentication-config", "AuthenticationConfiguration", body)
}

func TestCheck(t *testing.T) {
	const probed = "anonymous: {enabled: true, conditions: [{path: /livez}, {path: /readyz}]}"
	for name, tt := range map[string]struct {
		spoil func(f *fixture)
		want  string
	}{
		"a sound node":                 {func(*fixture) {}, ""},
		"a backup among the manifests": {func(f *fixture) { f.write(etcd+".bak", f.read(etcd)) }, "etcd.yaml.bak duplicate-pod"},
		"a manifest that is no YAML":   {func(f *fixture) { f.write(scheduler, "{") }, "kube-scheduler.yaml syntax"},
		"a missing file":               {func(f *fixture) { must(f.t, os.Remove(f.path(pki+"sa.pub"))) }, "kube-apiserver.yaml --service-account-key-file missing-file"},
		"a directory for a file":       {func(f *fixture) { f.addFlag(apiServer, "token-auth-file="+pki+"etcd") }, "etcd not-regular"},
		"a missing host path": {
			func(f *fixture) {
				f.replace(apiServer, "/etc/ssl/certs\n      type: DirectoryOrCreate", "/etc/ssl/certs\n      type: Directory")
			},
			"kube-apiserver.yaml volumes[ca-certs] missing-file",
		},
		"a file of another kind": {func(f *fixture) { f.configure("audit-policy-file", "AuthenticationConfiguration", "") }, "kube-apiserver.yaml --audit-policy-file wrong-type"},
		"a token without a user": {func(f *fixture) {
			f.write(pki+"tokens", "made-up\n")
			f.addFlag(apiServer, "token-auth-file="+pki+"tokens")
		}, "tokens syntax"},
		"an invalid file": {func(f *fixture) { f.authenticate("jwts: []") }, "config.yaml unknown-field"},

		"anonymous in the file alone": {func(f *fixture) { f.authenticate(probed) }, ""},
		"anonymous in both": {
			func(f *fixture) { f.authenticate(probed); f.addFlag(apiServer, "anonymous-auth=true") }, "kube-apiserver.yaml --anonymous-auth disagreement",
		},
		"a probed path left out": {
			func(f *fixture) { f.authenticate("anonymous: {enabled: true, conditions: [{path: /readyz}]}") }, "kube-apiserver.yaml --authentication-config probe-denied",
		},
		"the server's own issuer": {
			func(f *fixture) {
				f.authenticate(`jwt: [{issuer: {url: "https://kubernetes.default.svc.cluster.local", audiences: [a]}, claimMappings: {username: {claim: sub, prefix: "a:"}}}]`)
			}, "kube-apiserver.yaml --authentication-config disagreement",
		},
		"a plugin without its configuration": {
			func(f *fixture) {
				f.configure("admission-control-config-file", "AdmissionConfiguration", "plugins: []")
				f.replace(apiServer, "=NodeRestriction", "=NodeRestriction,EventRateLimit")
			}, "kube-apiserver.yaml --enable-admission-plugins disagreement",
		},
		"a plugin's file that is missing": {
			func(f *fixture) {
				f.configure("admission-control-config-file", "AdmissionConfiguration", "plugins: [{name: PodSecurity, path: pods.yaml}]")
			},
			"kube-apiserver.yaml --admission-control-config-file missing-file",
		},
		"a plugin's file that is not mounted": {
			func(f *fixture) {
				f.configure("admission-control-config-file", "AdmissionConfiguration", "plugins: [{name: PodSecurity, path: /srv/pods.yaml}]")
			},
			"kube-apiserver.yaml --admission-control-config-file not-mounted",
		},

		"an expired certificate": {func(f *fixture) { f.issue("front-proxy-client", "front-proxy-ca", -time.Hour) }, "front-proxy-client.crt bad-pem"},
		"an expired authority beside a good one": {
			func(f *fixture) {
				f.issue("gone", "", -time.Hour)
				f.write(pki+"front-proxy-ca.crt", f.read(pki+"gone.crt")+f.read(pki+"front-proxy-ca.crt"))
			}, "",
		},
		"no certificate":            {func(f *fixture) { f.write(pki+"front-proxy-ca.crt", "text") }, "front-proxy-ca.crt bad-pem"},
		"no key":                    {func(f *fixture) { f.write(pki+"sa.pub", "text") }, "sa.pub bad-pem"},
		"another's key":             {func(f *fixture) { f.write(pki+"etcd/peer.key", f.read(pki+"sa.key")) }, "etcd.yaml --peer-key-file bad-pem"},
		"a public key to sign with": {func(f *fixture) { f.replace(apiServer, "pki/sa.key", "pki/ca.crt") }, "ca.crt bad-pem"},
		"a name's own certificate": {func(f *fixture) {
			f.addFlag(apiServer, "tls-sni-cert-key="+pki+"ca.crt,"+pki+"ca.key:a.example,b.example")
		}, ""},
		"a name's certificate and another's key": {
			func(f *fixture) { f.addFlag(apiServer, "tls-sni-cert-key="+pki+"ca.crt,"+pki+"sa.key:a.example") }, "kube-apiserver.yaml --tls-sni-cert-key bad-pem",
		},
		"an authority that has not signed the administrator": {func(f *fixture) { f.issue("ca", "", time.Hour) }, "kube-apiserver.yaml --client-ca-file lock-out"},
		"a webhook without its authority": {
			func(f *fixture) {
				f.write(pki+"hook.conf", "{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: 'https://a.example', certificate-authority: "+pki+"none}}]}")
				f.addFlag(apiServer, "authentication-token-webhook-config-file="+pki+"hook.conf")
			}, "kube-apiserver.yaml --authentication-token-webhook-config-file missing-file",
		},
		"another's authority": {func(f *fixture) { f.issue("apiserver-etcd-client", "ca", time.Hour) }, "kube-apiserver.yaml --etcd-certfile bad-pem"},
		"no Service address":  {func(f *fixture) { f.issue("apiserver", "ca", time.Hour, "192.0.2.2") }, "apiserver.crt uncovered-name"},
		"no endpoint name": {func(f *fixture) {
			f.replace(kubeadmYAML, "networking:", "controlPlaneEndpoint: k8s.example:6443\nnetworking:")
		}, "apiserver.crt uncovered-name"},
		"the kubelet's rotated certificate": {
			func(f *fixture) {
				f.issue("rotated", "ca", -time.Hour)
				f.write("/etc/kubernetes/kubelet.conf", "current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\nclusters: [{name: c, cluster: {server: 'https://a.example'}}]\n"+
					"users: [{name: u, user: {client-certificate: "+pki+"rotated.crt, client-key: "+pki+"rotated.key}}]")
			}, "rotated.crt bad-pem",
		},

		"two Service ranges":   {func(f *fixture) { f.addFlag(manager, "service-cluster-ip-range=10.96.0.0/12") }, "kube-controller-manager.yaml --service-cluster-ip-range disagreement"},
		"pods among Services":  {func(f *fixture) { f.addFlag(manager, "cluster-cidr=203.0.0.0/16") }, "kube-controller-manager.yaml --cluster-cidr disagreement"},
		"etcd on another port": {func(f *fixture) { f.replace(etcd, ":2379", ":2479") }, "kube-apiserver.yaml --etcd-servers disagreement"},
		"an external etcd":     {func(f *fixture) { f.replace(apiServer, "127.0.0.1:2379", "192.0.2.9:2479") }, ""},
		"one port for two":     {func(f *fixture) { f.replace(etcd, "2381", "10259") }, "kube-scheduler.yaml --secure-port disagreement"},
		"the server on another port": {
			func(f *fixture) { f.replace(apiServer, "6443", "7443") },
			"controller-manager.conf clusters[kubernetes].cluster.server disagreement; scheduler.conf clusters[kubernetes].cluster.server disagreement; kubeadm.yaml localAPIEndpoint.bindPort disagreement",
		},
		"the node's configuration at another address": {
			func(f *fixture) { f.replace(kubeadmYAML, "192.0.2.2", "192.0.2.1") }, "kubeadm.yaml localAPIEndpoint.advertiseAddress old-address",
		},
		"a kubelet on a second interface": {func(f *fixture) { f.replace(kubeletEnv, "192.0.2.2", "198.51.100.2") }, ""},

		"an offline CPU": {func(f *fixture) { f.write(kubeletYAML, f.read(kubeletYAML)+`reservedSystemCPUs: "0,4"`) }, "config.yaml cpu-offline"},
		"an offline CPU in a flag": {func(f *fixture) {
			f.write("/etc/default/kubelet", "# --reserved-cpus=9\r\nKUBELET_EXTRA_ARGS=--reserved-cpus 4\r\n")
		}, "kubelet cpu-offline"},
		"an offline CPU in a flag that is overridden": {func(f *fixture) {
			f.replace(kubeletEnv, "--v=2", "--reserved-cpus=4")
			f.write("/etc/default/kubelet", `KUBELET_EXTRA_ARGS='--fail-swap-on --reserved-cpus="0"'`+"\n  # --reserved-cpus=9\n; --reserved-cpus=8\n")
		}, ""},
		"an offline CPU in a drop-in": {
			func(f *fixture) {
				f.replace(kubeletEnv, "--v=2", "--config-dir=/etc/kubelet.d")
				f.write("/etc/kubelet.d/cpu.conf", f.read(kubeletYAML)+`reservedSystemCPUs: "4"`)
			}, "config.yaml cpu-offline",
		},
		"a policy whose CPUs a flag reserves": {
			func(f *fixture) {
				f.write(kubeletYAML, f.read(kubeletYAML)+"cpuManagerPolicy: static")
				f.replace(kubeletEnv, "--v=2", "--reserved-cpus=0")
			}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			tt.spoil(f)
			if tt.want == "" {
				f.wantErrors()
			} else {
				f.wantErrors(strings.Split(tt.want, "; ")...)
			}
		})
	}
}

func TestOneConfigurationServesEveryController(t *testing.T) {
	f := newFixture(t)
	f.spread()
	f.replace(kubeadmYAML, `"192.0.2.2"`, `"192.0.2.1"`)
	f.replace(kubeadmYAML, "controller-0", "controller-1")
	f.replace(adminConf, "192.0.2.2", "192.0.2.1")
	if problems := f.check(); len(problems) > 0 {
		t.Error(problems)
	}
	_ = f.refuse(move(old, netip.Addr{}), safecfg.ErrInvalidValue) // which would take the other's address
}

func TestAWorkerIsCheckedToo(t *testing.T) {
	f := newFixture(t)
	must(t, os.RemoveAll(f.path("/etc/kubernetes")))
	f.write(kubeletYAML, f.read(kubeletYAML)+`reservedSystemCPUs: "4"`)
	f.wantErrors("config.yaml cpu-offline")
	_ = f.refuse(setTTL, node.ErrMissingFile)
}

func TestAChangeMayNotBringInWhatCheckFinds(t *testing.T) {
	f := newFixture(t)
	_ = f.refuse(setFlag(controlplane.APIServer, "token-auth-file", pki+"none"), node.ErrMissingFile)
	_ = f.refuse(setFlag(controlplane.APIServer, "etcd-servers", "https://127.0.0.1:2479"), node.ErrDisagreement)
	_ = f.refuse(setFlag(controlplane.APIServer, "tls-private-key-file", pki+"sa.key"), node.ErrBadPEM)
	_ = f.refuse(func(c *node.Change) error { return c.WriteFile(pki+"ca.crt", []byte("text"), 0o644) }, node.ErrBadPEM)
	_ = f.refuse(func(c *node.Change) error { return c.WriteFile(pki+"ca.crt", []byte(f.read(pki+"etcd/ca.crt")), 0o644) }, controlplane.ErrLockOut)
	_ = f.refuse(setFlag(controlplane.APIServer, "etcd-cafile", pki+"ca.crt"), node.ErrBadPEM)
	_ = f.refuse(func(c *node.Change) error {
		kubelet, err := c.Kubelet()
		return errors.Join(err, kubelet.Set("reservedSystemCPUs", "4"))
	}, cpuset.ErrOffline)
}

func TestAMountThatAFileNeedsMayNotGo(t *testing.T) {
	f := newFixture(t)
	f.write("/srv/hook/ca.crt", f.read(pki+"ca.crt"))
	f.write(pki+"hook.conf", "{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: 'https://a.example', certificate-authority: /srv/hook/ca.crt}}]}")
	apply := func(edit func(*controlplane.Command) error) func(*node.Change) error {
		return func(c *node.Change) error { return c.Apply(controlplane.APIServer, edit) }
	}
	f.edit(all(setFlag(controlplane.APIServer, "authentication-token-webhook-config-file", pki+"hook.conf"), apply(func(cmd *controlplane.Command) error {
		return cmd.SetMount(controlplane.Mount{Name: "hook", HostPath: "/srv/hook", ReadOnly: true})
	})))
	_ = f.refuse(apply(func(cmd *controlplane.Command) error { return cmd.RemoveMount("hook") }), controlplane.ErrNotMounted)
}

func TestAFileThatReplacesAFlagMayNotOpenADoor(t *testing.T) {
	f := newFixture(t)
	use := func(authorizers string) func(*node.Change) error {
		f.write(pki+"authorization.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: AuthorizationConfiguration\nauthorizers: "+authorizers)
		return all(setFlag(controlplane.APIServer, "authorization-config", pki+"authorization.yaml"), func(c *node.Change) error {
			return c.Apply(controlplane.APIServer, func(cmd *controlplane.Command) error { return cmd.RemoveFlag("authorization-mode") })
		})
	}
	_ = f.refuse(use("[{type: AlwaysAllow, name: all}]"), controlplane.ErrOpenAccess)
	_ = f.refuse(use("[{type: Node, name: node}]"), controlplane.ErrLockOut)
	f.edit(use("[{type: Node, name: node}, {type: RBAC, name: rbac}]"))
}

func TestAnEditOfTheManifestAloneIsWarnedOf(t *testing.T) {
	result := newFixture(t).edit(func(c *node.Change) error {
		pod, err := c.Manifest(controlplane.Scheduler)
		return errors.Join(err, pod.SetFlag("v", "2"))
	})
	if !slices.ContainsFunc(result.Warnings, func(p safecfg.Problem) bool { return p.Code == node.ErrLostOnUpgrade && p.Path == "--v" }) {
		t.Error(result.Warnings)
	}
}

func TestCPUsThatOnlyKubeadmReservesAreWarnedOf(t *testing.T) {
	result := newFixture(t).edit(func(c *node.Change) error {
		config, err := c.Kubeadm()
		return errors.Join(err, config.SetReservedSystemCPUs(cpuset.MustParse("0,2")))
	})
	if len(result.Warnings) != 1 || result.Warnings[0].Code != node.ErrLostOnUpgrade {
		t.Error(result.Warnings)
	}
}

func TestADirectoryThatIsNoNodeDoesNotPass(t *testing.T) {
	if _, err := (node.Node{Root: t.TempDir()}).Check(t.Context()); !errors.Is(err, node.ErrMissingFile) {
		t.Error(err)
	}
}
