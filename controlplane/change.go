package controlplane

import (
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
)

// CheckChange returns the errors in going from before to c, where each may be sound
// in itself: more people get in ([ErrOpenAccess]), the administrator or the nodes
// no longer do ([ErrLockOut]), or stored data is lost ([ErrStrandedData]).
//
// It judges only the two states, and reads no file. A protection that comes to depend
// on a variable of unknown value counts as lost.
func (c *Command) CheckChange(before *Command) []safecfg.Problem {
	if c.ready() != nil || before.ready() != nil {
		return []safecfg.Problem{notMade()}
	}
	if c.flagsReady() != nil || before.flagsReady() != nil || c.program() == "" || c.program() != before.program() {
		return nil
	}
	ch := change{before: before.process(), after: c.process()}
	switch c.program() {
	case release.APIServer:
		ch.checkAuthorization()
		ch.checkAuthentication()
		ch.checkStorage()
	case release.Etcd:
		ch.checkMember()
	default:
		ch.checkOpenPaths()
	}
	ch.checkFrontProxy()
	ch.checkWritableMounts()
	if hazards := ch.after.hazards(); len(hazards) > 0 {
		ch.found.Add(hazards.Since(ch.before.hazards())...)
	}
	return ch.found
}

// A change collects the problems in going from one state to another.
type change struct {
	before, after *process
	found         problem.List
}

// gained reports whether something is true after the change, and was not before.
func (ch *change) gained(holds func(*process) bool) bool { return holds(ch.after) && !holds(ch.before) }

// lost is the reverse of gained.
func (ch *change) lost(holds func(*process) bool) bool { return holds(ch.before) && !holds(ch.after) }

// unset reports whether a flag had a value, and has none now.
func (ch *change) unset(flag string) bool { return ch.before.isSet(flag) && !ch.after.isSet(flag) }

// moved reports whether a flag named a file, and now names another or none.
func (ch *change) moved(flag string) bool {
	return ch.before.isSet(flag) && ch.before.source(flag) != ch.after.source(flag)
}

func (ch *change) refuse(flag string, code safecfg.Code, message, remedy string) {
	ch.found.Add(ch.after.problemAt(flag, code, message, remedy+", or allow "+string(code)+" if that is meant"))
}

// source returns where the file in a flag really is: on the host, in a volume, or
// else in the container. It is empty if the flag is.
func (p *process) source(flag string) string {
	a := p.setting(flag)
	if a.Unknown || a.Value == "" {
		return a.Value
	}
	file := resolve(p.base.WorkingDir, a.Value)
	switch m, rest := p.view.through(file); {
	case m == nil, p.partial && m.HostPath == "":
		return file
	case m.HostPath == "":
		return m.Name + ":" + rest
	default:
		return path.Join(m.HostPath, rest)
	}
}

const (
	allowsEverything = "the API server allows every request that it can authenticate"
	modeRemedy       = "set --authorization-mode=Node,RBAC"
)

func (p *process) hasMode(mode string) bool {
	modes, _ := p.items("authorization-mode")
	return slices.Contains(modes, mode)
}

func (p *process) authorizesEverything() bool {
	if p.program() != release.APIServer || p.isSet("authorization-config") {
		return false
	}
	modes, known := p.items("authorization-mode")
	return !known || len(modes) == 0 || slices.Contains(modes, "AlwaysAllow")
}

func (ch *change) checkAuthorization() {
	const flag = "authorization-mode"
	onlyDenies := func(p *process) bool {
		modes, _ := p.items(flag)
		return len(modes) > 0 && !slices.ContainsFunc(modes, func(mode string) bool { return mode != "AlwaysDeny" && mode != "Node" })
	}
	switch {
	case ch.gained((*process).authorizesEverything):
		ch.refuse(flag, ErrOpenAccess, allowsEverything, modeRemedy)
	case ch.after.authorizesEverything(), ch.after.isSet("authorization-config"):
	case ch.lost(func(p *process) bool { return p.hasMode("RBAC") }), ch.gained(onlyDenies):
		ch.refuse(flag, ErrLockOut, "without the mode RBAC, the administrator's and the controllers' roles no longer count", modeRemedy)
	case ch.lost(func(p *process) bool { return p.hasMode("Node") }):
		ch.refuse(flag, ErrLockOut, "without the mode Node, the kubelets' requests are refused", modeRemedy)
	}
}

func (ch *change) checkAuthentication() {
	if ch.lost(func(p *process) bool { return p.is("anonymous-auth", false) }) && !ch.after.isSet("authentication-config") {
		ch.refuse("anonymous-auth", ErrOpenAccess, "requests without credentials would be let in",
			"keep --anonymous-auth=false, or open only the health paths through --authentication-config")
	}
	if ch.gained((*process).servesInsecurely) {
		ch.refuse("insecure-port", ErrOpenAccess, "the insecure port serves every request, without authentication", "set --insecure-port=0")
	}
	if ch.moved("client-ca-file") {
		ch.refuse("client-ca-file", ErrLockOut, "the API server would no longer trust the file that verifies the administrator and the kubelets",
			"keep the flag and add any new authority to that file")
	}
	if ch.unset("tls-cert-file") {
		ch.refuse("tls-cert-file", ErrLockOut, "the API server would sign a certificate for itself, which no client trusts", "keep the flag")
	}
}

// servesInsecurely reports whether the API server has its insecure port open. Before
// 1.20 that was so unless a flag said otherwise.
func (p *process) servesInsecurely() bool {
	return !p.version.AtLeast(20) && p.setting("insecure-port").Value != "0" && p.setting("port").Value != "0"
}

func (ch *change) checkFrontProxy() {
	const ca, allowed = "requestheader-client-ca-file", "requestheader-allowed-names"
	trustsAnyName := func(p *process) bool {
		names, known := p.items(allowed)
		return p.isSet(ca) && (!known || len(names) == 0)
	}
	switch {
	case ch.gained(trustsAnyName) && (ch.after.program() == release.APIServer || ch.before.isSet(allowed)): // kubeadm names none for the others
		ch.refuse(allowed, ErrOpenAccess, "any certificate from the front proxy's authority could act as any user", "list the proxy's name in --"+allowed)
	case ch.moved(ca) && ch.after.isSet(ca):
		ch.refuse(ca, ErrOpenAccess, "certificates from another authority could act as any user", "keep the flag and add any new authority to that file")
	}
}

// checkOpenPaths judges the paths that the controller manager and the scheduler
// serve to anyone.
func (ch *change) checkOpenPaths() {
	const flag = "authorization-always-allow-paths"
	if ch.gained(func(p *process) bool {
		paths, known := p.items(flag)
		return !known || slices.ContainsFunc(paths, func(path string) bool { return strings.TrimPrefix(path, "/") == "*" })
	}) {
		ch.refuse(flag, ErrOpenAccess, "every path, with the profiler and the log level, would be served to anyone", "list the paths one by one")
	}
}

func (ch *change) checkStorage() {
	if ch.unset("encryption-provider-config") {
		ch.refuse("encryption-provider-config", ErrStrandedData, "what was stored encrypted could no longer be read, and new Secrets would be stored as they are",
			"keep the flag until identity is the first provider and every object has been written again")
	}
	prefix := func(p *process) string {
		if !p.has("etcd-prefix") {
			return "/registry"
		}
		return path.Join("/", p.setting("etcd-prefix").Value)
	}
	if prefix(ch.before) != prefix(ch.after) {
		ch.refuse("etcd-prefix", ErrStrandedData, "the API server would look for its objects under another prefix, and find none", "keep the prefix")
	}
}
