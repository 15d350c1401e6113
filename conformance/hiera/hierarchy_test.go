package hiera_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/hiera"
)

var (
	hierarchies = flag.Int("hierarchies", 200, "how many random hierarchies each Puppet on Ruby is asked about")
	controlRepo = flag.String("environment", "", "the `directory` of an environment whose every key is compared, for each of -facts")
	factFiles   = flag.String("facts", "", "a `glob` of JSON files, each with the facts of one node")
)

// A count is how Puppet answered the lookups on which we agree.
type count struct{ found, absent, failed int }

// agreeOnNode fails unless Lookup and Puppet give the same answer for each key.
func agreeOnNode(t *testing.T, p *puppet, n node, c *count) {
	t.Helper()
	h, loadErr := hiera.LoadHierarchy(filepath.Join(n.Environment, "hiera.yaml"),
		hiera.Options{Reader: hiera.Reader{Puppet: p.version}, FactsFile: n.Facts, Global: n.Global})
	for i, want := range p.ask(t, n) {
		got, err := h.LookupMerged(n.Keys[i], hiera.LookupOptions{Merge: hiera.Merge(n.Merge)})
		absent := strings.Contains(want.Error, "did not find a value")
		switch {
		case (err != nil) != (want.Error != ""), errors.Is(err, hiera.ErrNotFound) != absent:
			t.Errorf("%s: we give %#v, %v, and Puppet %#v %s", n.Keys[i], got.Value, errors.Join(loadErr, err), want.Value, want.Error)
		case absent:
			c.absent++
		case err != nil:
			c.failed++
		case !reflect.DeepEqual(normal(got.Value), normal(want.Value)):
			t.Errorf("%s (-Puppet +ours): %s", n.Keys[i], cmp.Diff(normal(want.Value), normal(got.Value)))
		default:
			c.found++
		}
	}
}

func TestLookupsAgreeInRandomHierarchies(t *testing.T) {
	for p, seeds := range map[*puppet]int{puppet7: *hierarchies, puppet8: *hierarchies, puppetServer: *hierarchies / 5} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			var c count
			for seed := range seeds {
				g := newGenerator(seed)
				if p == puppetServer { // it sorts t/b/a after t/b-c, of which the answer warns
					maps.DeleteFunc(g.files, func(name, _ string) bool { return strings.Contains(name, "/t/b/") })
				}
				dir := environment(t, g.files)
				n := node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: g.questions(50)}
				if g.files["global/hiera.yaml"] != "" {
					n.Global = filepath.Join(dir, "global", "hiera.yaml")
				}
				if seed%10 == 9 {
					n.Merge = g.pick("first", "unique", "hash", "deep")
				}
				if agreeOnNode(t, p, n, &c); t.Failed() {
					t.Fatalf("seed %d, merge %q:\n%s", seed, n.Merge, g)
				}
			}
			if t.Logf("%+v", c); c.found < c.failed || c.found < c.absent {
				t.Error("too few lookups find a value")
			}
		})
	}
}

func TestEveryKeyOfAControlRepositoryAgrees(t *testing.T) {
	nodes, err := filepath.Glob(*factFiles)
	if err != nil || *controlRepo == "" {
		t.Skip("give -environment and -facts")
	}
	for _, p := range puppets {
		var c count
		for _, facts := range nodes {
			h, err := hiera.LoadHierarchy(filepath.Join(*controlRepo, "hiera.yaml"), hiera.Options{FactsFile: facts})
			must(t, err)
			keys, err := h.Keys()
			must(t, err)
			for _, merge := range []string{"", "deep"} {
				agreeOnNode(t, p, node{Environment: *controlRepo, Facts: facts, Keys: keys, Merge: merge, Warm: true}, &c)
			}
		}
		t.Logf("Puppet %s, %d nodes: %+v", p.name, len(nodes), c)
	}
}

func TestCheckKnowsWhichHieraYAMLPuppetRefuses(t *testing.T) {
	level := func(fields string) string { return "{version: 5, hierarchy: [{name: a, " + fields + "}]}" }
	for _, config := range []string{
		"version: 5", "{version: 5, defaults: ~, hierarchy: ~}", "{version: 5, hierarchy: []}", `version: "5"`, "version: 6", "{version: 5, x: 1}",
		"hierarchy: [{name: a, path: common.yaml}]", "{version: 5, defaults: {datadir: data}}", "{version: 5, defaults: []}",
		"{version: 5, hierarchy: [common]}", "{version: 5, hierarchy: {}}", "{version: 5, hierarchy: [{path: common.yaml}]}",
		"{version: 5, hierarchy: [{name: a, path: a}, {name: a, path: b}]}", "{version: 5, default_hierarchy: []}",
		"{version: 5, plan_hierarchy: [{name: a, path: a}]}", "{version: 5, plan_hierarchy: [{name: a, pth: a}]}",
		"{version: 5, defaults: {data_hash: yaml_data, options: {a: 1}}}", "{version: 5, defaults: {data_hash: yaml_data, lookup_key: x}}",
		":version: 5\n:hierarchy:\n- :name: a\n  :path: common.yaml\n", "{version: 5, hierarchy: [{name: 1, path: a}]}",
		level("pth: common.yaml"), level("path: common.yaml"), level("path: [common.yaml]"), level("paths: common.yaml"), level("paths: []"),
		level(`path: ""`), level("path: ~"), level("path: a, glob: b"), level("datadir: data"), level("uri: a"), level("mapped_paths: [a, b]"),
		level("mapped_paths: [a, b, c]"), level(`path: "%{lookup('a')}"`), level(`path: "%{scope('x')}"`), level(`path: "%{literal('a')}"`), level(`path: "%{}a"`),
		level(`path: "%{a..b}"`), level(`path: "%{::fqdn}.yaml"`), level("path: common.yaml, options: {a: 1}"), level("path: absent, options: {a: 1}"),
		level("path: common.yaml, options: {}"), level("path: a, options: {path: b}"), level("path: a, options: {_a: b}"),
		level("path: common.yaml, lookup_key: yaml_data"), level("path: a, data_hash: yaml_data, data_dig: b"),
		level(`glob: "*/"`), level(`glob: "[c-]ommon.yaml"`), level(`glob: "{common.yaml"`),
	} {
		dir := environment(t, map[string]string{"hiera.yaml": config, "environment.conf": "", "data/common.yaml": "a: 1", "facts.json": `{"x": "y"}`})
		t.Run("", func(t *testing.T) {
			var c count
			agreeOnNode(t, puppet8, node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: []string{"a"}}, &c)
			h, err := hiera.LoadHierarchy(filepath.Join(dir, "hiera.yaml"), hiera.Options{})
			if must(t, err); hasError(h) != (c.failed == 1) || t.Failed() {
				t.Errorf("%s: Puppet answers %+v, and Check finds %v", config, c, h.Check())
			}
		})
	}
}

func TestCheckKnowsWhatPuppet8Refuses(t *testing.T) {
	long := func(characters int) string {
		text := strings.Repeat("a: \""+strings.Repeat("é", 1018)+"\"\n", 3071)
		return text + "b: " + strings.Repeat("x", characters-3071*1024-4) + "\n"
	}
	texts := []string{
		"a: :undef", "a: :default", "a: :other", "a:\t1", "a: \t1", "a: 1\t\n", "a: 1 \t# c", "a: x\ty", "a: 'x'\t\n", "a: 'x'\t# c", "a: 'x\ty'", "a: \"x\n\ty\"", "a: [1,\t2]", "a: [1\t,2]",
		"a: [x\ty]", "a: [1]\t\n", "{\n\t\"a\": 1\n}", "a:\t\n  b: 1", "a: 1\n \t\nb: 2", "a: 1\n \t# c\nb: 2", "#\tc\na: 1 #\tc", "a: |\n  x\n  \ty\t\n",
		"a: |\t\n  x", "a: | # \tc\n  x", "a\t: 1", "'a'\t: 1", "---\t\na: 1", "a: &x\t1", "a: &x 1\t\n", "b: &x 1\na: *x\t\n", "a: !!str\t1", "a: !!str 1\t\n",
		"a: x\n  \ty", "a: x\n  y\tz", "a:\t# c\n  b: 1", `a: "\L"`, `a: "C:\\Logs"`, `a: C:\Programs`, `a: '\P'`, "a: \"\\\t\"", long(3 << 20), long(3<<20 + 1),
	}
	for _, name := range strings.Fields(`x ::x facts.x facts.absent 1 module_name Referer IP:client User-Agent $x facts['x'] lookup(a) %d [a][b] ::fqdn osfamily`) {
		texts = append(texts, fmt.Sprintf(`a: "%%{%s}"`, name))
	}
	for _, text := range texts {
		answer := puppetServer.ask(t, onlyLevel(t, "yaml_data", []byte(text), "a"))[0]
		if f := parse(t, []byte(text)); hasError(f) != (answer.Error != "") {
			t.Errorf("%.40q: Puppet gives %.200v, and Check %.300v", text, answer, fmt.Sprint(f.Check()))
		}
	}
}

func TestJSONIsReadByJSONsRules(t *testing.T) {
	nested := func(depth int) string {
		return `{"a": ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for _, text := range []string{
		`{"a": [1e3, 1E+2, -0, 1.50, 12345678901234567890, true, null]}`, `{"a": {"<<": {"b": 1}, ":c": "\/\ud83d\ude00"}}`, "{\n\t\"a\":\t1}",
		`{"a": 1, "a": 2}`, "", "null", "[]", "a: 1", `{"a": 1,}`, "\ufeff{\"a\": 1}", nested(100), nested(101),
	} {
		for _, p := range puppets {
			var c count
			agreeOnNode(t, p, onlyLevel(t, "json_data", []byte(text), "a"), &c)
			if f, err := (hiera.Reader{Backend: hiera.JSON}).Parse([]byte(text)); (err != nil || hasError(f)) != (c.failed == 1) {
				t.Errorf("%q: Puppet %s answers %+v, and we %v %v", text, p.name, c, err, f.Check())
			}
		}
	}
}

func TestRareDataIsLookedUpAsPuppetDoes(t *testing.T) {
	for _, data := range [][2]string{
		{`k: "%{lookup('j')}"`, `j: ["\0\a\b\t\n\v\f\r\e\x1f\x7fé", 1.0e+20, 1.0e-5, .inf, {1: {}}]`},
		{`k: '%{lookup("j.''a.b''. 0 ")} %{"facts".x}'`, "j: {a.b: [1]}"},
		{`k: "%{lookup('j')} %{lookup('j')}"`, `j: "%{literal('%')}{x}"`},
		{"{k: [1], lookup_options: {k: {merge: {strategy: deep, knockout_prefix: ''}}}}", "k: [2]"},
		{"{k: [1], lookup_options: {^k: {merge: first}}}", "{k: [2], lookup_options: {^.: {merge: unique}}}"},
		{"{k: [1], lookup_options: {^k: {merge: first}, k: ~}}", "{k: [2], lookup_options: {^k: {merge: unique}, k: {merge: deep}}}"},
	} {
		dir := environment(t, map[string]string{
			"hiera.yaml": "{version: 5, hierarchy: [{name: all, paths: [high, low]}]}", "data/high": data[0], "data/low": data[1], "facts.json": `{"x": "VAR"}`,
		})
		for _, p := range puppets[:2] {
			agreeOnNode(t, p, node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: []string{"k"}}, new(count))
		}
	}
}

func TestOddPathsLeadWhereTheyDoInPuppet(t *testing.T) {
	files := map[string]string{"facts.json": `{"up": "..", "star": "*"}`}
	for _, dir := range []string{".", "data", "data/sub", "data/sub/sub", "other", "other/deep"} {
		files[dir+"/a.yaml"] = "k: [" + dir + "]"
	}
	try := func(kind, datadir, path string, supported bool) {
		files["hiera.yaml"] = fmt.Sprintf("{version: 5, hierarchy: [{name: a, datadir: %q, %s: %q}]}", datadir, kind, path)
		dir := environment(t, files)
		must(t, os.Symlink("other/deep", filepath.Join(dir, "link")))
		n := node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: []string{"k"}, Merge: "unique"}
		t.Run(kind+" "+path+" in "+datadir, func(t *testing.T) {
			if supported {
				for _, p := range puppets {
					agreeOnNode(t, p, n, new(count))
				}
				return
			}
			h, err := hiera.LoadHierarchy(filepath.Join(dir, "hiera.yaml"), hiera.Options{})
			must(t, err)
			if got, err := h.Lookup("k"); !errors.Is(err, hiera.ErrUnsupported) {
				t.Errorf("got %v, %v, want it left to Puppet", got, err)
			}
		})
	}
	for _, kind := range []string{"path", "glob"} {
		for _, datadir := range []string{"data", "absent", "absent/../data", "link", "./data//sub/.", "data/sub/%{up}", "d*", "{other,data}", "data/%{star}"} {
			for _, path := range []string{"a.yaml", "../a.yaml", "./../data/a.yaml", "absent/../a.yaml", "sub/../a.yaml", "a.yaml/../a.yaml", "a.yaml/", "a.yaml/.", "*/../a.yaml"} {
				try(kind, datadir, path, true)
			}
		}
		try(kind, "data/**", "a.yaml", true)
		try(kind, "data/**", "sub/../a.yaml", kind == "path")
		try(kind, "data", ".*/a.yaml", kind == "path")
		try(kind, ".", "link/../a.yaml", false)
		try(kind, "link/..", "a.yaml", false)
	}
}

func TestConversionsAgreeOrAreLeftToPuppet(t *testing.T) {
	var data, options strings.Builder
	var keys []string
	for _, to := range []string{"Sensitive", "'Sensitive[String]'", "Array", "[Array, true]", "Hash", "String", "Integer", "Boolean", "Float"} {
		for _, value := range []string{"~", "a", "'12'", "'012'", "12", "1.5", "true", "'False'", "[a, [b]]", "{a: 1}"} {
			keys = append(keys, fmt.Sprint("k", len(keys)))
			fmt.Fprintf(&data, "k%d: %s\n", len(keys)-1, value)
			fmt.Fprintf(&options, "  k%d: {convert_to: %s}\n", len(keys)-1, to)
		}
	}
	n := onlyLevel(t, "yaml_data", []byte(data.String()+"lookup_options:\n"+options.String()), keys...)
	h, err := hiera.LoadHierarchy(filepath.Join(n.Environment, "hiera.yaml"), hiera.Options{})
	must(t, err)
	n.Keys = slices.DeleteFunc(keys, func(key string) bool {
		_, err := h.Lookup(key)
		return errors.Is(err, hiera.ErrUnsupported)
	})
	var c count
	if agreeOnNode(t, puppet8, n, &c); c.found < 30 {
		t.Errorf("only %+v are converted", c)
	}
}
