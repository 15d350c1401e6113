package component

import (
	"crypto/x509"
	_ "embed"
	"encoding/base64"
	"encoding/pem"
	"math"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/rules"
)

var (
	//go:embed probed.txt
	probedText string
	//go:embed values.txt
	valuesText string
)

var values = rules.NewTable(grammars, probedText, valuesText)

var grammars = map[string]grammar.Grammar{
	"<aesKey>":           grammar.New("16, 24 or 32 random bytes in base64", "", isAESKey),
	"<bool>":             grammar.New("true or false", "", grammar.Parses(strconv.ParseBool)),
	"<certificates>":     grammar.New("the text of PEM certificates, not a file's name", "", isCertificates),
	"<cidr>":             grammar.New("a range such as 10.0.0.0/8", "", func(s string) bool { return len(grammar.Subnets(s)) == 1 }),
	"<cleanPath>":        grammar.New("an absolute ASCII path with no . or .. in it, and no / at its end", "", isCleanPath),
	"<cpus>":             grammar.New("CPU numbers and ranges", `"0-3,8"`, func(s string) bool { _, ok := parseCPUs(s); return ok }),
	"<extendedResource>": grammar.New("a resource outside kubernetes.io", "example.com/gpu", isExtendedResource),
	"<extraKey>":         grammar.New("a domain and a path in small letters, outside k8s.io and kubernetes.io", "example.com/team", isExtraKey),
	"<filePattern>":      grammar.New("a pattern with no comma and no equals sign", "", grammar.Pattern(`^[^=,]*$`)),
	"<fraction>":         grammar.New("above 0 and at most 1", "", func(s string) bool { f, _ := strconv.ParseFloat(s, 64); return 0 < f && f <= 1 }),
	"<grpc>":             grammar.New("host:port, or a dns, unix or unix-abstract URL", "", isGRPCEndpoint),
	"<hugepages>":        grammar.New("hugepages-SIZE", "", grammar.Pattern(`^hugepages-`)),
	"<idCount>":          grammar.New("a multiple of 65536 below 2^32", "", isIDCount),
	"<imagePattern>":     grammar.New("an image with no tag, or a prefix that ends in /*", "", isImagePattern),
	"<ipPort>":           grammar.New("an IP address and a port", "", isIPPort),
	"<issuer>":           grammar.New("an https URL with no user, query or fragment", "", isIssuer),
	"<minorVersion>":     grammar.New("a version such as v1.34", "", grammar.Pattern(`^v1\.(0|[1-9]\d*)$`)),
	"<nonZero>":          grammar.New("a quantity other than zero", "", isQuantity(-1, 1)),
	"<percent>":          grammar.New("a percentage such as 10%", "", func(s string) bool { return 0 <= percentage(s) && percentage(s) <= 100 }),
	"<positive>":         grammar.New("a quantity above zero, such as 500Mi", "", isQuantity(1)),
	"<positivePercent>":  grammar.New("a percentage above zero", "", func(s string) bool { return percentage(s) > 0 }),
	"<quantity>":         grammar.New("a quantity that is not negative", "500m or 1Gi", isQuantity(0, 1)),
	"<secretboxKey>":     grammar.New("32 random bytes in base64", "", isKey(32)),
	"<signal>":           grammar.New("a signal", "memory.available or nodefs.inodesFree", isSignal),
	"<signedQuantity>":   grammar.New("a quantity", "500m or 10Mi", isQuantity(-1, 0, 1)),
	"<socket>":           grammar.New("the URL of a Unix socket", "unix:///run/kms.sock", func(s string) bool { return grammar.URL(s).Scheme == "unix" }),
	"<storedResource>":   grammar.New("a resource in small letters that can be encrypted", "secrets, *.apps or *.*", isStoredResource),
	"<sysctl>":           grammar.New("a sysctl of a pod's own namespaces", "net.core.somaxconn", isPodSysctl),
	"<urlPattern>":       grammar.New("* or a path that begins with / and has a * only at its end", "", grammar.Pattern(`^(\*|/[^*]*\*?)$`)),
}

var (
	isAESKey       = isKey(16, 24, 32)
	isImagePattern = grammar.Pattern(`^[^*\s][^*]*/\*$|^([\w.:\[\]-]+/)*[a-z0-9]([\w.-]*[a-z0-9])?$`)
	isSignal       = grammar.Pattern(`^((memory|allocatableMemory|pid)\.available|(node|image|container)fs\.(available|inodesFree))$`)
	isPodSysctl    = grammar.Pattern(`^(kernel[./](sem$|shm|msg)|(net|fs[./]mqueue)([./][a-z0-9]([-\w]*[a-z0-9])?)+$)`)
)

// isQuantity returns the test for a quantity with one of the signs.
func isQuantity(signs ...int) func(string) bool {
	return func(s string) bool {
		q, ok := schema.Quantity(s)
		return ok && slices.Contains(signs, q.Sign())
	}
}

func isIDCount(s string) bool {
	n, _ := strconv.ParseFloat(s, 64)
	return 0 < n && n < 1<<32 && math.Mod(n, 1<<16) == 0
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

var isAbsoluteASCII = grammar.Pattern(`^([A-Za-z]:)?[/\\][[:ascii:]]*$`) // the kubelet runs on Windows too

func isCleanPath(s string) bool { return isAbsoluteASCII(s) && path.Clean(s) == s }

func isExtendedResource(s string) bool {
	return strings.Contains(s, "/") && !strings.Contains(s, "kubernetes.io/") && !strings.HasPrefix(s, "requests.") && names.IsQualified("requests."+s)
}

var isReservedKey = grammar.Pattern(`^([^/]*\.)?(k8s|kubernetes)\.io/`)

func isExtraKey(s string) bool {
	return len(validation.IsDomainPrefixedPath(nil, s)) == 0 && s == strings.ToLower(s) && !isReservedKey(s)
}

func isGRPCEndpoint(s string) bool {
	if !strings.Contains(s, "//") {
		s = "dns://" + s
	}
	return slices.Contains([]string{"dns", "unix", "unix-abstract"}, grammar.URL(s).Scheme)
}

func isIPPort(s string) bool {
	host, port, _ := net.SplitHostPort(s)
	number, _ := strconv.Atoi(port)
	return grammar.Address(host).IsValid() && 0 < number && number < 1<<16
}

func isIssuer(s string) bool {
	u := grammar.URL(s)
	return u.Scheme == "https" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// percentage returns the number in text such as 10%, or NaN.
func percentage(s string) float64 {
	n, err := strconv.ParseFloat(strings.TrimRight(s, "%"), 32)
	if err != nil || !strings.HasSuffix(s, "%") {
		return math.NaN()
	}
	return n
}

var isNotStored = grammar.Pattern(`^(\*|apiserveripinfo|service(ip|nodeport)allocations|[^.]*\.(events\.k8s\.io|extensions|\*))$`)

func isStoredResource(s string) bool { return s == "*.*" || s == strings.ToLower(s) && !isNotStored(s) }
