package kubeconfig_test

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestExpiry(t *testing.T) {
	year := func(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
	until := func(y int) *keyPair { return sign(nil, x509.Certificate{NotAfter: year(y)}) }
	jwt := func(claims string) string {
		return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	}
	token := func(y int) string { return jwt(fmt.Sprintf(`{"exp": %d}`, year(y).Unix())) }
	dir := t.TempDir()
	save(t, dir, "token", token(2031)+"\n")
	tests := []struct {
		rule, user string
		want       time.Time
		code       safecfg.Code
	}{
		{rule: "a certificate", user: until(2035).fields(), want: year(2035)},
		{rule: "one that has expired", user: until(2020).fields(), want: year(2020)},
		{rule: "the last CA of the bundle, if that is sooner", user: until(2050).fields(), want: year(2040)},
		{rule: "a token", user: "token: " + token(2030), want: year(2030)},
		{rule: "a token in a file", user: "tokenFile: token", want: year(2031)},
		{rule: "the sooner of two", user: until(2035).fields() + ", token: " + token(2030), want: year(2030)},
		{rule: "an OIDC token", user: "auth-provider: {name: oidc, config: {id-token: " + token(2030) + "}}", want: year(2030)},
		{rule: "one that clients renew", user: "auth-provider: {name: oidc, config: {refresh-token: r, id-token: " + token(2030) + "}}"},
		{rule: "an end past all calendars", user: "token: " + jwt(`{"exp": 1e300}`), want: year(2040)},
		{rule: "a JWT with no end", user: "token: " + jwt("{}")},
		{rule: "an opaque token", user: "token: a.b.c"},
		{rule: "a plugin", user: loginPlugin},
		{rule: "a lost file", user: "client-certificate: gone", code: kubeconfig.ErrUnreadable},
		{rule: "no certificate", user: "client-certificate-data: AAAA", code: kubeconfig.ErrBadCertificate},
	}
	bundle := &keyPair{cert: append(until(2021).cert, until(2040).cert...)}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			f := must(kubeconfig.Load(save(t, dir, "config", text(cluster("c", "https://c", bundle), user("u", test.user), pair("x", "c", "u")))))
			got, err := f.Expiry("")
			equal(t, codeOf(err), test.code)
			equal(t, got, test.want)
		})
	}
}
