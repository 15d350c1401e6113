package kubeconfig

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// Expiry returns when a context stops working unless it is renewed: the earliest end
// of its client certificate, of its token if that is a JWT, and of its cluster's CA.
// The time is zero if the user's credentials state no end, as those of a plugin do not.
func (f *File) Expiry(context string) (time.Time, error) {
	_, cluster, user, err := f.findContext(context)
	if err != nil {
		return time.Time{}, err
	}
	token, tokenErr := user.token()
	data, field, err := user.pem("client-certificate")
	chain := parseCertificates(data)
	if err == nil && field != nil && len(chain) == 0 {
		err = badCertificate(field)
	}
	if err := errors.Join(err, tokenErr); err != nil {
		return time.Time{}, err
	}
	ends := tokenExpiry(token)
	for _, c := range chain {
		ends = append(ends, c.NotAfter)
	}
	if len(ends) == 0 {
		return time.Time{}, nil
	}
	if authorities := cluster.certificates("certificate-authority"); len(authorities) > 0 {
		ends = append(ends, lastToExpire(authorities).NotAfter)
	}
	return slices.MinFunc(ends, time.Time.Compare), nil
}

// tokenExpiry returns the end that a JWT states, if it does. No signature is checked.
func tokenExpiry(token string) []time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return nil
	}
	var claims struct{ Exp *float64 }
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Exp == nil {
		return nil
	}
	return []time.Time{time.Unix(int64(*claims.Exp), 0).UTC()}
}
