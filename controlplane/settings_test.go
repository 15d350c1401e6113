package controlplane_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

func TestSettingsComeBackAndComeOff(t *testing.T) {
	oidc := controlplane.OIDC{
		IssuerURL: "https://dex.example", ClientID: "$(id)", CAFile: "/etc/dex/ca.crt", UsernameClaim: "email", UsernamePrefix: "oidc:",
		GroupsClaim: "groups", GroupsPrefix: "-", SigningAlgs: []string{"ES256", "RS256"}, RequiredClaims: map[string]string{"b": "1,2", "a": "x=y"},
	}
	audit := controlplane.Audit{PolicyFile: "/audit/policy", LogPath: "/audit/log", MaxAgeDays: controlplane.Unlimited, MaxBackups: 2, MaxSizeMB: 3, WebhookConfigFile: "/audit/hook"}
	c := static(api, "")
	must(t, errors.Join(c.SetOIDC(oidc), c.SetAudit(audit)))
	args, err := c.Args()
	gotOIDC, oidcErr := c.OIDC()
	gotAudit, auditErr := c.Audit()
	must(t, errors.Join(err, oidcErr, auditErr))
	if diff := cmp.Diff(oidc, gotOIDC) + cmp.Diff(audit, gotAudit); diff != "" || !slices.Contains(args, "--audit-log-maxage=0") {
		t.Error(diff, args)
	}
	must(t, errors.Join(c.RemoveOIDC(), c.RemoveAudit()))
	if diff := cmp.Diff(stateOf(t, static(api, "")), stateOf(t, c)); diff != "" {
		t.Error(diff)
	}
}

func TestChangingOneSettingLeavesTheOthersAsTheyAreSpelt(t *testing.T) {
	const others = "--audit-policy-file=policy.yaml --audit-log-path=- --audit-log-maxage=00 --audit-webhook-config-file="
	c := static(api, others)
	audit, err := c.Audit()
	audit.MaxBackups = 2
	must(t, errors.Join(err, c.SetAudit(audit)))
	if got, want := unjudged(t, c), container(api, others+" --audit-log-maxbackup=2").Args; !slices.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestRefusedSettings(t *testing.T) {
	const issuer = "https://dex.example"
	c := static(api, "")
	for _, o := range []controlplane.OIDC{
		{IssuerURL: issuer},
		{IssuerURL: "http://dex.example", ClientID: "a"},
		{IssuerURL: issuer + "?a=b", ClientID: "a"},
		{IssuerURL: "https://2001:db8::1:5556/dex", ClientID: "a"},
		{IssuerURL: "https:///dex", ClientID: "a"},
		{IssuerURL: issuer, ClientID: "a", SigningAlgs: []string{"HS256"}},
		{IssuerURL: issuer, ClientID: "a", RequiredClaims: map[string]string{"a=b": "c"}},
		{IssuerURL: issuer, ClientID: "a", CAFile: "/ca.crt", UsernameClaim: "\x00"},
	} {
		wantCode(t, c.SetOIDC(o), safecfg.ErrInvalidValue)
	}
	for _, a := range []controlplane.Audit{{LogPath: "-"}, {PolicyFile: "/p"}, {PolicyFile: "/p", LogPath: "log"}, {PolicyFile: "/p", LogPath: "-", MaxSizeMB: -1}} {
		wantCode(t, c.SetAudit(a), safecfg.ErrInvalidValue)
	}
	if diff := cmp.Diff(stateOf(t, c.Original()), stateOf(t, c)); diff != "" {
		t.Error(diff)
	}
	_, err := static(api, "--oidc-client-id=$(ID)").OIDC()
	wantCode(t, err, safecfg.ErrInvalidValue)
	wantCode(t, static(etcd, "").RemoveAudit(), safecfg.ErrWrongType)
}
