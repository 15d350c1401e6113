package kubeadm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A Node is what sets one machine apart from the others. [File.SetKubeletFlag] gives it labels.
type Node struct {
	Name string // by default its host name

	// Address is the kubelet's node-ip, and the one that the API server and etcd
	// advertise. Only a worker may leave it to the default route.
	Address netip.Addr
	Port    uint16 // of its API server; by default 6443

	CRISocket string // by default the only one that kubeadm finds
}

// A Discovery is how a joining node finds its cluster and comes to trust it: by a
// token and the hash of the cluster's CA, or by a kubeconfig.
type Discovery struct {
	Server       string // host:port; by default the cluster's Endpoint
	Token        string
	CACertHashes []string // sha256:HEX, as kubeadm token create --print-join-command prints it

	Kubeconfig string // a path or an https URL, in the place of Server and CACertHashes

	// CertificateKey lets a control-plane node fetch the certificates that kubeadm
	// init --upload-certs stored. Without it they must be on the node already.
	CertificateKey string
}

// Format prints d without its token and its key.
func (d Discovery) Format(w fmt.State, _ rune) {
	fmt.Fprintf(w, "{%s %s}", cmp.Or(d.Kubeconfig, d.Server), safecfg.Redacted)
}

// Build returns the ClusterConfiguration alone, as the kubeadm-config ConfigMap holds it.
//
// Like the other builders it needs c.Version, and writes the newest API version that
// this release of kubeadm reads. It fails with all that [File.Bytes] would refuse.
// No cluster runs on the result yet, so edits may move its data and its certificates.
func (c Cluster) Build() (*File, error) {
	return c.build(clusterKind, func(f *File, _ *yamledit.Node) error { return f.SetCluster(c) })
}

// Init returns the configuration of the first node, for kubeadm init.
func (c Cluster) Init(node Node) (*File, error) {
	return c.build(initKind, func(f *File, init *yamledit.Node) error {
		_, err := config{doc: f.file.Doc}.ensure(clusterKind)
		return errors.Join(err, f.SetCluster(c), f.SetEndpoint(node.endpoint()), f.register(init, node))
	})
}

// JoinControlPlane returns the configuration of a further control-plane node, for
// kubeadm join. The cluster must have an Endpoint.
func (c Cluster) JoinControlPlane(node Node, d Discovery) (*File, error) {
	if c.Endpoint == "" {
		return nil, problem.New(safecfg.ErrInvalidValue, "controlPlaneEndpoint", "kubeadm joins no control-plane node to a cluster without a shared endpoint",
			"give the cluster an Endpoint before its first node is made")
	}
	return c.build(joinKind, func(f *File, join *yamledit.Node) error {
		return errors.Join(
			join.Put("controlPlane", yamledit.Map()), putText(join, d.CertificateKey, "controlPlane", "certificateKey"),
			f.SetEndpoint(node.endpoint()), f.register(join, node), c.discover(join, d),
		)
	})
}

// JoinWorker returns the configuration of a node that runs no control plane, for kubeadm join.
func (c Cluster) JoinWorker(node Node, d Discovery) (*File, error) {
	return c.build(joinKind, func(f *File, join *yamledit.Node) error {
		return errors.Join(f.register(join, node), c.discover(join, d))
	})
}

// build returns a file that begins with a document of a kind, as write leaves it.
func (c Cluster) build(kind string, write func(f *File, root *yamledit.Node) error) (*File, error) {
	version := parseVersion(c.Version)
	if !version.Known() || !version.AtLeast(facts().Oldest) {
		return nil, problem.New(safecfg.ErrInvalidValue, "kubernetesVersion", fmt.Sprintf("the builders need a release from 1.%d on", facts().Oldest),
			"give the cluster a Version such as v1.34.3")
	}
	f := &File{built: true}
	if kind == joinKind { // which cannot name its release
		f.release = version
	}
	at, _ := measuredAround(version)
	format := f.format()
	format.Dialect.SortKeys = false // so that apiVersion and kind stay first
	_, err := f.hold(configfile.Parse(format, []byte("apiVersion: "+kubeadmGroup+slices.Max(facts().All(apiVersions, always, at))+"\nkind: "+kind+"\n")))
	if err != nil {
		return nil, err
	}
	if err := write(f, f.file.Doc.Root()); err != nil {
		return nil, err
	}
	errs := problem.List(f.verify(f.file)).Only(safecfg.Error)
	if kind == clusterKind { // which is for no node
		errs = errs.Allow([]safecfg.Code{ErrNoAddress})
	}
	for i := range errs {
		errs[i].Line, errs[i].Column = 0, 0
	}
	data, err := f.file.Doc.Bytes()
	if err = cmp.Or(errs.Err(), err); err != nil {
		return nil, err
	}
	return f.hold(configfile.Parse(f.format(), data))
}

func (n Node) endpoint() netip.AddrPort {
	return netip.AddrPortFrom(n.Address, cmp.Or(n.Port, defaultPort))
}

func (f *File) register(root *yamledit.Node, n Node) error {
	errs := []error{putText(root, n.Name, "nodeRegistration", "name"), putText(root, n.CRISocket, "nodeRegistration", "criSocket")}
	switch {
	case podyaml.CanAdvertise(n.Address):
		errs = append(errs, f.SetKubeletFlag("node-ip", n.Address.Unmap().String()))
	case n.Address.IsValid():
		errs = append(errs, unreachable(root, n.Address.String()))
	}
	return errors.Join(errs...)
}

func (c Cluster) discover(join *yamledit.Node, d Discovery) error {
	if d.Kubeconfig != "" {
		if d.Server != "" || len(d.CACertHashes) > 0 {
			return problem.New(safecfg.ErrInvalidValue, "discovery", "the kubeconfig names the server and its CA", "leave out Server and CACertHashes")
		}
		return errors.Join(putText(join, d.Kubeconfig, "discovery", "file", "kubeConfigPath"), putText(join, d.Token, "discovery", "tlsBootstrapToken"))
	}
	server := cmp.Or(d.Server, c.Endpoint)
	if !hasPort(server) && server != "" {
		server = net.JoinHostPort(server, strconv.Itoa(defaultPort))
	}
	if server != "" && !host.Accepts(server) {
		return problem.New(safecfg.ErrInvalidValue, "discovery", "the server is not "+host.Noun, host.Remedy())
	}
	return errors.Join(
		putText(join, server, "discovery", "bootstrapToken", "apiServerEndpoint"),
		join.PutPath([]string{"discovery", "bootstrapToken", "caCertHashes"}, textList(d.CACertHashes)),
		putText(join, d.Token, "discovery", "bootstrapToken", "token"),
	)
}
