package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
)

// successors say what to do about a name that is gone, if not just to remove it.
// Those that differ only by an experimental- in front are found without it.
var successors = map[string]string{
	"address":                       "use --bind-address",
	"basic-auth-file":               "use client certificates, OIDC or --token-auth-file",
	"deleting-pods-qps":             "use --node-eviction-rate",
	"discovery":                     "use --discovery-endpoints and --discovery-token",
	"insecure-bind-address":         "remove it; only --bind-address and --secure-port are served",
	"insecure-port":                 "remove it; only --secure-port is served",
	"lock-object-name":              "use --leader-elect-resource-name",
	"lock-object-namespace":         "use --leader-elect-resource-namespace",
	"log-dir":                       "remove it; the log goes to standard error",
	"log-file":                      "remove it; the log goes to standard error",
	"algorithm-provider":            "use profiles in the file of --config",
	"policy-config-file":            "use profiles in the file of --config",
	"scheduler-name":                "use profiles in the file of --config",
	"pod-eviction-timeout":          "use kube-apiserver's --default-not-ready-toleration-seconds and --default-unreachable-toleration-seconds",
	"port":                          "remove it; only --secure-port is served",
	"service-account-api-audiences": "use --api-audiences",
	"horizontal-pod-autoscaler-downscale-delay": "use --horizontal-pod-autoscaler-downscale-stabilization",

	"PodSecurityPolicy":   "use PodSecurity, which is on by default",
	"SecurityContextDeny": "use PodSecurity, which is on by default",
}

// etcdGateFlags are the switches for which etcd 3.6 brought a feature gate.
var etcdGateFlags = []struct{ flag, gate string }{
	{"experimental-compact-hash-check-enabled", "CompactHashCheck"},
	{"experimental-enable-lease-checkpoint", "LeaseCheckpoint"},
	{"experimental-enable-lease-checkpoint-persist", "LeaseCheckpointPersist"},
	{"experimental-initial-corrupt-check", "InitialCorruptCheck"},
	{"experimental-stop-grpc-service-on-defrag", "StopGRPCServiceOnDefrag"},
	{"experimental-txn-mode-write-with-shared-buffer", "TxnModeWriteWithSharedBuffer"},
}

// checkFlagName reports whether the release has a flag, as far as is known.
func (c *checker) checkFlagName(at place) bool {
	lifetime := c.flags.lifetime(c.minor, at.flag, "type")
	if lifetime.Covers(c.minor) || c.Program == Etcd && c.minor < c.flags.Oldest {
		return true
	}
	known := c.flags.Names("type", c.minor)
	c.lacks(at, c.flags, missing{
		noun: "flag", prefix: "--", name: at.flag, lifetime: lifetime,
		known: known, successor: c.successor(at.flag, known),
	})
	return false
}

// successor returns what the release has in the place of a flag, or "".
func (c *checker) successor(flag string, known []string) string {
	for _, g := range etcdGateFlags {
		if g.flag == flag && c.Program == Etcd && c.minor >= 6 {
			return "set " + g.gate + " in --feature-gates"
		}
	}
	for _, other := range []string{strings.TrimPrefix(flag, "experimental-"), "experimental-" + flag} {
		if slices.Contains(known, other) {
			return "use --" + other
		}
	}
	return successors[flag]
}

// A missing name is one that the release lacks.
type missing struct {
	noun, prefix, name string
	lifetime           Span
	known              []string // the names that the release has
	successor          string
}

// plainName matches what is shaped like a name of Kubernetes, and not like a secret.
var plainName = lazy.Regexp(`^ ?[A-Za-z][A-Za-z./-]{0,70}(v\d((alpha|beta)\d)?[A-Za-z/]{0,40})?$`)

// lacks reports a missing name. Where t is not complete for the release, a name that
// no release has is an error only if it is a near miss.
func (c *checker) lacks(at place, t *Table, m missing) {
	nearest := problem.Nearest(m.name, m.known)
	what := "the " + m.noun + " " + m.prefix + m.name
	if m.prefix == "" && m.lifetime.Last == 0 && nearest == "" && !plainName().MatchString(m.name) {
		what = "the " + m.noun + " that --" + at.flag + " names"
	}
	program, remedy := string(c.Program), m.successor
	if c.Version.Known() {
		program += " " + c.Version.String()
	}
	var message string
	code, severity := ErrFlagVersion, safecfg.Error
	switch minor := t.minor(c.Version); {
	case m.lifetime.Last == 0:
		code, message = ErrUnknownFlag, program+" does not have "+what+", and would exit"
		if complete := t.Oldest <= c.Version.Minor && c.Version.Minor <= t.Newest; !complete && nearest == "" {
			severity, message = safecfg.Warning, what+" is not known, and "+program+" exits if it does not have it"
		}
		remedy = cmp.Or(remedy, suggestion(m.prefix, m.name, nearest), "check the spelling, or remove it")
	case minor < m.lifetime.First:
		message = program + " does not have " + what + " yet, and would exit"
		remedy = cmp.Or(remedy, "upgrade to "+c.release(m.lifetime.First)+" first")
	case !c.Version.Known() && (m.noun == "flag" || m.lifetime.Last >= t.Oldest):
		severity, message = safecfg.Warning, fmt.Sprintf("%s is gone from %s in %s and later", what, program, c.release(m.lifetime.Last+1))
		remedy = cmp.Or(remedy, "remove it before you upgrade")
	default:
		message, remedy = program+" no longer has "+what+", and would exit", cmp.Or(remedy, "remove it")
	}
	c.report(at, code, severity, message, remedy)
}

// suggestion returns the remedy for a near miss, or "" if nearest is.
func suggestion(prefix, name, nearest string) string {
	switch {
	case nearest == "":
		return ""
	case strings.TrimSpace(name) == nearest:
		return "remove the space beside " + nearest
	}
	return "did you mean " + prefix + nearest + "?"
}
