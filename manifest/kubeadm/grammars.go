package kubeadm

import (
	_ "embed"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/schema/rules"
)

//go:embed values.txt
var valuesText string

var valueRules = rules.NewTable(grammars, valuesText)

var grammars = map[string]grammar.Grammar{
	"<caHash>":         grammar.New("sha256: and 64 hexadecimal digits", caHashSource, isHash),
	"<caPath>":         grammar.New("an absolute path that ends in .crt", "/etc/kubernetes/pki/ca.crt", isCAPath),
	"<certificateKey>": grammar.New("64 hexadecimal digits", "the output of kubeadm certs certificate-key", is256Bits),
	"<host>":           host,
	"<hostAndPort>":    grammar.New("a host and a port", "api.example:6443 or [2001:db8::1]:6443", hasPort),
	"<httpsURL>":       grammar.New("an https URL, as etcd has certificates", "https://192.0.2.1:2379", func(s string) bool { return grammar.URL(s).Scheme == "https" }),
	"<imageTag>":       grammar.New("an image tag", "3.6.5-0", isImageTag),
	"<nodeAddress>":    grammar.New("an IP address that other nodes can reach", "192.0.2.1, without brackets, a mask or a port", isNodeAddress),
	"<nodeName>":       grammar.New("a DNS name", "node-1.example", isNodeName),
	"<pathOrURL>":      grammar.New("a path or an https URL", "/etc/kubernetes/discovery.conf", isFileOrHTTPS),
	"<ranges>":         grammar.New("one range, or one of each IP family", "10.96.0.0/16,fd00::/112, with no space", grammar.IsClusterRange),
	"<repository>":     grammar.New("an image repository", "registry.example:5000/k8s", grammar.Pattern(repositoryPattern)),
	"<serverName>":     grammar.New("an IP address or a DNS name", "192.0.2.1 or *.example", func(s string) bool { return isSubjectName(strings.ToLower(s)) }),
	"<socket>":         grammar.New("the URL of a Unix socket", "unix:///run/containerd/containerd.sock", isSocket),
	"<subjectName>":    grammar.New("an IP address, or a DNS name in lower case", "192.0.2.1 or *.example", isSubjectName),
	"<token>":          grammar.New("a bootstrap token", "the output of kubeadm token generate", grammar.IsToken),
	"<tokenGroup>":     grammar.New("a group of bootstrappers", "system:bootstrappers:workers", isTokenGroup),
	"<url>":            grammar.New("a URL", "https://192.0.2.1:2379", func(s string) bool { return grammar.URL(s).Scheme != "" }),
	"<version>":        grammar.New("a version of three numbers", "v1.34.3", grammar.Pattern(versionPattern)),
}

var host = grammar.New("an IP address or a DNS name in lower case, with or without a port", "api.example:6443", isHost)

const (
	caHashSource = "the output of kubeadm token create --print-join-command"

	number         = `(0|[1-9]\d*)`
	preRelease     = `(` + number + `|\d*[a-zA-Z-][a-zA-Z\d-]*)`
	semantic       = `v?[1-9]\d*\.` + number + `\.` + number + `(-` + preRelease + `(\.` + preRelease + `)*)?(\+[a-zA-Z\d-]+(\.[a-zA-Z\d-]+)*)?`
	versionPattern = `^((release|ci)/)?(` + semantic + `|(latest|stable)(-[1-9](\.[1-9]\d?)?)?)$`

	dnsName           = `(?i:[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)`
	imagePart         = `[a-z\d]+((\.|__?|-+)[a-z\d]+)*`
	repositoryPattern = `^((` + dnsName + `|\[[a-fA-F\d:]+\])(:\d+)?|` + imagePart + `)(/` + imagePart + `)*$`
)

func isTokenGroup(s string) bool {
	name, ok := strings.CutPrefix(s, "system:bootstrappers:")
	return ok && grammar.ConsistsOf(name, grammar.Alphanumeric+":-", 1, 256) && strings.TrimRight(name, ":-") == name
}

func is256Bits(s string) bool { return grammar.ConsistsOf(s, "0123456789abcdefABCDEF", 64, 64) }

func isHash(s string) bool {
	algorithm, sum, _ := strings.Cut(s, ":")
	return strings.EqualFold(algorithm, "sha256") && is256Bits(sum)
}

func isImageTag(s string) bool {
	tag, digest, pinned := strings.Cut(s, "@")
	return names.IsFlag(tag) && len(tag) <= 128 && tag[0] != '.' && (!pinned || isHash(digest) && digest == strings.ToLower(digest))
}

func isCAPath(s string) bool { return path.IsAbs(s) && path.Ext(s) == ".crt" }

func isNodeName(s string) bool { return names.IsDNSSubdomain(strings.ToLower(strings.TrimSpace(s))) }

func isSubjectName(s string) bool {
	return names.IsDNSSubdomain(s) || strings.HasPrefix(s, "*.") && names.IsDNSSubdomain("a"+s[1:]) || grammar.Address(s).IsValid()
}

func isNodeAddress(s string) bool {
	address := grammar.Address(s)
	return address.IsGlobalUnicast() || address.IsUnspecified()
}

func isHost(s string) bool {
	name, port, err := net.SplitHostPort(s)
	if err != nil {
		name = s
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return (port == "" || err == nil && n > 0) && (names.IsDNSSubdomain(name) || grammar.Address(name).IsValid())
}

func hasPort(s string) bool {
	_, _, err := net.SplitHostPort(s)
	return err == nil
}

func isSocket(s string) bool {
	if !strings.HasPrefix(s, "unix") {
		s = "unix://" + s
	}
	return grammar.URL(s).Scheme == "unix"
}

func isFileOrHTTPS(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "" || u.Scheme == "file" || u.Scheme == "https")
}
