package controlplane

import (
	"slices"
	"strings"
)

// checkMember judges a change to etcd. Its clients and its peers each have a set of
// flags, told apart by a prefix.
func (ch *change) checkMember() {
	if ch.after.isSet("config-file") { // with which etcd ignores every flag
		if !ch.before.isSet("config-file") {
			ch.refuse("config-file", ErrOpenAccess, "with a config file etcd ignores the flags that protect and locate its data", "set the flags themselves")
		}
		return
	}
	ch.checkListeners("", "clients", "listen-client-urls", "listen-client-http-urls")
	ch.checkListeners("peer-", "peers", "listen-peer-urls")
	for _, flag := range [...]string{"client-cert-allowed-hostname", "client-crl-file", "peer-cert-allowed-cn", "peer-cert-allowed-hostname", "peer-crl-file"} {
		if ch.unset(flag) {
			ch.refuse(flag, ErrOpenAccess, "etcd would take certificates that it refuses now", "keep the flag")
		}
	}
	for _, flag := range [...]string{"peer-skip-client-san-verification", "experimental-peer-skip-client-san-verification"} {
		if ch.gained(func(p *process) bool { return p.is(flag, true) }) {
			ch.refuse(flag, ErrOpenAccess, "etcd would take a peer's certificate from any address", "put the peer's address in its certificate")
		}
	}
	for _, flag := range [...]string{"data-dir", "wal-dir"} {
		if ch.before.keepsData() && ch.before.source(flag) != ch.after.source(flag) {
			ch.refuse(flag, ErrStrandedData, "etcd would look for its data in another directory, and start empty if it is not there",
				"keep the directory until etcd is stopped and its data is moved")
		}
	}
	if ch.gained(func(p *process) bool { return p.is("force-new-cluster", true) }) {
		ch.refuse("force-new-cluster", ErrStrandedData, "at every start etcd would drop the other members, and what only they hold", "leave the flag out")
	}
}

// keepsData reports whether etcd's data may outlive its container.
func (p *process) keepsData() bool {
	dir := p.setting("data-dir")
	m, _ := p.view.through(resolve(p.base.WorkingDir, dir.Value))
	return p.isSet("data-dir") && (m != nil || p.partial || dir.Unknown)
}

func (ch *change) checkListeners(prefix, who string, listeners ...string) {
	auth, ca := prefix+"client-cert-auth", prefix+"trusted-ca-file"
	if ch.lost(func(p *process) bool { return p.is(auth, true) }) {
		ch.refuse(auth, ErrOpenAccess, "etcd would no longer insist on a certificate from its "+who, "keep --"+auth+"=true")
	}
	if ch.moved(ca) {
		ch.refuse(ca, ErrOpenAccess, "etcd would trust other authorities for its "+who+", and not the one that it trusts now",
			"keep the flag and add any new authority to that file")
	}
	secure := !slices.ContainsFunc(listeners, ch.before.listensInClear)
	for _, flag := range listeners {
		if secure && ch.after.listensInClear(flag) {
			ch.refuse(flag, ErrOpenAccess, "etcd would serve "+who+" over http, which asks for no certificate", "use https in every URL")
		}
	}
}

// listensInClear reports whether a flag makes etcd listen without TLS. Two do so
// when they are absent.
func (p *process) listensInClear(flag string) bool {
	if !p.isSet(flag) {
		return flag != "listen-client-http-urls"
	}
	return slices.ContainsFunc(strings.Split(p.setting(flag).Value, ","), func(url string) bool {
		scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(url)), "://")
		return scheme != "https" && scheme != "unixs" && scheme != "unix"
	})
}
