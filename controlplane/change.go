package controlplane

import (
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A change is two states of a program. Its methods say what happened to a flag.
type change struct{ before, after *process }

// gained reports whether something is true after the change, and was not before.
func (ch change) gained(holds func(*process) bool) bool { return holds(ch.after) && !holds(ch.before) }

func (ch change) set(flag string) bool   { return !ch.before.isSet(flag) && ch.after.isSet(flag) }
func (ch change) unset(flag string) bool { return ch.before.isSet(flag) && !ch.after.isSet(flag) }
func (ch change) turnedOn(flag string) bool {
	return !ch.before.is(flag, true) && ch.after.is(flag, true)
}
func (ch change) turnedOff(flag string) bool {
	return ch.before.is(flag, true) && !ch.after.is(flag, true)
}

// moved reports whether a flag named a file, and now names another or none.
func (ch change) moved(flag string) bool {
	return ch.before.isSet(flag) && ch.before.source(flag) != ch.after.source(flag)
}

func (ch change) replaced(flag string) bool { return ch.moved(flag) && ch.after.isSet(flag) }

func (ch change) authorizesEverything(string) bool { return ch.gained((*process).authorizesEverything) }

func (p *process) authorizesEverything() bool {
	if p.program() != release.APIServer || p.isSet("authorization-config") {
		return false
	}
	modes, known := p.items("authorization-mode")
	return !known || len(modes) == 0 || slices.Contains(modes, "AlwaysAllow")
}

func (ch change) losesItem(flag, item string) bool {
	return ch.gained(func(p *process) bool {
		items, _ := p.items(flag)
		return !slices.Contains(items, item)
	})
}

// losesMode reports whether an authorization mode goes, with nothing that stands in for all.
func (ch change) losesMode(flag, mode string) bool {
	return ch.losesItem(flag, mode) && !ch.after.authorizesEverything() && !ch.after.isSet("authorization-config")
}

func (ch change) losesNodes(flag string) bool { return ch.losesMode(flag, "Node") }

func (ch change) losesRoles(flag string) bool {
	return ch.losesMode(flag, "RBAC") || ch.gained(func(p *process) bool { // no mode admits a person
		modes, _ := p.items(flag)
		return len(modes) > 0 && !slices.ContainsFunc(modes, func(mode string) bool { return mode != "AlwaysDeny" && mode != "Node" })
	})
}

func (ch change) deniesWrites(flag string) bool {
	return change{ch.after, ch.before}.losesItem(flag, "AlwaysDeny")
}

func (ch change) admitsAnonymous(flag string) bool {
	return ch.before.is(flag, false) && !ch.after.is(flag, false) && !ch.after.isSet("authentication-config")
}

// servesInsecurely is for the port that was open before 1.20 unless a flag said otherwise.
func (ch change) servesInsecurely(flag string) bool {
	return !ch.after.version.AtLeast(20) && ch.gained(func(p *process) bool { return p.setting(flag).Value != "0" && p.setting("port").Value != "0" })
}

func (ch change) trustsAnyProxy(flag string) bool {
	return ch.gained(func(p *process) bool {
		names, known := p.items(flag)
		return p.isSet("requestheader-client-ca-file") && (!known || len(names) == 0)
	})
}

// losesProxyNames is for the programs to which kubeadm gives the proxy's authority but no names.
func (ch change) losesProxyNames(flag string) bool {
	return ch.before.isSet(flag) && ch.trustsAnyProxy(flag)
}

func (ch change) allowsEveryPath(flag string) bool {
	return ch.gained(func(p *process) bool {
		paths, known := p.items(flag)
		return !known || slices.Contains(paths, "*") || slices.Contains(paths, "/*")
	})
}

func (ch change) movesObjects(flag string) bool {
	prefix := func(p *process) string {
		if !p.flags.Has(flag) {
			return "/registry"
		}
		return path.Join("/", p.setting(flag).Value)
	}
	return prefix(ch.before) != prefix(ch.after)
}

// movesData is for an etcd whose data may have outlived its container.
func (ch change) movesData(flag string) bool {
	p, dir := ch.before, ch.before.setting("data-dir")
	return p.isSet("data-dir") && (p.find(dir.Value).Mount != Mount{} || p.partial || dir.Unknown) && p.source(flag) != ch.after.source(flag)
}

func (ch change) listensInClear(flag string) bool {
	return ch.gained(func(p *process) bool {
		if !p.isSet(flag) {
			return flag != "listen-client-http-urls" // the others have an http URL by default
		}
		return slices.ContainsFunc(strings.Split(p.setting(flag).Value, ","), func(url string) bool {
			scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(url)), "://")
			return scheme != "https" && scheme != "unixs" && scheme != "unix"
		})
	})
}
