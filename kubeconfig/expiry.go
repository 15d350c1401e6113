package kubeconfig

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/safecfg/safecfg/internal/pki"
)

// Expiry returns when a context stops working unless it is renewed: the earliest end
// of its client certificate, of its token if that is a JWT, and of its cluster's CA.
// The time is zero if the user's credentials state no end, as those of a plugin do not.
// The context may be empty if the file has only one.
func (f *File) Expiry(context string) (time.Time, error) {
	r, err := f.findContext(context)
	if err != nil {
		return time.Time{}, err
	}
	token, tokenErr := r.user.token()
	data, field, err := r.user.pem("client-certificate")
	chain := pki.Parse(data)
	if err == nil && field != nil && len(chain) == 0 {
		err = badCertificate(field)
	}
	if err := errors.Join(err, tokenErr); err != nil {
		return time.Time{}, err
	}
	if r.user.text("auth-provider", "config", "refresh-token") == "" { // or clients renew the token
		token = cmp.Or(token, r.user.text("auth-provider", "config", "id-token"))
	}
	var ends []time.Time
	if end, ok := pki.TokenExpiry(token); ok {
		ends = append(ends, end)
	}
	for _, c := range chain {
		ends = append(ends, c.NotAfter)
	}
	if len(ends) == 0 {
		return time.Time{}, nil
	}
	if authorities := r.cluster.certificates("certificate-authority"); len(authorities) > 0 {
		ends = append(ends, pki.LastToExpire(authorities).NotAfter)
	}
	return slices.MinFunc(ends, time.Time.Compare), nil
}
