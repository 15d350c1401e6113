// Package grammar says what kubeadm and the kubelet need the text of a value to be.
package grammar

import (
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	netutils "k8s.io/utils/net"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/names"
)

// A Grammar is a test of a text, and the words to tell of one that fails it.
type Grammar struct {
	Accepts func(string) bool
	Noun    string
	Example string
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

// The grammars of kubeadm's fields.
var (
	DNSName        = Grammar{names.IsDNSSubdomain, "a DNS name in lower case", "cluster.local"}
	NodeName       = Grammar{func(s string) bool { return names.IsDNSSubdomain(strings.ToLower(strings.TrimSpace(s))) }, "a DNS name", "node-1.example"}
	SubjectName    = Grammar{isSubjectName, "an IP address, or a DNS name in lower case", "192.0.2.1 or *.example"}
	ServerName     = Grammar{func(s string) bool { return isSubjectName(strings.ToLower(s)) }, "an IP address or a DNS name", SubjectName.Example}
	NodeAddress    = Grammar{isNodeAddress, "an IP address that other nodes can reach", "192.0.2.1, without brackets, a mask or a port"}
	Host           = Grammar{isHost, "an IP address or a DNS name in lower case, with or without a port", "api.example:6443"}
	HostAndPort    = Grammar{isHostAndPort, "a host and a port", "api.example:6443 or [2001:db8::1]:6443"}
	AbsolutePath   = Grammar{path.IsAbs, "an absolute path", "/etc/kubernetes/name"}
	CAPath         = Grammar{func(s string) bool { return path.IsAbs(s) && path.Ext(s) == ".crt" }, "an absolute path that ends in .crt", "/etc/kubernetes/pki/ca.crt"}
	Socket         = Grammar{isSocket, "the URL of a Unix socket", "unix:///run/containerd/containerd.sock"}
	URL            = Grammar{func(s string) bool { return scheme(s) != "" }, "a URL", "https://192.0.2.1:2379"}
	HTTPSURL       = Grammar{func(s string) bool { return scheme(s) == "https" }, "an https URL beside etcd's certificates", URL.Example}
	PathOrURL      = Grammar{isFileOrHTTPS, "a path or an https URL", "/etc/kubernetes/discovery.conf"}
	Token          = Grammar{isToken, "a bootstrap token", "the output of kubeadm token generate"}
	TokenGroup     = Grammar{isTokenGroup, "a group of bootstrappers", "system:bootstrappers:workers"}
	CertificateKey = Grammar{is256Bits, "64 hexadecimal digits", "the output of kubeadm certs certificate-key"}
	CAHash         = Grammar{isHash, "sha256: and 64 hexadecimal digits", "the output of kubeadm token create --print-join-command"}
	Repository     = Grammar{matches(`(` + registryPattern + `|` + imagePartPattern + `)(/` + imagePartPattern + `)*`), "an image repository", "registry.example:5000/k8s"}
	ImageTag       = Grammar{isImageTag, "an image tag", "3.6.5-0"}
	Version        = Grammar{matches(`((release|ci)/)?(` + versionPattern + `|(latest|stable)(-[1-9](\.[1-9]\d?)?)?)`), "a version of three numbers", "v1.34.3"}
	PullPolicy     = oneOf("Always", "IfNotPresent", "Never")
	TokenUsage     = oneOf("signing", "authentication")
	TaintEffect    = oneOf("NoSchedule", "PreferNoSchedule", "NoExecute")
	UnmountFlag    = oneOf("MNT_FORCE", "MNT_DETACH", "MNT_EXPIRE", "UMOUNT_NOFOLLOW")
	LabelKey       = Grammar{names.IsQualified, "the key of a label", "example.com/role"}
	LabelValue     = Grammar{names.IsLabelValue, "the value of a label", "edge-1"}
)

// The grammars of the kubelet's flags. systemd splits those at each space.
var (
	Bool     = Grammar{parses(strconv.ParseBool), "true or false", "false"}
	Integer  = Grammar{parses(func(s string) (int64, error) { return strconv.ParseInt(s, 0, 64) }), "a whole number", "110"}
	Duration = Grammar{parses(time.ParseDuration), "a duration", "90s"}
	Word     = Grammar{func(s string) bool {
		return strings.ContainsAny(s, `"'`) || !strings.ContainsAny(strings.TrimRight(s, spaces), spaces)
	}, "text without a space", "a=1,b=2"}
	NodeLabels = Grammar{
		func(s string) bool {
			return Word.Accepts(s) && !slices.ContainsFunc(strings.Split(s, ","), refusesLabel)
		},
		"valid labels without a space, and under kubernetes.io or k8s.io only those meant for nodes", "a=1,node.kubernetes.io/role=edge",
	}
)

func parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(s string) bool {
		_, err := parse(s)
		return err == nil
	}
}

func matches(pattern string) func(string) bool {
	whole := lazy.Regexp(`^(?:` + pattern + `)$`)
	return func(s string) bool { return whole().MatchString(s) }
}

func oneOf(words ...string) Grammar {
	return Grammar{func(s string) bool { return slices.Contains(words, s) }, "one of " + strings.Join(words, ", "), words[0]}
}

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	spaces       = " \t\n\f\r"
)

// consistsOf stands in for a pattern with a count, which is slow to compile.
func consistsOf(s, characters string, least, most int) bool {
	return least <= len(s) && len(s) <= most && strings.Trim(s, characters) == ""
}

func isToken(s string) bool {
	id, secret, _ := strings.Cut(s, ".")
	return consistsOf(id, alphanumeric, 6, 6) && consistsOf(secret, alphanumeric, 16, 16)
}

func isTokenGroup(s string) bool {
	name, ok := strings.CutPrefix(s, "system:bootstrappers:")
	return ok && consistsOf(name, alphanumeric+":-", 1, 256) && strings.TrimRight(name, ":-") == name
}

func is256Bits(s string) bool { return consistsOf(s, "0123456789abcdefABCDEF", 64, 64) }

func isHash(s string) bool {
	algorithm, sum, _ := strings.Cut(s, ":")
	return strings.EqualFold(algorithm, "sha256") && is256Bits(sum)
}

func isImageTag(s string) bool {
	tag, digest, pinned := strings.Cut(s, "@")
	return consistsOf(tag, alphanumeric+strings.ToUpper(alphanumeric)+"_.-", 1, 128) && strings.TrimLeft(tag, ".-") == tag &&
		(!pinned || isHash(digest) && digest == strings.ToLower(digest))
}

func isSubjectName(s string) bool {
	return names.IsDNSSubdomain(s) || strings.HasPrefix(s, "*.") && names.IsDNSSubdomain("a"+s[1:]) || ParseAddress(s).IsValid()
}

// ParseAddress reads an address as kubeadm does, which allows leading zeros. Any
// other text gives the zero Addr.
func ParseAddress(s string) netip.Addr {
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(s))
	return address.Unmap()
}

// ParseSubnets reads a list of ranges as kubeadm does. It returns nil for any other text.
func ParseSubnets(s string) []netip.Prefix {
	parsed, _ := netutils.ParseCIDRs(strings.Split(s, ","))
	var subnets []netip.Prefix
	for _, subnet := range parsed {
		subnets = append(subnets, netip.MustParsePrefix(subnet.String()))
	}
	return subnets
}

func isNodeAddress(s string) bool {
	address := ParseAddress(s)
	return address.IsGlobalUnicast() || address.IsUnspecified()
}

func isHost(s string) bool {
	host, port, err := net.SplitHostPort(s)
	if err != nil {
		host = s
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return (port == "" || err == nil && n > 0) && (names.IsDNSSubdomain(host) || ParseAddress(host).IsValid())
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

var ownLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// refusesLabel reports whether the kubelet would not give its node the label KEY=VALUE.
func refusesLabel(label string) bool {
	key, value, hasValue := strings.Cut(strings.Trim(label, `"' `), "=")
	prefix, _, hasPrefix := strings.Cut(key, "/")
	under := func(domain string) bool { return hasPrefix && strings.HasSuffix("."+prefix, "."+domain) }
	reserved := (under("kubernetes.io") || under("k8s.io")) && !under("node.kubernetes.io") && !under("kubelet.kubernetes.io") && !slices.Contains(ownLabels, key)
	return key != "" && (!hasValue || reserved || !LabelKey.Accepts(key) || !LabelValue.Accepts(value))
}
