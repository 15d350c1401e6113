package kubeconfig

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/pki"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// token returns the token that the user e sends, if any. As with clients, the token
// file comes first.
func (e entry) token() (string, error) {
	if !e.has("tokenFile") {
		return e.text("token"), nil
	}
	data, err := e.source.read(e.at("tokenFile"))
	token := strings.TrimSpace(string(data))
	switch {
	case token == "" && e.has("token") && !errors.Is(err, ErrLocalFile):
		return e.text("token"), nil
	case token == "" && err == nil:
		err = e.at("tokenFile").Problem(ErrUnreadable, "the token file is empty", "write the token into it")
	}
	return token, err
}

// pem returns what e embeds as key-data or names as key, and the field that it
// came from. Both are nil if e has neither.
func (e entry) pem(key string) (data []byte, field *yamledit.Node, err error) {
	if field = e.body().Get(key + "-data"); field.Text() != "" {
		if data, err = base64.StdEncoding.DecodeString(field.Text()); err != nil {
			return nil, field, shape.NotBase64(field)
		}
		return data, field, nil
	}
	if field = e.body().Get(key); field.Text() != "" {
		data, err = e.source.read(field)
		return data, field, err
	}
	return nil, nil, nil
}

// certificates returns those that can be read from the field key or key-data.
func (e entry) certificates(key string) []*x509.Certificate {
	data, _, _ := e.pem(key)
	return pki.Parse(data)
}

// credentials checks what a cluster or a user proves itself with.
func (c *checker) credentials(e entry) {
	switch e.kind {
	case clusterKind:
		authorities, _, field := c.readCertificates(e, "certificate-authority")
		c.found.Add(placeAt(field, pki.CheckDates(authorities...))...)
	case userKind:
		c.userCredentials(e)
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
	c.found.Add(placeAt(field, pki.CheckDates(chain[0]))...)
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
