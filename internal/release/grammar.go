package release

import (
	"math"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/names"
)

// A form is what a flag takes, from a minor release on.
type form struct {
	since   int
	takes   string
	accepts func(string) bool
}

// typeForms are those of the flag parser, by a flag's size or else its [Kind].
var typeForms = map[string]form{
	"bool":     {0, "true or false", grammar.Parses(strconv.ParseBool)},
	"duration": {0, "a duration such as 90s or 48h", grammar.Parses(time.ParseDuration)},
	"float":    {0, "a number", isFloat(64)},
	"float32":  {0, "a number of 32 bits", isFloat(32)},
	"int":      {0, "a whole number with no unit", isWhole(strconv.ParseInt, 64)},
	"int32":    {0, "a whole number of 32 bits, with no unit", isWhole(strconv.ParseInt, 32)},
	"ip":       {0, "an IP address", func(s string) bool { return s == "" || net.ParseIP(strings.TrimSpace(s)) != nil }},
	"list":     {0, "items between commas, with quotes only around a whole item", func(s string) bool { _, ok := List.split(s); return ok }},
	"uint":     {0, "a whole number that is not negative, with no unit", isWhole(strconv.ParseUint, 64)},
	"uint32":   {0, "a whole number from 0 to 4294967295, with no unit", isWhole(strconv.ParseUint, 32)},
}

// parsedForms hold for each occurrence as a whole, in every release: they too are
// those of the flag parser.
var parsedForms = map[string]form{
	"advertise-client-urls":       etcdURLs,
	"allow-metric-labels":         {0, "items such as metric,label=value, each in quotes if there are several", areMetricLabels},
	"cors":                        {0, "*, or " + etcdURLs.takes, func(s string) bool { return s == "*" || all(strings.Split(s, ","), isEtcdURL) }},
	"initial-advertise-peer-urls": etcdURLs,
	"listen-client-http-urls":     etcdURLs,
	"listen-client-urls":          etcdURLs,
	"listen-metrics-urls":         etcdURLs,
	"listen-peer-urls":            etcdURLs,
	"log-json-info-buffer-size":   quantity,
	"log-text-info-buffer-size":   quantity,
	"node-labels":                 {0, "labels such as a=1,node.kubernetes.io/role=edge, and under kubernetes.io or k8s.io only those meant for nodes", areNodeLabels},
	"oidc-required-claim":         {0, "claim=value", grammar.Pattern(`^\s*[^=\s][^=]*=`)},
	"service-node-port-range":     {0, "a range of ports such as 30000-32767", isPortRange},
	"tls-curve-preferences":       {0, "Go's numbers for curves, such as 23,29 for P-256 and X25519", grammar.Pattern(`^((2[345]|29|458[789])(,\b|$))+$`)},
	"tls-sni-cert-key":            {0, "cert,key or cert,key:domains", grammar.Pattern(`^[^,:]+,[^,:]+(:.*\S.*)?$`)},
	"v":                           {0, "a whole number that is not negative", grammar.Pattern(`^\d{1,9}$`)},
	"vmodule":                     {0, "items such as file=4", grammar.Pattern(`^(([^=,]+=\d{1,9})?(,|$))*$`)},
}

const (
	tokenOptions  = `(,[^=,]*=[^=,]*)*`
	tokenProvider = `^(simple|jwt` + tokenOptions + `,sign-method=[^=,]+)?` + tokenOptions + `$`
)

// itemForms hold for each item of a flag that is in use.
var itemForms = map[string]form{
	"attach-detach-reconcile-sync-period":  {0, "a second or more", isBetween(time.Second, math.MaxInt64)},
	"auth-token":                           {0, "simple, or jwt with its sign-method and keys", grammar.Pattern(tokenProvider)},
	"authorization-always-allow-paths":     {0, "paths that have * only at the end", grammar.Pattern(`^[^*]*\*?$`)},
	"auto-compaction-retention":            {0, "a whole number, or a duration such as 8h", isRetention},
	"cors-allowed-origins":                 {27, `regular expressions that match a whole host, such as ^https://example\.com$`, isOriginPattern},
	"disabled-metrics":                     {36, "names of metrics", grammar.Pattern(`^[a-zA-Z_:][a-zA-Z0-9_:]*$`)},
	"etcd-servers-overrides":               {0, "items such as group/resource#https://a:2379;https://b:2379", grammar.Pattern(`^[^/#]*/[^/#]*#[^#;]+(;[^#;]+)*$`)},
	"etcd-readycheck-timeout":              answerTime,
	"etcd-healthcheck-timeout":             answerTime,
	"leader-elect-lease-duration":          {0, "a second or more", isBetween(time.Second, math.MaxInt64)},
	"leader-elect-resource-name":           {31, "a name of lowercase letters, digits, dashes and dots", names.IsDNSSubdomain},
	"leader-elect-resource-namespace":      {31, "a name of lowercase letters, digits and dashes", names.IsDNSLabel},
	"log-outputs":                          nonEmptyItems,
	"request-timeout":                      answerTime,
	"requestheader-allowed-names":          nonEmptyItems,
	"requestheader-extra-headers-prefix":   nonEmptyItems,
	"requestheader-group-headers":          nonEmptyItems,
	"requestheader-uid-headers":            nonEmptyItems,
	"requestheader-username-headers":       nonEmptyItems,
	"service-account-issuer":               {0, "a name or a URL", isIssuer},
	"service-account-jwks-uri":             {0, "an https URL", func(s string) bool { return s == "" || grammar.URL(s).Scheme == "https" }},
	"service-account-key-file":             nonEmptyItems,
	"service-account-max-token-expiration": {20, "from one hour to 2^32 seconds", isBetween(time.Hour, 1<<32*time.Second)},
	"strict-transport-security-directives": {0, "max-age=SECONDS, includeSubDomains and preload", grammar.Pattern(`^(max-age=[^=]*|includeSubDomains|preload)$`)},
	"watch-cache-sizes":                    {0, "items such as pods#1000", grammar.Pattern(`^[^#]*#\+?\d{1,18}$`)},
}

var (
	answerTime    = form{0, "enough time for an answer, 10ms or more", isBetween(10*time.Millisecond, math.MaxInt64)}
	etcdURLs      = form{0, "URLs with a scheme and a port and no path, such as https://192.0.2.1:2379", areEtcdURLs}
	nonEmptyItems = form{0, "no empty item", func(s string) bool { return strings.TrimSpace(s) != "" }}
	quantity      = form{0, "a size such as 512, 1k or 2Mi", grammar.Pattern(`^[-+]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$`)}
)

func isFloat(bits int) func(string) bool {
	return grammar.Parses(func(s string) (float64, error) { return strconv.ParseFloat(s, bits) })
}

func isWhole[N any](parse func(s string, base, bits int) (N, error), bits int) func(string) bool {
	return grammar.Parses(func(s string) (N, error) { return parse(s, 0, bits) })
}

// isBetween leaves a duration of zero to the tables, as it often stands for the default.
func isBetween(least, most time.Duration) func(string) bool {
	return func(text string) bool {
		d, _ := time.ParseDuration(text)
		return d == 0 || least <= d && d <= most
	}
}

func areEtcdURLs(text string) bool {
	return text == "" || all(strings.Split(text, ","), isEtcdURL)
}

func isEtcdURL(text string) bool {
	u := grammar.URL(strings.TrimSpace(text))
	_, _, err := net.SplitHostPort(u.Host)
	return isSocket(u) || (u.Scheme == "http" || u.Scheme == "https") && err == nil && u.Path == ""
}

func isSocket(u *url.URL) bool { return u.Scheme == "unix" || u.Scheme == "unixs" }

func isPortRange(text string) bool {
	_, _, ok := parsePortRange(text)
	return ok || strings.TrimSpace(text) == ""
}

// parsePortRange reads PORT, FIRST-LAST or FIRST+COUNT.
func parsePortRange(text string) (first, last int, ok bool) {
	text = strings.TrimSpace(text)
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		from, to, _ = strings.Cut(text+"+0", "+")
		to = strings.TrimSuffix(to, "+0")
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if !isRange {
		last += first
	}
	return first, last, firstErr == nil && lastErr == nil && first <= last && last <= 65535
}

var isMetricLabel = grammar.Pattern(`^[a-zA-Z_:][a-zA-Z0-9_:]*,[a-zA-Z_][a-zA-Z0-9_]*=`)

func areMetricLabels(text string) bool {
	if strings.Count(text, "=") <= 1 {
		return isMetricLabel(strings.Trim(text, `"`))
	}
	items, ok := List.split(text)
	return ok && all(items, isMetricLabel)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func isRetention(text string) bool {
	hours, err := strconv.Atoi(text)
	_, durationErr := time.ParseDuration(text)
	return text == "" || err == nil && hours >= 0 || durationErr == nil
}

func isOriginPattern(text string) bool {
	_, err := regexp.Compile(text)
	return err == nil && (strings.Contains(text, "^") || strings.Contains(text, "//")) && strings.ContainsAny(text, "$:")
}

func isIssuer(text string) bool {
	_, err := url.Parse(text)
	return text != "" && (err == nil || !strings.Contains(text, ":"))
}

var ownLabels = []string{
	"beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type", "beta.kubernetes.io/os",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
	"kubernetes.io/arch", "kubernetes.io/hostname", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
}

// areNodeLabels reports whether the kubelet would give its node each KEY=VALUE.
func areNodeLabels(text string) bool {
	return all(strings.Split(text, ","), func(label string) bool {
		key, value, hasValue := strings.Cut(strings.Trim(label, `"' `), "=")
		prefix, _, hasPrefix := strings.Cut(key, "/")
		under := func(domain string) bool { return hasPrefix && strings.HasSuffix("."+prefix, "."+domain) }
		reserved := (under("kubernetes.io") || under("k8s.io")) && !under("node.kubernetes.io") && !under("kubelet.kubernetes.io") && !slices.Contains(ownLabels, key)
		return key == "" || hasValue && !reserved && names.IsQualified(key) && names.IsLabelValue(value)
	})
}
