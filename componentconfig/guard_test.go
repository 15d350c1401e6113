package componentconfig_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/internal/problem"
)

const (
	secretA = "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWE="
	secretB = "YmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmI="
	keyA    = "{aescbc: {keys: [{name: a, secret: " + secretA + "}]}}"
	keyB    = "{secretbox: {keys: [{name: b, secret: " + secretB + "}]}}"
	plain   = "{identity: {}}"
)

func entry(resources string, providers ...string) string {
	return "\n- resources: [" + resources + "]\n  providers: [" + strings.Join(providers, ", ") + "]"
}

func webhook(settings string) string {
	return "{type: Webhook, name: w, webhook: {timeout: 3s, subjectAccessReviewVersion: v1, matchConditionSubjectAccessReviewVersion: v1, " +
		"connectionInfo: {type: InClusterConfig}, " + settings + "}}"
}

// Each change is made by Replace and by Set, and gets one verdict.
func TestADoorOpensOnlyWhenAllowed(t *testing.T) {
	const (
		open     = componentconfig.ErrOpenAccess
		locked   = componentconfig.ErrLockOut
		stranded = componentconfig.ErrStrandedData

		issuer = "jwt:\n- issuer: {url: 'https://a.example', audiences: [a]}\n  claimMappings: {username: {claim: sub, prefix: 'a:'}}\n"
		rbac   = "{type: RBAC, name: rbac}"
		pods   = "plugins:\n- name: PodSecurity\n  configuration:\n    apiVersion: pod-security.admission.config.k8s.io/v1\n    kind: PodSecurityConfiguration\n    "
	)
	denies, stored, chain := webhook("failurePolicy: Deny"), encryption+"resources:", authorization+"authorizers: "
	for _, tt := range []struct {
		head, before, after string
		code                safecfg.Code
	}{
		{kubelet, "", "authentication: {anonymous: {enabled: true}}", open},
		{kubelet, "authentication: {anonymous: {enabled: true}}", "authentication: {anonymous: {enabled: true}}\nmaxPods: 9", ""},
		{kubelet, "authorization: {mode: Webhook}", "authorization: {mode: AlwaysAllow}", open},
		{kubelet, "readOnlyPort: 0", "readOnlyPort: 10255", open},
		{kubelet, "readOnlyPort: 10255", "", ""},
		{kubelet, "authentication: {x509: {clientCAFile: /ca.crt}}", "", locked},

		{authentication, "anonymous: {enabled: false}", "", open},
		{authentication, "", "anonymous: {enabled: true, conditions: [{path: /livez}]}", ""},
		{authentication, "anonymous: {enabled: true, conditions: [{path: /livez}]}", "anonymous: {enabled: true, conditions: []}", open},
		{authentication, "anonymous: {enabled: true, conditions: [{path: /livez}]}", "anonymous: {enabled: true, conditions: [{path: /api}]}", open},
		{authentication, "", issuer, ""},
		{authentication, issuer + "  claimValidationRules: [{claim: hd, requiredValue: a}]", issuer, open},
		{authentication, issuer, issuer + "  userValidationRules: [{expression: user.a}]", ""},
		{authentication, issuer, strings.Replace(issuer, "'a:'", "''", 1), open},

		{chain, "[" + rbac + "]", "[" + rbac + ", {type: AlwaysAllow, name: alwaysallow}]", open},
		{chain, "[{type: Node, name: node}, " + rbac + "]", "[" + rbac + "]", locked},
		{chain, "[" + rbac + "]", "[" + denies + ", " + rbac + "]", ""},
		{chain, "[" + denies + ", " + rbac + "]", "[" + rbac + "]", open},
		{chain, "[" + denies + ", " + rbac + "]", "[" + rbac + ", " + denies + "]", open},
		{chain, "[" + denies + "]", "[" + webhook("failurePolicy: NoOpinion") + "]", open},
		{chain, "[" + denies + "]", "[" + webhook("failurePolicy: Deny, matchConditions: [{expression: request.a}]") + "]", open},

		{admission, pods + "defaults: {enforce: restricted}", pods + "defaults: {enforce: baseline}", open},
		{admission, pods + "defaults: {enforce: baseline}", "", open},
		{admission, "", pods + "defaults: {enforce: baseline}\n    exemptions: {namespaces: [a]}", ""},
		{podSecurity, "defaults: {enforce: baseline}", "defaults: {enforce: baseline}\nexemptions: {usernames: [a]}", open},

		{stored, entry("secrets", keyA), entry("secrets", keyB, keyA), ""},
		{stored, entry("secrets", keyA), entry("'*.*'", keyA, plain), ""},
		{stored, entry("secrets", keyB, keyA), entry("secrets", keyB), stranded},
		{stored, entry("secrets", keyA, plain), entry("secrets", keyA), stranded},
		{stored, entry("secrets", keyA), entry("secrets", plain, keyA), open},
		{stored, entry("secrets", keyA), entry("secrets, configmaps", keyA), stranded},
		{stored, entry("secrets", keyA), entry("secrets", strings.Replace(keyA, "name: a", "name: z", 1)), stranded},
		{stored, entry("secrets", keyA), entry("secrets", strings.Replace(keyA, "aescbc", "aesgcm", 1)), stranded},
		{stored, entry("secrets", keyA), entry("secrets", strings.Replace(keyA, secretA, secretB, 1), keyA), stranded},
		{stored, entry("'*.*'", keyA), entry("secrets", keyB) + entry("'*.*'", keyA), stranded},
		{stored, entry("secrets", strings.Replace(keyA, secretA, "'${KEY}'", 1)), entry("secrets", keyA), ""},
		{stored, entry("secrets", "{kms: {apiVersion: v2, name: k, endpoint: 'unix:///k'}}"), entry("secrets", keyA), stranded},
	} {
		var values map[string]any
		after := parse(t, tt.head+tt.after)
		replaced, set := parse(t, tt.head+tt.before), parse(t, tt.head+tt.before)
		if err := errors.Join(replaced.Replace(after), after.Get("", &values), set.Set("", values)); err != nil {
			t.Fatal(err)
		}
		for _, f := range []*componentconfig.File{replaced, set} {
			if _, err := f.Bytes(); tt.code == "" && err != nil || tt.code != "" && !errors.Is(err, tt.code) {
				t.Errorf("from %s\nto %s\ngot %v, want %q", tt.before, tt.after, err, tt.code)
			}
			f.Allow(tt.code)
			if _, err := f.Bytes(); err != nil || !strings.Contains(summary(f.Warnings()), string(tt.code)) {
				t.Errorf("from %s\nto %s\nwhen allowed: %v, with the warnings %v", tt.before, tt.after, err, f.Warnings())
			}
		}
	}
}

func TestASecretInAnyPlaceIsNotShown(t *testing.T) {
	const secret = "c2VjcmV0LXNlY3JldC1zZWNyZXQtMTIz" // 24 bytes, so that no = gives it away
	good := encryption + "resources:\n- resources: [secrets]\n  providers:\n  - aescbc:\n      keys:\n      - name: a\n        secret: " + secretA + "\n"
	for _, text := range []string{
		strings.Replace(good, secretA, secret, 1),
		strings.Replace(good, secretA, "["+secret+"]", 1),
		strings.Replace(good, secretA, "{"+secret+": a}", 1),
		good + "        secrte: " + secret,
		good + "        " + secret + ":",
		good + "      - " + secret,
		good + "      - {name: b, secret:" + secret + "}",
		good + "      # was " + secret,
		good + "      key: " + secret,
		good + "---\nold: " + secret,
		kubelet + "staticPodURLHeader: {Authorization: [" + secret + "]}",
		kubelet + "staticPodURL: https://u:" + secret + "@a.example",
		kubelet + "staticPodURL: https://a.example/?t=" + secret,
		kubelet + "clusterDomain: &s " + secret + "\nstaticPodURLHeader: {A: [*s]}",
		scheduler + "extenders: [{tlsConfig: {keyData: " + secret + "}}]",
		scheduler + "profiles: [{pluginConfig: [{name: Ours, args: {login: " + secret + "}}]}]",
		admission + "plugins: [{name: Ours, configuration: {login: " + secret + "}}]",
	} {
		blank := strings.Join(strings.SplitAfter(text, "\n")[:2], "")
		for _, pair := range [][2]string{{blank, text}, {text, blank}} {
			f := parse(t, pair[0])
			if err := f.Replace(parse(t, pair[1])); err != nil {
				t.Fatal(err)
			}
			_, err := f.Bytes()
			shown := f.Diff()
			for _, change := range f.Changes() {
				shown += change.String() + "\n"
			}
			for _, p := range append(append(problem.Of(err), f.Check()...), f.Warnings()...) {
				shown += p.Error() + "\n"
			}
			if shown == "" || strings.Contains(shown, secret) {
				t.Errorf("%s\nshows\n%s", text, shown)
			}
		}
	}
}
