package node

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/address"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
)

// Move changes an address of the node in its manifests, its kubeadm configuration,
// the kubeconfigs in /etc/kubernetes, and the kubelet's configuration and flags. The
// zero from stands for the address that the node advertises or, if that is to already,
// the one for which [Node.Check] gives [ErrOldAddress]. The zero to stands for the address
// that the kubeadm configuration gives the node.
//
// While a certificate lacks the new address, the change is refused with
// [ErrUncoveredName], whose remedy has the kubeadm commands that renew it. What the
// cluster knows of the node, such as etcd's record of its member, is the caller's to
// change.
func (c *Change) Move(from, to netip.Addr) error {
	if err := c.ready(); err != nil {
		return err
	}
	present, err := c.present()
	if err != nil {
		return err
	}
	s := c.read(c.batch.Writes())
	if !to.IsValid() && !s.sharesConfig() {
		to = s.configured.Address
	}
	if !from.IsValid() {
		from = s.address()
		if former := s.formerAddresses(s.servingCertificates()); from == to.Unmap() && len(former) > 0 {
			from = former[0]
		}
	}
	m := move{c, from.Unmap(), to.Unmap()}
	switch {
	case !m.to.IsValid():
		return problem.New(safecfg.ErrInvalidValue, "", "no kubeadm configuration gives this node an address", "say which address it is to have")
	case !m.to.IsGlobalUnicast() || m.to.Zone() != "":
		return problem.New(safecfg.ErrInvalidValue, "", fmt.Sprintf("other nodes cannot reach a node at %v", to), "give one of its own addresses, without a zone")
	case !m.from.IsGlobalUnicast():
		return problem.New(safecfg.ErrInvalidValue, "", "the node's old address is unknown, or not its own", "say which address it had")
	case m.from == m.to:
		return nil
	}
	c.movedTo = m.to
	errs := []error{m.kubeadm(), m.kubelet(s)}
	for _, program := range present {
		errs = append(errs, m.pod(program))
	}
	for _, name := range kubeconfigs() {
		errs = append(errs, m.kubeconfig(name))
	}
	if s.etcd.identity.Address == m.from {
		c.problems.Warn(problemIn(s.etcd.path, "", ErrOldAddress, "the cluster keeps its own records of the old address",
			"run etcdctl member update for this member, and see to the ConfigMaps kubeadm-config, kube-proxy and cluster-info"))
	}
	return c.fail(errors.Join(errs...))
}

type move struct {
	change   *Change
	from, to netip.Addr
}

func (m move) replace(text string) string { return address.Replace(text, m.from, m.to) }

func (m move) kubeadm() error {
	if m.change.kubeadm == "" {
		return nil
	}
	config, err := m.change.Kubeadm()
	if err != nil {
		return err
	}
	return config.ReplaceAddress(m.from, m.to)
}

func (m move) pod(program controlplane.Program) error {
	f, err := m.change.Manifest(program)
	if err != nil {
		return err
	}
	id, err := f.Identity()
	if err == nil && id.Address == m.from {
		err = f.SetIdentity(manifest.Identity{Address: m.to})
	}
	if err != nil {
		return err
	}
	return f.Apply(m.command)
}

// command moves what is no part of the identity, such as --etcd-servers and NO_PROXY.
func (m move) command(cmd *controlplane.Command) error {
	flags, err := cmd.Flags()
	errs := []error{err}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		values, _ := cmd.RawFlag(name)
		moved := slices.Clone(values)
		for i := range moved {
			moved[i] = m.replace(moved[i])
		}
		if !slices.Equal(values, moved) && !address.IsName(name) {
			errs = append(errs, cmd.SetFlagRaw(name, moved...))
		}
	}
	for _, v := range cmd.Env() {
		if moved := m.replace(v.Value); moved != v.Value {
			errs = append(errs, cmd.SetEnv(v.Name, moved))
		}
	}
	return errors.Join(errs...)
}

func (m move) kubeconfig(name string) error {
	if !exists(m.change.path(name)) {
		return nil
	}
	f, err := m.change.Kubeconfig(name)
	errs := []error{err}
	for cluster, u := range servers(f) {
		if moved := m.replace(u.String()); moved != u.String() {
			errs = append(errs, f.SetCluster(cluster, kubeconfig.Cluster{Server: moved}))
		}
	}
	return errors.Join(errs...)
}

func (m move) kubelet(s *state) error {
	var errs []error
	for _, name := range kubeletFlagFiles() {
		if file := s.path(name); exists(file) {
			errs = append(errs, m.change.replace(file, 0, func(old []byte) []byte { return []byte(m.replace(string(old))) }))
		}
	}
	for _, name := range s.kubeletConfigs() {
		for _, field := range []string{"address", "healthzBindAddress"} {
			if old := get[string](parse(s, s.path(name), componentconfig.Parse), field); m.replace(old) != old {
				f, err := m.change.Config(name, componentconfig.Kubelet)
				if err == nil {
					err = f.Set(field, m.replace(old))
				}
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}
