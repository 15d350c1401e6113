package manifest_test

import (
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
)

func TestSidecarKeepsItsVolume(t *testing.T) {
	const mounts = "volumeMounts: [{name: v, mountPath: /v}]"
	f := parse(t, podOf("name: c, image: x, command: [etcd], "+mounts, "name: s, image: x, "+mounts)+"  volumes: [{name: v, hostPath: {path: /v}}]\n")
	wantCode(t, f.SetMount(manifest.Mount{Name: "v", HostPath: "/w"}), safecfg.ErrSharedValue)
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
