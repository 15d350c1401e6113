package node

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	certutil "k8s.io/client-go/util/cert"

	"github.com/safecfg/safecfg/controlplane"
)

// keyFlags gives the flag of a certificate's key, by the flag of the certificate.
func keyFlags() map[string]string {
	return map[string]string{
		"tls-cert-file": "tls-private-key-file", "etcd-certfile": "etcd-keyfile", "kubelet-client-certificate": "kubelet-client-key",
		"proxy-client-cert-file": "proxy-client-key-file", "cluster-signing-cert-file": "cluster-signing-key-file",
		"cert-file": "key-file", "peer-cert-file": "peer-key-file",
	}
}

func holdsCertificates(flag string) bool {
	return slices.ContainsFunc([]string{"cert-file", "certfile", "ca-file", "cafile", "-certificate", "certificate-authority"},
		func(suffix string) bool { return strings.HasSuffix(flag, suffix) })
}

// certificates returns those in a file, or nil.
func (s *state) certificates(file string) []*x509.Certificate {
	data, ok := s.bytes(file)
	if !ok {
		return nil
	}
	certificates, err := certutil.ParseCertsPEM(data)
	if err != nil {
		s.report(problemIn(file, "", ErrBadPEM, "the file holds no certificate in PEM, or a damaged one", "put the certificate there"))
		return nil
	}
	return certificates
}

// checkDates lets a bundle of authorities keep old ones beside one that is in date.
func (s *state) checkDates(file string) {
	certificates, now := s.certificates(file), time.Now()
	if len(certificates) == 0 {
		return
	}
	first := certificates[0]
	if !first.IsCA {
		certificates = certificates[:1]
	}
	switch {
	case slices.ContainsFunc(certificates, func(c *x509.Certificate) bool { return !now.Before(c.NotBefore) && !now.After(c.NotAfter) }):
	case now.Before(first.NotBefore):
		s.report(problemIn(file, "", ErrBadPEM, "the certificate is not valid before "+first.NotBefore.Format(time.RFC3339), "check the node's clock"))
	default:
		s.report(problemIn(file, "", ErrBadPEM, "the certificate expired on "+first.NotAfter.Format(time.DateOnly),
			"renew it; kubeadm certs check-expiration lists those that kubeadm certs renew can"))
	}
}

func (s *state) checkKey(file string) {
	if data, ok := s.bytes(file); ok {
		if block, _ := pem.Decode(data); block == nil {
			s.report(problemIn(file, "", ErrBadPEM, "the file holds no key in PEM", "put the key there"))
		}
	}
}

func (s *state) checkKeyPairs(p pod) {
	for _, f := range p.files {
		keyFlag, paired := keyFlags()[f.Flag]
		if !paired || s.sameFiles(p, f.Flag, keyFlag) || len(s.certificates(s.fileOf(p, f.Flag))) == 0 {
			continue
		}
		certificate, _ := s.bytes(s.fileOf(p, f.Flag))
		if key, ok := s.bytes(s.fileOf(p, keyFlag)); ok {
			if _, err := tls.X509KeyPair(certificate, key); err != nil {
				s.report(p.problem(keyFlag, ErrBadPEM, p.flag(keyFlag)+" is not the key of "+f.Path,
					"name the key that the certificate was issued for, or have both issued anew"))
			}
		}
	}
}

// checkEtcdTrust has the API server and the node's etcd accept each other.
func (s *state) checkEtcdTrust() {
	server, etcd := s.pod(controlplane.APIServer), s.pod(controlplane.Etcd)
	if slices.ContainsFunc(s.localEtcdServers(), func(u *url.URL) bool { return u.Scheme == "https" }) {
		s.checkIssuer(etcd, "cert-file", server, "etcd-cafile")
		s.checkIssuer(server, "etcd-certfile", etcd, "trusted-ca-file")
	}
}

func (s *state) checkIssuer(holder pod, flag string, peer pod, caFlag string) {
	chain, authorities := s.certificates(s.fileOf(holder, flag)), s.certificates(s.fileOf(peer, caFlag))
	for _, c := range chain {
		if slices.ContainsFunc(authorities, func(ca *x509.Certificate) bool { return c.Equal(ca) || c.CheckSignatureFrom(ca) == nil }) {
			return
		}
	}
	if chain != nil && authorities != nil {
		s.report(holder.problem(flag, ErrBadPEM, fmt.Sprintf("no authority in the --%s of %s has signed this certificate", caFlag, peer.Program()),
			"name a certificate and an authority that belong together"))
	}
}

// A serving is a certificate by which a program is reached.
type serving struct {
	pod   pod
	flag  string
	phase string   // of kubeadm init phase certs
	names []string // those in use
}

func (s *state) servings() []serving {
	server, etcd := s.pod(controlplane.APIServer), s.pod(controlplane.Etcd)
	var names []string
	if address := server.identity.Address; address.IsValid() && !address.IsUnspecified() {
		names = append(names, address.String())
	}
	if ranges := server.prefixes("service-cluster-ip-range"); len(ranges) > 0 {
		names = append(names, ranges[0].Addr().Next().String()) // the Service named kubernetes
	}
	if host := (&url.URL{Host: s.cluster.Endpoint}).Hostname(); host != "" && server.flag("tls-sni-cert-key") == "" {
		names = append(names, host)
	}
	return []serving{
		{server, "tls-cert-file", "apiserver", names},
		{etcd, "cert-file", "etcd-server", secureHosts(append(etcd.urls("advertise-client-urls"), s.localEtcdServers()...))},
		{etcd, "peer-cert-file", "etcd-peer", secureHosts(etcd.urls("initial-advertise-peer-urls"))},
	}
}

func secureHosts(urls []*url.URL) (hosts []string) {
	for _, u := range urls {
		if address, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "https" && !address.IsUnspecified() && !slices.Contains(hosts, u.Hostname()) {
			hosts = append(hosts, u.Hostname())
		}
	}
	return hosts
}

func (s *state) checkCoverage() {
	for _, v := range s.servings() {
		file := s.fileOf(v.pod, v.flag)
		certificates := s.certificates(file)
		if len(certificates) == 0 {
			continue
		}
		lacking := slices.DeleteFunc(slices.Clone(v.names), func(name string) bool { return certificates[0].VerifyHostname(name) == nil })
		if len(lacking) > 0 {
			s.report(problemIn(file, "", ErrUncoveredName, "the certificate lacks "+strings.Join(lacking, " and ")+", so clients would refuse it",
				s.renewal(v, certificates[0], lacking)))
		}
	}
}
