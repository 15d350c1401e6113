package kubeadm

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/manifest"
)

// guard finds the doors that the edits open, and the data that they leave behind.
func (f *File) guard(file *configfile.File) []safecfg.Problem {
	before, _ := readConfig(file.Original().Doc, f.release)
	after, _ := readConfig(file.Doc, f.release)
	found := component.Guard(before.kubelet, after.kubelet, before.kubeletReader(), after.kubeletReader())
	if after.cluster != nil && isEmpty(after.kubelet.Get("authentication", "x509", "clientCAFile")) { // which kubeadm fills in
		found = slices.DeleteFunc(found, func(p safecfg.Problem) bool { return p.Code == controlplane.ErrLockOut })
	}
	if after.joinsUnverified() && !before.joinsUnverified() {
		found.Add(after.join.Get("discovery", "bootstrapToken", "unsafeSkipCAVerification").Problem(controlplane.ErrOpenAccess,
			"the node would join whoever answers at that address", "give caCertHashes, or allow open-access if that is meant"))
	}
	if before.cluster == nil || after.cluster == nil || cmp.Or(understood(before.cluster), understood(after.cluster)) != nil {
		return found
	}
	unused := f.built || before.identity() == printedIdentity
	if before.hasExternalEtcd() != after.hasExternalEtcd() {
		found.Add(cmp.Or(after.cluster.Get("etcd"), after.cluster).Problem(controlplane.ErrStrandedData, "the API server would use another etcd, and not find its data",
			"keep this one until the data is moved, or allow stranded-data if no cluster runs on this file yet"))
	}
	if !unused {
		found.Add(lostSettings(before, after)...)
	}
	for _, program := range programs {
		old, now := before.pod(program, manifest.Identity{}), after.pod(program, manifest.Identity{})
		old.certificatesDir = now.certificatesDir // judged above, and not once for each file in it
		found.Add(newSection(now).command().CheckChange(newSection(old).command())...)
	}
	return slices.DeleteFunc(found, func(p safecfg.Problem) bool { return unused && needsEarlierRun(p) })
}

// lostSettings finds the settings that a running cluster depends on, and that are gone.
func lostSettings(before, after config) (found problem.List) {
	refuse := func(field string, code safecfg.Code, message string) {
		p := cmp.Or(after.at(field), after.cluster).Problem(code, message, "keep it, or allow "+string(code)+" if the nodes are ready for that or no cluster runs on this file yet")
		p.Path = field
		found.Add(p)
	}
	if field := "certificatesDir"; path.Clean(before.setting(field)) != path.Clean(after.setting(field)) {
		refuse(field, controlplane.ErrLockOut, "the control plane would take its authorities from another directory, and no longer trust the administrator and the kubelets")
	}
	if field := "controlPlaneEndpoint"; before.setting(field) != "" && isEmpty(after.at(field)) {
		refuse(field, controlplane.ErrLockOut, "without the shared endpoint, new certificates would lack the name that clients use")
	}
	if field := "networking.podSubnet"; grammar.Subnets(before.setting(field)) != nil && isEmpty(after.at(field)) {
		refuse(field, controlplane.ErrStrandedData, "without the range of pods, new nodes would get no part of it")
	}
	if field := "networking.serviceSubnet"; before.setting(field) != after.setting(field) && isEmpty(after.at(field)) {
		refuse(field, controlplane.ErrStrandedData, "kubeadm would take its default range, and leave the Services outside it")
	}
	return found
}

// printedIdentity is the placeholder in what kubeadm config print init-defaults writes.
var printedIdentity = manifest.Identity{Address: netip.AddrFrom4([...]byte{1, 2, 3, 4}), Port: defaultPort, Member: "node"}

// needsEarlierRun reports whether p is about what a node has stored before the edit.
func needsEarlierRun(p safecfg.Problem) bool {
	return p.Code == component.ErrCPUState || p.Code == controlplane.ErrStrandedData && !strings.Contains(p.Path, "force-new-cluster")
}

func (c config) joinsUnverified() bool {
	byToken := c.join.Get("discovery", "bootstrapToken")
	return isTrue(byToken.Get("unsafeSkipCAVerification")) && isEmpty(byToken.Get("caCertHashes"))
}
