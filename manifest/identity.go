package manifest

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// The annotations from which kubeadm upgrade learns the node's address.
const (
	endpointAnnotation = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
	etcdAnnotation     = "kubeadm.kubernetes.io/etcd.advertise-client-urls"
)

// An Identity is what sets one node's pod apart from the same pod on other nodes.
type Identity struct {
	// Address is the one that the API server or etcd advertises, or that the
	// controller manager or scheduler binds. It is zero if the manifest leaves it to
	// the program, to a variable or to a host name.
	Address netip.Addr

	Port uint16 // the secure port, or etcd's client port

	PeerPort uint16 // etcd only
	Member   string // etcd only: the member's name
}

// Equal reports whether id and other are the same, as == does.
func (id Identity) Equal(other Identity) bool { return id == other }

// Identity returns the identity that the program's flags give it. Where other
// places disagree with them, [File.Check] reports [ErrAddressDrift].
func (f *File) Identity() (Identity, error) {
	p := f.current()
	if err := p.noIdentity(); err != nil {
		return Identity{}, err
	}
	return p.identity(), nil
}

// SetIdentity moves the pod on purpose. It changes every place together: the
// flags, kubeadm's annotation, the probes and the container's port. A zero field of
// id keeps its value, so the zero Identity just brings the other places into line
// with the flags. Probes of the loopback address stay there.
//
// It changes only this manifest. Certificates, kubeconfigs, the API server's
// --etcd-servers and etcd's own record of its members are the caller's to move.
func (f *File) SetIdentity(id Identity) error {
	return f.move(f.current().noIdentity(), func(p *pod) error {
		old := p.identity()
		if fault := p.identityFault(id); fault != "" {
			return p.container.Problem(safecfg.ErrInvalidValue, fault, "give the node's own address, and a member name and peer port only for etcd")
		}
		id = Identity{
			cmp.Or(id.Address.Unmap(), old.Address), cmp.Or(id.Port, old.Port),
			cmp.Or(id.PeerPort, old.PeerPort), cmp.Or(id.Member, old.Member),
		}
		move := p.moveServer
		if p.program == Etcd {
			move = p.moveMember
		}
		if err := move(old, id); err != nil {
			return err
		}
		return p.align(old)
	})
}

// move runs a call that may change the identity, unless refusal says why it cannot.
func (f *File) move(refusal error, call func(*pod) error) error {
	if refusal != nil {
		return refusal
	}
	defer f.read() // the call also edits the tree, behind the command's back
	f.pod.moving = true
	return f.file.Doc.Atomically(func() error { return call(f.pod) })
}

func (p *pod) noIdentity() error {
	if p.noFlags == nil && (p.program == "" || !p.isStatic()) {
		return p.container.Problem(safecfg.ErrWrongType, "only a static pod of the control plane has an identity",
			"name the manifest of kube-apiserver, kube-controller-manager, kube-scheduler or etcd")
	}
	return p.noFlags
}

func (p *pod) identityFault(id Identity) string {
	address := id.Address.Unmap()
	switch {
	case p.program != Etcd && (id.Member != "" || id.PeerPort != 0):
		return string(p.program) + " has no member name and no peer port"
	case id.Member != "" && !names.IsFlag(id.Member):
		return "the member's name may contain only letters, digits and - _ ."
	case !address.IsValid(), podyaml.CanAdvertise(id.Address):
	case address.IsLoopback() && p.program != APIServer:
	case address.IsUnspecified() && (p.program == ControllerManager || p.program == Scheduler):
	default:
		return string(p.program) + " cannot be reached at " + id.Address.String()
	}
	return ""
}

func parseAddr(s string) netip.Addr {
	address, _ := netip.ParseAddr(s) // anything else is the zero Addr
	return address.Unmap()
}

func parsePort(s string) uint16 {
	port, err := strconv.ParseUint(s, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

// isSpecific reports whether a is one address, not the wildcard.
func isSpecific(a netip.Addr) bool { return a.IsValid() && !a.IsUnspecified() }

// isExternal reports whether a is one address that other nodes could reach.
func isExternal(a netip.Addr) bool { return isSpecific(a) && !a.IsLoopback() }

// flagValues reads a command's flags, as they are or as they were before a call.
type flagValues struct {
	command *controlplane.Command
	undone  []controlplane.Change[string]
}

func (v flagValues) raw(name string) []string {
	for _, change := range v.undone {
		if change.Name == name {
			return change.Old
		}
	}
	values, _ := v.command.RawFlag(name) // flags that are out of reach read as absent
	return values
}

// changed reports whether the call has given a flag other values.
func (v flagValues) changed(name string) bool {
	return slices.ContainsFunc(v.undone, func(change controlplane.Change[string]) bool {
		return change.Name == name && !slices.EqualFunc(change.Old, change.New, reference.Same)
	})
}

// value returns the text of a flag's last occurrence, or "".
func (v flagValues) value(name string) string {
	if values := v.raw(name); values != nil {
		return reference.Text(values[len(values)-1])
	}
	return ""
}

func (v flagValues) identity() Identity {
	if v.command.Program() == Etcd {
		return v.memberIdentity()
	}
	id := Identity{Address: v.bound(), Port: v.securePort()}
	if v.command.Program() != APIServer {
		return id
	}
	if v.advertises() {
		id.Address = parseAddr(v.value("advertise-address"))
	} else if !isSpecific(id.Address) {
		id.Address = netip.Addr{}
	}
	return id
}

// advertises reports whether the API server is told its address. Otherwise it takes
// the one that it binds, or that of the default route.
func (v flagValues) advertises() bool {
	address := v.value("advertise-address")
	return address != "" && !parseAddr(address).IsUnspecified()
}

func (v flagValues) bound() netip.Addr { return parseAddr(v.value("bind-address")) }

// bindsOne reports whether the program listens on one address, which may be in a variable.
func (v flagValues) bindsOne() bool {
	return v.value("bind-address") != "" && !v.bound().IsUnspecified()
}

// securePort is 0 if it is not known.
func (v flagValues) securePort() uint16 {
	if text := v.value("secure-port"); text != "" {
		port, _ := strconv.ParseInt(text, 0, 0) // as the program reads it: 06443 is octal
		return parsePort(strconv.FormatInt(port, 10))
	}
	switch v.command.Program() {
	case ControllerManager:
		return 10257
	case Scheduler:
		return 10259
	}
	return 6443
}

// moveServer rewrites the identity flags of a Kubernetes program.
func (p *pod) moveServer(old, id Identity) error {
	var errs []error
	set := func(name, value string) { errs = append(errs, p.command.SetFlag(name, value)) }
	if id.Address != old.Address {
		if p.program != APIServer || isSpecific(p.bound()) && p.bound() == old.Address {
			set("bind-address", id.Address.String())
		}
		if p.program == APIServer {
			set("advertise-address", id.Address.String())
		}
	}
	if id.Port != old.Port {
		set("secure-port", strconv.Itoa(int(id.Port)))
	}
	return errors.Join(errs...)
}

// align brings the annotation, probes and ports into line with the flags, which
// gave the identity old until now.
func (p *pod) align(old Identity) error {
	id := p.identity()
	if p.program == Etcd {
		return p.alignMember(old, id)
	}
	var errs []error
	if annotation := p.annotation(endpointAnnotation); annotation != nil && p.program == APIServer {
		was, _ := netip.ParseAddrPort(annotation.Text())
		if now := netip.AddrPortFrom(cmp.Or(id.Address, was.Addr()), cmp.Or(id.Port, was.Port())); now != was && now.IsValid() {
			errs = append(errs, p.annotate(endpointAnnotation, now.String()))
		}
	}
	for _, probe := range p.serverProbes(old.Port) {
		switch moved := id.Address != old.Address; {
		case !id.Address.IsValid(), !p.isStatic(): // a workload's probes go to its own address
		case id.Address.IsUnspecified() && moved:
			errs = append(errs, probe.setHost("")) // as kubeadm does: the kubelet then asks the node's address
		case !p.reaches(probe.host(), id), moved && probe.address().IsValid() && probe.address() == old.Address,
			moved && p.program != APIServer:
			errs = append(errs, probe.setHost(p.probeAddress(id).String()))
		}
		errs = append(errs, probe.setPort(id.Port))
	}
	return errors.Join(append(errs, p.movePort(old.Port, id.Port))...)
}
