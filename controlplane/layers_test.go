package controlplane_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

func TestLayers(t *testing.T) {
	managed := slices.DeleteFunc(container(api, "--tls-cipher-suites=TLS_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256").Args, func(arg string) bool { return strings.HasPrefix(arg, "--authorization-mode") })
	defaults := words("--event-ttl=1h --api-audiences=a --api-audiences=$(B) --authorization-mode=Node,RBAC --secure-port=1")
	for _, tc := range []struct {
		rule, user, flag, want string
		code                   safecfg.Code
	}{
		{rule: "a default holds", flag: "api-audiences", want: "a $(B)"},
		{rule: "a managed flag overrides it", flag: "secure-port", want: "6443"},
		{rule: "so does the user's", user: "--event_ttl 2h --event-ttl=3h", flag: "event-ttl", want: "3h"},
		{rule: "with all its values", user: "--api-audiences=c", flag: "api-audiences", want: "c"},
		{rule: "which are text", user: "--api-audiences=$(PASSWORD)$$", flag: "api-audiences", want: "$$(PASSWORD)$$$$"},
		{rule: "but for the variables named", user: "--api-audiences=$$(POD_IP)$(A)", flag: "api-audiences", want: "$$$(POD_IP)$$(A)"},
		{rule: "a managed value may be repeated", user: "--secure-port=6443", flag: "secure-port", want: "6443"},

		{rule: "a managed flag", user: "--secure_port 443", flag: "secure-port", code: controlplane.ErrManagedFlag},
		{rule: "one more of a managed list", user: "--etcd-servers=https://etcd.example", flag: "etcd-servers", code: controlplane.ErrManagedFlag},
		{rule: "less of a managed list", user: "--enable-admission-plugins=", flag: "enable-admission-plugins", code: controlplane.ErrManagedFlag},
		{rule: "a part of one", user: "--tls-cipher-suites=TLS_AES_128_GCM_SHA256", flag: "tls-cipher-suites", code: controlplane.ErrManagedFlag},
		{rule: "a door", user: "--authorization-mode=AlwaysAllow", flag: "authorization-mode", code: controlplane.ErrOpenAccess},
		{rule: "a fatal value", user: "--event-ttl=1d", flag: "event-ttl", code: controlplane.ErrFatalFlag},
		{rule: "a flag without its value", user: "--external-hostname", flag: "external-hostname", code: controlplane.ErrFatalFlag},
		{rule: "that takes the next", user: "--external-hostname --v=2", flag: "external-hostname", code: controlplane.ErrAmbiguousCommand},
		{rule: "a terminator", user: "--", code: controlplane.ErrFatalFlag},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := controlplane.FromLayers(api, "1.34", controlplane.Layers{Defaults: defaults, User: words(tc.user), UserVariables: []string{"POD_IP"}, Managed: managed})
			args, err := c.Args()
			if tc.code != "" {
				if wantCode(t, err, tc.code); !strings.Contains(err.Error(), "--"+tc.flag) {
					t.Errorf("%v does not name --%s", err, tc.flag)
				}
				return
			}
			must(t, err)
			if got, _ := controlplane.New(api, "1.34", args).RawFlag(tc.flag); strings.Join(got, " ") != tc.want {
				t.Errorf("got %q, want %s", got, tc.want)
			}
		})
	}
}

func TestLayersHaveNoOldErrors(t *testing.T) {
	_, err := controlplane.FromLayers(api, "1.34", controlplane.Layers{Defaults: container(api, "--event-ttl=1d").Args}).Args()
	wantCode(t, err, controlplane.ErrFatalFlag)
}

func TestTheOperatorsOwnLayersAreJudgedToo(t *testing.T) {
	_, err := controlplane.FromLayers(api, "1.34", controlplane.Layers{Managed: container(api, "stray").Args}).Args()
	wantCode(t, err, controlplane.ErrFatalFlag)
}

func TestLaterCallsCannotOverrideTheUser(t *testing.T) {
	user := words("--event-ttl=2h --api-audiences=a,b --runtime-config=api/beta=true")
	for edit, overrides := range map[string]bool{
		"set event-ttl=3h": true, "remove event-ttl": true, "no-item api-audiences=a": true, "item runtime-config=api/beta=false": true,
		"item api-audiences=c": false, "set event-ttl=3h; set event-ttl=2h": false, "set v=2": false,
	} {
		c := controlplane.FromLayers(api, "1.34", controlplane.Layers{User: user, Managed: container(api, "").Args})
		must(t, c.Apply(script(edit)))
		if _, err := c.Args(); errors.Is(err, controlplane.ErrManagedFlag) != overrides {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}

func TestAUserCannotDropNodeRestriction(t *testing.T) {
	c := controlplane.FromLayers(api, "1.34", controlplane.Layers{Defaults: container(api, "").Args, User: words("--enable-admission-plugins=AlwaysPullImages")})
	_, err := c.Args()
	wantCode(t, err, controlplane.ErrOpenAccess)
	must(t, c.AddFlagItem("enable-admission-plugins", "NodeRestriction"))
	_, err = c.Args()
	must(t, err)

	c = static(api, "")
	must(t, c.RemoveFlag("enable-admission-plugins"))
	if _, err := c.Args(); err != nil || summary(c.Warnings()) != "warning open-access" {
		t.Errorf("an administrator gets %v and the warnings %v", err, c.Warnings())
	}
}
