package manifest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

func TestSidecarKeepsItsVolume(t *testing.T) {
	const mounts = "volumeMounts: [{name: v, mountPath: /v}]"
	f := parse(t, podOf("name: c, image: x, command: [etcd], "+mounts, "name: s, image: x, "+mounts)+"  volumes: [{name: v, hostPath: {path: /v}}]\n")
	wantCode(t, f.SetMount(manifest.Mount{Name: "v", HostPath: "/w"}), safecfg.ErrSharedValue)
	wantCode(t, f.Apply(func(c *controlplane.Command) error {
		return errors.Join(c.SetFlag("max-wals", "1"), c.SetMount(manifest.Mount{Name: "v", HostPath: "/w"}))
	}), safecfg.ErrSharedValue)
	must(t, errors.Join(f.SetFlag("max-snapshots", "1"), f.SetFlag("max-snapshots", "2")))
	if got := commandLines(t, f); got != "etcd --max-snapshots=2; " {
		t.Error(got)
	}
	must(t, f.RemoveMount("v"))
	if spec := decode(t, f).Spec; len(spec.Volumes) != 1 || len(spec.Containers[0].VolumeMounts) != 0 {
		t.Errorf("got %+v", spec)
	}
}

func TestChangedMountKeepsItsOtherFields(t *testing.T) {
	before := sample(t, apiServer, "      name: ca-certs\n", "      mountPropagation: HostToContainer # why\n      name: ca-certs\n")
	f := parse(t, before)
	must(t, f.SetMount(manifest.Mount{Name: "ca-certs", HostPath: "/etc/ssl", ReadOnly: true, Type: manifest.PathDirectoryOrCreate}))
	wantText(t, f, strings.ReplaceAll(before, "/etc/ssl/certs", "/etc/ssl"))
}
