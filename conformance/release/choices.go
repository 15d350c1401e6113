package main

import (
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A choice says how to learn the values of a flag that takes one of a set.
type choice struct {
	listed     string // matches the list in the flag's help
	candidates string // values that the program is asked about; "" stands for the empty one
}

var kubernetesChoices = map[string]choice{
	"audit-log-format":                     {listed: `Known formats are (.*?)\.`},
	"audit-log-mode":                       {listed: `Known modes are (.*?)\.`},
	"audit-log-version":                    {candidates: "audit.k8s.io/v1"},
	"audit-webhook-mode":                   {listed: `Known modes are (.*?)\.`},
	"audit-webhook-version":                {candidates: "audit.k8s.io/v1"},
	"authentication-token-webhook-version": {candidates: "v1 v1beta1"},
	"authorization-mode":                   {listed: `list of: (.*?)\.`},
	"authorization-webhook-version":        {candidates: "v1 v1beta1"},
	"cidr-allocator-type":                  {candidates: "RangeAllocator"},
	"cloud-provider":                       {candidates: `"" external`},
	"controllers":                          {listed: `All controllers: (.*)`, candidates: "* " + controllerAliases},
	"enable-admission-plugins":             {listed: `list of admission plugins: (.*?)\.`},
	"endpoint-reconciler-type":             {listed: `reconciler \((.*?)\)`, candidates: `""`},
	"kube-api-content-type":                {candidates: `"" application/cbor application/json application/yaml application/vnd.kubernetes.protobuf`},
	"leader-elect-resource-lock":           {candidates: "leases"},
	"logging-format":                       {candidates: "json text"},
	"oidc-signing-algs":                    {listed: `values are: (.*?)\.`},
	"storage-backend":                      {candidates: `"" etcd3`},
	"storage-media-type":                   {listed: `media types: \[(.*?)\]`, candidates: `""`},
	"tls-cipher-suites":                    {listed: `values: (.*)\.`},
	"tls-min-version":                      {listed: `values: (.*)`, candidates: `""`},
}

const controllerAliases = "attachdetach bootstrapsigner cloud-node-lifecycle clusterrole-aggregation cronjob csrapproving csrcleaner " +
	"csrsigning daemonset deployment disruption endpoint endpointslice endpointslicemirroring ephemeral-volume garbagecollector " +
	"horizontalpodautoscaling job legacy-service-account-token-cleaner namespace nodeipam nodelifecycle persistentvolume-binder " +
	"persistentvolume-expander podgc pv-protection pvc-protection replicaset replicationcontroller resource-claim-controller " +
	"resourcequota root-ca-cert-publisher route service serviceaccount serviceaccount-token statefulset storage-version-gc " +
	"tokencleaner ttl ttl-after-finished"

var etcdChoices = map[string]choice{
	"auto-compaction-mode":  {candidates: `"" periodic revision`},
	"cipher-suites":         {candidates: strings.Join(goCipherSuites(), " ")},
	"discovery-fallback":    {candidates: "exit proxy"},
	"initial-cluster-state": {candidates: "new existing"},
	"log-format":            {candidates: `"" console json`},
	"log-level":             {candidates: `"" debug info warn warning error dpanic panic fatal`},
	"logger":                {candidates: "capnslog zap"},
	"proxy":                 {candidates: "off"},
	"tls-max-version":       {candidates: `"" TLS1.2 TLS1.3`},
	"tls-min-version":       {candidates: `"" TLS1.2 TLS1.3`},
	"v2-deprecation":        {candidates: "not-yet write-only write-only-skip-check write-only-drop-data gone"},
}

func goCipherSuites() []string {
	names := []string{"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		names = append(names, suite.Name)
	}
	return names
}

func choicesOf(p release.Program) map[string]choice {
	if p == release.Etcd {
		return etcdChoices
	}
	return kubernetesChoices
}

var listItem = regexp.MustCompile(`[^,\s]+`)

// listedValues returns the values that a flag's help lists.
func listedValues(p release.Program, name string, f flagInfo) (values []string, err error) {
	pattern := choicesOf(p)[name].listed
	if pattern == "" {
		return nil, nil
	}
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(f.help, -1) {
		values = append(values, listItem.FindAllString(m[1], -1)...)
	}
	if values == nil {
		return nil, fmt.Errorf("the help of %s --%s no longer matches %s", p, name, pattern)
	}
	return values, nil
}

// choose returns an edit that gives a flag one of its values, and is otherwise sound.
func choose(name, value string) edit {
	switch name {
	case "controllers":
		return edit{"controllers=*", "controllers=" + value}
	case "cipher-suites":
		return append(edit{name + "=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256," + value}, quickElection...)
	case "runtime-config":
		value += "=" + fmt.Sprint(isStable(value))
	}
	return set(name, value)
}

// unservedGroups are API groups that --runtime-config may name, though discovery
// lacks them, always or while their feature gates are off.
var unservedGroups = []string{"", "admission.k8s.io", "extensions", "imagepolicy.k8s.io", "lifecycle.k8s.io", "storagemigration.k8s.io"}

// apiCandidates returns each API group with each version that is compiled into the
// API server. It takes more versions than it serves.
func (n *node) apiCandidates() ([]string, error) {
	if err := n.prepare(release.APIServer); err != nil {
		return nil, err
	}
	defer n.close()
	if err := n.serve(release.APIServer, "runtime-config=api/all=true"); err != nil {
		return nil, err
	}
	discovery, err := request(n.admin, http.MethodGet, apiServerURL+"/apis")
	if err != nil {
		return nil, err
	}
	groups := slices.Clone(unservedGroups)
	for _, m := range regexp.MustCompile(`"name":\s*"(.*?)"`).FindAllStringSubmatch(discovery, -1) {
		groups = append(groups, m[1])
	}
	program, err := os.ReadFile(n.path(release.APIServer))
	if err != nil {
		return nil, err
	}
	candidates := map[string]bool{}
	for _, m := range regexp.MustCompile(`k8s\.io/(?:api|[\w-]+/pkg/apis)/(\w+)/(v\d(?:(?:alpha|beta)\d)?)\.`).FindAllSubmatch(program, -1) {
		for _, group := range groups {
			directory, _, _ := strings.Cut(group, ".")
			if name := string(m[1]); name == directory || name == "core" && group == "" || name == "apiserverinternal" && directory == "internal" {
				candidates[group+"/"+string(m[2])] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(candidates)), nil
}
