// Package component has the rules on the values in the configuration files of the
// kubelet, kube-proxy, the scheduler and the API server.
//
// What a reader requires of one value is a line of probed.txt, which is generated from
// its validator, or of values.txt. Rules that relate several values are code,
// in a file for each kind.
package component

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/rules"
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

type field = rules.Field

// kinds has the rules of each kind that the tables cannot say.
var kinds = map[string]struct {
	check func(root field)
	guard func(before, after field)
}{
	Kubelet:        {checkKubelet, guardKubelet},
	KubeProxy:      {checkProxy, nil},
	Scheduler:      {checkScheduler, nil},
	AuditPolicy:    {checkAudit, nil},
	Encryption:     {checkEncryption, guardEncryption},
	Authentication: {checkAuthentication, guardAuthentication},
	Authorization:  {checkAuthorization, guardAuthorization},
	Admission:      {checkAdmission, guardAdmission},
	PodSecurity:    {nil, guardPodSecurity},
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

// Check returns what the reader of the document at root would refuse or lose,
// duplicate keys aside. A nil root is a kubelet that has only flags.
//
// The kubelet's flags beat its file. Of another reader's, only feature-gates counts.
func Check(root *yamledit.Node, reader rules.Reader) problem.List {
	kind, f := read(root, reader)
	if kind == "" {
		return nil
	}
	f.Add(schema.Check(root, reader.Version)...)
	if root != nil {
		checkAPIVersion(f, kind)
	}
	f.Apply(kind)
	if check := kinds[kind].check; check != nil {
		check(f)
	}
	return f.Found
}

func checkAPIVersion(f field, kind string) {
	apiVersion, usual := f.At("apiVersion"), schema.APIVersion(kind, f.Version)
	switch written := f.At("kind"); {
	case written.Text() == oldEncryption && kind == Encryption && apiVersion.Text() == "v1":
	case !written.IsSet():
		written.Fail("the kind is missing", "set kind to "+kind+", and apiVersion to "+usual)
	case written.Text() != kind:
		written.Fail("the reader does not take this kind", "write "+kind+", in "+usual)
	case schema.Reads(f.Version, apiVersion.Text(), kind):
	default:
		apiVersion.Report(schema.Covers(f.Version), safecfg.ErrInvalidValue, "this release does not read the kind in this API version", "write "+usual)
	}
}

// Guard returns what is wrong with the change from one document to another: a door
// opened, an administrator locked out, data stranded. A nil root is as for [Check].
func Guard(before, after *yamledit.Node, was, is rules.Reader) problem.List {
	_, old := read(before, was)
	kind, now := read(after, is)
	if guard := kinds[kind].guard; guard != nil {
		now.Found = nil // what reading found is for Check to report
		guard(old, now)
		return now.Found
	}
	return nil
}

func read(root *yamledit.Node, reader rules.Reader) (kind string, f field) {
	reader.Gates = root.Get("featureGates")
	switch kind = KindOf(root); {
	case kind == Kubelet || root == nil:
		reader.Program = release.Kubelet
		return Kubelet, withFlags(rules.NewChecker(values, reader).Field(root))
	case kind == KubeProxy:
		reader.Program = release.Proxy
	default:
		reader.Program = release.APIServer
	}
	reader.Partial = false
	return kind, rules.NewChecker(values, reader).Field(root)
}
