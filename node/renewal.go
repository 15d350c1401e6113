package node

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// renewal returns the commands that give a certificate the names that it lacks.
//
// kubeadm certs renew would keep the old names, and the node's own configuration has
// the old address until it has moved. So they carry a configuration of their own.
// The certificate keeps its other names, so that the node works until then, and is
// replaced only once kubeadm has made the new one.
func (s *state) renewal(v servingCertificate, lacking []string) string {
	name := strings.Replace(v.phase, "-", "/", 1) // as it is called under the directory of certificates
	certificate := v.pod.fileIn(v.flag).HostPath
	dir, byKubeadm := strings.CutSuffix(certificate, "/"+name+".crt")
	authority, work := path.Join(path.Dir(certificate), "ca"), dir+"/renewed"
	names := slices.Concat(lacking, v.DNSNames)
	for _, ip := range v.IPAddresses {
		names = append(names, ip.String())
	}
	cluster := kubeadm.Cluster{Version: cmp.Or(s.server.Release(), s.cluster.Version), CertificatesDir: work, Services: s.server.prefixes(serviceRange)}
	switch v.phase {
	case "etcd-server":
		cluster.LocalEtcd.ServerSANs = names
	case "etcd-peer":
		cluster.LocalEtcd.PeerSANs = names
	default:
		cluster.SANs = names
	}
	built, _ := cluster.Init(kubeadm.Node{Name: s.etcd.identity.Member, Address: v.pod.identity.Address})
	text, err := built.Bytes() // which fails if that did
	if err != nil || !byKubeadm || !s.exists(s.path(authority+".key")) {
		return "have its authority issue one that has these names too, as kubeadm init phase certs " + v.phase + " does where the authority's key is"
	}
	made, config := path.Join(work, name), quote(work+"/kubeadm.yaml")
	return "on the node, run: " + strings.Join([]string{
		"mkdir -p " + quote(path.Dir(made)),
		fmt.Sprintf("cp -p %[1]s.crt %[1]s.key %s", quote(authority), quote(path.Dir(made))),
		fmt.Sprintf("printf %%b %s > %s", quote(strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(string(text))), config),
		fmt.Sprintf("kubeadm init phase certs %s --config %s", v.phase, config),
		fmt.Sprintf("mv %[1]s.crt %[1]s.key %s", quote(made), quote(path.Dir(certificate))),
		"rm -r " + quote(work),
	}, " && ")
}

// quote makes text one word of a shell command.
func quote(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789/._-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
