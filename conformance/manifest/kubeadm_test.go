package manifest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// verbs is what a manifest and a part of its ClusterConfiguration both have.
type verbs interface {
	SetFlag(name string, values ...string) error
	AddFlagItem(name, item string) error
	SetFileFlag(name, hostPath string) error
	SetMount(manifest.Mount) error
	SetOIDC(manifest.OIDC) error
	SetAudit(manifest.Audit) error
	RemoveOIDC() error
	RemoveAudit() error
	Allow(...safecfg.Code)
}

var (
	allPrograms = []manifest.Program{manifest.APIServer, manifest.ControllerManager, manifest.Scheduler, manifest.Etcd}

	oidc = manifest.OIDC{
		IssuerURL: "https://[2001:db8:a103::165]:30556/dex", ClientID: "0123", CAFile: "/etc/dex/ca.crt",
		UsernameClaim: "email", UsernamePrefix: "oidc:", GroupsClaim: "groups", GroupsPrefix: "dex #1: ",
		SigningAlgs: []string{"RS256", "ES256"}, RequiredClaims: map[string]string{"hd": "example.com"},
	}
	audit = manifest.Audit{PolicyFile: "/etc/kubernetes/audit-policy.yaml", LogPath: "/var/log/kubernetes/audit/audit.log", MaxAgeDays: 3}
)

func TestOutageAddressDrift(t *testing.T) {
	onEveryNode(t, func(t *testing.T, n *node) {
		running := n.generate(manifest.APIServer, n.config())
		withOIDC := func(config string) *kubeadm.File {
			f := rig.ParseConfig(t, config)
			rig.Must(t, f.APIServer().SetOIDC(oidc))
			return f
		}
		want := n.generate(manifest.APIServer, rig.Text(t, withOIDC(n.config())))

		// The usual way: run the phase again, with the ClusterConfiguration alone.
		cluster := withOIDC(n.clusterConfig())
		drifted := n.generate(manifest.APIServer, rig.Text(t, cluster))
		if !strings.Contains(drifted, "--advertise-address="+n.outside.String()+"\n") {
			t.Fatalf("kubeadm did not take the default route's address:\n%s", drifted)
		}
		if problems := cluster.Check(); len(problems) != 1 || problems[0].Code != "no-advertise-address" {
			t.Errorf("Check of the configuration = %v, want the missing address", problems)
		}

		// Ours: keep the identity while installing that manifest...
		n.write(manifestPath(manifest.APIServer), running)
		_, err := manifest.Edit(t.Context(), n.root+manifestPath(manifest.APIServer), func(f *manifest.File) error {
			return f.Replace(rig.ParsePod(t, drifted))
		})
		rig.Must(t, err)
		rig.WantSame(t, want, n.read(manifestPath(manifest.APIServer)))

		// ...or give kubeadm the identity, so that it does not drift at all.
		member := n.generate(manifest.Etcd, strings.Replace(n.config(), "controller-0", "member-7", 1))
		repaired := rig.ParsePod(t, n.generate(manifest.Etcd, n.clusterConfig()))
		rig.Must(t, repaired.KeepIdentity(rig.ParsePod(t, member)))
		rig.WantSame(t, member, rig.Text(t, repaired))
		rig.Must(t, errors.Join(cluster.KeepIdentity(rig.ParsePod(t, running)), cluster.KeepIdentity(rig.ParsePod(t, member))))
		rig.WantSame(t, want, n.generate(manifest.APIServer, rig.Text(t, cluster)))
		rig.WantSame(t, member, n.generate(manifest.Etcd, rig.Text(t, cluster)))
	})
}

// A node with both IP families can drift into the other, and kubeadm then changes
// the loopback addresses too.
func TestDriftIntoTheOtherFamily(t *testing.T) {
	for i, net := range networks {
		n := newNode(t, rig.Kubernetes, net)
		elsewhere := strings.Replace(n.config(), n.address.String(), networks[1-i].outside.String(), 1)
		for _, program := range allPrograms {
			running := n.generate(program, n.config())
			pod := rig.ParsePod(t, running)
			rig.Must(t, pod.Replace(rig.ParsePod(t, n.generate(program, elsewhere))))
			rig.WantSame(t, running, rig.Text(t, pod))
		}
	}
}

// patchBoth makes one edit in a manifest and in its configuration, and holds the
// first against what kubeadm makes of the second.
func (n *node) patchBoth(program manifest.Program, before string, edit func(verbs) error) (*manifest.File, *kubeadm.File) {
	t := n.t
	t.Helper()
	pod, config := rig.ParsePod(t, before), rig.ParseConfig(t, n.config())
	rig.Must(t, errors.Join(edit(pod), edit(config.Component(program))))
	n.wantSameManifest(before, n.generate(program, rig.Text(t, config)), rig.Text(t, pod))
	if changes, err := config.UpgradeChanges(pod); err != nil || len(changes) > 0 {
		t.Errorf("UpgradeChanges = %v, %v; want none", changes, err)
	}
	return pod, config
}

// wantSameManifest compares two edits of before. From 1.35.1 kubeadm moves a flag of its
// own to the end once extraArgs overrides it, where our edit leaves it in its place. So
// there the lines of such flags are compared apart from the rest.
func (n *node) wantSameManifest(before, kubeadms, ours string) {
	n.t.Helper()
	setApart := func(text string) string {
		var rest, overridden []string
		for line := range strings.Lines(text) {
			name, _, isFlag := strings.Cut(line, "=")
			if n.minor() >= 35 && isFlag && strings.Contains(before, name+"=") && !strings.Contains(before, line) {
				overridden = append(overridden, line)
			} else {
				rest = append(rest, line)
			}
		}
		slices.Sort(overridden)
		return strings.Join(append(rest, overridden...), "")
	}
	rig.WantSame(n.t, setApart(kubeadms), setApart(ours))
}

func TestPatchesAgreeWithKubeadm(t *testing.T) {
	onEveryNode(t, func(t *testing.T, n *node) {
		before := n.generate(manifest.APIServer, n.config())
		n.patchBoth(manifest.APIServer, before, func(v verbs) error { return v.SetOIDC(oidc) })
		pod, config := n.patchBoth(manifest.APIServer, before, func(v verbs) error { return v.SetAudit(audit) })
		rig.Must(t, errors.Join(pod.RemoveAudit(), config.APIServer().RemoveAudit()))
		rig.WantSame(t, before, rig.Text(t, pod))
		rig.WantSame(t, before, n.generate(manifest.APIServer, rig.Text(t, config)))

		n.patchBoth(manifest.APIServer, before, func(v verbs) error {
			v.Allow(controlplane.ErrUnknownFlag) // no gate is in every release
			return errors.Join(
				v.AddFlagItem("enable-admission-plugins", "AlwaysPullImages"),
				v.AddFlagItem("feature-gates", "A=true"), v.AddFlagItem("feature-gates", "B=false"),
				v.SetFileFlag("encryption-provider-config", "/etc/kubernetes/enc/config.yaml"),
				v.SetFileFlag("kubelet-certificate-authority", "/etc/kubernetes/pki/ca.crt"),
				v.SetMount(manifest.Mount{Name: "kms", HostPath: "/run/kms", MountPath: "/kms"}),
			)
		})
		n.patchBoth(manifest.ControllerManager, n.generate(manifest.ControllerManager, n.config()), func(v verbs) error {
			return v.AddFlagItem("controllers", "-ttl")
		})
		n.patchBoth(manifest.Etcd, n.generate(manifest.Etcd, n.config()), func(v verbs) error {
			return errors.Join(v.SetFlag("listen-metrics-urls", "http://0.0.0.0:2391"), v.SetFlag("max-wals", "9"))
		})
		n.patchBoth(manifest.Scheduler, n.generate(manifest.Scheduler, n.config()), func(v verbs) error {
			return v.SetFlag("bind-address", "0.0.0.0")
		})
	})
}

func TestMovedAddressAgreesWithKubeadm(t *testing.T) {
	onEveryNode(t, func(t *testing.T, n *node) {
		config := rig.ParseConfig(t, n.config())
		rig.Must(t, config.SetEndpoint(netip.AddrPortFrom(n.another, 8443)))
		wildcard := netip.IPv4Unspecified()
		rig.Must(t, config.Component(manifest.Scheduler).SetFlag("bind-address", wildcard.String()))
		for program, id := range map[manifest.Program]manifest.Identity{
			manifest.APIServer: {Address: n.another, Port: 8443},
			manifest.Etcd:      {Address: n.another},
			manifest.Scheduler: {Address: wildcard},
		} {
			before := n.generate(program, n.config())
			pod := rig.ParsePod(t, before)
			rig.Must(t, pod.SetIdentity(id))
			n.wantSameManifest(before, n.generate(program, rig.Text(t, config)), rig.Text(t, pod))
		}
	})
}

// kubeadm does not move these probes, so a manifest made anew with the port would fail them.
func TestTheSchedulersPortIsNoOrdinaryFlag(t *testing.T) {
	for _, version := range []string{rig.Kubernetes, "1.37.2"} {
		n := newNode(t, version, networks[0])
		for _, program := range []manifest.Program{manifest.ControllerManager, manifest.Scheduler} {
			if err := rig.ParsePod(t, n.generate(program, n.config())).SetFlag("secure-port", "10260"); !errors.Is(err, manifest.ErrIdentity) {
				t.Errorf("%s: got %v", program, err)
			}
			const port = ": {extraArgs: [{name: secure-port, value: '10260'}]}\n"
			pod := rig.ParsePod(t, n.generate(program, n.config()+"controllerManager"+port+"scheduler"+port))
			if problems := pod.Check(); len(problems) == 0 || problems[0].Code != manifest.ErrAddressDrift {
				t.Errorf("%s of %s: got %v", program, version, problems)
			}
		}
	}
}

func randomValue(r *rand.Rand) string {
	pieces := []string{
		"a", "word", "true", "no", "0", "020", "1e3", "12:30", "::1", "[::1]:80", "/", ",", ":", ": ", " ", "  ", " #", "#", "=", "-", "'", `"`, `\`,
		"*", "&", "%", "@", "{", "}", "$", "$(X)", "$$", "~", "null", "é", "日本", "a rather long run of words that has to be folded somewhere",
	}
	var value strings.Builder
	for range r.IntN(6) {
		value.WriteString(pieces[r.IntN(len(pieces))])
	}
	return value.String()
}

func TestRandomFlagsAgreeWithKubeadm(t *testing.T) {
	stems := []string{"a", "etcd-servers", "etcd", "kubelet", "oid", "tls-cert", "z"}
	onEveryNode(t, func(_ *testing.T, n *node) {
		for i, program := range allPrograms {
			n.patchBoth(program, n.generate(program, n.config()), func(v verbs) error {
				r := rand.New(rand.NewPCG(uint64(n.minor()), uint64(i+n.address.BitLen())))
				v.Allow(controlplane.ErrUnknownFlag)
				var errs []error
				for range 40 {
					name := fmt.Sprintf("%s%c%d", stems[r.IntN(len(stems))], "-.x"[r.IntN(3)], r.IntN(12))
					errs = append(errs, v.SetFlag(name, randomValue(r)))
				}
				return errors.Join(errs...)
			})
		}
	})
}
