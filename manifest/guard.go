package manifest

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// identityFlags returns the flags that hold the program's identity.
func (v flagValues) identityFlags() []string {
	flags := podyaml.IdentityFlags(v.command.Program())
	if v.command.Program() == APIServer && !v.advertises() {
		return append(flags, "bind-address") // which is then advertised
	}
	return flags
}

// refuseIdentity refuses a change to what, or notes it if the caller has allowed it.
func (p *pod) refuseIdentity(at *yamledit.Node, what string) error {
	refusal := at.Problem(ErrIdentity, what+" is part of the node's identity, which no ordinary edit may change",
		"use SetIdentity or safecfg manifest set-identity, which move every place together")
	if !p.Allows(ErrIdentity) {
		return refusal
	}
	p.owner.notes.Warn(refusal)
	return nil
}

// guardIdentity refuses a difference that would change a static pod's identity.
func (p *pod) guardIdentity(d controlplane.Difference, before flagValues) error {
	if p.moving || p.program == "" || !p.isStatic() {
		return nil
	}
	flags := podyaml.IdentityFlags(p.program)
	if changes(d, "bind-address") && !p.mayBind(before) {
		flags = append(flags, "bind-address")
	}
	var errs []error
	for _, name := range flags {
		if changes(d, name) && (name != "secure-port" || !p.keepsPort(before)) {
			errs = append(errs, p.refuseIdentity(p.wordOf(name), "--"+name))
		}
	}
	if len(d.Env) > 0 {
		flags = append(flags, "bind-address")
		guarded := p.variablesOf(flags)
		for _, v := range d.Env {
			if guarded[v.Name] || slices.ContainsFunc(flags, func(flag string) bool { return p.variable(flag) == v.Name }) {
				errs = append(errs, p.refuseIdentity(cmp.Or(p.env().Last(v.Name), p.container), "the variable "+v.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// keepsPort reports whether the program is known to listen on the port that it had, as
// when a flag goes that gave the default.
func (p *pod) keepsPort(before flagValues) bool {
	port := p.flagValues.identity().Port
	return port != 0 && port == before.identity().Port && !strings.Contains(strings.Join(p.raw("secure-port"), ""), "$(")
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
		return before.advertises() || !before.identity().Address.IsValid()
	default:
		return now.IsValid() && now == before.identity().Address
	}
}

// wordOf returns the last word that names a flag, or else the container.
func (p *pod) wordOf(flag string) *yamledit.Node {
	for _, word := range slices.Backward(p.words) {
		name, _, _ := strings.Cut(word.Text(), "=")
		if strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-") == flag && name != flag && word.InFile() {
			return word
		}
	}
	return p.container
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
