package kubeconfig_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/kubeconfig"
)

// A model makes each edit on clientcmd's own types, in the slow and obvious way.
type model struct {
	*api.Config
	*rand.Rand
	cas     []*keyPair
	clients []*keyPair
}

// An edit is a call on a File, and whether the model took it.
type edit struct {
	what     string
	call     func(*kubeconfig.File) error
	accepted bool
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (m *model) name() string { return pick(m.Rand, "ann/a", "ann/b", "N", "0,20", "x: #y") }

func (m *model) nameOrNone() string { return pick(m.Rand, m.name(), "") }

func (m *model) setCluster() edit {
	name := m.name()
	c := kubeconfig.Cluster{Server: pick(m.Rand, "", "https://a", "https://a", "https://[::1]:6443"), CA: pick(m.Rand, nil, m.cas[0].cert, m.cas[1].cert)}
	now := cmp.Or(m.Clusters[name], api.NewCluster())
	if now.Server = cmp.Or(c.Server, now.Server); c.CA != nil {
		now.CertificateAuthorityData = c.CA
	}
	if now.Server != "" {
		m.Clusters[name] = now
	}
	return edit{fmt.Sprint("SetCluster ", name, c), func(f *kubeconfig.File) error { return f.SetCluster(name, c) }, now.Server != ""}
}

func (m *model) setUser() edit {
	name, u := m.name(), kubeconfig.User{}
	now := m.AuthInfos[name]
	switch m.IntN(5) {
	case 0, 1:
		u.Token = pick(m.Rand, "1e3", "%t", "'", "null")
		now = &api.AuthInfo{Token: u.Token}
	case 2, 3:
		k := pick(m.Rand, m.clients...)
		u.Certificate, u.Key = k.cert, k.key
		now = &api.AuthInfo{ClientCertificateData: k.cert, ClientKeyData: k.key}
	}
	if now != nil {
		m.AuthInfos[name] = now
	}
	return edit{fmt.Sprint("SetUser ", name, u), func(f *kubeconfig.File) error { return f.SetUser(name, u) }, now != nil}
}

func (m *model) setContext() edit {
	name := m.name()
	c := kubeconfig.Context{
		Cluster: m.nameOrNone(), User: pick(m.Rand, m.nameOrNone(), ""),
		Namespace: pick(m.Rand, "", "0", "on"), Identity: pick(m.Rand, "", "", "ann", "N"),
	}
	e := edit{what: fmt.Sprintf("SetContext %s %+v", name, c), call: func(f *kubeconfig.File) error { return f.SetContext(name, c) }}
	old := cmp.Or(m.Contexts[name], api.NewContext())
	cluster := cmp.Or(c.Cluster, old.Cluster)
	if m.Clusters[cluster] == nil {
		return e
	}
	users := []string{c.User}
	if c.User == "" {
		users = m.candidates(m.Clusters[cluster], old.AuthInfo, c.Identity)
	}
	if e.accepted = len(users) == 1 && m.AuthInfos[users[0]] != nil && m.is(users[0], c.Identity); e.accepted {
		m.Contexts[name] = &api.Context{Cluster: cluster, AuthInfo: users[0], Namespace: cmp.Or(c.Namespace, old.Namespace)}
	}
	return e
}

func (m *model) certificate(user string) *keyPair {
	for _, k := range m.clients {
		if bytes.Equal(k.cert, m.AuthInfos[user].ClientCertificateData) {
			return k
		}
	}
	return nil
}

func (m *model) identity(user string) string {
	if k := m.certificate(user); k != nil {
		return k.parsed.Subject.CommonName
	}
	name, _, _ := strings.Cut(user, "/")
	return name
}

func (m *model) is(user, identity string) bool { return identity == "" || m.identity(user) == identity }

func (m *model) anyContext(test func(*api.Context) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.Contexts)), test)
}

func (m *model) usesUser(name string) bool {
	return m.anyContext(func(c *api.Context) bool { return c.AuthInfo == name })
}

func (m *model) usesCluster(name string) bool {
	return m.anyContext(func(c *api.Context) bool { return c.Cluster == name })
}

func (m *model) candidates(cluster *api.Cluster, old, identity string) []string {
	paired := func(user string) bool {
		return m.anyContext(func(c *api.Context) bool {
			other := m.Clusters[c.Cluster]
			return c.AuthInfo == user && other.Server == cluster.Server && bytes.Equal(other.CertificateAuthorityData, cluster.CertificateAuthorityData)
		})
	}
	signed := func(user string) bool {
		return m.certificate(user) != nil && slices.ContainsFunc(m.cas, func(ca *keyPair) bool {
			return bytes.Equal(ca.cert, cluster.CertificateAuthorityData) && m.certificate(user).parsed.CheckSignatureFrom(ca.parsed) == nil
		})
	}
	if old != "" && paired(old) && m.is(old, identity) {
		return []string{old}
	}
	if old != "" {
		identity = cmp.Or(identity, m.identity(old))
	}
	for _, tier := range []func(string) bool{
		paired,
		func(user string) bool { return m.AuthInfos[user].Token == "" && signed(user) },
		func(user string) bool {
			stranger := identity != "" && m.certificate(user) != nil && cluster.CertificateAuthorityData != nil && !signed(user)
			return len(m.Clusters) == 1 && len(m.AuthInfos) == 1 && !m.usesUser(user) && !stranger
		},
	} {
		var names []string
		for name, u := range m.AuthInfos {
			if (u.Token != "" || u.ClientCertificateData != nil) && m.is(name, identity) && tier(name) {
				names = append(names, name)
			}
		}
		if names != nil {
			return names
		}
	}
	return nil
}

// move renames an entry and the references to it, and reports whether it could.
func move[T any](entries map[string]*T, from, to string, references []*string) bool {
	e := entries[from]
	if e == nil || from != to && entries[to] != nil {
		return false
	}
	delete(entries, from)
	entries[to] = e
	for _, r := range references {
		if *r == from {
			*r = to
		}
	}
	return true
}

func (m *model) rename() edit {
	from, to := m.name(), m.name()
	var clusters, users []*string
	for _, c := range m.Contexts {
		clusters, users = append(clusters, &c.Cluster), append(users, &c.AuthInfo)
	}
	switch what := from + " to " + to; m.IntN(3) {
	case 0:
		return edit{"RenameCluster " + what, func(f *kubeconfig.File) error { return f.RenameCluster(from, to) }, move(m.Clusters, from, to, clusters)}
	case 1:
		return edit{"RenameUser " + what, func(f *kubeconfig.File) error { return f.RenameUser(from, to) }, move(m.AuthInfos, from, to, users)}
	default:
		return edit{"RenameContext " + what, func(f *kubeconfig.File) error { return f.RenameContext(from, to) },
			move(m.Contexts, from, to, []*string{&m.CurrentContext})}
	}
}

func (m *model) deleteContext(name string) {
	delete(m.Contexts, name)
	if m.CurrentContext == name {
		m.CurrentContext = ""
	}
}

func (m *model) next() edit {
	return pick(m.Rand, m.setCluster, m.setUser, m.setContext, m.setContext, m.setContext, m.setContext, m.rename, m.delete, m.use)()
}

func (m *model) delete() edit {
	name := m.name()
	drop := func(cluster, user string) {
		maps.DeleteFunc(m.Clusters, func(name string, _ *api.Cluster) bool { return name == cluster && !m.usesCluster(name) })
		maps.DeleteFunc(m.AuthInfos, func(name string, _ *api.AuthInfo) bool { return name == user && !m.usesUser(name) })
	}
	switch m.IntN(5) {
	case 4:
		for context, c := range m.Contexts {
			if c.Cluster == name {
				m.deleteContext(context)
				drop("", c.AuthInfo)
			}
		}
		drop(name, "")
		return edit{"PruneCluster " + name, func(f *kubeconfig.File) error { return f.PruneCluster(name) }, true}
	case 0:
		drop(name, "")
		return edit{"DeleteCluster " + name, func(f *kubeconfig.File) error { return f.DeleteCluster(name) }, m.Clusters[name] == nil}
	case 1:
		drop("", name)
		return edit{"DeleteUser " + name, func(f *kubeconfig.File) error { return f.DeleteUser(name) }, m.AuthInfos[name] == nil}
	}
	old := m.Contexts[name]
	m.deleteContext(name)
	if old != nil && m.IntN(2) == 0 {
		drop(old.Cluster, old.AuthInfo)
		return edit{"PruneContext " + name, func(f *kubeconfig.File) error { return f.PruneContext(name) }, true}
	}
	return edit{"DeleteContext " + name, func(f *kubeconfig.File) error { return f.DeleteContext(name) }, true}
}

func (m *model) use() edit {
	name := m.name()
	if m.Contexts[name] != nil {
		m.CurrentContext = name
	}
	return edit{"Use " + name, func(f *kubeconfig.File) error { return f.Use(name) }, m.Contexts[name] != nil}
}

func TestRandomEditsAgreeWithClientcmd(t *testing.T) {
	cas := []*keyPair{newCA(), newCA()}
	clients := []*keyPair{cas[0].issue("ann"), cas[0].issue("N"), cas[1].issue("ann")}
	for seed := range uint64(80) {
		m := &model{api.NewConfig(), rand.New(rand.NewPCG(seed, 0)), cas, clients}
		f := parse(pick(m.Rand, "", "{}", "# mine\r\nkind: Config\r\nusers: []\r\nclusters: null\r\n", "{\n  \"kind\": \"Config\"\n}\n"))
		var history []string
		for step := range 80 {
			e := m.next()
			history = append(history, e.what)
			if err := e.call(f); (err == nil) != e.accepted {
				t.Fatalf("seed %d: got %v, but the model's verdict is %t, after\n%s", seed, err, e.accepted, strings.Join(history, "\n"))
			}
			if step%20 != 19 {
				continue
			}
			config := loaded(t, f)
			if diff := gocmp.Diff(m.Config, config, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("seed %d: -model +file:\n%s\nafter\n%s", seed, diff, strings.Join(history, "\n"))
			}
			if !api.IsConfigEmpty(config) {
				ok(t, clientcmd.Validate(*config))
			}
			if m.IntN(2) == 0 { // go on with parsed text, not only added nodes
				f = parse(written(t, f))
			}
		}
	}
}
