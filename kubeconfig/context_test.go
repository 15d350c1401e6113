package kubeconfig_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestSetContextFindsTheUser(t *testing.T) {
	const (
		identity   = "system:openshift-master"
		masterUser = identity + "/master-1:443"
		lbUser     = identity + "/lb-1:443"
		name       = "default/master-1:443/" + identity
		url        = "https://master.1:443"
	)
	var (
		ca, otherCA  = newCA(), newCA()
		intermediate = sign(ca, x509.Certificate{Subject: pkix.Name{CommonName: "signer"}, IsCA: true, BasicConstraintsValid: true})
		chained      = intermediate.issue(identity)
		cert         = ca.issue(identity).fields()
		master, lb   = cluster("master", url, ca), cluster("lb", "https://lb.1:443", ca)
		dangling     = pair(name, "master", lbUser)
		onMaster     = kubeconfig.Context{Cluster: "master"}
		as           = func(identity string) kubeconfig.Context {
			return kubeconfig.Context{Cluster: "master", Identity: identity}
		}
	)
	chained.cert = append(chained.cert, intermediate.cert...)
	tests := []struct {
		rule     string
		file     []line
		set      kubeconfig.Context
		want     string
		code     safecfg.Code
		mentions []string
	}{
		{rule: "an absent context gets the paired user",
			file: []line{master, lb, user(masterUser, "token: t"), pair("other", "master", masterUser)}, set: onMaster, want: masterUser},
		{rule: "a dangling context gets the paired user",
			file: []line{master, user(masterUser, "token: t"), pair("other", "master", masterUser), dangling}, want: masterUser},
		{rule: "a computed name is refused",
			file: []line{master, user(masterUser, cert)}, set: kubeconfig.Context{Cluster: "master", User: lbUser},
			code: safecfg.ErrNotFound, mentions: []string{lbUser, masterUser}},
		{rule: "the master's user beats the load balancer's",
			file: []line{master, lb, user(lbUser, cert), user(masterUser, cert), pair("a", "lb", lbUser), pair("b", "master", masterUser)},
			set:  as(identity), want: masterUser},
		{rule: "a certificate of the same CA serves",
			file: []line{master, lb, user(lbUser, cert), pair("a", "lb", lbUser)}, set: onMaster, want: lbUser},
		{rule: "so does one through an intermediate",
			file: []line{master, lb, user(lbUser, chained.fields())}, set: onMaster, want: lbUser},
		{rule: "a shared CA does not speak for a token",
			file: []line{master, lb, user(lbUser, "token: t"), pair("a", "lb", lbUser)}, set: onMaster,
			code: kubeconfig.ErrNoUser, mentions: []string{lbUser, "token"}},
		{rule: "nor for a token beside a certificate",
			file: []line{master, lb, user(lbUser, cert+", token: t"), pair("a", "lb", lbUser)}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "nor for a plugin",
			file: []line{master, lb, user(lbUser, "exec: {command: x}"), pair("a", "lb", lbUser)}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "two paired users are ambiguous",
			file: []line{master, user("ann", "token: a"), user("bob", "token: b"), pair("a", "master", "ann"), pair("b", "master", "bob")},
			set:  onMaster, code: kubeconfig.ErrAmbiguous, mentions: []string{`"ann", "bob"`}},
		{rule: "an identity decides between them",
			file: []line{master, user("ann", "token: a"), user("bob", "token: b"), pair("a", "master", "ann"), pair(name, "master", "bob")},
			set:  as("ann"), want: "ann"},
		{rule: "the certificate outranks the name",
			file: []line{master, user("bob", ca.issue("admin").fields()), pair("a", "master", "bob")}, set: as("bob"), code: kubeconfig.ErrNoUser},
		{rule: "also for a user given by name",
			file: []line{master, user("bob", ca.issue("admin").fields())}, set: kubeconfig.Context{Cluster: "master", User: "bob", Identity: "bob"},
			code: kubeconfig.ErrNoUser, mentions: []string{`is "admin", not "bob"`}},
		{rule: "the same name from another CA is refused",
			file: []line{master, lb, user(lbUser, otherCA.issue(identity).fields())}, set: as(identity), code: kubeconfig.ErrNoUser},
		{rule: "even as the only user",
			file: []line{master, user(masterUser, otherCA.issue(identity).fields()), dangling}, code: kubeconfig.ErrNoUser, mentions: []string{"CA"}},
		{rule: "a token does not follow its context to another cluster",
			file: []line{master, lb, user("u", "token: t"), pair(name, "lb", "u")}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "nor from a cluster that is gone",
			file: []line{master, user("u", "token: t"), pair(name, "lb", "u")}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "unless the caller names it",
			file: []line{master, lb, user("u", "token: t"), pair(name, "lb", "u")}, set: kubeconfig.Context{Cluster: "master", User: "u"}, want: "u"},
		{rule: "a moved context gets the same identity there",
			file: []line{master, lb, user(lbUser, "token: l"), user(masterUser, "token: m"), user("ann", "token: a"),
				pair(name, "lb", lbUser), pair("m", "master", masterUser), pair("a", "master", "ann")}, set: onMaster, want: masterUser},
		{rule: "the same URL and CA are the same cluster",
			file: []line{master, cluster("twin", "https://MASTER.1/", &keyPair{cert: []byte(strings.ReplaceAll(string(ca.cert), "\n", "\r\n"))}),
				user("u", "token: t"), pair("a", "twin", "u")}, set: onMaster, want: "u"},
		{rule: "another path is another cluster",
			file: []line{master, cluster("twin", url+"/k8s/c-2", ca), user("u", "token: t"), pair("a", "twin", "u")}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "another CA is another cluster",
			file: []line{master, cluster("twin", url, otherCA), user("u", "token: t"), pair("a", "twin", "u")}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "a dangling user is never escalated",
			file: []line{master, user("admin", ca.issue("admin").fields()), pair("a", "master", "admin"), pair(name, "master", "dev")},
			code: kubeconfig.ErrNoUser, mentions: []string{`as "dev"`, `"admin"`}},
		{rule: "empty and expired users are passed over",
			file: []line{master, user("empty", ""), user("old", ca.issueExpired("old").fields()), user("u", cert),
				pair("a", "master", "empty"), pair("b", "master", "old")}, set: onMaster, want: "u"},
		{rule: "the error says that the user has expired",
			file: []line{master, user(masterUser, ca.issueExpired(identity).fields()), dangling}, code: kubeconfig.ErrNoUser, mentions: []string{"expired"}},
		{rule: "a context keeps a user that has expired",
			file: []line{master, user("old", ca.issueExpired("u").fields()), user("u", cert), pair(name, "master", "old")}, want: "old"},
		{rule: "the only user of the only cluster serves",
			file: []line{master, user("u", "token: t")}, set: onMaster, want: "u"},
		{rule: "also with a client CA of its own",
			file: []line{master, user("u", otherCA.issue("admin").fields())}, set: onMaster, want: "u"},
		{rule: "but not beside a second cluster",
			file: []line{master, lb, user("u", "token: t")}, set: onMaster, code: kubeconfig.ErrNoUser},
		{rule: "a duplicated user is refused",
			file: []line{master, user("u", "token: a"), user("u", "token: b"), pair("a", "master", "u")}, set: onMaster, code: kubeconfig.ErrDuplicateName},
		{rule: "the cluster must exist",
			file: []line{lb, user("u", "token: t")}, set: onMaster, code: safecfg.ErrNotFound, mentions: []string{`"lb"`}},
		{rule: "a new context needs a cluster",
			file: []line{master, user("u", "token: t")}, code: safecfg.ErrInvalidValue, mentions: []string{`"master"`}},
		{rule: "the namespace must be a DNS label",
			file: []line{master, user("u", "token: t")}, set: kubeconfig.Context{Cluster: "master", Namespace: "Not_one"}, code: safecfg.ErrInvalidValue},
	}
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			for range 2 { // the order of entries must not matter
				f := build(test.file...)
				if err := f.SetContext(name, test.set); test.code != "" {
					fails(t, err, test.code, test.mentions...)
					unchanged(t, f)
				} else {
					ok(t, err)
					equal(t, loaded(t, f).Contexts[name].AuthInfo, test.want)
				}
				slices.Reverse(test.file)
			}
		})
	}
}

func TestSetContextReadsCertificatesBesideTheFile(t *testing.T) {
	ca, dir := newCA(), t.TempDir()
	admin := ca.issue("admin")
	save(t, dir, "pki/ca.crt", string(ca.cert))
	save(t, dir, "pki/admin.pem", string(admin.cert)+string(admin.key))
	data := text(
		clusterWith("a", "server: https://a, certificate-authority: pki/ca.crt"), cluster("twin", "https://a", ca),
		user("root", "client-certificate: pki/admin.pem, client-key: pki/admin.pem"), user("ci", "token: t"), pair("ci", "twin", "ci"),
	)
	f := must(kubeconfig.Load(save(t, dir, "config", data)))
	ok(t, f.SetContext("x", kubeconfig.Context{Cluster: "a"}), f.SetContext("y", kubeconfig.Context{Cluster: "a", Identity: "admin"}))
	config := loaded(t, f)
	equal(t, []string{config.Contexts["x"].AuthInfo, config.Contexts["y"].AuthInfo}, []string{"ci", "root"})

	t.Chdir(dir) // which must not count
	fails(t, parse(data).SetContext("y", kubeconfig.Context{Cluster: "a", Identity: "admin"}), kubeconfig.ErrNoUser)
}

func TestSetContextKnowsACAThatWasIssuedAgain(t *testing.T) {
	ca := newCA()
	template := *ca.parsed
	template.SubjectKeyId = []byte("another")
	again := must(x509.CreateCertificate(nil, &template, &template, ca.private.Public(), ca.private))
	f := build(
		cluster("a", "https://a", &keyPair{cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: again})}),
		user("admin", ca.issue("admin").fields()), user("other", "token: t"),
	)
	ok(t, f.SetContext("x", kubeconfig.Context{Cluster: "a"}))
	equal(t, loaded(t, f).Contexts["x"].AuthInfo, "admin")
}

func TestSetContextAmongManyUsers(t *testing.T) {
	lines := []line{cluster("a", "https://a", nil), cluster("b", "https://b", nil), user("u7/b", "token: b"), pair("b", "b", "u7/b")}
	for i := range 40 {
		name := fmt.Sprintf("u%d/a", i)
		lines = append(lines, user(name, "token: a"), pair(name, "a", name))
	}
	f := build(lines...)
	ok(t, f.SetContext("x", kubeconfig.Context{Cluster: "a", Identity: "u7"}))
	equal(t, loaded(t, f).Contexts["x"].AuthInfo, "u7/a")
	fails(t, f.SetContext("y", kubeconfig.Context{Cluster: "a"}), kubeconfig.ErrAmbiguous, "and 32 more")
}

func TestAContextWithNoUserKeepsNone(t *testing.T) {
	for _, users := range [][]line{nil, {user("admin", "token: t")}} {
		f := build(append(users, cluster("c", "https://c", nil), pair("x", "c", ""))...)
		ok(t, f.SetContext("x", kubeconfig.Context{Namespace: "n"}))
		equal(t, f.Changes(), []safecfg.Change{{Path: "contexts[x].context.namespace", Op: safecfg.Added, New: "n"}})
		written(t, f)
	}
}

func TestUse(t *testing.T) {
	f := build(cluster("c", "https://c", nil), user("u", "token: t"), pair("good", "c", "u"), pair("bad", "c", "gone"))
	fails(t, f.Use("absent"), safecfg.ErrNotFound, `"bad", "good"`)
	fails(t, f.Use("bad"), kubeconfig.ErrDangling)
	ok(t, f.Use(""))
	unchanged(t, f)
	ok(t, f.Use("good"))
	equal(t, loaded(t, f).CurrentContext, "good")
	ok(t, f.Use(""))
	equal(t, loaded(t, f).CurrentContext, "")
}
