package release

import (
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
)

const apisFlag = "runtime-config"

// apiKey returns a key of --runtime-config as the API server knows it.
func apiKey(key string) string {
	if rest := strings.TrimPrefix(key, "api/"); rest == "v1" || strings.HasPrefix(rest, "v1/") {
		return "/v1"
	}
	return key
}

// checkAPI judges an item of --runtime-config.
func (c *checker) checkAPI(at place, item string) {
	key, value := cutPair(item)
	parts := strings.Split(apiKey(key), "/")
	_, err := strconv.ParseBool(value)
	switch {
	case item == "" || key == "api/legacy" || c.minor < c.flags.Oldest:
	case slices.Contains([]string{"api/all", "api/ga", "api/beta", "api/alpha"}, key):
		if value != "true" && value != "false" {
			c.exits(at, key+" in --runtime-config is neither true nor false", "correct the value")
		}
	case len(parts) < 2 || len(parts) > 3 || len(parts) == 3 && parts[2] != strings.ToLower(parts[2]) || err != nil && value != "":
		c.exits(at, "--runtime-config takes items such as group/version=true or group/version/resources=false", "correct the value")
	default:
		api := parts[0] + "/" + parts[1]
		l := c.flags.lifetime(c.minor, apisFlag, "value", api)
		m := missing{noun: "API", name: api, lifetime: l, known: c.flags.All(apisFlag, "value", c.minor)}
		if l.Covers(c.minor) {
			return
		}
		versions := slices.DeleteFunc(slices.Clone(m.known), func(known string) bool { return !strings.HasPrefix(known, parts[0]+"/") })
		if len(versions) > 0 { // a new version of a group is no misspelling
			m.known, m.successor = nil, "remove it, or choose from "+strings.Join(versions, ", ")
		}
		c.lacks(at, c.flags, m)
	}
}

// serves reports whether the API server serves group/version/resource. It takes an
// API that is not stable to be off by default, as each is that a rule asks about.
func (c *checker) serves(resource string) bool {
	api, stage := resource[:strings.LastIndexByte(resource, '/')], "api/ga"
	for _, unstable := range []string{"alpha", "beta"} {
		if strings.Contains(api, unstable) {
			stage = "api/" + unstable
		}
	}
	served, precedence := stage == "api/ga", -1
	for _, item := range c.items(apisFlag) {
		key, value := cutPair(item)
		if i := slices.Index([]string{"api/all", stage, api, resource}, apiKey(key)); i >= max(precedence, 0) {
			on, _ := strconv.ParseBool(value)
			served, precedence = on || value == "", i
		}
	}
	return served
}

// essentialAPIs are the resources that the API server waits for, from a minor
// release on, unless the one admission plugin that reads them is disabled.
var essentialAPIs = []struct {
	since            int
	resource, plugin string
}{
	{0, "/v1/namespaces", ""},
	{0, "admissionregistration.k8s.io/v1/validatingwebhookconfigurations", ""},
	{0, "apiextensions.k8s.io/v1/customresourcedefinitions", ""},
	{0, "apiregistration.k8s.io/v1/apiservices", ""},
	{0, "discovery.k8s.io/v1/endpointslices", ""},
	{0, "flowcontrol.apiserver.k8s.io/v1/flowschemas", ""},
	{0, "networking.k8s.io/v1/ingressclasses", ""},
	{0, "node.k8s.io/v1/runtimeclasses", "RuntimeClass"},
	{0, "rbac.authorization.k8s.io/v1/clusterroles", ""},
	{0, "rbac.authorization.k8s.io/v1/roles", ""},
	{0, "scheduling.k8s.io/v1/priorityclasses", "Priority"},
	{0, "storage.k8s.io/v1/volumeattachments", ""},
	{34, "resource.k8s.io/v1/resourceslices", ""},
}

func (c *checker) checkEssentialAPIs() {
	if !c.has(apisFlag) {
		return
	}
	for _, e := range essentialAPIs {
		if c.emulated >= e.since && !c.serves(e.resource) && (e.plugin == "" || !slices.Contains(c.items("disable-admission-plugins"), e.plugin)) &&
			(!strings.HasPrefix(e.resource, "flowcontrol.") || c.on("enable-priority-and-fairness")) {
			c.hangs(c.at(apisFlag), "--runtime-config turns off "+strings.TrimPrefix(e.resource, "/"), "leave that API on")
			return
		}
	}
}

// gateAPIs are the resources that a program waits for while a gate is on.
var gateAPIs = []struct {
	program Program
	gate    string
	Span
	resource string
}{
	{APIServer, "CoordinatedLeaderElection", Span{31, 31}, "coordination.k8s.io/v1alpha1/leasecandidates"},
	{APIServer, "CoordinatedLeaderElection", Span{32, 32}, "coordination.k8s.io/v1alpha2/leasecandidates"},
	{APIServer, "CoordinatedLeaderElection", Span{33, open}, "coordination.k8s.io/v1beta1/leasecandidates"},
	{APIServer, "DynamicResourceAllocation", Span{31, 31}, "resource.k8s.io/v1alpha3/resourceslices"},
	{APIServer, "DynamicResourceAllocation", Span{32, 33}, "resource.k8s.io/v1beta1/resourceslices"},
	{APIServer, "MultiCIDRServiceAllocator", Span{31, 32}, "networking.k8s.io/v1beta1/servicecidrs"},
	{APIServer, "MutatingAdmissionPolicy", Span{32, 33}, "admissionregistration.k8s.io/v1alpha1/mutatingadmissionpolicies"},
	{APIServer, "MutatingAdmissionPolicy", Span{34, 35}, "admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicies"},
	{APIServer, "PodCertificateRequest", Span{34, 34}, "certificates.k8s.io/v1alpha1/podcertificaterequests"},
	{APIServer, "PodCertificateRequest", Span{35, 36}, "certificates.k8s.io/v1beta1/podcertificaterequests"},
	{APIServer, "PodCertificateRequest", Span{37, open}, "certificates.k8s.io/v1/podcertificaterequests"},
	{APIServer, "StorageVersionAPI", Span{31, open}, "internal.apiserver.k8s.io/v1alpha1/storageversions"},
	{ControllerManager, "CoordinatedLeaderElection", Span{33, open}, "coordination.k8s.io/v1beta1/leasecandidates"},
	{Scheduler, "CoordinatedLeaderElection", Span{33, open}, "coordination.k8s.io/v1beta1/leasecandidates"},
	{Scheduler, "DRADeviceTaints", Span{34, 34}, "resource.k8s.io/v1alpha3/devicetaintrules"},
	{Scheduler, "GenericWorkload", Span{37, open}, "scheduling.k8s.io/v1beta1/podgroups"},
}

// checkGateAPIs finds a gate without its API. Only the API server's own flags say
// whether that is served, so for the other programs it is a warning.
func (c *checker) checkGateAPIs() {
	if len(c.gates) == 0 && !c.has(apisFlag) {
		return
	}
	for _, g := range gateAPIs {
		if g.program != c.Program || !g.Covers(c.emulated) || !c.gate(g.gate) || c.serves(g.resource) {
			continue
		}
		api := g.resource[:strings.LastIndexByte(g.resource, '/')]
		cause, remedy := "the feature gate "+g.gate+" needs the API "+api, "add "+api+"=true to kube-apiserver's --runtime-config, or turn the gate off"
		if c.Program == APIServer {
			c.hangs(c.at(gatesFlag, apisFlag), cause+", which is off", remedy)
		} else {
			c.report(c.at(gatesFlag), ErrFatalFlag, safecfg.Warning, cause+", without which "+string(c.Program)+" never becomes ready", remedy)
		}
	}
}
