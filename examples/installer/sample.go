package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"embed"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// sample is a node that kubeadm set up, with three faults since: a bare CPU list,
// a regenerated manifest with the wrong address, and a context whose user does
// not exist.
//
//go:embed node
var sample embed.FS

func layOutSample(root string) error {
	files, err := fs.Sub(sample, "node")
	if err != nil {
		return err
	}
	if err := os.CopyFS(root, files); err != nil {
		return err
	}
	text, err := fs.ReadFile(files, adminConf)
	if err != nil {
		return err
	}
	certificate, key, err := newCredentials()
	if err != nil {
		return err
	}
	path := filepath.Join(root, adminConf)
	filled := strings.NewReplacer("CERTIFICATE", certificate, "KEY", key).Replace(string(text))
	return errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, []byte(filled), 0o600))
}

// newCredentials returns a self-signed certificate and its key, as a kubeconfig
// embeds them.
func newCredentials() (certificate, key string, err error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return "", "", err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "kubernetes-admin"}, NotAfter: time.Now().AddDate(1, 0, 0)}
	certificateDER, certificateErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	encode := func(kind string, der []byte) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", certificateDER), encode("PRIVATE KEY", keyDER), errors.Join(certificateErr, keyErr)
}
