package release

import (
	"slices"

	"github.com/safecfg/safecfg/internal/grammar"
)

// structuredAuth is the release that brought --authentication-config, and with it
// the stricter rules for the oidc-* flags.
const structuredAuth = 29

func (c *checker) checkOIDC() {
	const issuer, clientID, claim = "oidc-issuer-url", "oidc-client-id", "oidc-username-claim"
	first, strict := c.withPrefix("oidc-"), c.minor >= structuredAuth
	switch {
	case first == "":
	case c.has("authentication-config"):
		c.exits(c.at("authentication-config"), "--authentication-config and the oidc-* flags exclude each other", "remove one or the other")
	case !c.has(issuer) || !c.has(clientID):
		if strict || c.has(issuer) || c.has(clientID) {
			c.exits(c.at(first), "the oidc-* flags need both --"+issuer+" and --"+clientID, "give both, or remove them all")
		}
	case c.isGiven(claim) && !c.has(claim):
		c.exits(c.at(claim), "the OIDC username claim is empty", "name a claim, or remove the flag to use sub")
	default:
		const remedy = "give the https URL that the provider's tokens carry in iss"
		if u := grammar.URL(c.text(issuer)); u.Scheme != "https" {
			c.exits(c.at(issuer), "the OIDC issuer is not an https URL", remedy)
		} else if strict && (u.User != nil || u.RawQuery != "" || u.Fragment != "") {
			c.exits(c.at(issuer), "the OIDC issuer has a user, a query or a fragment", remedy)
		} else if strict && slices.Contains(c.items("service-account-issuer"), c.text(issuer)) {
			c.exits(c.at(issuer), "the OIDC issuer is also a --service-account-issuer", remedy)
		}
	}
}

func (c *checker) checkAuthorization() {
	const mode, config = "authorization-mode", "authorization-config"
	if c.has(config) {
		if c.isGiven(mode) || c.withPrefix("authorization-webhook-") != "" {
			c.exits(c.at(config), "--"+config+" excludes --"+mode+" and the authorization-webhook-* flags", "remove one or the other")
		}
		return
	}
	modes := c.items(mode)
	for _, pair := range [][2]string{{"Webhook", "authorization-webhook-config-file"}, {"ABAC", "authorization-policy-file"}} {
		if slices.Contains(modes, pair[0]) != c.has(pair[1]) {
			c.exits(c.at(pair[1], mode), "the authorization mode "+pair[0]+" and --"+pair[1]+" need each other", "give both or neither")
		}
	}
}

// checkClientCAs finds the one overlap of authorities that shows in the flags.
func (c *checker) checkClientCAs() {
	const proxy, names = "requestheader-client-ca-file", "requestheader-allowed-names"
	if c.has(proxy) && !c.has(names) && c.text(proxy) == c.text("client-ca-file") {
		c.exits(c.at(proxy), "--"+proxy+" is the same as --client-ca-file, and --"+names+" is not set", "give the proxy a CA of its own")
	}
}
