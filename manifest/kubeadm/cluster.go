package kubeadm

import (
	"cmp"
	"errors"
	"net/netip"
	"reflect"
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

// fields gives the fields of c by their paths, in the order in which they are written.
func (c *Cluster) fields() []field {
	local, external := &c.LocalEtcd, &c.ExternalEtcd
	return []field{
		{"kubernetesVersion", &c.Version},
		{"clusterName", &c.Name},
		{"controlPlaneEndpoint", &c.Endpoint},
		{"apiServer.certSANs", &c.SANs},
		{"imageRepository", &c.ImageRepository},
		{"certificatesDir", &c.CertificatesDir},
		{"networking.serviceSubnet", &c.Services},
		{"networking.podSubnet", &c.Pods},
		{"networking.dnsDomain", &c.DNSDomain},
		{"etcd.local.dataDir", &local.DataDir},
		{"etcd.local.serverCertSANs", &local.ServerSANs},
		{"etcd.local.peerCertSANs", &local.PeerSANs},
		{"etcd.external.endpoints", &external.Endpoints},
		{"etcd.external.caFile", &external.CAFile},
		{"etcd.external.certFile", &external.CertFile},
		{"etcd.external.keyFile", &external.KeyFile},
	}
}

type field struct {
	path    string
	pointer any // a *string, a *[]string or a *[]netip.Prefix
}

// value returns what the field holds, or nil if that is empty.
func (f field) value() any {
	if v := reflect.ValueOf(f.pointer).Elem(); v.Len() > 0 {
		return v.Interface()
	}
	return nil
}

// defaultSettings are what kubeadm takes for the fields that are not set.
var defaultSettings = map[string]string{
	"certificatesDir": "/etc/kubernetes/pki", "clusterName": "kubernetes", "etcd.local.dataDir": "/var/lib/etcd",
	"networking.dnsDomain": "cluster.local", "networking.serviceSubnet": "10.96.0.0/12",
}

// at returns a field of the ClusterConfiguration, by keys that are joined by dots.
func (c config) at(path string) *yamledit.Node { return c.cluster.Get(strings.Split(path, ".")...) }

// setting returns the text of such a field, its items between commas, or kubeadm's default.
func (c config) setting(path string) string {
	n := c.at(path)
	return cmp.Or(n.Text(), strings.Join(texts(n), ","), defaultSettings[path])
}

func (c config) readCluster() (cluster Cluster) {
	for _, f := range cluster.fields() {
		switch pointer := f.pointer.(type) {
		case *string:
			*pointer = c.setting(f.path)
		case *[]string:
			*pointer = texts(c.at(f.path))
		case *[]netip.Prefix:
			*pointer = grammar.Subnets(c.setting(f.path))
		}
	}
	return cluster
}

// Cluster returns the settings of the ClusterConfiguration, with kubeadm's defaults
// for the name, the directories, the range of Services and the DNS domain.
func (f *File) Cluster() (Cluster, error) {
	c, err := f.withCluster()
	if err != nil {
		return Cluster{}, err
	}
	return c.readCluster(), nil
}

// SetCluster writes the settings in which cluster differs from what [File.Cluster] returns,
// and so removes those that it leaves zero. Get the Cluster, change it, and set it.
func (f *File) SetCluster(cluster Cluster) error {
	c, err := f.withCluster()
	if err != nil {
		return err
	}
	old, unused := c.readCluster(), "external"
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
		document, before := f.schemaOf(c, c.cluster), old.fields()
		for i, s := range cluster.fields() {
			if !reflect.DeepEqual(s.value(), before[i].value()) {
				errs = append(errs, document.Set(s.path, s.value()))
			}
		}
		if (len(old.ExternalEtcd.Endpoints) > 0) != (unused == "local") {
			errs = append(errs, document.Delete("etcd."+unused))
		}
		return errors.Join(errs...)
	})
}
