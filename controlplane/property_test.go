package controlplane_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/release"
)

// A state is all that can be read from a command.
type state struct {
	Args   []string
	Flags  map[string][]string
	Mounts []controlplane.Mount
	Env    []controlplane.Variable
}

func stateOf(tb testing.TB, c *controlplane.Command) state {
	tb.Helper()
	flags, err := c.Flags()
	must(tb, err)
	return state{unjudged(tb, c), flags, c.Mounts(), c.Env()}
}

// reread returns a new command that starts in the state s.
func (s state) reread(program controlplane.Program) *controlplane.Command {
	given := container(program, "")
	given.Args, given.Mounts = s.Args, s.Mounts
	for _, v := range s.Env {
		given.Env = append(given.Env, controlplane.Variable{Name: v.Name, Value: strings.ReplaceAll(v.Value, "$", "$$")})
	}
	return controlplane.FromContainer(given)
}

// setWhatWasRead gives each setter what its getter returns.
func setWhatWasRead(c *controlplane.Command) error {
	flags, err := c.Flags()
	errs := []error{err}
	for name, values := range flags {
		raw, err := c.RawFlag(name)
		errs = append(errs, err, c.SetFlag(name, values...), c.SetFlagRaw(name, raw...), c.AppendFlagValues(name, values...))
	}
	for _, m := range c.Mounts() {
		errs = append(errs, c.SetMount(m))
	}
	for _, v := range c.Env() {
		errs = append(errs, c.SetEnv(v.Name, v.Value))
	}
	if oidc, err := c.OIDC(); err == nil {
		errs = append(errs, c.SetOIDC(oidc))
	}
	if audit, err := c.Audit(); err == nil {
		errs = append(errs, c.SetAudit(audit))
	}
	return errors.Join(errs...)
}

// holdToContract makes a call and checks what every call promises.
func holdToContract(t *testing.T, c *controlplane.Command, call string) {
	t.Helper()
	before := stateOf(t, c)
	err := script(call)(c)
	after := stateOf(t, c)
	if err != nil && (!errors.As(err, new(safecfg.Problem)) || !cmp.Equal(before, after)) {
		t.Fatalf("%s: %v left\n%s", call, err, cmp.Diff(before, after))
	}
	again := after.reread(c.Program())
	for name, values := range stateOf(t, again).Flags {
		if release.Program(c.Program()).Kind(name, release.Version{}) == release.Unknown && cmp.Equal(before.Flags[name], []string{"true"}) && !cmp.Equal(after.Flags[name], values) {
			return // a stray word has come to follow an unknown flag, and whether that takes it is a guess
		}
	}
	if diff := cmp.Diff(after, stateOf(t, again)); diff != "" {
		t.Fatalf("%s: the result reads otherwise\n%s", call, diff)
	}
	// The state has one verdict, whichever calls led to it.
	if got, want := summary(c.CheckChange(c.Original())), summary(again.CheckChange(c.Original())); got != want || summary(c.Check()) != summary(again.Check()) {
		t.Fatalf("%s: got %q and %v, want %q and %v", call, got, c.Check(), want, again.Check())
	}
	if must(t, setWhatWasRead(c)); !cmp.Equal(after, stateOf(t, c)) {
		t.Fatalf("%s: setting what was read changes\n%s", call, cmp.Diff(after, stateOf(t, c)))
	}
	if err == nil {
		if must(t, script(call)(c)); !cmp.Equal(after, stateOf(t, c)) {
			t.Fatalf("%s: a second time changes\n%s", call, cmp.Diff(after, stateOf(t, c)))
		}
	}
}

var verbs = strings.Fields("set raw default append remove item no-item file no-file env no-env from-env no-mount read-only writable")

func TestRandomEdits(t *testing.T) {
	names := strings.Fields(`v api_audiences feature-gates token-auth-file audit-log-path audit-log-maxage oidc-required-claim oidc-ca-file
		authorization-mode client-ca-file data-dir listen-client-urls k8s-certs a`)
	values := []string{"", "0", "-", "--v", "a=true", "b= c", "/a", "/a/b", "/a|/b", "@c", "a", "RBAC", "http://[::1]:1", "$(a)", "$$"}
	r := rand.New(rand.NewPCG(12, 12))
	for range 150 {
		c := static([]controlplane.Program{api, api, scheduler, etcd}[r.IntN(4)], []string{"", "--v 1 -v2", "--audit-log-maxage=0 --a"}[r.IntN(3)])
		for range 6 {
			holdToContract(t, c, verbs[r.IntN(len(verbs))]+" "+names[r.IntN(len(names))]+"="+values[r.IntN(len(values))])
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("--advertise_address 192.0.2.1 -v2 --profiling --feature-gates=A=true --event-ttl", uint8(5), "feature-gates=B=true")
	f.Add("--audit-log-path /a/b --oidc-client-id=$(A) -- x", uint8(7), "audit-log-path=/var/log/a")
	f.Fuzz(func(t *testing.T, line string, verb uint8, operands string) {
		if !strings.Contains(operands, "; ") {
			holdToContract(t, static(api, line), verbs[int(verb)%len(verbs)]+" "+operands)
		}
	})
}
