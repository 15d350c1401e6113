package kubeadm

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Cluster is the common settings of a ClusterConfiguration. A zero field stands
// for kubeadm's default. [File.Component] and [File.Set] reach the others.
type Cluster struct {
	Version         string // of Kubernetes, such as v1.34.3
	Name            string
	Endpoint        string   // the host, and perhaps the port, that all API servers share
	SANs            []string // more names and addresses for the API server's certificate
	ImageRepository string
	CertificatesDir string

	// Services and Pods each have one range, or one of each IP family. The first
	// range of Services must be of the family of the nodes' addresses.
	Services, Pods []netip.Prefix
	DNSDomain      string

	LocalEtcd    LocalEtcd // ignored if ExternalEtcd has endpoints
	ExternalEtcd ExternalEtcd
}

// LocalEtcd is the etcd that kubeadm runs on each control-plane node.
type LocalEtcd struct {
	DataDir              string
	ServerSANs, PeerSANs []string
}

// ExternalEtcd is an etcd that runs elsewhere. The files are on each control-plane node.
type ExternalEtcd struct {
	Endpoints                 []string // URLs
	CAFile, CertFile, KeyFile string
}

const defaultServices = "10.96.0.0/12"

// A setting ties a field of a Cluster to its place in the file.
type setting struct {
	path     string
	fallback string // kubeadm's default

	// One of these is set.
	text    *string
	list    *[]string
	subnets *[]netip.Prefix
}

func (c *Cluster) settings() []setting {
	local, external := &c.LocalEtcd, &c.ExternalEtcd
	return []setting{
		{path: "kubernetesVersion", text: &c.Version},
		{path: "clusterName", text: &c.Name, fallback: "kubernetes"},
		{path: "controlPlaneEndpoint", text: &c.Endpoint},
		{path: "apiServer.certSANs", list: &c.SANs},
		{path: "imageRepository", text: &c.ImageRepository},
		{path: "certificatesDir", text: &c.CertificatesDir, fallback: "/etc/kubernetes/pki"},
		{path: "networking.serviceSubnet", subnets: &c.Services, fallback: defaultServices},
		{path: "networking.podSubnet", subnets: &c.Pods},
		{path: "networking.dnsDomain", text: &c.DNSDomain, fallback: "cluster.local"},
		{path: "etcd.local.dataDir", text: &local.DataDir, fallback: "/var/lib/etcd"},
		{path: "etcd.local.serverCertSANs", list: &local.ServerSANs},
		{path: "etcd.local.peerCertSANs", list: &local.PeerSANs},
		{path: "etcd.external.endpoints", list: &external.Endpoints},
		{path: "etcd.external.caFile", text: &external.CAFile},
		{path: "etcd.external.certFile", text: &external.CertFile},
		{path: "etcd.external.keyFile", text: &external.KeyFile},
	}
}

func (s setting) keys() []string { return strings.Split(s.path, ".") }

func (s setting) read(root *yamledit.Node) {
	switch n := root.Get(s.keys()...); {
	case s.text != nil:
		*s.text = cmp.Or(n.Text(), s.fallback)
	case s.list != nil:
		*s.list = texts(n)
	default:
		*s.subnets = grammar.Subnets(cmp.Or(n.Text(), s.fallback))
	}
}

// words returns the setting's text, or its items.
func (s setting) words() []string {
	switch {
	case s.list != nil:
		return *s.list
	case s.subnets != nil:
		return convert(*s.subnets, netip.Prefix.String)
	case *s.text != "":
		return []string{*s.text}
	}
	return nil
}

func (s setting) write(root *yamledit.Node) error {
	keys, words := s.keys(), s.words()
	switch {
	case len(words) == 0:
		return deletePath(root, keys)
	case s.list == nil:
		return root.PutPath(keys, yamledit.String(strings.Join(words, ",")))
	}
	return root.PutPath(keys, textList(words))
}

func readCluster(root *yamledit.Node) Cluster {
	var c Cluster
	for _, s := range c.settings() {
		s.read(root)
	}
	return c
}

// Cluster returns the settings of the ClusterConfiguration, with kubeadm's defaults
// for the name, the directories, the range of Services and the DNS domain.
func (f *File) Cluster() (Cluster, error) {
	c, err := f.withCluster()
	if err != nil {
		return Cluster{}, err
	}
	return readCluster(c.cluster), nil
}

// SetCluster writes the settings in which cluster differs from what [File.Cluster] returns,
// and so removes those that it leaves zero. Get the Cluster, change it, and set it.
func (f *File) SetCluster(cluster Cluster) error {
	c, err := f.withCluster()
	if err != nil {
		return err
	}
	old, unused := readCluster(c.cluster), "external"
	if cluster.Version == "" && old.Version != "" {
		return c.cluster.Problem(safecfg.ErrInvalidValue, "the Cluster has no Version, and would remove each setting that it leaves zero", "change the one that File.Cluster returns")
	}
	if len(cluster.ExternalEtcd.Endpoints) > 0 {
		cluster.LocalEtcd, unused = old.LocalEtcd, "local"
	} else if e := cluster.ExternalEtcd; e.CAFile+e.CertFile+e.KeyFile != "" {
		return c.cluster.Problem(safecfg.ErrInvalidValue, "the external etcd has files, but no endpoints", "give its URLs")
	}
	return f.edit(func(config) error {
		var errs []error
		before := old.settings()
		for i, s := range cluster.settings() {
			if !slices.Equal(s.words(), before[i].words()) {
				errs = append(errs, s.write(c.cluster))
			}
		}
		if (len(old.ExternalEtcd.Endpoints) > 0) != (unused == "local") {
			errs = append(errs, deletePath(c.cluster, []string{"etcd", unused}))
		}
		return errors.Join(errs...)
	})
}
