package manifest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/manifest"
)

const secret = "hunter2"

// outputs returns all that may be logged of going from one text to another.
func outputs(t *testing.T, from, to string) string {
	t.Helper()
	f := parse(t, from)
	err := f.Replace(parse(t, to))
	_, refusal := f.Bytes()
	return fmt.Sprint(err, refusal, f.Changes(), f.Diff(), f.Check(), f.Warnings())
}

func TestAPlantedSecretIsInNoOutput(t *testing.T) {
	words := []string{
		"--unheard-of=@S", "--unheard-of, @S", "-p@S", "@S", "--header=Authorization: Bearer @S", "--discovery=https://discovery.example/@S",
		"--discovery-token=@S", "--initial-cluster-token=@S", "--auth-token=jwt,priv-key=@S", "--etcd-servers=root:@S@etcd.example",
		"--etcd-servers=https://root:@S and more@etcd.example", "--etcd-servers=https://a.example,https://root:p/@S,?@etcd.example",
		"--etcd-servers=https://@S@etcd.example", "--etcd-servers=https://etcd.example?k=@S", "--etcd-servers=https://etcd.example#@S",
		"--etcd-servers=https://root:@S@sha256:1", "--external-hostname=a @S", "--external-hostname=abcdef.@S123456789", "--oidc-required-claim=password=@S",
	}
	const image = "    image:"
	plants := [][2]string{
		{image, "    # @S\n" + image}, {image, "    env: [{name: A, value: @S}]\n" + image}, {image, "    unheardOf: {name: @S, list: [@S]}\n" + image},
		{image, "    env: [{name: A, 'value:@S'}]\n" + image}, {image, "    workingDir: &s @S\n    env: [{name: A, value: *s}]\n" + image},
		{image, "    lifecycle: {preStop: {exec: {command: [sh, -c, 'login @S']}}}\n" + image}, {"  labels:", "    note: @S\n    kubernetes.io/name: @S\n  labels:"},
		{"path: /livez", "path: /livez?token=@S"}, {"path: /livez", "path: /livez\n        httpHeaders: [{name: A, value: @S}]"},
		{"registry.k8s.io/", "me:@S@registry.example/"}, {"status: {}", "status: {}\n---\nkind: Secret\nstringData: {name: @S, on: 1}"},
		{"status: {}", "status: {}\n---\nkind: Database\nspec: {key: @S, path: @S}"},
	}
	for _, word := range words {
		plants = append(plants, [2]string{image, "    - '" + strings.ReplaceAll(word, ", ", "'\n    - '") + "'\n" + image})
	}
	clean := sample(t, apiServer)
	for _, plant := range plants {
		planted := replace(t, clean, plant[0], strings.ReplaceAll(plant[1], "@S", secret))
		if shown := outputs(t, clean, planted) + outputs(t, planted, clean); strings.Contains(shown, secret) {
			t.Errorf("%q leaks:\n%s", plant[1], shown)
		}
	}
}

func TestRefusalsDoNotQuoteTheirArguments(t *testing.T) {
	f := parse(t, sample(t, apiServer))
	shown := fmt.Sprint(f.SetFlag("--token="+secret), f.SetEnv("A="+secret, ""), f.SetOIDC(manifest.OIDC{IssuerURL: "https://a:" + secret + "@b", ClientID: "a"}))
	if strings.Contains(shown, secret) || strings.Contains(shown, "<nil>") {
		t.Error(shown)
	}
}

func TestWhatIsHarmlessIsShown(t *testing.T) {
	for _, name := range []string{apiServer, etcd, scheduler, "1.34.3-ipv4/kube-controller-manager.yaml", "1.34.3-ipv4/audit.yaml", "1.21.2-ipv6/expected.yaml"} {
		f := parse(t, sample(t, name))
		f.Allow(manifest.ErrIdentity)
		must(t, f.Replace(parse(t, podOf("command: ["+string(f.Program())+"]"))))
		if shown := fmt.Sprint(f.Changes(), f.Diff()); strings.Contains(shown, safecfg.Redacted) {
			t.Errorf("%s:\n%s", name, shown)
		}
	}
	f := parse(t, sample(t, apiServer))
	must(t, errors.Join(f.SetFlag("etcd-servers", "https://root:"+secret+"@etcd.example"), f.SetFlag("service-account-max-token-expiration", "1h30m")))
	for _, want := range []string{"https://<redacted>@etcd.example", "expiration=1h30m"} {
		if !strings.Contains(f.Diff(), want) {
			t.Errorf("%q is hidden:\n%s", want, f.Diff())
		}
	}
}
