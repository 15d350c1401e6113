package kubeconfig

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/pki"
)

// certificates returns those that can be read from the field key or key-data.
func (e entry) certificates(key string) []*x509.Certificate {
	data, _, _ := e.pem(key)
	return pki.Parse(data)
}

// credentials checks what a cluster or a user proves itself with.
func (c *checker) credentials(e entry) {
	switch e.kind {
	case clusterKind:
		c.authorities(e)
	case userKind:
		c.userCredentials(e)
	}
}

// authorities takes a bundle for as long as any of its certificates is valid.
func (c *checker) authorities(cluster entry) {
	authorities, _, field := c.readCertificates(cluster, "certificate-authority")
	if len(authorities) > 0 && !slices.ContainsFunc(authorities, func(ca *x509.Certificate) bool { return checkDates(ca) == nil }) {
		c.found.Add(placeAt(field, checkDates(pki.LastToExpire(authorities)))...)
	}
}

func (c *checker) userCredentials(e entry) {
	_, err := e.token()
	c.unreadable(e, err)
	if e.has("exec") && e.has("token", "tokenFile", "username", "client-certificate", "client-certificate-data") {
		c.refuseOrWarn(e.at("exec").Problem(ErrAuthConflict, "clients do not run a plugin for a user that has other credentials", "keep one"))
	}
	chain, certificate, field := c.readCertificates(e, "client-certificate")
	key, keyField, err := e.pem("client-key")
	if c.unreadable(e, err); len(chain) == 0 {
		return
	}
	c.found.Add(placeAt(field, checkDates(chain[0]))...)
	if _, err := tls.X509KeyPair(certificate, key); err != nil && key != nil {
		c.found.Add(keyField.Problem(ErrKeyMismatch, "this is not the private key of the user's certificate", "set the certificate and its key together, in PEM"))
	}
}

// unreadable warns of a file that cannot be read. It may be written later, or be on
// another machine.
func (c *checker) unreadable(e entry, err error) {
	if errors.Is(err, ErrUnreadable) && e.source.dir != "" {
		c.found.Warn(problem.Of(err)...)
	}
}

func (c *checker) readCertificates(e entry, key string) ([]*x509.Certificate, []byte, *yamledit.Node) {
	data, field, err := e.pem(key)
	c.unreadable(e, err)
	certificates := pki.Parse(data)
	if field != nil && err == nil && len(certificates) == 0 {
		c.refuseOrWarn(badCertificate(field))
	}
	return certificates, data, field
}

func badCertificate(field *yamledit.Node) safecfg.Problem {
	return field.Problem(ErrBadCertificate, "there is no PEM certificate here", "give the certificate in PEM, not base64; in the kubeconfig it is encoded once")
}

func checkDates(c *x509.Certificate) error {
	const clockSkew = time.Minute // a certificate that was just issued must pass
	switch now := time.Now(); {
	case now.After(c.NotAfter):
		return problem.New(ErrExpired, "", fmt.Sprintf("the certificate of %q expired on %s", c.Subject.CommonName, c.NotAfter.UTC().Format(time.DateOnly)), "renew it")
	case now.Add(clockSkew).Before(c.NotBefore):
		return problem.New(ErrNotYetValid, "", fmt.Sprintf("the certificate of %q is not valid until %s", c.Subject.CommonName, c.NotBefore.UTC().Format(time.RFC3339)),
			"check the clocks here and where it was issued, or wait until then")
	}
	return nil
}
