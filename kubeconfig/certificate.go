package kubeconfig

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// certificateBlocks returns the DER of each certificate in PEM data.
func certificateBlocks(data []byte) [][]byte {
	var blocks [][]byte
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			blocks = append(blocks, block.Bytes)
		}
	}
	return blocks
}

// parseCertificates passes over what it cannot parse, as a TLS client's pool does.
func parseCertificates(data []byte) []*x509.Certificate {
	var certificates []*x509.Certificate
	for _, der := range certificateBlocks(data) {
		if c, err := x509.ParseCertificate(der); err == nil {
			certificates = append(certificates, c)
		}
	}
	return certificates
}

// certificates returns those that can be read from the field key or key-data.
func (e entry) certificates(key string) []*x509.Certificate {
	data, _, _ := e.pem(key)
	return parseCertificates(data)
}

// signedBy reports whether a server that trusts the authorities takes chain for
// a client's.
func signedBy(chain, authorities []*x509.Certificate) bool {
	if len(chain) == 0 {
		return false
	}
	pool := func(certificates []*x509.Certificate) *x509.CertPool {
		p := x509.NewCertPool()
		for _, c := range certificates {
			p.AddCert(c)
		}
		return p
	}
	_, err := chain[0].Verify(x509.VerifyOptions{
		Roots: pool(authorities), Intermediates: pool(chain[1:]), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
	return err == nil
}

// credentials checks what a cluster or a user proves itself with.
func (c *checker) credentials(e entry) {
	if e.kind == clusterKind {
		// A bundle serves for as long as any of its certificates does.
		authorities, _, field := c.readCertificates(e, "certificate-authority")
		if len(authorities) > 0 && !slices.ContainsFunc(authorities, func(ca *x509.Certificate) bool { return checkDates(ca) == nil }) {
			c.found.Add(placeAt(field, checkDates(lastToExpire(authorities)))...)
		}
		return
	}
	_, err := e.token()
	c.unreadable(e, err)
	if e.has("exec") && e.has("token", "tokenFile", "username", "client-certificate", "client-certificate-data") {
		c.suspect(e.at("exec").Problem(ErrAuthConflict, "clients do not run a plugin for a user that has other credentials", "keep one"))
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
		c.found.Warn(problemsIn(err)...)
	}
}

func (c *checker) readCertificates(e entry, key string) ([]*x509.Certificate, []byte, *yamledit.Node) {
	data, field, err := e.pem(key)
	c.unreadable(e, err)
	certificates := parseCertificates(data)
	if field != nil && err == nil && len(certificates) == 0 {
		c.suspect(badCertificate(field))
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

func lastToExpire(certificates []*x509.Certificate) *x509.Certificate {
	return slices.MaxFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
}
