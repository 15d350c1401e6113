package kubeadm

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

func allVersions() []string {
	return slices.Compact(append(rig.KubeadmVersions(), newest))
}

// The table of defaults is held to kubeadm's output for each setting that bears on it.
func TestKubeadmsOwnManifestsAreSoundAndSurvive(t *testing.T) {
	onHosts(t, allVersions(), func(t *testing.T, h Host, version string, _ *rand.Rand) {
		for i, settings := range []string{
			"",
			"certificatesDir: /srv/certs/\nclusterName: edge\netcd: {local: {dataDir: /data/etcd}}\n",
			"networking: {podSubnet: 10.244.0.0/16, dnsDomain: k8s.example}\n",
			"etcd: {external: {endpoints: ['https://a:2379', 'https://b:2379'], caFile: /etc/etcd/ca.crt, certFile: /srv/etcd/a.crt, keyFile: /srv/etcd/keys/a.key}}\n",
		} {
			config := rig.Text(t, stock(t, version, i%2 == 1)) + settings
			f := rig.ParseConfig(t, config)
			problems := f.Check()
			for _, program := range programs[:4-strings.Count(settings, "external")] {
				own := generate(t, h, program, config)
				pod := rig.ParsePod(t, own)
				problems = append(problems, pod.Check()...)
				if changes, err := f.UpgradeChanges(pod); err != nil || len(changes) > 0 {
					t.Errorf("%s with %q: UpgradeChanges = %v, %v; want none", program, settings, changes, err)
				}
				rig.Must(t, f.Sync(pod))
				rig.WantSame(t, own, rig.Text(t, pod))
			}
			if len(problems) > 0 {
				t.Errorf("with %q: %v", settings, problems)
			}
		}
	})
}

func TestAPinnedEtcdGetsTheFlagsThatKubeadmGivesIt(t *testing.T) {
	onHosts(t, []string{rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, _ *rand.Rand) {
		config := rig.Text(t, stock(t, version, false)) + "etcd: {local: {imageTag: 3.5.21-0}}\n"
		f, pod := rig.ParseConfig(t, config), rig.ParsePod(t, generate(t, h, manifest.Etcd, config))
		if changes, err := f.UpgradeChanges(pod); err != nil || len(changes) > 0 {
			t.Errorf("UpgradeChanges = %v, %v; want none", changes, err)
		}
		// From 1.36 on those are the flags of etcd 3.6, on which 3.5 exits.
		if inFile, inPod := f.Check(), pod.Check(); (len(inFile) > 0) != (len(inPod) > 0) || (len(inFile) > 0) != (version == "v"+newest) {
			t.Errorf("the configuration has %v, and the manifest %v", inFile, inPod)
		}
	})
}

func TestKubeadmMountsByBarePrefixes(t *testing.T) {
	h := newHost(t, newest)
	config := rig.Text(t, stock(t, "v"+newest, false)) + "etcd: {external: {endpoints: ['https://a:2379'], caFile: /etc/kubernetes/pki-etcd/ca.crt}}\n"
	for _, problems := range [][]error{errorsOf(rig.ParseConfig(t, config).Check()), errorsOf(rig.ParsePod(t, generate(t, h, manifest.APIServer, config)).Check())} {
		if !errors.Is(errors.Join(problems...), controlplane.ErrNotMounted) {
			t.Errorf("got %v, want the file that no mount covers", problems)
		}
	}
}

func errorsOf[P error](problems []P) (errs []error) {
	for _, p := range problems {
		errs = append(errs, p)
	}
	return errs
}

func TestKubeadmReordersTheRepeatsThatWeRefuse(t *testing.T) {
	onHosts(t, []string{rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, _ *rand.Rand) {
		const issuer, a, b = "service-account-issuer", "https://a.example", "https://b.example"
		f := stock(t, version, false)
		byHand := rig.Text(t, f) + "apiServer: {extraArgs: [{name: " + issuer + ", value: '" + b + "'}, {name: " + issuer + ", value: '" + a + "'}]}\n"
		written, err := rig.ParsePod(t, generate(t, h, manifest.APIServer, byHand)).Flag(issuer)
		rig.Must(t, err)
		if err := f.APIServer().SetFlag(issuer, b, a); errors.Is(err, controlplane.ErrRepeatedFlag) != (written[0] == a) {
			t.Errorf("kubeadm wrote %v, and SetFlag gave %v", written, err)
		}
	})
}

// randomEdits makes about half of many edits, in a random order.
func randomEdits(r *rand.Rand, f *kubeadm.File) error {
	server, manager, scheduler, etcd := f.APIServer(), f.Component(manifest.ControllerManager), f.Component(manifest.Scheduler), f.Component(manifest.Etcd)
	either := func() kubeadm.Component { return pick(r, manager, scheduler) }
	words := func() string {
		return pick(r, "a", "true", "020", "a: b #c", "$(X)", "é", "::1", strings.Repeat("a long run of words ", 6)+"!")
	}
	edits := []func() error{
		func() error { return server.SetFlag("event-ttl", pick(r, "1h", "48h")) },
		func() error { return server.SetFlag("allow-privileged", "false") },
		func() error { return server.AddFlagItem("enable-admission-plugins", "AlwaysPullImages") },
		func() error { return server.AppendFlag("service-account-issuer", "https://z.example") },
		func() error { return server.SetFileFlag("token-auth-file", "/etc/tokens/a.csv") },
		func() error { return server.SetFileFlag("authorization-config", "/etc/kubernetes/authorization.yaml") },
		func() error {
			return server.SetOIDC(manifest.OIDC{IssuerURL: "https://a.example", ClientID: words(), CAFile: "/etc/dex/ca.crt", RequiredClaims: map[string]string{"a": "1", "b": words()}})
		},
		func() error {
			return server.SetAudit(manifest.Audit{PolicyFile: "/etc/kubernetes/audit.yaml", LogPath: "/var/log/audit/a.log", MaxAgeDays: 3})
		},
		func() error { return manager.SetFlag("flex-volume-plugin-dir", "/opt/plugins") },
		func() error { return manager.AddFlagItem("controllers", "-ttl-controller") },
		func() error { return manager.SetFlag("cluster-name", words()) },
		func() error { return either().SetFlag("bind-address", pick(r, "0.0.0.0", "::", "::1")) },
		func() error { return either().SetFlag("profiling", "false") },
		func() error { return either().SetFlag("v", "2") },
		func() error {
			return either().SetMount(manifest.Mount{Name: pick(r, "a", "z"), HostPath: "/srv/a", MountPath: pick(r, "/a", "/z"), ReadOnly: r.IntN(2) == 0})
		},
		func() error {
			return server.SetMount(manifest.Mount{Name: "ca-certs", HostPath: "/srv/certs", MountPath: "/etc/ssl/certs", ReadOnly: true})
		},
		func() error { return pick(r, server, manager, scheduler, etcd).SetEnv(pick(r, "Z", "A", "a"), words()) },
		func() error { return pick(r, server, etcd).SetEnv("GOGC", pick(r, "", "50")) },
		func() error { return f.Set("scheduler.extraEnvs[IP].valueFrom.fieldRef.fieldPath", "status.hostIP") },
		func() error { return etcd.SetFlag("quota-backend-bytes", "8589934592") },
		func() error { return etcd.SetFlag("snapshot-count", "5000") },
		func() error {
			return etcd.SetFlag("listen-metrics-urls", pick(r, "http://0.0.0.0:2391", "http://localhost:2381,http://[::1]:1"))
		},
		func() error { return f.Set("imageRepository", "registry.example/k8s") },
		func() error { return f.Set("etcd.local.imageRepository", "registry.example/etcd") },
		func() error { return f.Set("etcd.local.imageTag", "3.7.1-0") },
		func() error { return f.Set("networking.dnsDomain", "k8s.example") },
		func() error { return f.Set("networking.podSubnet", "10.244.0.0/16") },
		func() error { return f.Set("timeouts.controlPlaneComponentHealthCheck", 95*time.Second) },
	}
	r.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	var errs []error
	for _, edit := range edits[:r.IntN(len(edits))] {
		errs = append(errs, edit())
	}
	return errors.Join(errs...)
}

// Each configuration is synced into the manifests of the one before, so that flags,
// mounts and variables go as well as come.
func TestSyncWritesWhatKubeadmWrites(t *testing.T) {
	onHosts(t, []string{rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, r *rand.Rand) {
		running := map[manifest.Program]string{}
		for _, program := range programs {
			running[program] = generate(t, h, program, rig.Text(t, stock(t, version, false)))
		}
		for range 15 * *scale {
			f := stock(t, version, false)
			rig.Must(t, randomEdits(r, f))
			config := rig.Text(t, f)
			rig.Must(t, f.Delete("localAPIEndpoint", "nodeRegistration")) // the identity comes from the pod
			for _, program := range programs {
				pod := rig.ParsePod(t, running[program])
				pod.Allow(controlplane.ErrStrandedData)
				rig.Must(t, f.Sync(pod))
				running[program] = generate(t, h, program, config)
				rig.WantSame(t, running[program], rig.Text(t, pod))
				if changes, err := f.UpgradeChanges(pod); err != nil || len(changes) > 0 {
					t.Errorf("after Sync, UpgradeChanges = %v, %v", changes, err)
				}
			}
		}
	})
}
