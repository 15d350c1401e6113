package upstream

import (
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	serverv1 "k8s.io/apiserver/pkg/apis/apiserver/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	proxyv1alpha1 "k8s.io/kube-proxy/config/v1alpha1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
)

var share = flag.Float64("share", 0.25, "the share of the mutations to try")

// A subject is a kind of file. testdata/NAME.yaml has valid ones, between --- lines.
type subject struct {
	name  string
	typ   any
	judge judge

	// later confirms an error on which the program exits only after its validator has passed the file.
	later func(data []byte, dir, cause string) bool
}

// matching confirms causes by their words. A starting scheduler shows its own in
// conformance/componentconfig. The two admission plugins drop an unknown field, which
// counts as refused, as in decode.
func matching(causes string) func([]byte, string, string) bool {
	pattern := regexp.MustCompile(causes)
	return func(_ []byte, _, cause string) bool { return pattern.MatchString(cause) }
}

var subjects = []subject{
	{"kubelet", kubeletv1beta1.KubeletConfiguration{}, judgeKubelet, func(data []byte, dir, _ string) bool { return judgeKubeletParts(data, dir) != nil }},
	{"proxy", proxyv1alpha1.KubeProxyConfiguration{}, judgeProxy, nil},
	{"scheduler", schedulerv1.KubeSchedulerConfiguration{}, judgeScheduler, matching(`1.2 times retryPeriod|plugins\.\w+\.enabled\[.*\]\.name:`)},
	{"audit", auditv1.Policy{}, judgeAudit, nil},
	{"encryption", serverv1.EncryptionConfiguration{}, judgeEncryption, nil},
	{"authentication", serverv1.AuthenticationConfiguration{}, judgeAuthentication, nil},
	{"authorization", serverv1.AuthorizationConfiguration{}, judgeAuthorization, nil},
	{"admission", serverv1.AdmissionConfiguration{}, judgeAdmission, matching(`^plugins\[(EventRateLimit|ResourceQuota)\].*no such field`)},
}

// values are tried in every field, beside each text that the subject's files have.
var values = []any{
	nil, true, false, -1001, -2, -1, 0, 1, 2, 0.5, 1.5, 11, 32, 85, 101, 65536, 131072, 1000001, int64(1) << 40,
	"", "true", "1", "-1", "0s", "-5s", "500us", "500ms", "2s", "12s", "45s", "10m", "1d", "1Gi", "1GB", "-1Gi", "15%", "101%", "x y", "Upper", "under_score",
	"a/b/c", "a:b", "/abs", "/abs/../x", "/a*b", "*", "*.*", "*.", "10.0.0.1", "10.0.0.1:80", "10.0.0.1:0", "10.0.0.0/8", "10.0.0.0/33", "::1", "0-3", "3-1", "1,,2",
	"http://a.example", "https://a.example/?q", "https://u@a.example", "v1.30", "1.30", "1.36", "k8s.io/x", "YWJj",
	[]any{}, []any{"x"}, []any{nil}, []any{map[string]any{}}, map[string]any{}, map[string]any{"x": "y"}, map[string]any{"x": true},
}

type absent struct{}

// mutations yields copies of node, each with one change, and where that is.
func mutations(node any, typ reflect.Type, pool []any, at string) iter.Seq2[string, any] {
	for typ != nil && typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	return func(yield func(string, any) bool) {
		for _, value := range append(pool, absent{}) {
			if at != "" && !yield(fmt.Sprintf("%s = %#v", at, value), value) {
				return
			}
		}
		children := childTypes(typ)
		list, isList := node.([]any)
		mapping, isMapping := node.(map[string]any)
		if node == nil && typ != nil && typ.Kind() == reflect.Slice {
			list, isList = []any{nil}, true
		}
		for i, item := range list {
			yield(fmt.Sprintf("%s[%d] repeated", at, i), append(slices.Clone(list), item))
			for what, changed := range mutations(item, children[""], pool, fmt.Sprintf("%s[%d]", at, i)) {
				next := slices.Clone(list)
				if next[i] = changed; changed == (absent{}) {
					next = slices.Delete(next, i, i+1)
				}
				yield(what, next)
			}
		}
		if isList || !isMapping && node != nil {
			return
		}
		for key := range mapping {
			if children[key] == nil {
				children[key] = children[""]
			}
		}
		delete(children, "")
		for _, key := range slices.Sorted(maps.Keys(children)) {
			with := func(name string, value any) any {
				next := map[string]any{}
				maps.Copy(next, mapping)
				if delete(next, key); value != (absent{}) {
					next[name] = value
				}
				return next
			}
			if value, ok := mapping[key]; ok {
				yield(at+"."+key+" misspelt", with(key+"s", value))
			}
			for what, changed := range mutations(mapping[key], children[key], pool, at+"."+key) {
				yield(what, with(key, changed))
			}
		}
	}
}

// childTypes gives a struct's fields by their JSON names, and under "" the elements of a list or map.
func childTypes(typ reflect.Type) map[string]reflect.Type {
	children := map[string]reflect.Type{}
	switch {
	case typ == nil || reflect.PointerTo(typ).Implements(reflect.TypeFor[json.Unmarshaler]()):
	case typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map:
		children[""] = typ.Elem()
	case typ.Kind() == reflect.Struct:
		for _, f := range reflect.VisibleFields(typ) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" && len(f.Index) <= 2 && (len(f.Index) == 1 || !strings.HasPrefix(typ.Field(f.Index[0]).Tag.Get("json"), "metadata")) {
				children[name] = f.Type
			}
		}
	}
	return children
}

func texts(node any, found map[string]bool) {
	switch node := node.(type) {
	case string:
		found[node] = true
	case []any:
		for _, item := range node {
			texts(item, found)
		}
	case map[string]any:
		for _, value := range node {
			texts(value, found)
		}
	}
}

// ourErrors returns why the library fails a file.
func ourErrors(data []byte) []string {
	f, err := componentconfig.Parse(data)
	if err == nil {
		err = f.SetRelease("1.37")
	}
	if err == nil && f.Kind() == componentconfig.Encryption {
		err = f.AssumeFlags(map[string]string{"feature-gates": "KMSv1=true"})
	}
	if err != nil {
		return []string{err.Error()}
	}
	var found []string
	for _, p := range f.Check() {
		if p.Severity == safecfg.Error {
			found = append(found, p.Path+": "+p.Message+"; "+p.Remedy)
		}
	}
	return found
}

// notOurs matches the refusals that need a CEL compiler or the node's files.
var notOurs = regexp.MustCompile(`compilation failed|must evaluate to|error loading file|must be a regular file`)

func TestEveryFieldMutated(t *testing.T) {
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) {
			seeds, pool := readSeeds(t, s)
			random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
			var tried, bad, missed, skipped, later int
			for _, seed := range seeds {
				for what, mutant := range mutations(seed, reflect.TypeOf(s.typ), pool, "") {
					if random.Float64() >= *share {
						continue
					}
					data, err := yaml.Marshal(mutant)
					if err != nil {
						t.Fatal(err)
					}
					tried++
					theirs, ours := s.judge(data, dir), ourErrors(data)
					switch {
					case theirs != nil && len(ours) == 0 && notOurs.MatchString(theirs.Error()):
						skipped++
					case theirs != nil:
						if bad++; len(ours) == 0 {
							missed++
							t.Logf("missed: %s: %.200v", what, theirs)
						}
					case slices.ContainsFunc(ours, func(cause string) bool { return s.later == nil || !s.later(data, dir, cause) }):
						t.Errorf("false error: %s: %s", what, ours)
					case len(ours) > 0:
						later++
						t.Logf("beyond the validator: %s: %s", what, ours)
					}
				}
			}
			t.Logf("%d files: failed %d of %d bad ones; %d more need CEL or the disk; failed %d beyond the validator", tried, bad-missed, bad, skipped, later)
			if bad == 0 || missed*200 > bad {
				t.Errorf("missed %d of %d bad files", missed, bad)
			}
		})
	}
}

// readSeeds returns a subject's valid files, and the values to try in them.
func readSeeds(t *testing.T, s subject) (seeds, pool []any) {
	data, err := os.ReadFile("testdata/" + s.name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]bool{}
	for text := range strings.SplitSeq(string(data), "\n---\n") {
		var seed any
		if err := yaml.Unmarshal([]byte(text), &seed); err != nil {
			t.Fatal(err)
		}
		if theirs, ours := s.judge([]byte(text), t.TempDir()), ourErrors([]byte(text)); theirs != nil || len(ours) > 0 {
			t.Fatalf("a valid file is refused: by its reader: %v; by us: %s", theirs, ours)
		}
		if s.later != nil && s.later([]byte(text), t.TempDir(), "") {
			t.Fatalf("a valid file would stop its reader later:\n%s", text)
		}
		texts(seed, found)
		seeds = append(seeds, seed)
	}
	pool = slices.Clone(values)
	for _, text := range slices.Sorted(maps.Keys(found)) {
		pool = append(pool, text)
	}
	return seeds, slices.Clip(pool)
}
