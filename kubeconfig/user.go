package kubeconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A User holds the fields to set in a user entry. Those left at their zero value
// stay as they are; [File.Unset] removes one. It prints and marshals to JSON with
// its credentials redacted, except from another struct's unexported field, where fmt
// calls no methods: keep a *User there, which %v prints as an address.
//
// A relative path starts from the kubeconfig's directory. Data and a file replace
// each other.
type User struct {
	Certificate, Key         []byte // in PEM, to embed
	CertificateFile, KeyFile string
	Token, TokenFile         string
	Username, Password       string
	Exec                     Exec // clients run it only for a user with no other credentials
}

// An Exec holds the fields to set in a user's exec plugin. Those left at their
// zero value stay as they are. It prints and marshals to JSON with its arguments
// and the values of its variables redacted.
type Exec struct {
	Command string            // a new plugin needs one
	Args    []string          // unless nil, replaces all the arguments
	Env     map[string]string // unless nil, replaces all the variables

	APIVersion         string                  // for a new plugin, client.authentication.k8s.io/v1 by default
	InteractiveMode    api.ExecInteractiveMode // for a new plugin, IfAvailable by default
	ProvideClusterInfo bool
	InstallHint        string
}

// SetUser adds or changes a user. A certificate, a token, a password, a plugin and
// an auth-provider are five kinds of credential, and those that u gives replace all
// the others: a certificate that stayed beside a new token would stay in force.
//
// It refuses a certificate that is not valid now or that does not go with the user's
// key, and to leave a user with no credentials ([ErrAnonymous]).
func (f *File) SetUser(name string, u User) error {
	return f.transact(func(t *transaction) {
		if r := (ref{userKind, name}); t.set(r, u.patch(f.get(r))) {
			t.try(f.unlessAllowed(u.check(f.get(r))))
		}
	})
}

func (u User) patch(old entry) patch {
	p := patch{credentials: true}
	p.pem("client-certificate", u.Certificate, u.CertificateFile)
	p.pem("client-key", u.Key, u.KeyFile)
	p.text(u.Token, "token")
	p.text(u.TokenFile, "tokenFile")
	p.text(u.Username, "username")
	p.text(u.Password, "password")
	u.Exec.addTo(&p, old)
	for _, field := range []Field{FieldCertificate, FieldToken, FieldPassword, FieldExec, FieldAuthProvider} {
		// The half of a certificate or password that is left out stays.
		if len(p.writes) > 0 && (field == FieldToken || !slices.ContainsFunc(field.keys(), p.writesTo)) {
			p.drops = append(p.drops, field.keys()...)
		}
	}
	return p
}

// check refuses what clients would take, but no caller can mean.
func (u User) check(user entry) problem.List {
	switch {
	case u.Token != "" && u.TokenFile != "":
		return problem.List{user.item.Problem(ErrAuthConflict, "both a token and a token file are given", "give one")}
	case user.anonymous():
		return problem.List{user.item.Problem(ErrAnonymous, "the user has no credentials", remedyForAnonymous)}
	}
	return nil
}

func (x Exec) addTo(p *patch, user entry) {
	p.text(x.APIVersion, "exec", "apiVersion")
	p.text(x.Command, "exec", "command")
	p.text(x.InstallHint, "exec", "installHint")
	p.text(string(x.InteractiveMode), "exec", "interactiveMode")
	if x.Args != nil {
		var args []yamledit.Value
		for _, arg := range x.Args {
			args = append(args, yamledit.String(arg))
		}
		p.put(yamledit.Seq(args...), "exec", "args")
	}
	if x.Env != nil {
		var env []yamledit.Value
		for _, name := range slices.Sorted(maps.Keys(x.Env)) {
			env = append(env, yamledit.Map(
				yamledit.Entry{Key: "name", Value: yamledit.String(name)},
				yamledit.Entry{Key: "value", Value: yamledit.String(x.Env[name])},
			))
		}
		p.put(yamledit.Seq(env...), "exec", "env")
	}
	if x.ProvideClusterInfo {
		p.put(yamledit.Bool(true), "exec", "provideClusterInfo")
	}
	if !p.writesTo("exec") {
		return
	}
	version := cmp.Or(x.APIVersion, user.text("exec", "apiVersion"), execV1)
	p.text(version, "exec", "apiVersion")
	if x.InteractiveMode == "" && user.text("exec", "interactiveMode") == "" && version == execV1 {
		p.text(string(api.IfAvailableExecInteractiveMode), "exec", "interactiveMode")
	}
}

// replayable reports whether a server could use what the user e sends against another.
func (e entry) replayable() bool {
	return e.has("token", "tokenFile", "username", "exec", "auth-provider")
}

// anonymous reports whether the user e sends nothing. A key or a password alone is not sent.
func (e entry) anonymous() bool {
	return !e.replayable() && !e.has("client-certificate", "client-certificate-data")
}

func (u User) redacted() any {
	return struct {
		Certificate, Key, CertificateFile, KeyFile string `json:",omitempty"`
		Token, TokenFile, Username, Password       string `json:",omitempty"`
		Exec                                       Exec   `json:",omitzero"`
	}{
		shape.ShowSecret(string(u.Certificate)), shape.ShowSecret(string(u.Key)), shape.ShowPath(u.CertificateFile), shape.ShowPath(u.KeyFile),
		shape.ShowSecret(u.Token), shape.ShowPath(u.TokenFile), shape.ShowSecret(u.Username), shape.ShowSecret(u.Password), u.Exec,
	}
}

// Format prints u redacted, for every verb.
func (u User) Format(s fmt.State, _ rune) { fmt.Fprintf(s, "%+v", u.redacted()) }

// MarshalJSON returns u redacted, for a log.
func (u User) MarshalJSON() ([]byte, error) { return json.Marshal(u.redacted()) }

func (x Exec) redacted() any {
	type withoutMethods Exec
	shown := withoutMethods(x)
	shown.Command, shown.InstallHint = shape.ShowProgram(x.Command), shape.ShowSecret(x.InstallHint)
	shown.Args, shown.Env = slices.Repeat([]string{safecfg.Redacted}, len(x.Args)), map[string]string{}
	for name := range x.Env {
		shown.Env[name] = safecfg.Redacted
	}
	return shown
}

// Format prints x redacted, for every verb.
func (x Exec) Format(s fmt.State, _ rune) { fmt.Fprintf(s, "%+v", x.redacted()) }

// MarshalJSON returns x redacted, for a log.
func (x Exec) MarshalJSON() ([]byte, error) { return json.Marshal(x.redacted()) }
