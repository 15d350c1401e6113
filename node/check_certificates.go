package node

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"slices"
	"strings"

	certutil "k8s.io/client-go/util/cert"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/pki"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig"
)

// wrongFileRemedy asks for no write, as the file may hold another key or certificate that is in use.
const wrongFileRemedy = "name the file that has it, or if this is the one, restore it from a backup"

// keyFlag returns the flag of a certificate's key, given that of the certificate, or "".
func keyFlag(flag string) string {
	switch flag {
	case "tls-cert-file":
		return "tls-private-key-file"
	case "etcd-certfile":
		return "etcd-keyfile"
	case "kubelet-client-certificate":
		return "kubelet-client-key"
	}
	if prefix, ok := strings.CutSuffix(flag, "cert-file"); ok {
		return prefix + "key-file"
	}
	return ""
}

// certificates returns those in a file, or nil.
func (s *state) certificates(file string) []*x509.Certificate {
	data, ok := s.bytes(file)
	if !ok {
		return nil
	}
	certificates, err := certutil.ParseCertsPEM(data)
	if err != nil {
		s.report(problemIn(file, "", ErrBadPEM, "the file holds no certificate in PEM, or a damaged one", wrongFileRemedy))
		return nil
	}
	return certificates
}

// checkDates lets a bundle of authorities keep old ones beside one that is in date.
func (s *state) checkDates(file string) {
	certificates := s.certificates(file)
	if len(certificates) > 0 && !certificates[0].IsCA {
		certificates = certificates[:1]
	}
	for _, p := range problem.Of(pki.CheckDates(certificates...)) {
		if p.Code == kubeconfig.ErrExpired {
			p.Remedy += "; kubeadm certs check-expiration lists those that kubeadm certs renew can"
		}
		s.report(problemIn(file, "", ErrBadPEM, p.Message, p.Remedy))
	}
}

func checkKey[K any](s *state, file, what string, parse func([]byte) (K, error)) {
	if data, ok := s.bytes(file); ok {
		if _, err := parse(data); err != nil {
			s.report(problemIn(file, "", ErrBadPEM, "the file holds no "+what+" in PEM, or a damaged one", wrongFileRemedy))
		}
	}
}

// checkCredentials has certificates match their keys, and be trusted where they are shown.
func (s *state) checkCredentials() {
	for _, p := range s.pods() {
		for _, f := range p.files {
			s.checkKeyPair(p, f, p.fileIn(keyFlag(f.Flag)))
		}
		// Each value of this flag is a certificate and its key.
		forNames := slices.DeleteFunc(slices.Clone(p.files), func(f controlplane.FileFlag) bool { return f.Flag != "tls-sni-cert-key" })
		for pair := range slices.Chunk(forNames, 2) {
			s.checkKeyPair(p, pair[0], pair[len(pair)-1])
		}
	}
	if s.settled == nil {
		for _, name := range kubeconfigs() {
			s.checkKubeconfig(s.path(name), func(name string) string { return name })
		}
	}
	s.checkAdministrator()
	if slices.ContainsFunc(s.localEtcdServers(), func(u *url.URL) bool { return u.Scheme == "https" }) {
		s.checkIssuer(s.etcd, "cert-file", s.server, "etcd-cafile")
		s.checkIssuer(s.server, "etcd-certfile", s.etcd, "trusted-ca-file")
	}
}

func (s *state) checkKeyPair(p pod, certificate, key controlplane.FileFlag) {
	settled := slices.Contains(s.settled, certificate) && slices.Contains(s.settled, key)
	if settled || certificate.HostPath == "" || key.HostPath == "" || s.certificates(s.path(certificate.HostPath)) == nil {
		return
	}
	public, _ := s.bytes(s.path(certificate.HostPath))
	if private, ok := s.bytes(s.path(key.HostPath)); ok {
		if _, err := tls.X509KeyPair(public, private); err != nil {
			s.report(p.problem(key.Flag, ErrBadPEM, key.Path+" is not the key of "+certificate.Path,
				"name the key that the certificate was issued for, or have both issued anew"))
		}
	}
}

func (s *state) checkIssuer(holder pod, flag string, peer pod, caFlag string) {
	if untrusted(s.certificates(s.fileOf(holder, flag)), s.certificates(s.fileOf(peer, caFlag))) {
		s.report(holder.problem(flag, ErrBadPEM, fmt.Sprintf("no authority in the --%s of %s has signed this certificate", caFlag, peer.Program()),
			"name a certificate and an authority that belong together"))
	}
}

// checkAdministrator has the API server accept the certificate in admin.conf.
func (s *state) checkAdministrator() {
	const flag = "client-ca-file"
	config, err := parse(s, s.path(kubernetesDir+"/admin.conf"), kubeconfig.Parse).Config()
	if err != nil || len(config.AuthInfos) != 1 { // others may be for other clusters
		return
	}
	for _, user := range config.AuthInfos {
		if chain, _ := certutil.ParseCertsPEM(user.ClientCertificateData); untrusted(chain, s.certificates(s.fileOf(s.server, flag))) {
			s.report(s.server.problem(flag, controlplane.ErrLockOut, "no authority in this file has signed the certificate in admin.conf",
				"keep the old authority beside the new one until every client has a new certificate"))
		}
	}
}

// untrusted reports whether both are known, and no authority vouches for the chain.
func untrusted(chain, authorities []*x509.Certificate) bool {
	return len(chain) > 0 && len(authorities) > 0 && !slices.ContainsFunc(chain, func(c *x509.Certificate) bool {
		return slices.ContainsFunc(authorities, func(ca *x509.Certificate) bool { return c.Equal(ca) || c.CheckSignatureFrom(ca) == nil })
	})
}

// A servingCertificate is one by which a program is reached.
type servingCertificate struct {
	*x509.Certificate
	pod   pod
	flag  string
	phase string   // of kubeadm init phase certs
	names []string // those in use
}

func (s *state) servingCertificates() (served []servingCertificate) {
	var names []string
	if address := s.server.identity.Address; address.IsValid() && !address.IsUnspecified() {
		names = append(names, address.String())
	}
	if ranges := s.server.prefixes(serviceRange); len(ranges) > 0 {
		names = append(names, ranges[0].Addr().Next().String()) // the Service named kubernetes
	}
	if host := (&url.URL{Host: s.cluster.Endpoint}).Hostname(); host != "" && s.server.flag("tls-sni-cert-key") == "" && !slices.Contains(names, host) {
		names = append(names, host)
	}
	add := func(p pod, flag, phase string, names []string) {
		if certificates := s.certificates(s.fileOf(p, flag)); certificates != nil {
			served = append(served, servingCertificate{certificates[0], p, flag, phase, names})
		}
	}
	add(s.server, "tls-cert-file", "apiserver", names)
	add(s.etcd, "cert-file", "etcd-server", secureHosts(append(s.etcd.urls("advertise-client-urls"), s.localEtcdServers()...)))
	add(s.etcd, "peer-cert-file", "etcd-peer", secureHosts(s.etcd.urls("initial-advertise-peer-urls")))
	return served
}

func secureHosts(urls []*url.URL) (hosts []string) {
	for _, u := range urls {
		if u.Scheme == "https" && !addressOf(u).IsUnspecified() && !slices.Contains(hosts, u.Hostname()) {
			hosts = append(hosts, u.Hostname())
		}
	}
	return hosts
}

func (s *state) checkCoverage(served []servingCertificate) {
	for _, c := range served {
		if lacking := slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return c.VerifyHostname(name) == nil }); len(lacking) > 0 {
			s.report(problemIn(s.fileOf(c.pod, c.flag), "", ErrUncoveredName,
				"the certificate lacks "+strings.Join(lacking, " and ")+", so clients would refuse it", s.renewal(c, lacking)))
		}
	}
}
