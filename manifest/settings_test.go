package manifest_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
)

func TestAuditIsWhatKubeadmWrites(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	must(t, f.SetAudit(manifest.Audit{PolicyFile: "/etc/kubernetes/audit-policy.yaml", LogPath: "/var/log/kubernetes/audit/audit.log", MaxAgeDays: 3}))
	wantText(t, f, sample(t, "1.34.3-ipv4/audit.yaml"))
}

func TestSettingsComeBackAndComeOff(t *testing.T) {
	oidc := manifest.OIDC{
		IssuerURL: "https://dex.example", ClientID: "$(id)", CAFile: "/etc/dex/ca.crt", UsernameClaim: "email", UsernamePrefix: "oidc:",
		GroupsClaim: "groups", GroupsPrefix: "-", SigningAlgs: []string{"ES256", "RS256"}, RequiredClaims: map[string]string{"b": "1,2", "a": "x=y"},
	}
	audit := manifest.Audit{PolicyFile: "/audit/policy", LogPath: "/audit/log", MaxAgeDays: 1, MaxBackups: 2, MaxSizeMB: 3, WebhookConfigFile: "/audit/hook"}
	f := parse(t, sample(t, apiServer))
	must(t, errors.Join(f.SetOIDC(oidc), f.SetAudit(audit)))
	data, err := f.Bytes()
	must(t, err)

	f = parse(t, string(data))
	gotOIDC, err := f.OIDC()
	must(t, err)
	gotAudit, err := f.Audit()
	must(t, err)
	if diff := cmp.Diff(oidc, gotOIDC) + cmp.Diff(audit, gotAudit); diff != "" {
		t.Error(diff)
	}
	must(t, errors.Join(f.SetOIDC(oidc), f.SetAudit(audit)))
	wantText(t, f, string(data))

	must(t, errors.Join(f.SetOIDC(oidcFor("ipv4")), f.RemoveAudit()))
	wantText(t, f, sample(t, "1.34.3-ipv4/expected.yaml"))
	must(t, f.RemoveOIDC())
	wantText(t, f, sample(t, apiServer))
}

func TestLogsThatAreKeptForEverStaySo(t *testing.T) {
	before := sample(t, "1.34.3-ipv4/audit.yaml", "maxage=3", "maxage=0")
	f := parse(t, before)
	audit, err := f.Audit()
	must(t, errors.Join(err, f.SetAudit(audit)))
	if wantText(t, f, before); audit.MaxAgeDays != controlplane.Unlimited {
		t.Errorf("got %+v", audit)
	}
}
