package manifest

import (
	"errors"
	"net"
	"net/netip"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Probe is the request by which the kubelet asks whether a container is well.
type Probe struct {
	URL    *url.URL // without a host name if the kubelet asks the pod's own address
	Header map[string][]string
}

// Probes returns the container's HTTP probes that have a port, readiness first.
func (f *File) Probes() []Probe {
	var probes []Probe
	for _, p := range probesOf(f.current().container) {
		if !p.isHTTP() || p.port() == 0 {
			continue
		}
		found := Probe{&url.URL{Scheme: "http", Host: net.JoinHostPort(p.host(), strconv.Itoa(int(p.port())))}, map[string][]string{}}
		if found.URL.Path, found.URL.RawQuery = p.path(); p.usesTLS() {
			found.URL.Scheme = "https"
		}
		for header := range p.action.Get("httpHeaders").Items() {
			name := textproto.CanonicalMIMEHeaderKey(header.Get("name").Text())
			found.Header[name] = append(found.Header[name], header.Get("value").Text())
		}
		probes = append(probes, found)
	}
	return probes
}

// A probe is where the kubelet asks whether a container is well.
type probe struct {
	name     string         // such as livenessProbe
	action   *yamledit.Node // httpGet or tcpSocket
	portNode *yamledit.Node // the number: the action's own, or that of the port it names
}

func probeNames() [3]string { return [...]string{"readinessProbe", "livenessProbe", "startupProbe"} }

func probesOf(container *yamledit.Node) []probe {
	var probes []probe
	for _, name := range probeNames() {
		action := container.Get(name, "httpGet")
		if action == nil {
			action = container.Get(name, "tcpSocket")
		}
		if action.Kind() != yamledit.Mapping {
			continue
		}
		p := probe{name, action, action.Get("port")}
		if portName := p.portNode; portName.IsString() {
			p.portNode = nil
			for port := range container.Get("ports").Items() {
				if port.Get("name").Text() == portName.Text() {
					p.portNode = port.Get("containerPort")
				}
			}
		}
		probes = append(probes, p)
	}
	return probes
}

func (p probe) host() string        { return p.action.Get("host").Text() }
func (p probe) address() netip.Addr { return parseAddr(p.host()) }
func (p probe) port() uint16        { return parsePort(p.portNode.Scalar().Text) }

func (p probe) isHTTP() bool  { return p.action.Key().Text() == "httpGet" }
func (p probe) usesTLS() bool { return p.action.Get("scheme").Text() == "HTTPS" }

func (p probe) path() (path, query string) {
	path, query, _ = strings.Cut(p.action.Get("path").Text(), "?")
	return "/" + strings.TrimPrefix(path, "/"), query
}

// isAnonymous reports whether the probe sends a request without credentials.
func (p probe) isAnonymous() bool {
	for header := range p.action.Get("httpHeaders").Items() {
		if strings.EqualFold(header.Get("name").Text(), "Authorization") {
			return false
		}
	}
	return p.isHTTP()
}

func (p probe) setHost(host string) error {
	switch {
	case host == p.host():
		return nil
	case host == "":
		return p.action.Delete("host")
	}
	return p.action.Put("host", yamledit.String(host))
}

func (p probe) setPort(port uint16) error {
	if port == 0 || p.portNode == nil || p.port() == port {
		return nil
	}
	if p.portNode.Key().Text() == "containerPort" {
		return setContainerPort(p.portNode.Parent(), port)
	}
	return p.portNode.Set(yamledit.Int(int64(port)))
}

// setContainerPort changes an item of ports. On the host's network its two numbers
// must be the same.
func setContainerPort(item *yamledit.Node, port uint16) error {
	number := yamledit.Int(int64(port))
	if hostPort := item.Get("hostPort"); hostPort.Scalar() == item.Get("containerPort").Scalar() {
		if err := hostPort.Set(number); err != nil {
			return err
		}
	}
	return item.Put("containerPort", number)
}

func (p *pod) movePort(from, to uint16) error {
	var errs []error
	for item := range p.container.Get("ports").Items() {
		if to != 0 && item.Get("containerPort").Equal(yamledit.Int(int64(from))) {
			errs = append(errs, setContainerPort(item, to))
		}
	}
	return errors.Join(errs...)
}

// serverProbes returns the probes that are meant for the secure port, which is or
// was port. Others go to an insecure port, or to a sidecar.
func (p *pod) serverProbes(port uint16) []probe {
	return slices.DeleteFunc(probesOf(p.container), func(probe probe) bool {
		return probe.port() != port && (!probe.usesTLS() || p.goesToSidecar(probe))
	})
}

func (p *pod) goesToSidecar(probe probe) bool {
	return p.sidecarHas("ports", "containerPort", yamledit.Int(int64(probe.port())))
}

// reaches reports whether a probe of host goes to the server with the identity id.
// Names are given the benefit of the doubt.
func (p *pod) reaches(host string, id Identity) bool {
	address := parseAddr(host)
	switch bound := p.bound(); {
	case !isSpecific(address):
		return host != "" || !bound.IsLoopback() // without a host the kubelet asks the node's address
	case isSpecific(bound):
		return address == bound
	}
	return address.IsLoopback() || p.program != APIServer || !id.Address.IsValid() || address == id.Address
}

// probeAddress returns where to probe the server with the identity id.
func (p *pod) probeAddress(id Identity) netip.Addr {
	if bound := p.bound(); isSpecific(bound) {
		return bound
	}
	return id.Address
}
