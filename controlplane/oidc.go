package controlplane

import (
	"net/url"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
)

// OIDC is how the API server accepts the tokens of an OpenID Connect provider. An
// empty field leaves its flag out, so that the API server's default holds.
type OIDC struct {
	IssuerURL      string // required; https, with no query
	ClientID       string // required
	CAFile         string // as for [Command.SetFileFlag]; empty trusts the system's authorities
	UsernameClaim  string // by default sub
	UsernamePrefix string // "-" for none
	GroupsClaim    string
	GroupsPrefix   string
	SigningAlgs    []string          // by default RS256
	RequiredClaims map[string]string // the value that a token must have for each claim
}

func (o OIDC) settings() []setting {
	var claims []string
	for claim, value := range o.RequiredClaims {
		claims = append(claims, claim+"="+value)
	}
	slices.Sort(claims)
	return []setting{
		optional("oidc-ca-file", o.CAFile),
		optional("oidc-client-id", o.ClientID),
		optional("oidc-groups-claim", o.GroupsClaim),
		optional("oidc-groups-prefix", o.GroupsPrefix),
		optional("oidc-issuer-url", o.IssuerURL),
		{"oidc-required-claim", claims},
		optional("oidc-signing-algs", strings.Join(o.SigningAlgs, ",")),
		optional("oidc-username-claim", o.UsernameClaim),
		optional("oidc-username-prefix", o.UsernamePrefix),
	}
}

// OIDC returns the API server's OIDC settings, which are zero if it has none.
func (c *Command) OIDC() (OIDC, error) {
	if err := c.needAPIServer(); err != nil {
		return OIDC{}, err
	}
	o := c.oidc()
	return o, c.needLiteral(o.settings())
}

func (c *Command) oidc() OIDC {
	o := OIDC{
		IssuerURL: c.text("oidc-issuer-url"), ClientID: c.text("oidc-client-id"), CAFile: c.file("oidc-ca-file"),
		UsernameClaim: c.text("oidc-username-claim"), UsernamePrefix: c.text("oidc-username-prefix"),
		GroupsClaim: c.text("oidc-groups-claim"), GroupsPrefix: c.text("oidc-groups-prefix"),
		SigningAlgs: c.textItems("oidc-signing-algs"),
	}
	for _, item := range c.textItems("oidc-required-claim") {
		if o.RequiredClaims == nil {
			o.RequiredClaims = map[string]string{}
		}
		claim, value, _ := strings.Cut(item, "=")
		o.RequiredClaims[strings.TrimSpace(claim)] = strings.TrimSpace(value)
	}
	return o
}

// SetOIDC makes o the API server's OIDC settings: it sets or removes each oidc-*
// flag, and mounts the CA file as [Command.SetFileFlag] does.
func (c *Command) SetOIDC(o OIDC) error {
	if err := c.needAPIServer(); err != nil {
		return err
	}
	return c.change(c.oidc().settings(), o.settings(), func() error { return c.oidcRefusal(o) })
}

// RemoveOIDC removes the flags and the mount that [Command.SetOIDC] sets.
func (c *Command) RemoveOIDC() error { return c.removeAll(OIDC{}.settings()) }

func (c *Command) oidcRefusal(o OIDC) error {
	if o.IssuerURL == "" || o.ClientID == "" {
		return c.invalid("OIDC needs both an issuer URL and a client ID", "give both, or call RemoveOIDC")
	}
	alone := release.Command{Program: release.APIServer}
	for _, s := range o.settings() {
		for _, value := range s.values {
			alone.Args = append(alone.Args, release.Arg{Name: s.flag, Value: value})
		}
	}
	for _, f := range release.Check(alone) {
		if f.Severity == safecfg.Error && strings.HasPrefix(f.Flag, "oidc-") {
			return c.invalid(f.Message, f.Remedy)
		}
	}
	// The API server would start with these, but never reach the provider.
	if u, err := url.Parse(o.IssuerURL); err != nil || u.Host == "" || strings.Count(u.Host, ":") > 1 && u.Host[0] != '[' {
		return c.invalid("the OIDC issuer has no host, or an IPv6 address without brackets", "write it as in https://[2001:db8::1]:5556")
	}
	for claim, value := range o.RequiredClaims {
		if claim == "" || strings.Contains(claim, "=") || claim != strings.TrimSpace(claim) || value != strings.TrimSpace(value) {
			return c.invalid("a required claim is empty, has = in its name or has space around it, so the API server would read another",
				"correct the claim, or use --authentication-config")
		}
	}
	return nil
}
