package manifest

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// guardedFlags returns the flags through which an edit could change a program's identity.
func guardedFlags(p Program) []string {
	if p == "" || p == Etcd {
		return podyaml.IdentityFlags(p)
	}
	return append(podyaml.IdentityFlags(p), "bind-address")
}

// refuseIdentity refuses a change to what, or notes it if the caller has allowed it.
func (p *pod) refuseIdentity(at *yamledit.Node, what string) error {
	refusal := at.Problem(ErrIdentity, what+" is part of the node's identity, which no ordinary edit may change",
		"use SetIdentity or safecfg manifest set-identity, which move every place together")
	if !p.owner.file.Allows(ErrIdentity) {
		return refusal
	}
	p.owner.notes.Warn(refusal)
	return nil
}

// guardIdentity refuses a difference that would change a static pod's identity.
func (p *pod) guardIdentity(d controlplane.Difference, before flagValues) error {
	if p.moving || !p.isStatic() {
		return nil
	}
	var errs []error
	flags := guardedFlags(p.program)
	for _, name := range flags {
		if before.changed(name) && !p.keepsIdentity(name, before) {
			errs = append(errs, p.refuseIdentity(p.wordOf(name), "--"+name))
		}
	}
	if len(d.Env) > 0 {
		guarded := p.variablesOf(flags)
		for _, v := range d.Env {
			if guarded[v.Name] || slices.ContainsFunc(flags, func(flag string) bool { return p.variable(flag) == v.Name }) {
				errs = append(errs, p.refuseIdentity(cmp.Or(p.env().Last(v.Name), p.container), "the variable "+v.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// keepsIdentity reports whether the program is known to be who it was, and to be reached
// where it was, though one of the guarded flags has changed.
func (p *pod) keepsIdentity(flag string, before flagValues) bool {
	switch flag {
	case "secure-port": // as when a flag goes that gave the default
		return p.identity().Port != 0 && p.identity().Port == before.identity().Port
	case "bind-address":
		return p.mayBind(before)
	case "advertise-client-urls":
		own, old := before.advertised(flag), before.endpoints(flag)
		misleads := func(e endpoint) bool { return e.scheme != own.scheme && !slices.Contains(old, e) } // clients may pick any
		return p.advertised(flag) == own && !slices.ContainsFunc(p.endpoints(flag), misleads)
	case "listen-client-urls", "listen-peer-urls":
		return p.mayListen(flag, before)
	}
	return false
}

// mayListen reports whether etcd can listen at the URLs that a flag now has on any node
// where it could at the old ones, and then still answers all who reached it.
func (p *pod) mayListen(flag string, before flagValues) bool {
	now, old, own := p.endpoints(flag), before.endpoints(flag), p.identity().Address
	answers := func(was endpoint, address netip.Addr) bool {
		return slices.ContainsFunc(now, func(e endpoint) bool {
			return e.scheme == was.scheme && e.port == was.port && (e.address.IsUnspecified() || e.address.IsValid() && e.address == address)
		})
	}
	isLost := func(e endpoint) bool {
		if e.address.IsUnspecified() { // the other nodes use own, and the API server loopback
			return !answers(e, own) || flag == "listen-client-urls" && !answers(e, parseAddr("127.0.0.1")) && !answers(e, parseAddr("::1"))
		}
		return !slices.Contains(now, e) && !answers(e, e.address)
	}
	mayBeForeign := func(e endpoint) bool {
		return !slices.Contains(old, e) && !e.isLocal() && (!e.address.IsValid() || isSpecific(e.address) && e.address != own)
	}
	return len(old) > 0 && !slices.ContainsFunc(old, isLost) && !slices.ContainsFunc(now, mayBeForeign)
}

// mayBind reports whether the program keeps its identity, and can be reached, at the
// address that it now binds.
func (p *pod) mayBind(before flagValues) bool {
	bound := func(v flagValues) netip.Addr { return parseAddr(cmp.Or(v.value("bind-address"), "::")) }
	suitsEveryNode := func(address netip.Addr) bool { return address.IsUnspecified() || address.IsLoopback() }
	switch now := bound(p.flagValues); {
	case p.program != APIServer:
		return suitsEveryNode(now) && suitsEveryNode(bound(before))
	case now.IsUnspecified():
		return before.advertises() || !before.bindsOne() // or else it advertised the one that it bound
	default:
		return now.IsValid() && now == before.identity().Address
	}
}

// variable returns the variable that the program reads in the place of a flag, or "".
func (p *pod) variable(flag string) string { return release.Program(p.program).Variable(flag) }

// variablesOf returns the variables that flags get their values from, directly or
// through others.
func (p *pod) variablesOf(flags []string) map[string]bool {
	var pending []string
	env, seen := p.env(), map[string]bool{}
	for _, name := range flags {
		pending = append(pending, p.raw(name)...)
		if variable := p.variable(name); variable != "" && env.Last(variable) != nil {
			pending = append(pending, "$("+variable+")")
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, name := range reference.Names(pending[0]) {
			if seen[name] {
				continue
			}
			seen[name] = true
			for _, variable := range env.Named(name) {
				pending = append(pending, variable.Get("value").Text())
			}
		}
	}
	return seen
}
