package release

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/grammar"
)

var apiServerRules = []rule{
	{0, required("etcd-servers")},
	{0, together("etcd-certfile", "etcd-keyfile")},
	{0, needs("encryption-provider-config-automatic-reload", "encryption-provider-config")},
	{0, exclusive("admission-control", "enable-admission-plugins", "disable-admission-plugins")},
	{0, distinct("authorization-mode")},
	{0, (*checker).checkEtcdServers},
	{0, (*checker).checkOIDC},
	{0, (*checker).checkAuthorization},
	{0, (*checker).checkAdmission},
	{0, (*checker).checkAudit},
	{0, (*checker).checkServiceRanges},
	{0, (*checker).checkAddressFamily},
	{0, (*checker).checkServiceNodePort},
	{20, required("service-account-issuer")},
	{20, distinct("service-account-issuer")},
	{20, exclusive("service-account-signing-endpoint", "service-account-key-file", "service-account-signing-key-file")},
	{20, required("service-account-key-file")},
	{20, required("service-account-signing-key-file")},
	{20, (*checker).checkConcurrency},
	{31, (*checker).checkEssentialAPIs},
	{31, gated("StructuredAuthenticationConfiguration", "authentication-config")},
	{31, gated("StructuredAuthorizationConfiguration", "authorization-config")},
	{31, gated("UnknownVersionInteroperabilityProxy", "peer-advertise-ip", "peer-advertise-port", "peer-ca-file")},
	{31, gated("ExternalServiceAccountTokenSigner", "service-account-signing-endpoint")},
	{31, needs("peer-ca-file", "proxy-client-cert-file")},
	{31, needs("peer-ca-file", "proxy-client-key-file")},
	{34, longer("coordinated-leadership-lease-duration", "coordinated-leadership-renew-deadline", 1)},
	{34, longer("coordinated-leadership-renew-deadline", "coordinated-leadership-retry-period", 1)},
	{35, (*checker).checkClientCAs},
	{37, (*checker).checkAdvertisedAddress},
}

var isEndpoint = grammar.Pattern(`^(unixs?:.*|https?://[^/; ]+(/[^/].*|/)?|[^/; ]+:\d+)$`)

// checkEtcdServers judges the way to etcd. One good server is enough to start. No
// public authority has signed the certificate of one on the same node.
func (c *checker) checkEtcdServers() {
	const flag = "etcd-servers"
	servers := c.items(flag)
	if len(servers) > 0 && !slices.ContainsFunc(servers, isEndpoint) {
		c.exits(c.at(flag), "--"+flag+" takes URLs such as https://192.0.2.1:2379, with commas between them", "correct the value")
	}
	switch local := strings.Replace(strings.Join(servers, ","), "localhost", "127.0.0.1", 1); {
	case local == "https://127.0.0.1:2379" && !c.has("etcd-cafile"):
		c.exits(c.at("etcd-cafile", flag), "without --etcd-cafile the certificate of the local etcd cannot be verified", "give etcd's CA")
	case local == "http://127.0.0.1:2379" && c.has("etcd-certfile"):
		c.exits(c.at(flag), "--etcd-certfile is for an etcd that asks for TLS, and --"+flag+" says http", "write https, or remove the etcd-* files")
	}
}

func (c *checker) checkAdmission() {
	const enable, disable = "enable-admission-plugins", "disable-admission-plugins"
	enabled := map[string]bool{}
	for _, plugin := range append(c.items(enable), c.items("admission-control")...) {
		enabled[plugin] = true
	}
	for _, plugin := range c.items(disable) {
		if enabled[plugin] && plainName().MatchString(plugin) {
			c.exits(c.at(disable), "the admission plugin "+plugin+" is both enabled and disabled", "remove it from one of the lists")
		}
	}
	for _, plugin := range []string{"EventRateLimit", "ImagePolicyWebhook"} {
		if enabled[plugin] && !c.has("admission-control-config-file") {
			c.exits(c.at(enable, "admission-control"), "the admission plugin "+plugin+" has no configuration",
				"give it one in --admission-control-config-file")
		}
	}
}

func (c *checker) checkAudit() {
	if c.withPrefix("audit-") == "" {
		return
	}
	for _, backend := range []string{"audit-log-", "audit-webhook-"} {
		batch, event := backend+"truncate-max-batch-size", backend+"truncate-max-event-size"
		if c.inUse(batch) && c.number(batch) < c.number(event) {
			c.exits(c.at(batch, event), "--"+batch+" is less than --"+event, "change one of them")
		}
		// The log's defaults for these are zero.
		for _, flag := range []string{backend + "batch-throttle-qps", backend + "batch-throttle-burst"} {
			if c.inUse(flag) && !c.isGiven(flag) && c.number(flag) == 0 {
				c.exits(c.at(backend+"batch-throttle-enable"), "throttling is on without --"+flag, "give it a value above zero")
			}
		}
	}
}

func (c *checker) checkConcurrency() {
	const reading, writing = "max-requests-inflight", "max-mutating-requests-inflight"
	if c.on("enable-priority-and-fairness") && c.number(reading)+c.number(writing) == 0 {
		c.exits(c.at(reading), "--"+reading+" and --"+writing+" are both zero", "raise one, or set --enable-priority-and-fairness=false")
	}
}
