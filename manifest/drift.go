package manifest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

func (r *report) drift(at *yamledit.Node, format string, args ...any) {
	remedy := "use SetIdentity or safecfg manifest set-identity with the node's address, or keep the identity of the previous manifest"
	if !r.isStatic() {
		remedy = "make the flags and the probes agree"
	}
	r.Add(at.Problem(ErrAddressDrift, fmt.Sprintf(format, args...), remedy))
}

// checkIdentity compares the places that hold a static pod's identity with each other.
func (r *report) checkIdentity() {
	switch {
	case !r.isStatic():
	case r.program == APIServer:
		r.checkEndpointAnnotation()
	case r.program == Etcd && r.raw("config-file") == nil:
		if !r.annotationIsAdvertised() {
			r.drift(r.annotation(etcdAnnotation), "kubeadm would look for etcd at a URL that is not in --advertise-client-urls")
		}
		r.checkListens("advertise-client-urls", "listen-client-urls")
		r.checkListens("initial-advertise-peer-urls", "listen-peer-urls")
		r.checkInitialCluster()
	}
}

func (r *report) checkEndpointAnnotation() {
	id, annotation := r.identity(), r.annotation(endpointAnnotation)
	switch noted, err := netip.ParseAddrPort(annotation.Text()); {
	case annotation == nil:
	case err != nil:
		r.drift(annotation, "kubeadm upgrade cannot read an address and a port here")
	case id.Address.IsValid() && noted.Addr().Unmap() != id.Address:
		r.drift(annotation, "the API server advertises %v, but an upgrade would move it to %v", id.Address, noted.Addr())
	case id.Port != 0 && noted.Port() != id.Port:
		r.drift(annotation, "the API server listens on port %d, but an upgrade would move it to %d", id.Port, noted.Port())
	}
}

func served(listeners []endpoint, address netip.Addr, port uint16) bool {
	return slices.ContainsFunc(listeners, func(e endpoint) bool { return e.serves(address, port) })
}

func (r *report) checkListens(advertise, listen string) {
	e, listeners := r.advertised(advertise), r.endpoints(listen)
	if len(listeners) == 0 || served(listeners, e.address, e.port) {
		return
	}
	r.drift(r.wordOf(advertise), "etcd advertises a URL that is not in --%s", listen)
	if r.annotation(etcdAnnotation) == nil { // outside kubeadm, that may be an address behind NAT
		r.List[len(r.List)-1].Severity = safecfg.Warning
	}
}

func (r *report) checkInitialCluster() {
	cluster, peer, name := r.value("initial-cluster"), r.advertised("initial-advertise-peer-urls"), r.value("name")
	if cluster == "" || peer.port == 0 || name == "" || strings.Contains(name+cluster, "$(") {
		return
	}
	var own []endpoint
	for member := range strings.SplitSeq(cluster, ",") {
		if text, ok := strings.CutPrefix(member, name+"="); ok {
			own = append(own, parseEndpoint(text))
		}
	}
	if !served(own, peer.address, peer.port) {
		r.drift(r.wordOf("initial-cluster"), "--initial-cluster does not list this member's --name with its --initial-advertise-peer-urls")
	}
}
