// Package pki reads and judges certificates and tokens.
package pki

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/problem"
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

// Parse returns the certificates in PEM data. It passes over what it cannot parse,
// as a TLS client's pool does.
func Parse(data []byte) []*x509.Certificate {
	var certificates []*x509.Certificate
	for _, der := range certificateBlocks(data) {
		if c, err := x509.ParseCertificate(der); err == nil {
			certificates = append(certificates, c)
		}
	}
	return certificates
}

// SignedBy reports whether a server that trusts the authorities takes chain for
// a client's.
func SignedBy(chain, authorities []*x509.Certificate) bool {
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

// LastToExpire returns one of the certificates, of which there must be some.
func LastToExpire(certificates []*x509.Certificate) *x509.Certificate {
	return slices.MaxFunc(certificates, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
}

// CheckDates returns a problem, of code expired or not-yet-valid, if there are
// certificates and none is valid now. So a bundle may keep old authorities.
func CheckDates(certificates ...*x509.Certificate) error {
	const clockSkew = time.Minute // a certificate that was just issued must pass
	now := time.Now()
	valid := func(c *x509.Certificate) bool {
		return !now.After(c.NotAfter) && !now.Add(clockSkew).Before(c.NotBefore)
	}
	if len(certificates) == 0 || slices.ContainsFunc(certificates, valid) {
		return nil
	}
	c := LastToExpire(certificates)
	if now.After(c.NotAfter) {
		return problem.New("expired", "", fmt.Sprintf("the certificate of %q expired on %s", c.Subject.CommonName, c.NotAfter.UTC().Format(time.DateOnly)), "renew it")
	}
	return problem.New("not-yet-valid", "", fmt.Sprintf("the certificate of %q is not valid until %s", c.Subject.CommonName, c.NotBefore.UTC().Format(time.RFC3339)),
		"check the clocks here and where it was issued, or wait until then")
}

// Digest is the same for all PEM texts of one set of certificates.
func Digest(data []byte) string {
	blocks := certificateBlocks(data)
	if len(blocks) == 0 {
		blocks = [][]byte{data}
	}
	var digests []string
	for _, der := range blocks {
		sum := sha256.Sum256(der)
		digests = append(digests, string(sum[:]))
	}
	slices.Sort(digests)
	return strings.Join(slices.Compact(digests), "")
}

// TokenExpiry returns the end that a JWT states, if it does. No signature is checked.
func TokenExpiry(token string) (end time.Time, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}, false
	}
	var claims struct{ Exp *float64 }
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Exp == nil {
		return time.Time{}, false
	}
	const endOfYear9999 = 253402300799 // a later time has no RFC 3339 form
	return time.Unix(int64(min(max(*claims.Exp, 0), endOfYear9999)), 0).UTC(), true
}
