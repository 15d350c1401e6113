package manifest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// drops reports something for which the pod is refused.
func (r *report) drops(at *yamledit.Node, cause, remedy string) {
	r.Add(at.Problem(ErrInvalidPod, cause+r.consequence(), remedy))
}

func (r *report) consequence() string {
	if r.isStatic() {
		return ", so the kubelet would drop the pod"
	}
	return ", so no pod would be created"
}

// field returns n's entry key, or n if it has none: the place for a problem with it.
func field(n *yamledit.Node, key string) *yamledit.Node { return cmp.Or(n.Get(key), n) }

// kubernetes returns the release of the kubelet, which is unknown for an etcd's tag.
func (p *pod) kubernetes() release.Version {
	if p.version.Major == 1 && (p.program != "" || p.owner.release != "") {
		return p.version
	}
	return release.Version{}
}

// checkPod applies the rules that the kubelet and the API server have for a pod.
func (r *report) checkPod() {
	metadata, spec := field(r.root, "metadata"), field(r.root, "spec")
	if r.isStatic() {
		r.checkStatic(metadata, spec)
	}
	for _, p := range schema.CheckAs(r.root, r.kubernetes(), "v1", "Pod") {
		if p.Code == safecfg.ErrUnknownField { // which is passed over, so its setting is lost
			r.addHazard(p)
			continue
		}
		p.Code, p.Message = ErrInvalidPod, p.Message+r.consequence()
		r.Add(p)
	}
	r.checkMetadata(metadata)
	r.oneOf(spec.Get("restartPolicy"), "Always", "OnFailure", "Never")
	r.oneOf(spec.Get("dnsPolicy"), "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	if spec.Get("dnsPolicy").Text() == "None" && spec.Get("dnsConfig", "nameservers").Len() == 0 {
		r.drops(spec.Get("dnsPolicy"), "the policy None needs a name server", "give one in dnsConfig")
	}
	if isTrue(spec.Get("hostNetwork")) && isFalse(spec.Get("hostUsers")) {
		r.drops(spec.Get("hostUsers"), "a pod on the host's network cannot have users of its own", "remove hostUsers")
	}
	r.checkDNSLabel(spec.Get("hostname"))
	r.checkLabels(spec.Get("nodeSelector"))
	r.checkSecurity(spec.Get("securityContext"))
	for toleration := range spec.Get("tolerations").Items() {
		r.oneOf(toleration.Get("operator"), "Equal", "Exists", "Lt", "Gt")
		r.oneOf(toleration.Get("effect"), "NoSchedule", "PreferNoSchedule", "NoExecute")
		if exists := toleration.Get("operator").Text() == "Exists"; exists && toleration.Get("value").Text() != "" || !exists && toleration.Get("key").Text() == "" {
			r.drops(toleration, "the operator Exists takes no value, and any other needs a key", "give a key and a value, or operator: Exists")
		}
	}
	for alias := range spec.Get("hostAliases").Items() {
		if !parseAddr(alias.Get("ip").Text()).IsValid() {
			r.drops(field(alias, "ip"), "this is not an IP address", "give one such as 192.0.2.1")
		}
	}
	volumes, containers := r.claimedVolumes(), map[string]bool{}
	for volume := range spec.Get("volumes").Items() {
		r.checkName(volume, volumes)
		r.checkVolume(volume)
	}
	for container := range r.containers {
		r.checkName(container, containers)
		r.checkContainer(container, volumes)
	}
}

// checkStatic applies the rules that only a static pod has.
func (r *report) checkStatic(metadata, spec *yamledit.Node) {
	if r.root.Get("apiVersion").Text() != "v1" {
		r.drops(field(r.root, "apiVersion"), "the apiVersion is not v1", "write apiVersion: v1")
	}
	if !names.IsDNSSubdomain(metadata.Get("name").Text()) {
		r.drops(field(metadata, "name"), "the pod's name is missing or not a DNS name", "use lower-case letters, digits, dashes and dots")
	}
	if spec.Get("containers").Len() == 0 {
		r.drops(spec, "the pod has no containers", "restore the manifest")
	}
	if network := spec.Get("hostNetwork"); r.program != "" && (network.IsNull() || isFalse(network)) {
		r.Add(field(spec, "hostNetwork").Problem(ErrInvalidPod,
			"the pod is not on the host's network, and no other works before the control plane runs", "write hostNetwork: true"))
	}
	r.checkReferences(spec, "serviceAccountName", "serviceAccount", "imagePullSecrets", "resourceClaims")
}

func isTrue(n *yamledit.Node) bool  { return n != nil && n.Equal(yamledit.Bool(true)) }
func isFalse(n *yamledit.Node) bool { return n != nil && n.Equal(yamledit.Bool(false)) }

func (r *report) checkDNSLabel(n *yamledit.Node) {
	if n.Text() != "" && !names.IsDNSLabel(n.Text()) {
		r.drops(n, "the name is not a DNS label", dnsLabelRemedy)
	}
}

func (r *report) checkLabels(labels *yamledit.Node) {
	for key, value := range labels.Entries() {
		if !names.IsQualified(key.Text()) || !names.IsLabelValue(value.Text()) {
			r.drops(key, "the label's key or value is not valid", "use up to 63 letters, digits and - _ . for each")
		}
	}
}

func (r *report) checkMetadata(metadata *yamledit.Node) {
	r.checkDNSLabel(metadata.Get("namespace"))
	r.checkLabels(metadata.Get("labels"))
	size := 0
	for key, value := range metadata.Get("annotations").Entries() {
		if size += len(key.Text()) + len(value.Text()); !names.IsQualified(strings.ToLower(key.Text())) {
			r.drops(key, "the key is not a qualified name", qualifiedNameRemedy)
		}
	}
	if size > 256<<10 {
		r.drops(metadata.Get("annotations"), "the annotations hold more than 256 KiB", "put the data in a file, and mount that")
	}
}

// checkReferences reports those keys of n that make a static pod refer to an API
// object. Older kubelets run such a pod, but cannot register it.
func (r *report) checkReferences(n *yamledit.Node, keys ...string) {
	const cause, remedy = "a static pod cannot refer to an API object", "put the data in a file on the host, and mount that"
	for _, key := range keys {
		switch at := n.Get(key); {
		case !r.isStatic(), at.Text() == "" && at.Len() == 0:
		case r.kubernetes().AtLeast(34):
			r.drops(at, cause, remedy)
		default:
			r.Warn(at.Problem(ErrInvalidPod, cause+", and from 1.34 on the kubelet drops one that does", remedy))
		}
	}
}

const dnsLabelRemedy = "use at most 63 lower-case letters, digits and dashes"

func (r *report) checkName(item *yamledit.Node, seen map[string]bool) {
	name := item.Get("name").Text()
	if !names.IsDNSLabel(name) || seen[name] {
		r.drops(field(item, "name"), "the name is missing, taken or not a DNS label", dnsLabelRemedy)
	}
	seen[name] = true
}

// oneOf reports a value that is neither empty nor one of those given.
func (r *report) oneOf(n *yamledit.Node, values ...string) {
	if n.Text() != "" && !slices.Contains(values, n.Text()) {
		r.drops(n, "the value is not one that the field takes", "use "+strings.Join(values, " or "))
	}
}

// inRange reports a number that is out of bounds.
func (r *report) inRange(n *yamledit.Node, least, most int) {
	if number, ok := n.Int(); ok && (number < least || number > most) {
		r.drops(n, "the number is out of range", fmt.Sprintf("give one from %d to %d", least, most))
	}
}

// countSet returns how many of n's entries are not null, and have a key that counts.
func countSet(n *yamledit.Node, counts func(key string) bool) (count int) {
	for key, value := range n.Entries() {
		if !value.IsNull() && counts(key.Text()) {
			count++
		}
	}
	return count
}

func (r *report) checkVolume(volume *yamledit.Node) {
	if countSet(volume, func(key string) bool { return key != "name" && volume.Get(key).Kind() == yamledit.Mapping }) > 1 {
		r.drops(volume, "the volume has more than one source", "keep one of them")
	}
	if host := volume.Get("hostPath"); !host.IsNull() {
		for _, p := range (Mount{Name: "a", HostPath: host.Get("path").Text(), Type: PathType(host.Get("type").Text())}).Check() {
			r.drops(host, p.Message, p.Remedy)
		}
		return
	}
	r.checkReferences(volume, "secret", "configMap", "persistentVolumeClaim", "csi", "ephemeral")
	for source := range volume.Get("projected", "sources").Items() {
		r.checkReferences(source, "secret", "configMap", "serviceAccountToken", "clusterTrustBundle", "podCertificate")
	}
}

func (r *report) checkSecurity(security *yamledit.Node) {
	r.inRange(security.Get("runAsUser"), 0, math.MaxInt32)
	r.inRange(security.Get("runAsGroup"), 0, math.MaxInt32)
	r.oneOf(security.Get("seccompProfile", "type"), "RuntimeDefault", "Localhost", "Unconfined")
	if profile := security.Get("seccompProfile"); (profile.Get("type").Text() == "Localhost") == profile.Get("localhostProfile").IsNull() {
		r.drops(profile, "the type Localhost and localhostProfile need each other", "give both or neither")
	}
	if isTrue(security.Get("privileged")) && isFalse(security.Get("allowPrivilegeEscalation")) {
		r.drops(security, "a privileged container cannot forbid privilege escalation", "remove privileged")
	}
}
