package kubeconfig

import (
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/pki"
)

// A profile is what the choice of a context's user needs to know about a user.
type profile struct {
	entry
	identity string
	chain    []*x509.Certificate // the client certificate first, if one could be read
}

// profile describes the user with this name. If there is none, it has only an identity.
func (f *File) profile(name string) *profile { return newProfile(f.get(ref{userKind, name}), name) }

func newProfile(user entry, name string) *profile {
	p := &profile{entry: user, identity: name, chain: user.certificates("client-certificate")}
	if len(p.chain) > 0 && p.chain[0].Subject.CommonName != "" {
		p.identity = p.chain[0].Subject.CommonName
	} else if i := strings.LastIndexByte(name, '/'); i > 0 { // OpenShift adds /host:port
		p.identity = name[:i]
	}
	return p
}

func (p *profile) expired() bool { return len(p.chain) > 0 && time.Now().After(p.chain[0].NotAfter) }

// A userGroup is the users of an identity, those whose certificate names an issuer's
// key, or both. The zero group is every user.
type userGroup struct {
	identity string
	byIssuer bool
	issuer   string // a key's identifier; empty for certificates that give none
}

func groupUser(user entry) (*profile, []userGroup) {
	p := newProfile(user, user.name())
	groups := []userGroup{{}, {identity: p.identity}}
	for _, c := range p.chain {
		issuer := string(c.AuthorityKeyId)
		groups = append(groups, userGroup{"", true, issuer}, userGroup{p.identity, true, issuer})
	}
	return p, groups
}

// A choice is one search for a context's user, by the rule of [File.SetContext].
type choice struct {
	*File
	old, cluster entry
	identity     string // the one that the caller gave, or later the old user's
	quick        bool   // one of many that may fail, so failing must not cost a pass over all users
}

func (c *choice) candidates() []string {
	if previous := c.old.refersTo(userKind); previous.name != "" {
		if c.keeps(previous) {
			return []string{previous.name}
		}
		if c.identity == "" {
			c.identity = c.profile(previous.name).identity
		}
	}
	for _, tier := range []func() []string{c.pairedUsers, c.signedUsers, c.onlyUser} {
		if names := tier(); len(names) > 0 {
			return names
		}
	}
	return nil
}

func (c *choice) keeps(user ref) bool {
	return c.has(user) &&
		(c.old.text("cluster") == c.cluster.name() || c.pairs(c.sameClusters(c.cluster), user)) &&
		(c.identity == "" || c.profile(user.name).identity == c.identity)
}

// among returns the names of the users that are fit for the context and pass test.
func (c *choice) among(users map[*profile]int, test func(*profile) bool) []string {
	var names []string
	for p := range users {
		if p.name() != "" && (c.identity == "" || p.identity == c.identity) && !c.hidden(p.entry) && !p.anonymous() && !p.expired() && test(p) {
			names = append(names, p.name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names) // a duplicated name is refused later, with its lines
}

func (c *choice) withIdentity() map[*profile]int {
	return c.profiles.get(userGroup{identity: c.identity})
}

func (c *choice) pairedUsers() []string {
	if c.old.item != nil && len(c.sources) == 1 && c.count(contextKind) == 1 {
		return nil // no other context is there to pair a user
	}
	// Going by identity means parsing every certificate once, which pays only where
	// a cluster has many users.
	const few = 16
	same := c.sameClusters(c.cluster)
	if n := max(len(same), len(c.pairings.get(c.cluster.ref()))); n > few && len(c.withIdentity()) < n {
		return c.among(c.withIdentity(), func(p *profile) bool { return c.pairs(same, p.ref()) })
	}
	users := map[*profile]int{}
	for cluster := range same {
		for p := range c.pairings.get(cluster.ref()) {
			if !c.hidden(cluster) && c.asWritten(p) {
				users[c.profile(p.user.name)]++
			}
		}
	}
	return c.among(users, func(*profile) bool { return true })
}

func (c *choice) signedUsers() []string {
	authorities := c.cluster.certificates("certificate-authority")
	if len(authorities) == 0 {
		return nil
	}
	signed := func(p *profile) bool { return !p.replayable() && pki.SignedBy(p.chain, authorities) }

	// Signatures are slow to check, so try first the certificates that name this
	// CA's key or none. A CA that was issued again may go by another identifier.
	likely := map[*profile]int{}
	maps.Copy(likely, c.profiles.get(userGroup{c.identity, true, ""}))
	for _, ca := range authorities {
		maps.Copy(likely, c.profiles.get(userGroup{c.identity, true, string(ca.SubjectKeyId)}))
	}
	if names := c.among(likely, signed); len(names) > 0 || c.quick {
		return names
	}
	return c.among(c.withIdentity(), signed)
}

func (c *choice) onlyUser() []string {
	if c.count(clusterKind) != 1 || c.count(userKind) != 1 {
		return nil
	}
	return c.among(c.withIdentity(), func(p *profile) bool {
		// A common name says who someone is only to those who trust its issuer.
		authorities := c.cluster.certificates("certificate-authority")
		otherIssuer := c.identity != "" && len(p.chain) > 0 && len(authorities) > 0 && !pki.SignedBy(p.chain, authorities)
		return !otherIssuer && !c.used(p.ref())
	})
}

// whyNone says that no user fits, and what is wrong with the nearest.
func (c *choice) whyNone() string {
	const most = 4
	cause := fmt.Sprintf("no user is known to belong to %s", c.cluster.ref())
	if c.identity != "" {
		cause += fmt.Sprintf(" as %q", c.identity)
	}
	cause += " (" + c.listNames(userKind)
	near := slices.SortedFunc(maps.Keys(c.withIdentity()), func(a, b *profile) int { return strings.Compare(a.name(), b.name()) })
	near = slices.DeleteFunc(near, func(p *profile) bool { return c.hidden(p.entry) })
	for _, p := range near[:min(len(near), most)] {
		why := "has a certificate that is not from this cluster's CA"
		switch {
		case p.anonymous():
			why = "has no credentials"
		case p.expired():
			why = "has expired"
		case p.replayable():
			why = "has a token, password or plugin that no context uses with this cluster"
		case len(p.chain) == 0:
			why = "has a certificate that cannot be read"
		}
		cause += fmt.Sprintf("; %q %s", p.name(), why)
	}
	return cause + ")"
}
