package node

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/release"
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
	authority := path.Join(path.Dir(certificate), "ca")
	if !byKubeadm || !s.exists(s.path(authority+".key")) {
		return "have its authority issue one that has these names too, as kubeadm init phase certs " + v.phase + " does where the authority's key is"
	}
	names := slices.Concat(lacking, v.DNSNames)
	for _, ip := range v.IPAddresses {
		names = append(names, ip.String())
	}

	type object = map[string]any
	server, work := s.pod(controlplane.APIServer), dir+"/renewed"
	version := cmp.Or(server.Release(), s.cluster.Version)
	first := object{"kind": "InitConfiguration", "localAPIEndpoint": object{"advertiseAddress": v.pod.identity.Address}}
	if member := s.pod(controlplane.Etcd).identity.Member; member != "" {
		first["nodeRegistration"] = object{"name": member}
	}
	cluster := object{
		"kind": "ClusterConfiguration", "kubernetesVersion": version, "certificatesDir": work,
		"networking": object{"serviceSubnet": server.flag("service-cluster-ip-range")}, "apiServer": object{"certSANs": names},
	}
	if v.pod.Program() == controlplane.Etcd {
		delete(cluster, "apiServer")
		cluster["etcd"] = object{"local": object{strings.TrimPrefix(v.phase, "etcd-") + "CertSANs": names}}
	}
	text := func(document object) string {
		document["apiVersion"] = kubeadmAPI(release.ParseVersion(version))
		data, _ := json.Marshal(document) // it holds only text
		return quote(string(data))
	}
	made, config := path.Join(work, name), quote(work+"/kubeadm.yaml")
	return "on the node, run: " + strings.Join([]string{
		"mkdir -p " + quote(path.Dir(made)),
		fmt.Sprintf("cp -p %[1]s.crt %[1]s.key %s", quote(authority), quote(path.Dir(made))),
		fmt.Sprintf(`printf '%%s\n' %s --- %s > %s`, text(first), text(cluster), config),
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

// kubeadmAPI returns the version of its configuration that a release of kubeadm reads.
func kubeadmAPI(version release.Version) string {
	switch {
	case version.AtLeast(31):
		return "kubeadm.k8s.io/v1beta4"
	case version.AtLeast(22):
		return "kubeadm.k8s.io/v1beta3"
	}
	return "kubeadm.k8s.io/v1beta2"
}
