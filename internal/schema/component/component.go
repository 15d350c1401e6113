// Package component has the rules on the values in the configuration files of the
// kubelet, kube-proxy, the scheduler and the API server.
//
// What a reader requires of one value is a line of values.txt. Rules that relate
// several values are code, in a file for each kind. No problem quotes a value.
package component

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// The kinds.
const (
	Kubelet        = "KubeletConfiguration"
	KubeProxy      = "KubeProxyConfiguration"
	Scheduler      = "KubeSchedulerConfiguration"
	AuditPolicy    = "Policy"
	Encryption     = "EncryptionConfiguration"
	Authentication = "AuthenticationConfiguration"
	Authorization  = "AuthorizationConfiguration"
	Admission      = "AdmissionConfiguration"
	PodSecurity    = "PodSecurityConfiguration"
)

// oldEncryption is the first name of its kind, which the API server still reads.
const oldEncryption = "EncryptionConfig"

// The codes of this package. Package componentconfig describes them.
const (
	ErrOpenAccess   safecfg.Code = "open-access"
	ErrLockOut      safecfg.Code = "lock-out"
	ErrStrandedData safecfg.Code = "stranded-data"
	ErrOverridden   safecfg.Code = "overridden"
	ErrCPUState     safecfg.Code = "cpu-manager-state"
)

// rules are those of a kind that values.txt cannot say.
type rules struct {
	check func(root field)
	guard func(before, after field) // may be nil
}

var kinds = map[string]rules{
	Kubelet:        {checkKubelet, guardKubelet},
	KubeProxy:      {checkProxy, nil},
	Scheduler:      {checkScheduler, nil},
	AuditPolicy:    {checkAudit, nil},
	Encryption:     {checkEncryption, guardEncryption},
	Authentication: {checkAuthentication, guardAuthentication},
	Authorization:  {checkAuthorization, guardAuthorization},
	Admission:      {checkAdmission, guardAdmission},
	PodSecurity:    {func(field) {}, guardPodSecurity},
}

// KindOf returns the kind that the document at root is meant to be, or "". Its
// apiVersion may be one that nothing reads, and its kind misspelt.
func KindOf(root *yamledit.Node) string {
	apiVersion, kind := root.Get("apiVersion").Text(), root.Get("kind").Text()
	group, _, _ := strings.Cut(apiVersion, "/")
	switch _, known := kinds[kind]; {
	case kind == oldEncryption:
		return Encryption
	case group == "audit.k8s.io" && !strings.HasPrefix(kind, "Event"),
		(group == "" || group == "v1") && kind == AuditPolicy && root.Get("rules").First().Get("level") != nil:
		return AuditPolicy
	case known && kind != AuditPolicy && (group == "" || group == "v1" || strings.HasSuffix(group, ".k8s.io")):
		return kind
	case strings.HasSuffix(group, ".config.k8s.io"):
		return problem.Nearest(kind, []string{Kubelet, KubeProxy, Scheduler, Encryption, Authentication, Authorization, Admission})
	}
	return ""
}

// APIVersion returns the most stable API version of a kind that release v reads, or "".
func APIVersion(kind string, v release.Version) string {
	versions := slices.DeleteFunc(schema.Versions(kind), func(apiVersion string) bool { return !schema.Reads(v, apiVersion, kind) })
	if len(versions) == 0 {
		return ""
	}
	return slices.MinFunc(versions, func(a, b string) int { return len(a) - len(b) }) // v1, then v1beta1, then v1alpha1
}

// Options say who reads a document.
type Options struct {
	Version release.Version

	// Flags are the reader's, each a name and the node of its value. They beat the file.
	// Of another reader than the kubelet, only feature-gates counts.
	Flags map[string]*yamledit.Node

	// Partial says that a kubelet's document is a drop-in, so that what it leaves unset is unknown.
	Partial bool
}

// Check returns what the reader of the document at root would refuse or lose,
// duplicate keys aside. A nil root is a kubelet that has only flags.
func Check(root *yamledit.Node, o Options) problem.List {
	kind, f := read(root, o)
	if kind == "" {
		return nil
	}
	f.add(schema.Check(root, o.Version)...)
	if root != nil {
		f.checkAPIVersion(kind)
	}
	f.checkValues(kind)
	kinds[kind].check(f)
	return f.found
}

func (f field) checkAPIVersion(kind string) {
	apiVersion, usual := f.at("apiVersion"), APIVersion(kind, f.Version)
	switch written := f.at("kind"); {
	case written.Text() == oldEncryption && kind == Encryption && apiVersion.Text() == "v1":
	case !written.isSet():
		written.fail("the kind is missing", "set kind to "+kind+", and apiVersion to "+usual)
	case written.Text() != kind:
		written.fail("the reader does not take this kind", "write "+kind+", in "+usual)
	case schema.Reads(f.Version, apiVersion.Text(), kind):
	default:
		p := apiVersion.problem(safecfg.ErrInvalidValue, "this release does not read the kind in this API version", "write "+usual)
		if f.Version.Known() && f.Version.Minor != schema.Minor(f.Version) {
			p.Severity = safecfg.Warning
		}
		f.add(p)
	}
}

// Guard returns what is wrong with the change from one document to another: a door
// opened, an administrator locked out, data stranded. A nil root is as for [Check].
func Guard(before, after *yamledit.Node, was, is Options) problem.List {
	_, old := read(before, was)
	kind, now := read(after, is)
	if guard := kinds[kind].guard; guard != nil {
		now.found = nil // what reading found is for Check to report
		clear(now.reported)
		guard(old, now)
		return now.found
	}
	return nil
}

func read(root *yamledit.Node, o Options) (kind string, f field) {
	c := &checker{Options: o, program: release.APIServer, gates: root.Get("featureGates")}
	kind, f = KindOf(root), field{checker: c, Node: root, place: root, isRoot: true}
	switch {
	case kind == Kubelet || root == nil:
		kind, c.program = Kubelet, release.Kubelet
		f.readFlags()
	case kind == KubeProxy:
		c.program = release.Proxy
	}
	c.Partial = c.Partial && kind == Kubelet
	return kind, f
}
