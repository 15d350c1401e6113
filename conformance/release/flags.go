package main

import (
	"cmp"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A flagInfo is what a program says of one of its flags.
type flagInfo struct {
	kind      release.Kind
	size      string
	byDefault string
	help      string
}

// hiddenFlags are names to ask about that no --help shows. So are those that a
// table has for any release.
var hiddenFlags = map[release.Program]string{
	release.APIServer: "audit-webhook-batch-initial-backoff default-watch-cache-size kubelet-port kubelet-read-only-port system-namespaces",
	release.ControllerManager: "allow-untagged-cloud cloud-provider-gce-lb-src-cidrs concurrent-node-syncs deleting-pods-burst deleting-pods-qps " +
		"experimental-cluster-signing-duration horizontal-pod-autoscaler-downscale-delay horizontal-pod-autoscaler-upscale-delay " +
		"insecure-experimental-approve-all-kubelet-csrs-for-group node-sync-period register-retry-count volume-host-allow-local-loopback " +
		"volume-host-cidr-denylist",
	release.Etcd: "cluster-active-size cluster-remove-delay cluster-sync-interval config config-file experimental-snapshot-catchup-entries " +
		"force max-result-buffer max-retry-attempts peer-election-timeout peer-heartbeat-interval retry-interval snapshot " +
		"test.coverprofile test.outputdir version vv",
}

// parse returns what a program prints when it has read its flags and gone no further.
func (n *node) parse(p release.Program, flags ...string) string {
	stop := "--help"
	if p == release.Etcd {
		stop = "--version"
	}
	out, _ := exec.Command(n.path(p), append(flags, stop)...).CombinedOutput() // the text says how it went
	return string(out)
}

var (
	helpLine       = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--([\w-]+)(?: (\S+))?(?:  |$)(.*(?:\n {20,}.*)*)`)
	defaultInHelp  = regexp.MustCompile(`\(default ["\[]?(.*?)["\]]?\)\s*$`)
	etcdHelpLine   = regexp.MustCompile(`(?m)^  --([\w-]+)(?: '?([^'\n]*))?`)
	parseComplaint = regexp.MustCompile(`(?m)^(?:Error: |invalid |flag provided).*|panic|"fatal"`)
)

// askFlags returns the flags of a program. It asks about the candidates by name.
func (n *node) askFlags(p release.Program, candidates []string) map[string]flagInfo {
	flags := map[string]flagInfo{}
	candidates = append(candidates, strings.Fields(hiddenFlags[p])...)
	defaults := map[string]string{}
	if help := n.parse(p, "--help"); p == release.Etcd { // its help is written by hand, and has no types
		for _, m := range etcdHelpLine.FindAllStringSubmatch(help, -1) {
			candidates, defaults[m[1]] = append(candidates, m[1]), m[2]
		}
	} else {
		for _, m := range helpLine.FindAllStringSubmatch(help, -1) {
			f := flagInfo{help: m[3]}
			f.kind, f.size = kindInHelp(m[1], m[2])
			if d := defaultInHelp.FindStringSubmatch(m[3]); d != nil {
				f.byDefault = d[1]
			}
			flags[p.Canonical(m[1])] = f
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(candidates))) {
		if _, shown := flags[name]; shown {
			continue
		}
		if kind, size := n.probeKind(p, name); kind != release.Unknown {
			f := flagInfo{kind: kind, size: size}
			if d := defaults[name]; !slices.Contains([]string{"false", "0", "0s"}, d) && !strings.ContainsAny(d, "$ ") && !strings.HasPrefix(d, "math.") {
				f.byDefault = d
			}
			flags[name] = f
		}
	}
	return flags
}

// kindInHelp translates the type that --help prints for a flag.
func kindInHelp(flag, printed string) (kind release.Kind, size string) {
	if flag == "oidc-required-claim" { // printed as a map, but not split at commas
		return release.Pairs, ""
	}
	switch printed {
	case "":
		return release.Bool, ""
	case "int", "Level":
		return release.Int, ""
	case "int32", "uint", "uint32":
		return release.Int, printed
	case "float":
		return release.Float, ""
	case "float32":
		return release.Float, printed
	case "duration", "ip":
		return release.Kind(printed), ""
	case "strings", "cidrs", "int32Slice":
		return release.List, ""
	case "stringArray", "namedCertKey":
		return release.Array, ""
	case "mapStringBool", "mapStringString", "stringToString", "colonSeparatedMultimapStringString":
		return release.Map, ""
	case "version[=true]":
		return release.Optional, ""
	}
	return release.String, ""
}

// etcdLists are etcd's lists that are not of URLs. No probe tells them from text.
var etcdLists = []string{
	"cipher-suites", "client-cert-allowed-hostname", "cors", "discovery-endpoints", "host-whitelist", "initial-cluster", "log-outputs",
	"peer-cert-allowed-cn", "peer-cert-allowed-hostname",
}

// probeKind finds a flag's type by the values that the flag parser takes.
func (n *node) probeKind(p release.Program, name string) (kind release.Kind, size string) {
	complaint := func(value string) string { return parseComplaint.FindString(n.parse(p, "--"+name+"="+value)) }
	switch said := complaint("x"); {
	case strings.Contains(said, "unknown flag") || strings.Contains(said, "not defined"):
		return release.Unknown, ""
	case p == release.Etcd && name == "feature-gates":
		return release.Map, ""
	case p == release.Etcd && (strings.HasSuffix(name, "-urls") || slices.Contains(etcdLists, name)):
		return release.LastList, ""
	case strings.Contains(said, "CIDR"):
		return release.List, ""
	case said == "":
		return cmp.Or(p.Kind(name, n.versions[p]), release.String), "" // a list stays one once it is hidden
	case complaint("true") == "":
		return release.Bool, ""
	case complaint("1s") == "":
		return release.Duration, ""
	case complaint("0.5") == "":
		return release.Float, ""
	case complaint("1") != "":
		return release.String, ""
	}
	negative, large := complaint("-1") == "", complaint("4294967296") == ""
	return release.Int, map[[2]bool]string{{true, false}: "int32", {false, true}: "uint", {false, false}: "uint32"}[[2]bool{negative, large}]
}
