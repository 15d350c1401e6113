package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// checkProbes finds the probes that cannot succeed.
func (r *report) checkProbes() {
	for _, probe := range probesOf(r.container) {
		if port := probe.action.Get("port"); probe.portNode == nil && port != nil && !isDigits(port.Text()) {
			r.Add(port.Problem(ErrInvalidPod, "the container has no port of this name, so the probe would never succeed", "name one of its ports, or give the number"))
		}
	}
	if r.program == Etcd {
		r.checkMemberProbes()
		return
	}
	if r.raw("openshift-config") != nil { // which holds the address and the port
		return
	}
	id := r.identity()
	probes := r.serverProbes(id.Port)
	for _, probe := range probes {
		switch {
		case !r.reaches(probe.host(), id):
			r.drift(field(probe.action, "host"), "%s is at %v, but the probe goes to %s", r.program, r.probeAddress(id), cmp.Or(probe.host(), "the pod's address"))
		case r.value("secure-port") == "0" && probe.usesTLS():
			r.drift(probe.action, "%s serves no port for the %s", r.program, probe.name)
		case id.Port != 0 && probe.port() != 0 && probe.port() != id.Port:
			r.drift(probe.portNode, "%s listens on port %d, but the %s goes to %d", r.program, id.Port, probe.name, probe.port())
		case id.Port != 0:
			r.checkRequest(probe, true)
		}
	}
	if allowed, err := strconv.ParseBool(cmp.Or(r.value("anonymous-auth"), "true")); r.program == APIServer && err == nil && !allowed && slices.ContainsFunc(probes, probe.isAnonymous) {
		r.addHazard(r.wordOf("anonymous-auth").Problem(ErrProbeDenied,
			"the probes carry no credentials, so they would get 401 and the kubelet would keep restarting the API server",
			"allow anonymous requests to /livez and /readyz alone, through --authentication-config, or make the probes tcpSocket"))
	}
}

func (r *report) checkMemberProbes() {
	if r.raw("config-file") != nil || r.raw("listen-client-urls") == nil || r.env().Last(r.variable("listen-metrics-urls")) != nil {
		return
	}
	listeners := r.listeners()
	for _, probe := range probesOf(r.container) {
		i := slices.IndexFunc(listeners, func(e endpoint) bool {
			return e.serves(probe.address(), probe.port()) && (probe.host() != "" || !e.address.IsLoopback())
		})
		switch {
		case r.goesToSidecar(probe):
		case i < 0:
			r.Add(probe.action.Problem(ErrAddressDrift, "etcd does not listen where the probe goes", "list that address and port in --listen-metrics-urls"))
		case listeners[i].port == 0: // it is in a variable
		case probe.isHTTP() && listeners[i].scheme == "https" && (r.value("trusted-ca-file") != "" || r.value("client-cert-auth") == "true"):
			r.Add(probe.action.Problem(ErrProbeDenied, "over https etcd asks for a certificate, and the probe has none",
				"put an http URL first in --listen-metrics-urls, which serves only health and metrics"))
		default:
			r.checkRequest(probe, listeners[i].scheme == "https")
		}
	}
}

// checkRequest judges a probe that reaches the program.
func (r *report) checkRequest(probe probe, needsTLS bool) {
	scheme := cmp.Or(probe.action.Get("scheme").Text(), "HTTP")
	if !probe.isHTTP() {
		return
	}
	if scheme == "HTTP" && needsTLS || scheme == "HTTPS" && !needsTLS {
		r.Add(field(probe.action, "scheme").Problem(ErrProbeDenied, string(r.program)+" does not speak "+scheme+" on this port, so the probe would never succeed",
			"change the probe's scheme"))
	}
	path, _ := probe.path()
	top, _, _ := strings.Cut(path[1:], "/")
	if known := r.healthPaths(); !slices.Contains(known, "/"+top) && probe.isAnonymous() {
		r.Add(field(probe.action, "path").Problem(ErrProbeDenied, string(r.program)+" does not report its health at this path, so the probe would never succeed",
			"use "+strings.Join(known, " or ")))
	}
}

// healthPaths returns where the program may answer a request without credentials.
func (r *report) healthPaths() []string {
	switch {
	case r.program == Etcd:
		return []string{"/livez", "/readyz", "/health", "/version", "/metrics"}
	case r.program == APIServer:
		return []string{"/livez", "/readyz", "/healthz", "/version"}
	case r.program == Scheduler && r.kubernetes().AtLeast(31):
		return []string{"/livez", "/readyz", "/healthz", "/metrics"}
	}
	return []string{"/healthz", "/metrics"}
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }
