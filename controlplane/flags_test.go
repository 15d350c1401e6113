package controlplane_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

func TestFlagEdits(t *testing.T) {
	const issuer = "--service-account-issuer="
	for _, tc := range []struct {
		rule               string
		program            controlplane.Program
		before, edit, want string
	}{
		{"a new flag goes last", api, "--v=2", "set event-ttl=1h", "--v=2 --event-ttl=1h"},
		{"keeps underscores", api, "--event_ttl=1h", "set event-ttl=2h", "--event_ttl=2h"},
		{"keeps the two-word form", api, "--event-ttl 1h -v 2", "set v=4", "--event-ttl 1h -v 4"},
		{"unless the value looks like a flag", api, "--audit-log-path /a", "set audit-log-path=-", "--audit-log-path=-"},
		{"reads a shorthand with its value", api, "-v2", "set v=4", "-v=4"},
		{"removes both words", api, "--event-ttl 1h --profiling", "remove event_ttl", "--profiling"},
		{"a value may look like a flag", api, "--external-hostname --v", "remove v", "--external-hostname --v"},
		{"a bare boolean is true", api, "--profiling", "set profiling=true", "--profiling"},
		{"a bare boolean gets a value", api, "--profiling --v=1", "set profiling=false", "--profiling=false --v=1"},
		{"never feeds a flag that lacks its value", api, "--event-ttl", "set v=1", "--v=1 --event-ttl"},
		{"such a flag can get an empty one", api, "--cert-dir", "set cert-dir=; set v=1", "--cert-dir= --v=1"},
		{"stays before the terminator", api, "-- --v=2", "set v=1", "--v=1 -- --v=2"},
		{"repeats collapse", api, "--v=1 --event-ttl=1h --v=2", "set v=3", "--event-ttl=1h --v=3"},
		{"but not to what was read", api, "--v=1 --v=2", "set v=2", "--v=1 --v=2"},
		{"repeats keep the order given", api, "", "set service-account-issuer=b|a", issuer + "b " + issuer + "a"},
		{"appends after the last repeat", api, "--service-account-issuer b --v=1", "append service-account-issuer=a|b|a", "--service-account-issuer b " + issuer + "a --v=1"},
		{"sets what is absent", api, "", "default event-ttl=9h", "--event-ttl=9h"},
		{"leaves what is present", api, "--event_ttl 1h", "default event-ttl=9h", "--event_ttl 1h"},
		{"a value stays text", api, "", "set external-hostname=$(HOME)$$", "--external-hostname=$$(HOME)$$$$"},
		{"a lone dollar needs no escape", api, "", "set cors-allowed-origins=a$", "--cors-allowed-origins=a$"},
		{"a reference is asked for", etcd, "", "raw listen-client-urls=https://$(POD_IP):2379; from-env name=POD", "--listen-client-urls=https://$(POD_IP):2379 --name=$(POD)"},
		{"and stays if it was read", api, "--api-audiences=$(A)", "set api-audiences=$(A)|$(B)", "--api-audiences=$(A) --api-audiences=$$(B)"},
		{"any other program keeps its underscores", "", "run --a-b=1", "set a_b=2", "run --a-b=1 --a_b=2"},

		{"adds an item", api, "--api-audiences=a", "item api-audiences=b|c|b", "--api-audiences=a,b,c"},
		{"finds an item in any repeat", api, "--api-audiences=a --api-audiences=b", "item api-audiences=a", "--api-audiences=a --api-audiences=b"},
		{"keeps the implied audience", api, issuer + "a", "item api-audiences=b", issuer + "a --api-audiences=a,b"},
		{"keeps the built-in items", controlplane.ControllerManager, "", "item controllers=-ttl", "--controllers=*,-ttl"},
		{"as the release lists them", scheduler, "", "item requestheader-group-headers=a", "--requestheader-group-headers=x-remote-group,a"},
		{"an empty repeat stays", api, "--api-audiences= --api-audiences=a,b", "no-item api-audiences=a", "--api-audiences= --api-audiences=b"},
		{"does not bring them back", controlplane.ControllerManager, "--controllers=ttl", "no-item controllers=ttl", "--controllers="},
		{"sets a key in every repeat", api, "--feature-gates=A=true,B=true --feature-gates=A=true", "item feature-gates=A=false", "--feature-gates=A=false,B=true --feature-gates=A=false"},
		{"the last of a key wins", api, "", "item feature-gates=A=false|A=true", "--feature-gates=A=true"},
		{"a claim may hold a comma", api, "--oidc-required-claim=a=1", "item oidc-required-claim=b=2,3", "--oidc-required-claim=a=1 --oidc-required-claim=b=2,3"},
		{"removes a key", api, "--runtime-config=a=true,b=false", "no-item runtime-config=a", "--runtime-config=b=false"},
		{"removes an emptied flag", api, "--feature-gates=A=true --v=1", "no-item feature-gates=A", "--v=1"},
		{"a second range is an item", api, "--service-cluster-ip-range=10.0.0.0/24", "item service-cluster-ip-range=fd00::/112", "--service-cluster-ip-range=10.0.0.0/24,fd00::/112"},
		{"etcd heeds only the last list", etcd, "--cors=a -cors=b", "item cors=c", "-cors=b,c"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := controlplane.New(tc.program, "1.34", words(tc.before))
			for range 2 { // the second time changes nothing
				must(t, c.Apply(script(tc.edit)))
				if got := strings.Join(unjudged(t, c), " "); got != tc.want {
					t.Fatalf("got  %s\nwant %s", got, tc.want)
				}
			}
		})
	}
}

func TestAnOldReleaseHasBuiltInItemsToo(t *testing.T) {
	c := controlplane.New(api, "1.18", nil)
	must(t, c.AddFlagItem("oidc-signing-algs", "ES256"))
	if got, _ := c.Flag("oidc-signing-algs"); !slices.Equal(got, []string{"RS256,ES256"}) {
		t.Error(got)
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	for _, tc := range []struct {
		rule, more, edit string
		want             safecfg.Code
	}{
		{"dashes in the name", "", "set --v=1", safecfg.ErrInvalidValue},
		{"an underscore that would become a third dash", "", "set _v=1", safecfg.ErrInvalidValue},
		{"a NUL", "", "set external-hostname=a\x00", safecfg.ErrInvalidValue},
		{"a value that is not text", "", "set service-account-issuer=a|\xff", safecfg.ErrInvalidValue},
		{"two values for one", "", "set event-ttl=1h|2h", controlplane.ErrRepeatedFlag},
		{"appending to a single value", "", "append secure-port=2", controlplane.ErrRepeatedFlag},
		{"an item of a single value", "", "item event-ttl=2h", safecfg.ErrInvalidValue},
		{"two items in one", "", "item enable-admission-plugins=A,B", safecfg.ErrInvalidValue},
		{"an empty item", "", "item enable-admission-plugins=", safecfg.ErrInvalidValue},
		{"items in a variable", "--api-audiences=$(A)", "item api-audiences=b", safecfg.ErrInvalidValue},
		{"an undefined variable", "", "from-env v=LEVEL", safecfg.ErrNotFound},
		{"a flag that took the next for its value", "--external-hostname --v=2", "remove external-hostname", controlplane.ErrAmbiguousCommand},
		{"a variable's name", "", "env 1A=b", safecfg.ErrInvalidValue},
		{"a volume's name", "", "read-only A_b=/a", safecfg.ErrInvalidValue},
		{"a relative path", "", "read-only a=a", safecfg.ErrInvalidValue},
		{"no host path in a static pod", "", "read-only a=|/a", safecfg.ErrInvalidValue},
		{"a step back", "", "file token-auth-file=/a/../b", safecfg.ErrInvalidValue},
		{"a log in the root", "", "file audit-log-path=/a.log", safecfg.ErrInvalidValue},
		{"a log among the keys", "", "file audit-log-path=@a.log", safecfg.ErrInvalidValue},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := static(api, tc.more)
			const first = "set v=1; remove etcd-servers; set secure-port=1; env A=b; file token-auth-file=/t; "
			wantCode(t, c.Apply(script(first+tc.edit)), tc.want)
			if diff := cmp.Diff(stateOf(t, c.Original()), stateOf(t, c)); diff != "" {
				t.Error(diff)
			}
		})
	}
	wantCode(t, static(api, "").SetFlag("v"), safecfg.ErrInvalidValue)
	wantCode(t, controlplane.New("", "", words("--verbose run")).RemoveFlag("verbose"), controlplane.ErrAmbiguousCommand)
}

func TestCallsAfterARefusedOneStartFromWhatWasThere(t *testing.T) {
	const before, after = "file token-auth-file=/t; file token-auth-file=/a; ", "set tls-sni-cert-key=/a,/a; no-file token-auth-file; file oidc-ca-file=/b; set v=1"
	c, want := static(api, "--cert-dir"), static(api, "--cert-dir")
	must(t, errors.Join(script(before+after)(want), script(before+"set v=1")(c)))
	wantCode(t, c.Apply(script("set cert-dir=/c; set kubelet-certificate-authority=/a; file oidc-ca-file=/b; set --v=1")), safecfg.ErrInvalidValue)
	must(t, script(after)(c))
	if args := unjudged(t, c); args[len(args)-1] != "--cert-dir" {
		t.Errorf("a new flag became the value of --cert-dir: %q", args)
	}
	if got := stateOf(t, c); !cmp.Equal(got.Flags, stateOf(t, want).Flags) || !cmp.Equal(got.Mounts, want.Mounts()) || len(got.Mounts) != 3 {
		t.Error(cmp.Diff(stateOf(t, want), got))
	}
	if must(t, script("remove tls-sni-cert-key; file token-auth-file=/a; no-file token-auth-file")(c)); len(c.Mounts()) != 2 {
		t.Errorf("the mount that no flag needs stays: %v", c.Mounts())
	}
}

func TestFlagsReadAsTheProgramReadsThem(t *testing.T) {
	c := controlplane.New(api, "1.34", words("--v=1 --profiling --api_audiences a --v 2 --api-audiences=b,c --etcd-prefix=$$(A)$(B) --feature-gates=B=true,A=true,B=false"))
	flags, err := c.Flags()
	must(t, err)
	want := map[string][]string{"v": {"2"}, "profiling": {"true"}, "api-audiences": {"a", "b,c"}, "etcd-prefix": {"$(A)$(B)"}, "feature-gates": {"B=true,A=true,B=false"}}
	raw, _ := c.RawFlag("etcd_prefix")
	list, _ := c.FlagItems("api-audiences")
	gates, _ := c.FlagItems("feature-gates")
	if diff := cmp.Diff(want, flags) + cmp.Diff([][]string{{"$$(A)$(B)"}, {"a", "b", "c"}, {"A=true", "B=false"}}, [][]string{raw, list, gates}); diff != "" {
		t.Error(diff)
	}
}
