package kubeadm

import (
	"cmp"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest"
)

// guard finds the doors that the edits open, and the data that they leave behind.
func (r *reading) guard(f *configfile.File) []safecfg.Problem {
	before, _ := readConfig(f.Original().Doc, r.release)
	after, _ := readConfig(f.Doc, r.release)
	oldKubelet, _ := before.document(kubeletKind)
	kubelet, _ := after.document(kubeletKind)
	found := component.Guard(oldKubelet, kubelet, before.kubeletOptions(), after.kubeletOptions())
	if after.cluster != nil && isEmpty(kubelet.Get("authentication", "x509", "clientCAFile")) { // which kubeadm fills in
		found = slices.DeleteFunc(found, func(p safecfg.Problem) bool { return p.Code == controlplane.ErrLockOut })
	}

	skip := []string{"discovery", "bootstrapToken", "unsafeSkipCAVerification"}
	unverified := func(c config) bool {
		return isTrue(c.join.Get(skip...)) && isEmpty(c.join.Get("discovery", "bootstrapToken", "caCertHashes"))
	}
	if unverified(after) && !unverified(before) {
		found.Add(after.join.Get(skip...).Problem(controlplane.ErrOpenAccess, "the node would join whoever answers at that address",
			"give caCertHashes, or allow open-access if that is meant"))
	}
	if before.cluster == nil || after.cluster == nil || cmp.Or(understood(before.cluster), understood(after.cluster)) != nil {
		return found
	}
	if before.hasExternalEtcd() != after.hasExternalEtcd() {
		found.Add(cmp.Or(after.cluster.Get("etcd"), after.cluster).Problem(controlplane.ErrStrandedData, "the API server would use another etcd, and not find its data",
			"keep this one until the data is moved, or allow stranded-data if that is meant"))
	}
	changed := slices.Concat(changedFields(before.cluster, after.cluster), changedFields(after.cluster, before.cluster))
	for _, program := range programs {
		if !slices.ContainsFunc(changed, pod{program: program}.dependsOn) {
			continue
		}
		old, now := newSection(before.pod(program, manifest.Identity{})), newSection(after.pod(program, manifest.Identity{}))
		found.Add(now.command().CheckChange(old.command())...)
	}
	return found
}

// changedFields returns the fields of a that b does not have with the same value.
func changedFields(a, b *yamledit.Node) (fields []string) {
	for key, value := range a.Entries() {
		if !b.Get(key.Text()).Equal(value.Value()) {
			fields = append(fields, key.Text())
		}
	}
	return fields
}

// dependsOn reports whether a field of the ClusterConfiguration may bear on the pod.
func (p pod) dependsOn(field string) bool {
	return field == p.keys()[0] || field != "apiServer" && field != "controllerManager" && field != "scheduler"
}
