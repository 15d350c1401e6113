package kubeadm

import (
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/names"
)

// A grammar is what kubeadm needs the text of a field to be.
type grammar struct {
	accepts func(string) bool
	noun    string
	example string
}

const (
	namePattern    = `[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`
	numberPattern  = `(0|[1-9]\d*)`
	suffixPattern  = `(` + numberPattern + `|\d*[a-zA-Z-][a-zA-Z\d-]*)`
	versionPattern = `v?[1-9]\d*\.` + numberPattern + `\.` + numberPattern +
		`(-` + suffixPattern + `(\.` + suffixPattern + `)*)?(\+[a-zA-Z\d-]+(\.[a-zA-Z\d-]+)*)?`
	registryPattern  = `((?i:` + namePattern + `)|\[[a-fA-F\d:]+\])(:\d+)?`
	imagePartPattern = `[a-z\d]+((\.|__?|-+)[a-z\d]+)*`
)

var (
	dnsName      = grammar{names.IsDNSSubdomain, "a DNS name in lower case", "cluster.local"}
	nodeName     = grammar{func(s string) bool { return names.IsDNSSubdomain(strings.ToLower(strings.TrimSpace(s))) }, "a DNS name", "node-1.example"}
	subjectName  = grammar{isSubjectName, "an IP address, or a DNS name in lower case", "192.0.2.1 or *.example"}
	serverName   = grammar{func(s string) bool { return isSubjectName(strings.ToLower(s)) }, "an IP address or a DNS name", subjectName.example}
	nodeAddress  = grammar{isNodeAddress, "an IP address that other nodes can reach", "192.0.2.1, without brackets, a mask or a port"}
	serverHost   = grammar{isHost, "an IP address or a DNS name in lower case, with or without a port", "api.example:6443"}
	hostAndPort  = grammar{isHostAndPort, "a host and a port", "api.example:6443 or [2001:db8::1]:6443"}
	absolutePath = grammar{path.IsAbs, "an absolute path", "/etc/kubernetes/name"}
	caPath       = grammar{matches(`(?s)/.*\.crt`), "an absolute path that ends in .crt", "/etc/kubernetes/pki/ca.crt"}
	criSocket    = grammar{isSocket, "the URL of a Unix socket", "unix:///run/containerd/containerd.sock"}
	anyURL       = grammar{func(s string) bool { return scheme(s) != "" }, "a URL", "https://192.0.2.1:2379"}
	httpsURL     = grammar{func(s string) bool { return scheme(s) == "https" }, "an https URL beside etcd's certificates", anyURL.example}
	discoveryURL = grammar{isFileOrHTTPS, "a path or an https URL", "/etc/kubernetes/discovery.conf"}
	token        = grammar{matches(`[a-z0-9]{6}\.[a-z0-9]{16}`), "a bootstrap token", "the output of kubeadm token generate"}
	tokenGroup   = grammar{matches(`system:bootstrappers:[a-z0-9:-]{0,255}[a-z0-9]`), "a group of bootstrappers", "system:bootstrappers:workers"}
	secretKey    = grammar{matches(`[0-9a-fA-F]{64}`), "64 hexadecimal digits", "the output of kubeadm certs certificate-key"}
	publicKeyPin = grammar{matches(`(?i)sha256:[0-9a-f]{64}`), "sha256: and 64 hexadecimal digits", "the output of kubeadm token create --print-join-command"}
	repository   = grammar{matches(`(` + registryPattern + `|` + imagePartPattern + `)(/` + imagePartPattern + `)*`), "an image repository", "registry.example:5000/k8s"}
	imageTag     = grammar{matches(`\w[\w.-]{0,127}(@sha256:[0-9a-f]{64})?`), "an image tag", "3.6.5-0"}
	releaseName  = grammar{matches(`((release|ci)/)?(` + versionPattern + `|(latest|stable)(-[1-9](\.[1-9]\d?)?)?)`), "a version of three numbers", "v1.34.3"}
	pullPolicy   = oneOf("Always", "IfNotPresent", "Never")
	tokenUsage   = oneOf("signing", "authentication")
	taintEffect  = oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")
	unmountFlag  = oneOf("MNT_FORCE", "MNT_DETACH", "MNT_EXPIRE", "UMOUNT_NOFOLLOW")
	labelKey     = grammar{names.IsQualified, "the key of a label", "example.com/role"}
	labelValue   = grammar{names.IsLabelValue, "the value of a label", "edge-1"}
)

func matches(pattern string) func(string) bool {
	whole := lazy.Regexp(`^(?:` + pattern + `)$`)
	return func(s string) bool { return whole().MatchString(s) }
}

func oneOf(words ...string) grammar {
	return grammar{func(s string) bool { return slices.Contains(words, s) }, "one of " + strings.Join(words, ", "), words[0]}
}

func isSubjectName(s string) bool {
	return names.IsDNSSubdomain(s) || strings.HasPrefix(s, "*.") && names.IsDNSSubdomain("a"+s[1:]) || parseAddress(s).IsValid()
}

// parseAddress reads an address as kubeadm does, which allows leading zeros. Any
// other text gives the zero Addr.
func parseAddress(s string) netip.Addr {
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(s))
	return address.Unmap()
}

// parseSubnets reads a list of ranges as kubeadm does. It returns nil for any other text.
func parseSubnets(s string) []netip.Prefix {
	parsed, _ := netutils.ParseCIDRs(strings.Split(s, ","))
	var subnets []netip.Prefix
	for _, subnet := range parsed {
		subnets = append(subnets, netip.MustParsePrefix(subnet.String()))
	}
	return subnets
}

func isNodeAddress(s string) bool {
	address := parseAddress(s)
	return address.IsGlobalUnicast() || address.IsUnspecified()
}

func isHost(s string) bool {
	host, port, err := net.SplitHostPort(s)
	if err != nil {
		host = s
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return (port == "" || err == nil && n > 0) && (names.IsDNSSubdomain(host) || parseAddress(host).IsValid())
}

func isHostAndPort(s string) bool {
	_, _, err := net.SplitHostPort(s)
	return err == nil
}

func scheme(s string) string {
	u, err := url.Parse(s)
	if err != nil {
		return ""
	}
	return u.Scheme
}

func isSocket(s string) bool {
	if !strings.HasPrefix(s, "unix") {
		s = "unix://" + s
	}
	return scheme(s) == "unix"
}

func isFileOrHTTPS(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "" || u.Scheme == "file" || u.Scheme == "https")
}
