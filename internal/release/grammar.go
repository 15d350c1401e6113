package release

import (
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/lazy"
)

// A grammar is the form of a flag's value, from a minor release on.
type grammar struct {
	since   int
	takes   string
	matches func(string) bool
}

const etcdURLs = "URLs with a scheme and a port and no path, such as https://192.0.2.1:2379"

// parsedGrammars hold for each occurrence as a whole, in every release: they are
// those of the flag parser.
var parsedGrammars = map[string]grammar{
	"advertise-client-urls":       {0, etcdURLs, areEtcdURLs},
	"allow-metric-labels":         {0, "items such as metric,label=value, each in quotes if there are several", areMetricLabels},
	"initial-advertise-peer-urls": {0, etcdURLs, areEtcdURLs},
	"listen-client-http-urls":     {0, etcdURLs, areEtcdURLs},
	"listen-client-urls":          {0, etcdURLs, areEtcdURLs},
	"listen-metrics-urls":         {0, etcdURLs, areEtcdURLs},
	"listen-peer-urls":            {0, etcdURLs, areEtcdURLs},
	"cors":                        {0, "*, or " + etcdURLs, func(s string) bool { return s == "*" || all(strings.Split(s, ","), isEtcdURL) }},
	"log-json-info-buffer-size":   {0, "a size such as 512, 1k or 2Mi", matching(quantity)},
	"log-text-info-buffer-size":   {0, "a size such as 512, 1k or 2Mi", matching(quantity)},
	"oidc-required-claim":         {0, "claim=value", matching(`^\s*[^=\s][^=]*=`)},
	"service-node-port-range":     {0, "a range of ports such as 30000-32767", isPortRange},
	"tls-curve-preferences":       {0, "Go's numbers for curves, such as 23,29 for P-256 and X25519", matching(`^((2[345]|29|458[789])(,\b|$))+$`)},
	"tls-sni-cert-key":            {0, "cert,key or cert,key:domains", matching(`^[^,:]+,[^,:]+(:.*\S.*)?$`)},
	"v":                           {0, "a whole number that is not negative", matching(`^\d{1,9}$`)},
	"vmodule":                     {0, "items such as file=4", matching(`^(([^=,]+=\d{1,9})?(,|$))*$`)},
}

const (
	quantity      = `^[-+]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$`
	tokenOptions  = `(,[^=,]*=[^=,]*)*`
	tokenProvider = `^(simple|jwt` + tokenOptions + `,sign-method=[^=,]+)?` + tokenOptions + `$`
)

// itemGrammars hold for each item of a flag that is in use.
var itemGrammars = map[string]grammar{
	"auth-token":                           {0, "simple, or jwt with its sign-method and keys", matching(tokenProvider)},
	"authorization-always-allow-paths":     {0, "paths that have * only at the end", matching(`^[^*]*\*?$`)},
	"auto-compaction-retention":            {0, "a whole number, or a duration such as 8h", isRetention},
	"cors-allowed-origins":                 {27, `regular expressions that match a whole host, such as ^https://example\.com$`, isOriginPattern},
	"disabled-metrics":                     {36, "names of metrics", matching(`^[a-zA-Z_:][a-zA-Z0-9_:]*$`)},
	"log-outputs":                          nonEmptyItems,
	"etcd-servers-overrides":               {0, "items such as group/resource#https://a:2379;https://b:2379", matching(`^[^/#]*/[^/#]*#[^#;]+(;[^#;]+)*$`)},
	"requestheader-allowed-names":          nonEmptyItems,
	"requestheader-extra-headers-prefix":   nonEmptyItems,
	"requestheader-group-headers":          nonEmptyItems,
	"requestheader-uid-headers":            nonEmptyItems,
	"requestheader-username-headers":       nonEmptyItems,
	"service-account-issuer":               {0, "a name or a URL", isIssuer},
	"service-account-jwks-uri":             {0, "an https URL", func(s string) bool { return s == "" || parseURL(s).Scheme == "https" }},
	"service-account-key-file":             nonEmptyItems,
	"strict-transport-security-directives": {0, "max-age=SECONDS, includeSubDomains and preload", matching(`^(max-age=[^=]*|includeSubDomains|preload)$`)},
	"watch-cache-sizes":                    {0, "items such as pods#1000", matching(`^[^#]*#\+?\d{1,18}$`)},
}

var nonEmptyItems = grammar{0, "no empty item", func(s string) bool { return strings.TrimSpace(s) != "" }}

func matching(pattern string) func(string) bool {
	re := lazy.Regexp(pattern)
	return func(s string) bool { return re().MatchString(s) }
}

// parseURL returns an empty URL for text that is none.
func parseURL(text string) *url.URL {
	if u, err := url.Parse(text); err == nil {
		return u
	}
	return &url.URL{}
}

func areEtcdURLs(text string) bool {
	return text == "" || all(strings.Split(text, ","), isEtcdURL)
}

func isEtcdURL(text string) bool {
	u := parseURL(strings.TrimSpace(text))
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

var isMetricLabel = matching(`^[a-zA-Z_:][a-zA-Z0-9_:]*,[a-zA-Z_][a-zA-Z0-9_]*=`)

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
