package manifest

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// An endpoint is one of etcd's URLs. All but its text is zero if it does not parse.
type endpoint struct {
	text, scheme, host string
	address            netip.Addr
	port               uint16
}

func parseEndpoint(text string) endpoint {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return endpoint{text: text}
	}
	return endpoint{text, u.Scheme, u.Hostname(), parseAddr(u.Hostname()), parsePort(u.Port())}
}

// moved returns e's text with the address and the port changed, each if it matches.
func (e endpoint) moved(from, to netip.Addr, fromPort, toPort uint16) string {
	host, port := e.host, e.port
	if e.address == from && e.address != to && to.IsValid() && e.host != "" {
		host = to.String()
	}
	if e.port == fromPort && toPort != 0 {
		port = toPort
	}
	if host == e.host && port == e.port {
		return e.text
	}
	return e.scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(port)))
}

func (e endpoint) isSocket() bool { return e.scheme == "unix" || e.scheme == "unixs" }

// isLocal reports whether only the node itself can reach e.
func (e endpoint) isLocal() bool {
	return e.address.IsLoopback() || e.host == "localhost" || e.isSocket()
}

// serves reports whether a listener at e answers on an address and a port. Names
// are given the benefit of the doubt.
func (e endpoint) serves(address netip.Addr, port uint16) bool {
	return e.port == 0 || port == 0 || e.port == port && (!isSpecific(e.address) || !address.IsValid() || e.address == address)
}

func (v flagValues) endpoints(name string) []endpoint {
	var endpoints []endpoint
	for text := range strings.SplitSeq(v.value(name), ",") {
		if text != "" {
			endpoints = append(endpoints, parseEndpoint(text))
		}
	}
	return endpoints
}

// advertised returns the first URL of a flag that other nodes can reach, if any can be.
func (v flagValues) advertised(name string) endpoint {
	endpoints := v.endpoints(name)
	if len(endpoints) == 0 {
		return endpoint{}
	}
	return endpoints[max(0, slices.IndexFunc(endpoints, func(e endpoint) bool { return !e.isLocal() }))]
}

func (v flagValues) memberIdentity() Identity {
	client := v.advertised("advertise-client-urls")
	return Identity{client.address, client.port, v.advertised("initial-advertise-peer-urls").port, v.value("name")}
}

// rewriteItems changes each item of a flag that is there.
func (p *pod) rewriteItems(name string, rewrite func(item string) string) error {
	values := p.raw(name)
	if values == nil {
		return nil
	}
	items := strings.Split(values[len(values)-1], ",")
	for i, item := range items {
		items[i] = rewrite(item)
	}
	return p.command.SetFlagRaw(name, strings.Join(items, ","))
}

// extraListeners returns the flags that are no part of etcd's identity, but may be
// on its address.
func extraListeners() []string { return []string{"listen-metrics-urls", "listen-client-http-urls"} }

// listeners returns every URL on which etcd's flags make it listen, sockets aside.
func (p *pod) listeners() []endpoint {
	var all []endpoint
	for _, name := range append(extraListeners(), "listen-client-urls", "listen-peer-urls") {
		all = append(all, p.endpoints(name)...)
	}
	return slices.DeleteFunc(all, endpoint.isSocket)
}

func (p *pod) moveURLs(name string, from, to netip.Addr, fromPort, toPort uint16) error {
	if !from.IsValid() {
		to = from
	}
	return p.rewriteItems(name, func(item string) string { return parseEndpoint(item).moved(from, to, fromPort, toPort) })
}

// moveMember rewrites etcd's identity flags. URLs on other addresses, such as those
// of the other members or of a separate peer network, keep them.
func (p *pod) moveMember(old, id Identity) error {
	if id.Address != old.Address && !old.Address.IsValid() || id.Port != old.Port && old.Port == 0 ||
		id.PeerPort != old.PeerPort && old.PeerPort == 0 || id.Member != old.Member && old.Member == "" {
		return p.container.Problem(safecfg.ErrNotFound, "etcd's flags do not spell out the part of its identity that is to change",
			"change the variable, the host name or the config file that it comes from")
	}
	errs := []error{
		p.moveURLs("advertise-client-urls", old.Address, id.Address, old.Port, id.Port),
		p.moveURLs("listen-client-urls", old.Address, id.Address, old.Port, id.Port),
		p.moveURLs("initial-advertise-peer-urls", old.Address, id.Address, old.PeerPort, id.PeerPort),
		p.moveURLs("listen-peer-urls", old.Address, id.Address, old.PeerPort, id.PeerPort),
		p.rewriteItems("initial-cluster", func(item string) string {
			if peer, own := strings.CutPrefix(item, old.Member+"="); own {
				return id.Member + "=" + parseEndpoint(peer).moved(old.Address, id.Address, old.PeerPort, id.PeerPort)
			}
			return item
		}),
	}
	if isExternal(old.Address) { // what is on loopback must not come into the open
		for _, name := range extraListeners() {
			errs = append(errs, p.moveURLs(name, old.Address, id.Address, 0, 0))
		}
	}
	if id.Member != old.Member {
		errs = append(errs, p.command.SetFlag("name", id.Member))
	}
	return errors.Join(errs...)
}

func (p *pod) alignMember(old, id Identity) error {
	var errs []error
	if !p.annotationIsAdvertised() {
		errs = append(errs, p.annotate(etcdAnnotation, p.advertised("advertise-client-urls").text))
	}
	listeners, host := p.listeners(), "" // without a host the kubelet asks the node's address
	if id.Address.IsValid() {
		host = id.Address.String()
	}
	for _, probe := range probesOf(p.container) {
		if probe.port() == old.Port {
			errs = append(errs, probe.setPort(id.Port))
		}
		unserved := !served(listeners, probe.address(), probe.port()) && served(listeners, id.Address, probe.port())
		if unserved || id.Address != old.Address && isExternal(old.Address) && probe.address() == old.Address {
			errs = append(errs, probe.setHost(host))
		}
	}
	return errors.Join(append(errs, p.movePort(old.Port, id.Port), p.movePort(old.PeerPort, id.PeerPort))...)
}

func (p *pod) annotationIsAdvertised() bool {
	annotation, advertised := p.annotation(etcdAnnotation), p.endpoints("advertise-client-urls")
	first, _, _ := strings.Cut(annotation.Text(), ",")
	noted := parseEndpoint(first)
	return annotation == nil || len(advertised) == 0 ||
		slices.ContainsFunc(advertised, func(e endpoint) bool { return e.serves(noted.address, noted.port) })
}

// metricsURL returns the URL from which etcd's probes are made.
func (v flagValues) metricsURL() endpoint {
	return cmp.Or(slices.DeleteFunc(v.endpoints("listen-metrics-urls"), func(e endpoint) bool { return e.scheme != "http" && e.scheme != "https" })...)
}

// followMetrics moves the probes that went to old, if that is no longer the URL.
func (p *pod) followMetrics(old endpoint) error {
	now := p.metricsURL()
	if now == old || now.port == 0 || old.port == 0 {
		return nil
	}
	if strings.Contains(now.host, "$(") || !p.isStatic() { // the kubelet then asks the pod's address
		now.host = ""
	}
	var errs []error
	for _, probe := range slices.DeleteFunc(probesOf(p.container), func(probe probe) bool { return !old.serves(probe.address(), probe.port()) }) {
		errs = append(errs, probe.setHost(now.host), probe.setPort(now.port))
		if scheme := probe.action.Get("scheme").Text(); probe.isHTTP() && now.scheme != old.scheme && !strings.EqualFold(cmp.Or(scheme, "HTTP"), now.scheme) {
			errs = append(errs, probe.action.Put("scheme", yamledit.String(strings.ToUpper(now.scheme))))
		}
	}
	return errors.Join(errs...)
}
