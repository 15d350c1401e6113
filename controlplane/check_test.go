package controlplane_test

import (
	"testing"

	"github.com/safecfg/safecfg/controlplane"
)

func TestCheck(t *testing.T) {
	const oidc = "--oidc-issuer-url=https://a.example --oidc-client-id=a "
	for _, tc := range []struct {
		rule          string
		program       controlplane.Program
		release, more string
		want          string
	}{
		{"kubeadm's API server", api, "1.34", "", ""},
		{"its scheduler", scheduler, "1.34", "", ""},
		{"its etcd", etcd, "3.6.5-0", "", ""},

		{"the last release with a flag", api, "1.23", "--insecure-port=0", ""},
		{"the first without it", api, "1.24", "--insecure-port=0", "error flag-version"},
		{"the last release before a flag", api, "1.30", "--emulated-version=1.31", "error flag-version"},
		{"the first with it", api, "1.31", "--emulated-version=1.31", ""},
		{"half of OIDC, before structured authentication", api, "1.28", "--oidc-groups-claim=a", ""},
		{"and with it", api, "1.29", "--oidc-groups-claim=a", "error fatal-flag"},
		{"a query in the issuer, before it", api, "1.28", oidc + "--oidc-issuer-url=https://a.example?a=b", "warning repeated-flag"},
		{"and with it", api, "1.29", oidc + "--oidc-issuer-url=https://a.example?a=b", "error fatal-flag, warning repeated-flag"},
		{"a misspelt flag", api, "1.34", "--evnt-ttl=1h", "error unknown-flag"},

		{"a boolean in two words", api, "1.34", "--profiling false", "error fatal-flag"},
		{"one dash", api, "1.34", "-profiling", "error fatal-flag"},
		{"which etcd takes", etcd, "3.6", "-max-wals=3", ""},
		{"no value", api, "1.34", "--request-timeout", "error fatal-flag"},
		{"a terminator", api, "1.34", "--", ""},
		{"a word after it", api, "1.34", "-- --v=2", "error fatal-flag"},
		{"a word that a variable may make a flag", api, "1.34", "$(EXTRA)", ""},
		{"a flag that swallows the next", api, "1.34", "--external-hostname --profiling=false", "warning ambiguous-command"},
		{"an undefined variable", api, "1.34", "--v=$(LEVEL)", "error undefined-variable"},
		{"one that the kubelet defines", api, "1.34", "--external-hostname=$(KUBERNETES_SERVICE_HOST)", ""},

		{"an unmounted policy", api, "1.34", "--audit-log-path=- --audit-policy-file=/etc/p.yaml", "error not-mounted"},
		{"that is overridden", api, "1.34", "--token-auth-file=/t --token-auth-file=@t", "warning repeated-flag"},
		{"an unmounted key", api, "1.34", "--tls-sni-cert-key=@a,/a.key:a.example", "error not-mounted"},
		{"an unmounted log", api, "1.34", "--audit-policy-file=@p --audit-log-path=/var/log/a", "warning not-mounted"},
		{"a log on a device", api, "1.34", "--audit-policy-file=@p --audit-log-path=/dev/stderr", ""},
		{"a log in a read-only mount", api, "1.34", "--audit-policy-file=@p --audit-log-path=@a", "error not-mounted"},
		{"a service account in a static pod", api, "1.34", "--token-auth-file=/var/run/secrets/kubernetes.io/serviceaccount/t", "error not-mounted"},
		{"etcd's log outside a mount", etcd, "3.6", "--wal-dir=/wal", "error not-mounted"},
		{"or in memory", etcd, "3.6", "--wal-dir=/dev/shm/wal", "error not-mounted"},
		{"no authorization", api, "1.34", "--authorization-mode=AlwaysAllow", "warning open-access"},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			c := static(tc.program, tc.more)
			must(t, c.SetRelease(tc.release))
			if got := summary(c.Check()); got != tc.want {
				t.Errorf("got %v, want %s", c.Check(), tc.want)
			}
		})
	}
}

func TestOpenShiftsSettingsAreInItsFile(t *testing.T) {
	if problems := controlplane.New(api, "1.34", words("--openshift-config=/config.json -v=2")).Check(); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestAnImageOfUnknownReleaseMayHoldAFile(t *testing.T) {
	c := controlplane.FromContainer(controlplane.Container{Program: scheduler, Release: "latest", Args: words("--config=/config.yaml")})
	if got := summary(c.Check()); got != "warning not-mounted" {
		t.Error(c.Check())
	}
	must(t, c.SetFileFlag("kubeconfig", "/kubeconfig"))
	_, err := c.Args()
	wantCode(t, err, controlplane.ErrNotMounted)
}

func TestVariablesAreJudgedByTheirValues(t *testing.T) {
	c := static(api, "")
	must(t, script("env TTL=1d; from-env event-ttl=TTL")(c))
	_, err := c.Args()
	wantCode(t, err, controlplane.ErrFatalFlag)
	must(t, c.SetEnv("TTL", "24h"))
	_, err = c.Args()
	must(t, err)
	must(t, c.RemoveEnv("TTL"))
	_, err = c.Args()
	wantCode(t, err, controlplane.ErrUndefinedVariable)
}

func TestValuesThatAreNotKnownAreTakenOnTrust(t *testing.T) {
	doubling := []controlplane.Variable{{Name: "A", Value: "x"}}
	for range 100 {
		doubling = append(doubling, controlplane.Variable{Name: "A", Value: "$(A)$(A)"})
	}
	for rule, env := range map[string][]controlplane.Variable{
		"from a Secret": {{Name: "A", Indirect: true}}, "from envFrom": {{Indirect: true}}, "too long to expand": doubling,
	} {
		given := container(api, "--event-ttl=$(A)")
		given.Env = env
		if problems := controlplane.FromContainer(given).Check(); len(problems) > 0 {
			t.Error(rule, problems)
		}
	}
	if problems := controlplane.New(api, "1.34", container(api, "--event-ttl=$(A)").Args).Check(); len(problems) > 0 {
		t.Error(problems)
	}
}
