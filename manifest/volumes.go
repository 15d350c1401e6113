package manifest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// Mounts returns the container's mounts, in the order of the manifest.
func (f *File) Mounts() []Mount { return f.current().readMounts() }

func (p *pod) readMounts() []Mount {
	volumes := make(map[string]*yamledit.Node, p.root.Get("spec", "volumes").Len())
	for volume := range p.root.Get("spec", "volumes").Items() {
		volumes[volume.Get("name").Text()] = volume
	}
	list := p.container.Get("volumeMounts")
	mounts := slices.Grow([]Mount(nil), list.Len())
	for item := range list.Items() {
		m := Mount{Name: item.Get("name").Text(), MountPath: item.Get("mountPath").Text(), ReadOnly: isTrue(item.Get("readOnly"))}
		volume := volumes[m.Name]
		if host := volume.Get("hostPath"); host != nil {
			m.HostPath, m.Type = host.Get("path").Text(), PathType(host.Get("type").Text())
		} else if cmp.Or(volume.Get("secret"), volume.Get("configMap"), volume.Get("projected"), volume.Get("downwardAPI")) != nil {
			m.ReadOnly = true // whatever the mount says
		}
		if sub := item.Get("subPath").Text(); sub != "" && m.HostPath != "" {
			m.HostPath, m.Type = m.HostPath+"/"+sub, ""
		}
		mounts = append(mounts, m)
	}
	return mounts
}

func (p *pod) writeMount(change controlplane.Change[Mount]) error {
	if p.volumes == nil {
		p.volumes = podyaml.NewNamedList(true, p.root, "spec", "volumes")
		p.volumeMounts = podyaml.NewNamedList(true, p.container, "volumeMounts")
	}
	if change.New == nil {
		if err := p.volumeMounts.Delete(change.Name); err != nil || p.sidecarMounts(change.Name) {
			return err
		}
		return p.volumes.Delete(change.Name)
	}
	m := change.New[len(change.New)-1]
	if err := p.writeVolume(m); err != nil {
		return err
	}
	mount := p.volumeMounts.Last(m.Name)
	if mount == nil {
		entries := []yamledit.Entry{podyaml.Text("mountPath", m.MountPath), podyaml.Text("name", m.Name)}
		if m.ReadOnly {
			entries = append(entries, yamledit.Entry{Key: "readOnly", Value: yamledit.Bool(true)})
		}
		return p.volumeMounts.Put(m.Name, yamledit.Map(entries...))
	}
	// Field by field, so that others, such as mountPropagation, stay.
	err := errors.Join(mount.Put("mountPath", yamledit.String(m.MountPath)), podyaml.PutBool(mount, "readOnly", m.ReadOnly))
	if err != nil || m.HostPath == "" {
		return err
	}
	return mount.Delete("subPath")
}

func (p *pod) writeVolume(m Mount) error {
	volume := p.volumes.Last(m.Name)
	if m.HostPath == "" {
		if volume.Get("hostPath") != nil || volume == nil && !p.claimedVolumes()[m.Name] {
			return p.container.Problem(safecfg.ErrNotFound, "the pod has no volume "+m.Name+" that needs no host path", "add the volume first, or give a host path")
		}
		return nil
	}
	hostPath := []yamledit.Entry{podyaml.Text("path", m.HostPath)}
	if m.Type != "" || volume == nil || volume.Get("hostPath", "type").IsString() { // kubeadm writes an empty one too
		hostPath = append(hostPath, podyaml.Text("type", string(m.Type)))
	}
	want := yamledit.Map(yamledit.Entry{Key: "hostPath", Value: yamledit.Map(hostPath...)}, podyaml.Text("name", m.Name))
	if volume != nil && !volume.Equal(want) && (len(p.volumeMounts.Named(m.Name)) > 1 || p.sidecarMounts(m.Name)) {
		return volume.Problem(safecfg.ErrSharedValue, "the volume is mounted elsewhere too, and would change there as well", "choose another name")
	}
	return p.volumes.Put(m.Name, want)
}

// claimedVolumes returns the names of those that a StatefulSet adds to its pods.
func (p *pod) claimedVolumes() map[string]bool {
	claimedVolumes := map[string]bool{}
	for template := range p.workload.Get("spec", "volumeClaimTemplates").Items() {
		claimedVolumes[template.Get("metadata", "name").Text()] = true
	}
	return claimedVolumes
}

func (p *pod) sidecarMounts(volume string) bool {
	return p.sidecarHas("volumeMounts", "name", yamledit.String(volume))
}
