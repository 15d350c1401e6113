package kubeconfig_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/kubeconfig"
)

func TestTheZeroFileNeverPanics(t *testing.T) {
	for _, zero := range []*kubeconfig.File{nil, {}} {
		receiver := reflect.ValueOf(zero)
		for i := range receiver.NumMethod() {
			name, method := receiver.Type().Method(i).Name, receiver.Method(i)
			if name == "Format" {
				continue
			}
			var args []reflect.Value
			for j := range method.Type().NumIn() {
				arg := reflect.Zero(method.Type().In(j))
				for _, valid := range []any{"x", kubeconfig.FieldCA, kubeconfig.New()} {
					if reflect.TypeOf(valid) == arg.Type() {
						arg = reflect.ValueOf(valid)
					}
				}
				args = append(args, arg)
			}
			call := method.Call
			if method.Type().IsVariadic() {
				call = method.CallSlice
			}
			for _, result := range call(args) {
				if result.Type() == reflect.TypeFor[error]() {
					err, _ := result.Interface().(error)
					fails(t, fmt.Errorf("%s: %w", name, err), safecfg.ErrInvalidValue, "never read")
				}
			}
		}
		equal(t, zero.Check()[0].Code, safecfg.ErrInvalidValue)
		fails(t, second(kubeconfig.New().Merge(zero, kubeconfig.RefuseClash)), safecfg.ErrInvalidValue)
		fails(t, kubeconfig.New().Replace(zero), safecfg.ErrInvalidValue)
	}
	equal(t, fmt.Sprint(kubeconfig.File{}), "kubeconfig (clusters: 0, users: 0, contexts: 0)")
}

func TestNoEditLeavesAContextAnonymous(t *testing.T) {
	for rule, edit := range map[string]func(*kubeconfig.File) error{
		"its token is unset":       func(f *kubeconfig.File) error { return f.Unset("admin", kubeconfig.FieldToken) },
		"its server loses its TLS": func(f *kubeconfig.File) error { return f.SetCluster("k", kubeconfig.Cluster{Server: "http://a"}) },
		"it is given an empty user": func(f *kubeconfig.File) error {
			return f.SetContext("admin@k", kubeconfig.Context{User: "empty"})
		},
		"a merge empties its user": func(f *kubeconfig.File) error {
			return second(f.Merge(build(cluster("k", "https://a", nil), user("admin", ""), pair("admin@k", "k", "admin")), kubeconfig.ReplaceClash))
		},
	} {
		t.Run(rule, func(t *testing.T) {
			f := stock("a", user("empty", ""))
			ok(t, edit(f))
			fails(t, second(f.Bytes()), kubeconfig.ErrAnonymous)
			f.Allow(kubeconfig.ErrAnonymous)
			equal(t, f.Warnings()[0].Code, kubeconfig.ErrAnonymous)

			again := parse(written(t, f)) // now it is an old fault
			ok(t, again.RenameContext("admin@k", "x"), second(again.Bytes()))
			equal(t, again.Warnings(), nil)
		})
	}
}

func TestAnonymousCanBeAskedFor(t *testing.T) {
	f := build(cluster("c", "https://c", nil))
	f.Allow(kubeconfig.ErrAnonymous)
	ok(t, f.SetContext("none", kubeconfig.Context{Cluster: "c"}), f.SetUser("u", kubeconfig.User{}), f.SetContext("empty", kubeconfig.Context{Cluster: "c", User: "u"}))
	written(t, f)
	equal(t, len(f.Warnings()), 2)
	equal(t, must(must(f.Pin("none")).RESTConfig()).Host, "https://c")
}

func TestOnlyTheResultIsJudged(t *testing.T) {
	f := stock("a")
	ok(t, f.Unset("admin", kubeconfig.FieldToken), f.SetUser("admin", kubeconfig.User{TokenFile: "token"}))
	must(f.Merge(build(user("old", newCA().issueExpired("old").fields())), kubeconfig.RefuseClash))
	ok(t, f.RenameUser("old", "older"))
	fails(t, second(f.Bytes()), kubeconfig.ErrExpired)
	ok(t, f.DeleteUser("older"), second(f.Bytes()))
}

func TestAnOldFaultFollowsARenamedEntry(t *testing.T) {
	f := build(cluster("c", "https://c", newCA().issueExpired("ca")), user("u", ""), pair("x", "c", "u"))
	ok(t, f.RenameCluster("c", "d"), f.SetCluster("d", kubeconfig.Cluster{Server: "https://d"}), f.SetUser("u", kubeconfig.User{}), second(f.Bytes()))
	equal(t, f.Warnings(), nil)
}

func userOf(u *api.AuthInfo) kubeconfig.User {
	user := kubeconfig.User{
		Certificate: u.ClientCertificateData, Key: u.ClientKeyData, CertificateFile: u.ClientCertificate, KeyFile: u.ClientKey,
		Token: u.Token, TokenFile: u.TokenFile, Username: u.Username, Password: u.Password,
	}
	if x := u.Exec; x != nil {
		user.Exec = kubeconfig.Exec{Command: x.Command, Args: x.Args, Env: map[string]string{}, APIVersion: x.APIVersion, InteractiveMode: x.InteractiveMode}
		for _, variable := range x.Env {
			user.Exec.Env[variable.Name] = variable.Value
		}
	}
	return user
}

func clusterOf(c *api.Cluster) kubeconfig.Cluster {
	return kubeconfig.Cluster{
		Server: c.Server, CA: c.CertificateAuthorityData, CAFile: c.CertificateAuthority, Insecure: c.InsecureSkipTLSVerify, ProxyURL: c.ProxyURL,
	}
}

// randomStates returns a maker of files with one context, sound or not.
func randomStates(r *rand.Rand) func() string {
	ca := newCA()
	admin := ca.issue("admin")
	wrapped := fmt.Sprintf("%q", b64(ca.cert)[:64]+"\n"+b64(ca.cert)[64:])
	clusters := []string{
		"certificate-authority-data: " + b64(ca.cert), "certificate-authority-data: " + wrapped, "certificate-authority: ca.crt",
		"certificate-authority-data: " + b64(ca.issueExpired("ca").cert), "certificate-authority-data: AAAA", "insecure-skip-tls-verify: true",
	}
	users := []string{
		"token: a", "token: b", "tokenFile: token", "username: bob, password: p", "password: p", admin.fields(), admin.fields() + ", token: a",
		ca.issueExpired("admin").fields(), ca.issueFrom("admin", 1e13).fields(), (&keyPair{cert: admin.cert, key: ca.key}).fields(),
		loginPlugin, loginPlugin + ", token: a", "exec: {apiVersion: client.authentication.k8s.io/v1alpha1, command: login}",
		"exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: bin/login, env: [{name: B, value: b}, {name: A, value: a}]}",
	}
	return func() string {
		return text(clusterWith("c", "server: "+pick(r, "https://c", "https://c", "http://c")+", "+pick(r, clusters...)), user("u", pick(r, users...)), pair("x", "c", "u"))
	}
}

func TestSettingWhatWasReadChangesNothing(t *testing.T) {
	random, dir := randomStates(rand.New(rand.NewPCG(1, 0))), t.TempDir()
	for range 200 {
		f := must(kubeconfig.Load(save(t, dir, "config", random())))
		config := must(f.Config())
		ok(t, f.SetCluster("c", clusterOf(config.Clusters["c"])), f.SetUser("u", userOf(config.AuthInfos["u"])),
			f.SetContext("x", kubeconfig.Context{Cluster: "c", User: "u"}), f.Use(config.CurrentContext))
		unchanged(t, f)
	}
}

// From one sound state, each route to a random other gets the same verdict, in a dry
// run too, and a result that is written has no error.
func TestEveryRouteGetsOneVerdict(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(2, 0)), t.TempDir()
	random, verdicts := randomStates(r), map[bool]int{}
	for range 150 {
		goal := must(kubeconfig.Load(save(t, dir, "goal", random())))
		config, mode := must(goal.Config()), pick[os.FileMode](r, 0o600, 0o600, 0o644)
		var accepted []bool
		for _, route := range []func(*kubeconfig.File) error{
			func(f *kubeconfig.File) error { return f.Replace(goal) },
			func(f *kubeconfig.File) error { return second(f.Merge(goal, kubeconfig.ReplaceClash)) },
			func(f *kubeconfig.File) error {
				return errors.Join(f.SetCluster("c", clusterOf(config.Clusters["c"])), f.SetUser("u", userOf(config.AuthInfos["u"])))
			},
		} {
			path := save(t, dir, "config", text(cluster("c", "https://c", nil), user("u", "token: a"), pair("x", "c", "u")))
			ok(t, os.Chmod(path, mode))
			_, dryErr := kubeconfig.Edit(atomicfile.DryRun(t.Context()), path, route)
			_, err := kubeconfig.Edit(t.Context(), path, route)
			equal(t, fmt.Sprint(dryErr), fmt.Sprint(err))
			if found := must(kubeconfig.Load(path)).Check(); slices.ContainsFunc(found, isError) {
				t.Fatalf("an edit brought in %v", found)
			}
			accepted = append(accepted, err == nil)
		}
		// A password alone is refused as an argument even where no server would be sent it.
		if config.AuthInfos["u"].Password != "" && config.AuthInfos["u"].Username == "" {
			accepted = accepted[:2]
		}
		if len(slices.Compact(slices.Clone(accepted))) > 1 {
			t.Fatalf("the routes' verdicts are %v in mode %o, for\n%s", accepted, mode, written(t, goal))
		}
		verdicts[accepted[0]]++
	}
	if min(verdicts[true], verdicts[false]) < 15 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}
