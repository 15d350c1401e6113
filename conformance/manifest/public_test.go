package manifest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/manifest"
)

func eachPublicFile(t *testing.T, directory string, test func(t *testing.T, text string)) {
	paths, err := filepath.Glob(filepath.Join(rig.Public(t, directory), "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files in %s: %v", directory, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		rig.Must(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, string(data)) })
	}
}

func TestPublicManifests(t *testing.T) {
	eachPublicFile(t, "manifest", func(t *testing.T, before string) {
		pod := rig.ParsePod(t, before)
		if errs := errorsIn(pod.Check()); len(errs) > 0 || pod.Program() == "" {
			t.Errorf("program %q has the errors %v", pod.Program(), errs)
		}
		pod.Allow(controlplane.ErrUnknownFlag) // one of them is etcd
		err := pod.SetFlag("min-request-timeout", "1")
		if strings.Contains(before, "/bin/bash") {
			if !errors.Is(err, manifest.ErrShellScript) {
				t.Errorf("SetFlag = %v, want %v", err, manifest.ErrShellScript)
			}
			return
		}
		rig.Must(t, err)
		rig.WantSame(t, before, strings.Replace(rig.Text(t, pod), "    - --min-request-timeout=1\n", "", 1))
		rig.Must(t, errors.Join(pod.RemoveFlag("min-request-timeout"), pod.SetIdentity(manifest.Identity{}), pod.Replace(rig.ParsePod(t, before))))
		rig.WantSame(t, before, rig.Text(t, pod))
		rig.Must(t, pod.SetIdentity(manifest.Identity{Address: networks[0].another, Port: 8443}))
		moved := rig.ParsePod(t, rig.Text(t, pod))
		rig.Must(t, moved.KeepIdentity(rig.ParsePod(t, before)))
		rig.WantSame(t, before, rig.Text(t, moved))
	})
}

func TestPublicConfigurations(t *testing.T) {
	test := func(t *testing.T, before string) {
		config := rig.ParseConfig(t, before)
		for _, p := range errorsIn(config.Check()) {
			if !strings.Contains(p.Path, "extraArgs[") { // minikube's sample makes flags up
				t.Error(p)
			}
		}
		want := cpuset.MustParse("0,20")
		rig.Must(t, config.SetReservedSystemCPUs(want))
		if strings.Contains(before, "ReservedCgroup") { // which the kubelet refuses beside reserved CPUs
			if _, err := config.Bytes(); !errors.Is(err, safecfg.ErrInvalidValue) {
				t.Errorf("Bytes = %v, want %v", err, safecfg.ErrInvalidValue)
			}
			config = rig.ParseConfig(t, strings.ReplaceAll(before, "ReservedCgroup", "Other"))
			rig.Must(t, config.SetReservedSystemCPUs(want))
		}
		if strings.Contains(before, "ClusterConfiguration") {
			rig.Must(t, config.APIServer().SetOIDC(oidc))
		}
		if got, err := rig.ParseConfig(t, rig.Text(t, config)).ReservedSystemCPUs(); got != want || err != nil {
			t.Errorf("ReservedSystemCPUs = %v, %v; want %v", got, err, want)
		}
	}
	eachPublicFile(t, "kubeadm", test)
	eachPublicFile(t, "kubelet", test)
}
