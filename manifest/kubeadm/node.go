package kubeadm

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/address"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

const defaultPort = 6443

// Identity returns the address, the port and the name that the file gives its
// control-plane node. The address is zero if it is left to the default route, the
// name if it is left to the host, and all of it if the file is for no such node.
func (f *File) Identity() (manifest.Identity, error) {
	c, err := f.config()
	return c.identity(), err
}

func (c config) identity() manifest.Identity {
	roots := c.controlPlanes()
	if len(roots) == 0 {
		return manifest.Identity{}
	}
	port, _ := localEndpoint(roots[0]).Get("bindPort").Int()
	return manifest.Identity{
		Address: advertised(roots[0]), Port: cmp.Or(uint16(port), defaultPort),
		Member: roots[0].Get("nodeRegistration", "name").Text(),
	}
}

// SetIdentity is the counterpart of [manifest.File.SetIdentity]. It sets the address
// and the port of the node's API server, and the name of the node, which kubeadm
// gives to its etcd member. A zero field of id keeps its value. A node-ip that was
// the old address becomes the new one.
//
// They go in the InitConfiguration, and in the JoinConfiguration of a control-plane
// node, since kubeadm join reads only that. A file with neither gets the first.
func (f *File) SetIdentity(id manifest.Identity) error {
	return f.editNode(func(_ config, root *yamledit.Node) error {
		own := id
		if own.Port == defaultPort && localEndpoint(root).Get("bindPort") == nil {
			own.Port = 0
		}
		return setIdentity(root, own)
	})
}

// SetEndpoint is [File.SetIdentity] for an address and a port, which must both be given.
func (f *File) SetEndpoint(endpoint netip.AddrPort) error {
	return f.editNode(func(_ config, root *yamledit.Node) error {
		if !endpoint.IsValid() || endpoint.Port() == 0 {
			return root.Problem(safecfg.ErrInvalidValue, "a control-plane node needs an address and a port", "give the node's own")
		}
		return setIdentity(root, manifest.Identity{Address: endpoint.Addr(), Port: endpoint.Port()})
	})
}

// KeepIdentity is [File.SetIdentity] with the identity of a pod that the node runs,
// so that kubeadm cannot move it. The API server's manifest gives the address and
// the port. etcd's gives the node's name, and the address if there is none yet; if
// the file would put etcd on another, that is [manifest.ErrAddressDrift].
//
// The result is one node's own: do not store it in the kubeadm-config ConfigMap.
func (f *File) KeepIdentity(pod *manifest.File) error {
	running, err := pod.Identity()
	if err != nil {
		return err
	}
	return f.editNode(func(c config, root *yamledit.Node) error {
		switch {
		case pod.Program() != manifest.APIServer && pod.Program() != manifest.Etcd || !running.Address.IsValid():
			return root.Problem(safecfg.ErrNotFound, "the manifest does not spell out an advertised address",
				"give the API server's or etcd's manifest as kubeadm wrote it, or state the address")
		case pod.Program() == manifest.APIServer:
			return setIdentity(root, manifest.Identity{Address: running.Address, Port: running.Port})
		}
		var id manifest.Identity
		args := c.cluster.Get("etcd", "local", "extraArgs")
		switch pinned := advertised(root); {
		case !pinned.IsValid():
			id.Address = running.Address
		case pinned != running.Address && argValue(args, "advertise-client-urls") == "":
			return localEndpoint(root).Get("advertiseAddress").Problem(manifest.ErrAddressDrift,
				"etcd is at "+running.Address.String()+", but kubeadm would move it to "+pinned.String(), "give the API server's manifest first")
		}
		if argValue(args, "name") == "" { // a name there is the member's alone, and need not be the node's
			id.Member = running.Member
		}
		return setIdentity(root, id)
	})
}

// Replace makes f a copy of other. Inside [Edit] it installs a file made elsewhere.
// A ConfigMap around f stays.
//
// If f pins its node's address, the copy keeps f's identity, as a manifest does, and
// [File.Warnings] says so where other has another. To take that, first allow
// [manifest.ErrIdentity].
func (f *File) Replace(other *File) error {
	own, _ := f.Identity() // zero, for a file too broken to tell
	var notes []safecfg.Problem
	err := f.inner().Replace(other.inner(), func(file *configfile.File) error {
		if !own.Address.IsValid() || file.Allows(manifest.ErrIdentity) {
			return nil
		}
		next := &File{file: file, release: f.release}
		offered, _ := next.Identity() // SetIdentity has the same error
		if offered.Address.IsValid() && (offered.Address != own.Address || offered.Port != own.Port) || own.Member != "" && cmp.Or(offered.Member, own.Member) != own.Member {
			notes = append(notes, file.Doc.Root().Warning(manifest.ErrIdentity, describe(own)+" is kept in the place of "+describe(offered), "to take the other identity, allow identity"))
		}
		return next.SetIdentity(own)
	})
	if err == nil {
		f.notes = append(f.notes, notes...)
		f.reload()
	}
	return err
}

func describe(id manifest.Identity) string {
	return cmp.Or(id.Member, "the node") + " at " + netip.AddrPortFrom(id.Address, id.Port).String()
}

// ReplaceAddress moves the node from one address to another, wherever the file has
// it: the advertised address, SANs, endpoints, node-ip and the values of other flags.
// The issuers and audiences of tokens stay, as they are names that the tokens hold.
// Certificates that name the old address are the caller's to renew.
func (f *File) ReplaceAddress(from, to netip.Addr) error {
	return f.edit(func(c config) error {
		for _, a := range []netip.Addr{from, to} {
			if !podyaml.CanAdvertise(a) {
				return unreachable(c.doc.Root(), a.String())
			}
		}
		for _, n := range slices.Collect(c.doc.Walk()) {
			if a, _ := argOf(n); address.IsName(a.flag()) {
				continue
			}
			if moved := address.Replace(n.Text(), from, to); moved != n.Text() && !n.IsKey() {
				if err := n.Set(yamledit.String(moved)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// editNode edits each document that describes a control-plane node.
func (f *File) editNode(edit func(c config, root *yamledit.Node) error) error {
	return f.edit(func(c config) error {
		roots := c.controlPlanes()
		if len(roots) == 0 {
			if c.join != nil && c.cluster == nil {
				return c.join.Problem(ErrUnsupported, "the file joins a worker, which has no API server",
					"to make it a control-plane node, set controlPlane to {} first")
			}
			init, err := c.ensure(initKind)
			if err != nil {
				return err
			}
			roots = append(roots, init)
		}
		for _, root := range roots {
			if err := cmp.Or(understood(root), edit(c, root)); err != nil {
				return err
			}
		}
		return nil
	})
}

// controlPlanes returns the documents that describe a control-plane node.
func (c config) controlPlanes() []*yamledit.Node {
	var roots []*yamledit.Node
	if c.init != nil {
		roots = append(roots, c.init)
	}
	if !c.join.Get("controlPlane").IsNull() {
		roots = append(roots, c.join)
	}
	return roots
}

func endpointKeys(root *yamledit.Node, more ...string) []string {
	if kindOf(root) == joinKind {
		return append([]string{"controlPlane", "localAPIEndpoint"}, more...)
	}
	return append([]string{"localAPIEndpoint"}, more...)
}

func localEndpoint(root *yamledit.Node) *yamledit.Node { return root.Get(endpointKeys(root)...) }

// advertised returns the address that a node's document pins, or the zero Addr if
// it leaves that to the default route.
func advertised(root *yamledit.Node) netip.Addr {
	pinned := grammar.Address(localEndpoint(root).Get("advertiseAddress").Text())
	if pinned.IsUnspecified() {
		return netip.Addr{}
	}
	return pinned
}

func unreachable(root *yamledit.Node, place string) error {
	return root.Problem(safecfg.ErrInvalidValue, "other nodes cannot reach this one at "+place, "give the node's own address")
}

func setIdentity(root *yamledit.Node, id manifest.Identity) error {
	switch {
	case id.Address.IsValid() && !podyaml.CanAdvertise(id.Address):
		return unreachable(root, id.Address.String())
	case id.PeerPort != 0:
		return root.Problem(ErrUnsupported, "kubeadm has no setting for etcd's peer port", "use a kubeadm patch")
	}
	var errs []error
	if from, to := advertised(root), id.Address.Unmap(); to.IsValid() && to != from {
		if ip := argValue(root.Get(kubeletArgsKeys...), "node-ip"); from.IsValid() && ip != "" {
			errs = append(errs, setKubeletFlag(root, "node-ip", address.Replace(ip, from, to)))
		}
		errs = append(errs, putText(root, to.String(), endpointKeys(root, "advertiseAddress")...))
	}
	if id.Port != 0 {
		errs = append(errs, root.PutPath(endpointKeys(root, "bindPort"), yamledit.Int(int64(id.Port))))
	}
	return errors.Join(append(errs, putText(root, id.Member, "nodeRegistration", "name"))...)
}
