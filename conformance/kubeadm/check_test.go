package kubeadm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// values are tried in every field. Each is right for some, or nearly so.
var values = strings.Split(`null|""|" "|[]|{}|[a]|[""]|[null]|[1]|{a: b}|true|"true"|no|0|1|-1|1.5|6443.0|65536|4294967296|"24"|"8"|"33"|a|A|a_b|a b|a.|-a|`+
	`"*.example"|"*"|"a.*.example"|API.example|192.0.2.7|192.000.002.007|0.0.0.0|127.0.0.1|169.254.0.1|"fd00::"|"::ffff:192.0.2.7"|"fe80::1%eth0"|"[fd00::1]"|`+
	`"[fd00::1]:443"|192.0.2.7:443|"a:"|":443"|a:0|a:http|10.0.0.0/8|10.0.0.0/7|10.0.0.0/12|10.0.0.1/24|10.0.0.0/28|10.0.0.0/29|0.0.0.0/0|fd00::/48|fd00::/47|`+
	`fd00::/108|fd00::/107|"10.0.0.0/16,fd00::/112"|"10.0.0.0/16,fd00::/56"|"10.0.0.0/16, fd00::/112"|"10.0.0.0/16,"|/a|/a.crt|a/b|a/|A/b|a/B|a:5000/b|a//b|`+
	`https://a|http://a:2379|unix:///a|unixs://a|tcp://a:1|"%zz"|1h|1d|-1s|"0"|"2030-01-01T00:00:00Z"|aaaaaa.bbbbbbbbbbbbbbbb|AAAAAA.bbbbbbbbbbbbbbbb|abab|`+
	`signing|"system:bootstrappers:"|system:nodes|Always|always|ECDSA-P384|rsa-2048|MNT_FORCE|1.37|"1.37"|v1.37|1.37.0|v1.37.0-rc.1|v1.37.0-01|v1.37.0+a.b|v1.37.0_a|`+
	`ci/v1.37.0|kubeadm.k8s.io/v1beta5|kubeadm.k8s.io/v1|ClusterConfiguration`, "|")

// A mutation changes the entry at an index of a mapping or a list.
type mutation struct {
	parent *yaml.Node
	index  int
	how    string // one of values, or a word for a change of the entry
}

func (m mutation) apply(tb testing.TB) (undo func()) {
	old, first := m.parent.Content, m.index
	if m.parent.Kind == yaml.MappingNode {
		first--
	}
	now := slices.Clone(old)
	switch key := *old[first]; m.how {
	case "DELETE":
		now = slices.Delete(now, first, m.index+1)
	case "REPEAT":
		now = append(now, old[first:m.index+1]...)
	case "MISSPELL":
		key.Value += "s"
		now[first] = &key
	case "CAPITALIZE":
		key.Value = strings.ToUpper(key.Value)
		now[first] = &key
	default:
		var doc yaml.Node
		rig.Must(tb, yaml.Unmarshal([]byte(m.how), &doc))
		now[m.index] = doc.Content[0]
	}
	m.parent.Content = now
	return func() { m.parent.Content = old }
}

func mutations(n *yaml.Node) (all []mutation) {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode || i%2 == 1 {
			for _, how := range slices.Concat([]string{"DELETE", "REPEAT", "MISSPELL", "CAPITALIZE"}, values) {
				all = append(all, mutation{n, i, how})
			}
			all = append(all, mutations(child)...)
		}
	}
	return all
}

// refusal returns our errors that stand for kubeadm's own, and whether there is any
// error at all. The others are about the programs that kubeadm starts.
func refusal(version, config string) (own []safecfg.Problem, fails bool) {
	f, err := kubeadm.Parse([]byte(config))
	if err == nil {
		err = f.SetRelease(version)
	}
	if err != nil {
		return []safecfg.Problem{{Message: err.Error()}}, true
	}
	others := []safecfg.Code{
		controlplane.ErrFatalFlag, controlplane.ErrUnknownFlag, controlplane.ErrFlagVersion, controlplane.ErrNotMounted, manifest.ErrInvalidPod,
	}
	for _, p := range f.Check() {
		if fails = fails || p.Severity == safecfg.Error; p.Severity == safecfg.Error && !slices.Contains(others, p.Code) {
			own = append(own, p)
		}
	}
	return own, fails
}

// agree holds our verdict on config to that of kubeadm config validate, and returns that.
func agree(t *testing.T, h Host, version, config, what string) (refused bool) {
	t.Helper()
	verdict := h.WithConfig(config, "config", "validate")
	own, fails := refusal(version, config)
	switch said := fmt.Sprint(verdict); {
	case strings.Contains(said, "a file on disk"): // which we do not look for
	case verdict != nil && !fails:
		t.Errorf("%s: we miss what kubeadm refuses: %s", what, said)
	case strings.Contains(config, "169.254.0.1") && len(own) == 1 && strings.HasSuffix(own[0].Path, "advertiseAddress"): // init and the API server refuse it
	case verdict == nil && len(own) > 0:
		t.Errorf("%s: kubeadm accepts what we refuse: %v", what, own)
	}
	return verdict != nil
}

func TestCheckAgreesOnEveryFieldMutated(t *testing.T) {
	onHosts(t, []string{rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, r *rand.Rand) {
		files, err := filepath.Glob("testdata/*.yaml")
		rig.Must(t, err)
		var tried, refused, possible int
		for _, file := range files {
			data, err := os.ReadFile(file)
			rig.Must(t, err)
			if version != "v"+newest && strings.Contains(string(data), "UpgradeConfiguration") {
				continue // which config validate did not look into yet
			}
			var roots []*yaml.Node
			var all []mutation
			for part := range strings.SplitSeq(strings.ReplaceAll(string(data), "VERSION", version), "---\n") {
				var doc yaml.Node
				rig.Must(t, yaml.Unmarshal([]byte(part), &doc))
				roots, all = append(roots, doc.Content[0]), append(all, mutations(doc.Content[0])...)
			}
			if agree(t, h, version, marshal(t, roots), file) {
				t.Fatalf("kubeadm refuses %s as it is", file)
			}
			possible += len(all)
			r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			for _, m := range all[:min(len(all), len(all)**scale/100)] {
				what := fmt.Sprintf("%s, %s of line %d, to %s", file, m.parent.Content[max(m.index-1, 0)].Value, m.parent.Content[m.index].Line, m.how)
				undo := m.apply(t)
				if tried++; agree(t, h, version, marshal(t, roots), what) {
					refused++
				}
				undo()
			}
		}
		t.Logf("kubeadm refused %d of %d mutations, of %d possible", refused, tried, possible)
	})
}

func marshal(tb testing.TB, roots []*yaml.Node) string {
	var parts []string
	for _, root := range roots {
		data, err := yaml.Marshal(root)
		rig.Must(tb, err)
		parts = append(parts, string(data))
	}
	return strings.Join(parts, "---\n")
}

func TestCheckAgreesOnWholeFiles(t *testing.T) {
	onHosts(t, []string{"1.30.3", rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, _ *rand.Rand) {
		good := rig.Text(t, stock(t, version, false))
		api, _, _ := strings.Cut(good, "\n")
		init, cluster, _ := strings.Cut(good, "---\n")
		const kubelet = "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		for _, config := range []string{
			"---\n" + good + "---\n", "# a licence\n---\n" + good, good + "---\n# nothing\n", good + "---\n\n", init + "---\n---\n" + cluster,
			"---\n---\n" + good, "# a licence\n" + good, strings.ReplaceAll(good, "\n", "\r\n"), "\ufeff" + good,
			good + "---\n" + cluster, good + "---\nfoo: bar\n", good + "---\napiVersion: v1\nkind: ConfigMap\n", good + "---\napiVersion: a.example/v1\nkind: A\n",
			good + "---\n" + api + "\nkind: UpgradeConfiguration\n", good + "---\n" + api + "\nkind: ClusterStatus\n",
			good + kubelet, good + kubelet + "reservedSystemCPUs: 0\n", good + kubelet + "maxPod: 1\n", good + strings.Replace(kubelet, "v1beta1", "v1", 1),
			good + "---\napiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\nmode: 1\n",
			strings.ReplaceAll(good, api, "apiVersion: kubeadm.k8s.io/v1beta2"), strings.ReplaceAll(good, api, "apiVersion: kubeadm.k8s.io/v1beta3"),
			good + "featureGates: {PublicKeysECDSA: true}\n", good + "featureGates: {EtcdLearnerMode: true}\n",
			good + "etcd: {local: {}, external: {endpoints: ['https://a']}}\n", good + "etcd: {external: {endpoints: ['https://a'], httpEndpoints: [a]}}\n",
			init + "bootstrapTokens: [{expires: '2030-01-01T00:00:00Z'}]\n---\n" + cluster, init + "bootstrapTokens: [{usages: [signing]}]\n---\n" + cluster,
			good + "controllerManager: {extraArgs: {allocate-node-cidrs: 'false'}}\n",
		} {
			if version == "v1.30.3" && (strings.Contains(config, "maxPod:") || strings.Contains(config, "httpEndpoints") || strings.Contains(config, "k8s.io/v1\n")) {
				continue // the schemas begin with 1.31
			}
			agree(t, h, version, config, config)
		}
	})
}

func TestDocumentsAreCutAsKubeadmCutsThem(t *testing.T) {
	onHosts(t, []string{rig.Kubernetes, newest}, func(t *testing.T, h Host, version string, _ *rand.Rand) {
		fill := strings.NewReplacer(
			"INIT", "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 192.0.2.2}\nnodeRegistration: {criSocket: '"+socket+"'}\n",
			"CLUSTER", "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, kubernetesVersion: v"+version+"}\n", "|", "---\n")
		for _, layout := range []string{
			"|INIT|CLUSTER|", "# Licence\nINIT|CLUSTER", "|# Licence\nINIT--- # next\nCLUSTER", "INIT||CLUSTER", "INIT...\n|CLUSTER", "\ufeff|INIT|CLUSTER",
			"# Licence\n|INIT|CLUSTER", "\n|INIT|CLUSTER", "||INIT|CLUSTER", "INIT|CLUSTER|\n", "INIT|CLUSTER||", "%YAML 1.1\n|INIT|CLUSTER", "INIT--- CLUSTER", "INIT|null\n|CLUSTER",
		} {
			f, err := kubeadm.Parse([]byte(fill.Replace(layout)))
			rig.Must(t, err)
			if err := h.WithConfig(fill.Replace(layout), "config", "validate"); (err == nil) != (len(f.Check()) == 0) {
				t.Errorf("%q: kubeadm gives %v, and Check %v", layout, err, f.Check())
			}
		}
	})
}
