package manifest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// codesOf returns which of the codes of package controlplane err has.
func codesOf(err error) []safecfg.Code {
	return slices.DeleteFunc([]safecfg.Code{
		controlplane.ErrFatalFlag, controlplane.ErrFlagVersion, controlplane.ErrUnknownFlag, controlplane.ErrNotMounted,
		controlplane.ErrOpenAccess, controlplane.ErrLockOut, controlplane.ErrStrandedData,
	}, func(code safecfg.Code) bool { return !errors.Is(err, code) })
}

// asDeployment returns a workload whose template is the static pod in text.
func asDeployment(t *testing.T, text string) string {
	pod := decode(t, parse(t, text))
	data, err := yaml.Marshal(map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "spec": map[string]any{"template": map[string]any{"spec": pod.Spec}}})
	must(t, err)
	return string(data)
}

func TestEveryRouteToAStateGetsOneVerdict(t *testing.T) {
	const pki = "/etc/kubernetes/pki/"
	choices := map[string][][2]string{
		apiServer: {
			{"authorization-mode", "AlwaysAllow"}, {"authorization-mode", "RBAC"}, {"authorization-mode", "RBAC,Node"}, {"client-ca-file", ""},
			{"client-ca-file", pki + "etcd/ca.crt"}, {"requestheader-allowed-names", ""}, {"requestheader-allowed-names", "proxy"},
			{"etcd-prefix", "/a"}, {"event-ttl", "1d"}, {"event-ttl", "1h"}, {"evnt-ttl", "1h"}, {"token-auth-file", "/t"}, {"v", "2"}, {"profiling", "false"},
		},
		etcd: {
			{"client-cert-auth", "false"}, {"peer-client-cert-auth", "false"}, {"trusted-ca-file", ""}, {"data-dir", "/var/lib/etcd/a"},
			{"force-new-cluster", "true"}, {"snapshot-count", "5"}, {"max-wals", "9"}, {"max-wals", "many"},
		},
	}
	r, verdicts := rand.New(rand.NewPCG(11, 11)), map[string]bool{}
	for i := range 60 {
		name := []string{apiServer, etcd}[i%2]
		text, first, second := sample(t, name), choices[name][r.IntN(len(choices[name]))], choices[name][r.IntN(len(choices[name]))]
		change := func(c *controlplane.Command) error {
			return errors.Join(c.SetFlag(first[0], first[1]), c.SetFlag(second[0], second[1]))
		}

		pod, hosted, replaced, kept := parse(t, text), parse(t, asDeployment(t, text)), parse(t, text), parse(t, text)
		command := pod.Original()
		config, err := kubeadm.Parse([]byte(sample(t, "1.34.3-ipv4/kubeadm.yaml")))
		must(t, err)
		must(t, errors.Join(command.Apply(change), pod.Apply(change), hosted.Apply(change), config.Component(pod.Program()).Apply(change)))
		must(t, errors.Join(replaced.Replace(pod), kept.Apply(change), kept.KeepIdentity(parse(t, text))))

		_, err = command.Args()
		want := codesOf(err)
		verdicts[fmt.Sprint(want)] = true
		for route, f := range map[string]interface{ Bytes() ([]byte, error) }{"pod": pod, "workload": hosted, "kubeadm": config, "Replace": replaced, "KeepIdentity": kept} {
			if slices.Contains(want, controlplane.ErrStrandedData) && name == etcd && (route == "Replace" || route == "KeepIdentity") {
				continue // which keep the data directory, and so reach another state
			}
			if _, err := f.Bytes(); !slices.Equal(codesOf(err), want) || (err == nil) != (len(want) == 0) {
				t.Errorf("%v and %v: a Command gives %v, but %s gives %v", first, second, want, route, err)
			}
		}
	}
	if len(verdicts) < 8 {
		t.Errorf("the sample met only the verdicts %v", verdicts)
	}
}

func TestACommandCanAllowACodeForItsFile(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	must(t, f.Apply(func(c *controlplane.Command) error {
		c.Allow(controlplane.ErrOpenAccess)
		return c.RemoveFlag("authorization-mode")
	}))
	if decode(t, f); len(f.Warnings()) != 1 {
		t.Error(f.Warnings())
	}
}
