package component

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/schema"
)

// A format is a form of text that values.txt names.
type format struct {
	description string
	matches     func(string) bool
}

var formats = map[string]format{
	"<absolutePath>":     {"an absolute path", path.IsAbs},
	"<aesKey>":           {"16, 24 or 32 random bytes in base64", isKey(16, 24, 32)},
	"<bool>":             {"true or false", func(s string) bool { _, err := strconv.ParseBool(s); return err == nil }},
	"<certificates>":     {"the text of PEM certificates, not a file's name", isCertificates},
	"<cidr>":             {"a range such as 10.0.0.0/8", func(s string) bool { return netutils.IPFamilyOfCIDRString(s) != netutils.IPFamilyUnknown }},
	"<cleanPath>":        {"an absolute ASCII path with no . or .. in it, and no / at its end", isCleanPath},
	"<cpus>":             {`CPU numbers and ranges, as in "0-3,8"`, func(s string) bool { _, ok := parseCPUs(s); return ok }},
	"<dnsLabel>":         {"a name of small letters, digits and dashes", valid(validation.IsDNS1123Label)},
	"<extendedResource>": {"a resource outside kubernetes.io, such as example.com/gpu", isExtendedResource},
	"<extraKey>":         {"a domain and a path in small letters, outside k8s.io and kubernetes.io", isExtraKey},
	"<filePattern>":      {"a pattern with no comma and no equals sign", pattern(`^[^=,]*$`)},
	"<fraction>":         {"above 0 and at most 1", func(s string) bool { f, _ := strconv.ParseFloat(s, 64); return 0 < f && f <= 1 }},
	"<grpc>":             {"host:port, or a dns, unix or unix-abstract URL", isGRPCEndpoint},
	"<hugepages>":        {"hugepages-SIZE", pattern(`^hugepages-`)},
	"<idCount>": {"a multiple of 65536 below 2^32", func(s string) bool {
		n, _ := strconv.ParseFloat(s, 64)
		return 0 < n && n < 1<<32 && math.Mod(n, 1<<16) == 0
	}},
	"<imagePattern>":    {"an image with no tag, or a prefix that ends in /*", pattern(`^[^*\s][^*]*/\*$|^([\w.:\[\]-]+/)*[a-z0-9]([\w.-]*[a-z0-9])?$`)},
	"<ip>":              {"an IP address", func(s string) bool { return netutils.ParseIPSloppy(s) != nil }},
	"<ipPort>":          {"an IP address and a port", isIPPort},
	"<issuer>":          {"an https URL with no user, query or fragment", isIssuer},
	"<labelKey>":        {"a name such as zone or example.com/zone", valid(validation.IsQualifiedName)},
	"<labelValue>":      {"up to 63 letters, digits, dots, dashes and underscores", valid(validation.IsValidLabelValue)},
	"<minorVersion>":    {"a version such as v1.34", pattern(`^v1\.(0|[1-9]\d*)$`)},
	"<nonZero>":         {"a quantity other than zero", func(s string) bool { q, _ := schema.Quantity(s); return !q.IsZero() }},
	"<percent>":         {"a percentage such as 10%", func(s string) bool { return 0 <= percentage(s) && percentage(s) <= 100 }},
	"<positive>":        {"a quantity above zero, such as 500Mi", func(s string) bool { q, _ := schema.Quantity(s); return q.Sign() > 0 }},
	"<positivePercent>": {"a percentage above zero", func(s string) bool { return percentage(s) > 0 }},
	"<quantity>":        {"a quantity such as 500m or 1Gi", func(s string) bool { q, ok := schema.Quantity(s); return ok && q.Sign() >= 0 }},
	"<secretboxKey>":    {"32 random bytes in base64", isKey(32)},
	"<signal>":          {"a signal such as memory.available or nodefs.inodesFree", pattern(`^((memory|allocatableMemory|pid)\.available|(node|image|container)fs\.(available|inodesFree))$`)},
	"<signedQuantity>":  {"a quantity such as 10Mi", func(s string) bool { _, ok := schema.Quantity(s); return ok }},
	"<socket>":          {"a URL such as unix:///run/kms.sock", func(s string) bool { u, err := url.Parse(s); return err == nil && u.Scheme == "unix" }},
	"<storedResource>":  {"a resource in small letters that can be encrypted, such as secrets, *.apps or *.*", isStoredResource},
	"<subdomain>":       {"a name of small letters, digits, dashes and dots", valid(validation.IsDNS1123Subdomain)},
	"<sysctl>":          {"a sysctl of a pod's own namespaces", pattern(`^(kernel[./](sem$|shm|msg)|(net|fs[./]mqueue)([./][a-z0-9]([-\w]*[a-z0-9])?)+$)`)},
	"<unset>":           {"left out", func(string) bool { return false }},
	"<urlPattern>":      {"* or a path that begins with / and has a * only at its end", pattern(`^(\*|/[^*]*\*?)$`)},
}

func pattern(expression string) func(string) bool {
	compiled := lazy.Regexp(expression)
	return func(s string) bool { return compiled().MatchString(s) }
}

func valid(faults func(string) []string) func(string) bool {
	return func(s string) bool { return len(faults(s)) == 0 }
}

func isKey(sizes ...int) func(string) bool {
	return func(s string) bool {
		key, err := base64.StdEncoding.DecodeString(s)
		return err == nil && slices.Contains(sizes, len(key))
	}
}

func isCertificates(s string) (found bool) {
	for block, rest := pem.Decode([]byte(s)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" || len(block.Headers) > 0 {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return false
		}
		found = true
	}
	return found
}

var isAbsoluteASCII = pattern(`^([A-Za-z]:)?[/\\][[:ascii:]]*$`) // the kubelet runs on Windows too

func isCleanPath(s string) bool { return isAbsoluteASCII(s) && path.Clean(s) == s }

func isExtendedResource(s string) bool {
	return strings.Contains(s, "/") && !strings.Contains(s, "kubernetes.io/") && !strings.HasPrefix(s, "requests.") && len(validation.IsQualifiedName("requests."+s)) == 0
}

var isReservedKey = pattern(`^([^/]*\.)?(k8s|kubernetes)\.io/`)

func isExtraKey(s string) bool {
	return len(validation.IsDomainPrefixedPath(nil, s)) == 0 && s == strings.ToLower(s) && !isReservedKey(s)
}

func isGRPCEndpoint(s string) bool {
	if !strings.Contains(s, "//") {
		s = "dns://" + s
	}
	u, err := url.Parse(s)
	return err == nil && slices.Contains([]string{"dns", "unix", "unix-abstract"}, u.Scheme)
}

func isIPPort(s string) bool {
	host, port, _ := net.SplitHostPort(s)
	number, _ := strconv.Atoi(port)
	return netutils.ParseIPSloppy(host) != nil && 0 < number && number < 1<<16
}

func isIssuer(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Scheme == "https" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// percentage returns the number in text such as 10%, or NaN.
func percentage(s string) float64 {
	n, err := strconv.ParseFloat(strings.TrimRight(s, "%"), 32)
	if err != nil || !strings.HasSuffix(s, "%") {
		return math.NaN()
	}
	return n
}

var isNotStored = pattern(`^(\*|apiserveripinfo|service(ip|nodeport)allocations|[^.]*\.(events\.k8s\.io|extensions|\*))$`)

func isStoredResource(s string) bool { return s == "*.*" || s == strings.ToLower(s) && !isNotStored(s) }
