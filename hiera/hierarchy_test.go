package hiera

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
)

const nodeAndCommon = `version: 5
hierarchy:
  - {name: secrets, path: secrets.eyaml, lookup_key: eyaml_lookup_key}
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: parts, glob: "parts/*.json", data_hash: json_data}
  - {name: common, path: common.yaml}
`

const nodeFile, commonFile = "data/nodes/n1.yaml", "data/common.yaml"

type files = map[string]string

// inTree makes a new directory of files the current one. Its hiera.yaml is by default
// nodeAndCommon.
func inTree(t testing.TB, tree files) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeFile(t, "hiera.yaml", nodeAndCommon)
	for name, text := range tree {
		writeFile(t, name, text)
	}
}

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// n1 returns the hierarchy of the current directory, for the node n1.
func n1(t testing.TB, options Options) *Hierarchy {
	t.Helper()
	options.Facts = map[string]any{"os": map[string]string{"family": "Debian"}, "twice": "%{facts.twice}"}
	if options.Variables == nil {
		options.Variables = map[string]any{"trusted": map[string]string{"certname": "n1"}}
	}
	h, err := LoadHierarchy("hiera.yaml", options)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestLookupSaysWhichLinesGaveTheValue(t *testing.T) {
	inTree(t, files{
		"data/secrets.eyaml":          "db::password: ENC[PKCS7,abc]\n",
		nodeFile:                      "db::users:\n  app: {password: \"%{lookup('db::password')}\"}\n",
		"data/parts/10.json":          `{"db::users": {"other": 1e3}}`,
		commonFile:                    "# users\ndb::users:\n  app: {os: '%{os.family}'}\n",
		"modules/db/hiera.yaml":       "version: 5\n",
		"modules/db/data/common.yaml": "lookup_options: {db::users: {merge: deep}}\n",
	})
	h := n1(t, Options{})
	want := Answer{Value: map[string]any{"password": "ENC[PKCS7,abc]", "os": "Debian"}, Merge: MergeDeep, Sources: []Source{
		{"db::users", "node", filepath.FromSlash(nodeFile), 2},
		{"db::password", "secrets", filepath.FromSlash("data/secrets.eyaml"), 1},
		{"db::users", "common", filepath.FromSlash(commonFile), 3},
	}}
	var readers sync.WaitGroup
	for range 4 {
		readers.Add(1)
		go func() {
			defer readers.Done()
			got, err := h.Lookup("db::users.app")
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, diff %s", err, diff)
			}
		}()
	}
	readers.Wait()
	if keys, err := h.Keys(); err != nil || fmt.Sprint(keys) != "[db::password db::users]" {
		t.Errorf("keys %v, %v", keys, err)
	}
	if _, err := h.LookupMerged("db::users.other", LookupOptions{Merge: MergeFirst}); !errors.Is(err, ErrNotFound) {
		t.Errorf("the caller's merge gives %v", err)
	}
}

func doubling(format string) string {
	text := "k0: some text\n"
	for i := range 100 {
		text += fmt.Sprintf("k%d: %s\n", i+1, strings.ReplaceAll(format, "KEY", fmt.Sprint("k", i)))
	}
	return text + `a: "%{alias('k100')}"`
}

func TestLookupSaysWhyItFails(t *testing.T) {
	chain := ""
	for i := range 300 {
		chain += fmt.Sprintf("a%s: \"%%{alias('a%s')}\"\n", strings.Repeat("x", i), strings.Repeat("x", i+1))
	}
	for name, tt := range map[string]struct {
		tree files
		code safecfg.Code
	}{
		"a loop across levels":      {files{nodeFile: `a: "%{lookup('b')}"`, commonFile: `b: ["%{alias('a')}"]`}, ErrLoop},
		"a loop in a fact":          {files{commonFile: `a: "%{twice}"`}, ErrLoop},
		"a lookup in the options":   {files{commonFile: `lookup_options: {b: {merge: "%{lookup('a')}"}}`}, ErrLoop},
		"a bomb of aliases":         {files{commonFile: doubling(`["%{alias('KEY')}", "%{alias('KEY')}"]`)}, safecfg.ErrLimit},
		"a bomb of text":            {files{commonFile: doubling(`"%{lookup('KEY')}%{lookup('KEY')}"`)}, safecfg.ErrLimit},
		"a long chain":              {files{commonFile: chain}, safecfg.ErrLimit},
		"a bomb of braces":          {files{"hiera.yaml": "{version: 5, hierarchy: [{name: a, glob: '" + strings.Repeat("{a,b}", 50) + "'}]}"}, safecfg.ErrLimit},
		"an undefined variable":     {files{commonFile: `a: "%{role}"`}, ErrBadVariable},
		"a broken lower file":       {files{nodeFile: "a: 1", commonFile: "b: 2021-01-01"}, safecfg.ErrRetyped},
		"YAML for the JSON backend": {files{"data/parts/a.json": "a: 1"}, safecfg.ErrSyntax},
		"a list in a hash merge":    {files{nodeFile: "a: [1]", commonFile: "{a: {b: 1}, lookup_options: {a: {merge: hash}}}"}, ErrMerge},
		"a pattern of Ruby's own":   {files{commonFile: "{a: 1, lookup_options: {'^(?!b)': {merge: hash}}}"}, ErrUnsupported},
		"a site's own type":         {files{commonFile: "{a: 1, lookup_options: {a: {convert_to: Site::Port}}}"}, ErrUnsupported},
		"a misspelt field":          {files{"hiera.yaml": "{version: 5, hierarchy: [{name: a, pth: a}]}"}, safecfg.ErrUnknownField},
		"a backend in Ruby":         {files{"hiera.yaml": "{version: 5, hierarchy: [{name: a, lookup_key: vault}]}"}, ErrBackend},
		"a key that no level has":   {files{commonFile: "b: 1"}, ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, tt.tree)
			if _, err := n1(t, Options{}).Lookup("a"); !errors.Is(err, tt.code) {
				t.Errorf("error %.300v, want %s", err, tt.code)
			}
		})
	}
}

func TestWhatALookupPassesOverIsAWarning(t *testing.T) {
	const vault, common = "{name: v, uri: x, lookup_key: vault}", "{name: c, path: common.yaml}"
	for _, tt := range []struct {
		levels  string
		options Options
		code    safecfg.Code
	}{
		{common + ", " + vault, Options{}, ErrBackend},
		{vault + ", " + common, Options{Allow: []safecfg.Code{ErrBackend}}, ErrBackend},
		{"{name: r, path: '%{role}.yaml'}, " + common, Options{}, ErrBadVariable},
		{"{name: r, path: role.yaml}", Options{Reader: Reader{Puppet: 7}}, ErrBadVariable},
	} {
		inTree(t, files{"hiera.yaml": "{version: 5, hierarchy: [" + tt.levels + "]}", commonFile: "a: x", "data/role.yaml": "a: x%{role}"})
		got, err := n1(t, tt.options).Lookup("a")
		if err != nil || got.Value != "x" || len(got.Warnings) != 1 || got.Warnings[0].Code != tt.code {
			t.Errorf("%s: got %v, %v", tt.levels, got, err)
		}
	}
}

func TestTheSymbolUndefIsNil(t *testing.T) {
	inTree(t, files{commonFile: "u: :undef\na: [\"%{alias('u')}\", \"x%{lookup('u')}\"]"})
	got, err := n1(t, Options{}).Lookup("a")
	if diff := cmp.Diff([]any{nil, "xundef"}, got.Value); err != nil || diff != "" {
		t.Errorf("error %v, diff %s", err, diff)
	}
}

func TestASensitiveValueDoesNotPrintItself(t *testing.T) {
	inTree(t, files{commonFile: "{a: hunter2, lookup_options: {a: {convert_to: Sensitive}}}"})
	got, err := n1(t, Options{}).Lookup("a")
	if value, ok := got.Value.(Sensitive); !ok || value.Unwrap() != "hunter2" || strings.Contains(fmt.Sprintf("%v %#v", got, got), "hunter2") {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestAWriteThroughTheHierarchyTakesEffectOrIsRefused(t *testing.T) {
	const hash = "a: {x: 1, z: {p: 1, q: 2}}\n"
	merge := func(strategy string) string { return "lookup_options: {a: {merge: " + strategy + "}}\n" }
	for name, tt := range map[string]struct {
		node, common, level, key string
		value                    any
		code                     safecfg.Code
		remedy                   string
	}{
		"over a lower value":          {"", "a: 0-3", "node", "a", "0,20", "", ""},
		"under a higher value":        {"a: 0-3", "", "common", "a", "0,20", ErrHiddenValue, "n1.yaml:1"},
		"there already, and hidden":   {"a: 0-3", "a: '0,20'", "common", "a", "0,20", ErrHiddenValue, "n1.yaml:1"},
		"under the same value":        {"a: b", "", "common", "a", "b", "", ""},
		"by the file's path":          {"", "", commonFile, "a", "b", "", ""},
		"under a higher hash":         {"a: {w: 1}", hash, "common", "a.x", 2, ErrHiddenValue, "n1.yaml:1"},
		"merged with a higher hash":   {"a: {w: 1}", hash + merge("deep"), "common", "a.x", 2, "", ""},
		"under a merged entry":        {"a: {x: 5}", hash + merge("deep"), "common", "a.x", 2, ErrHiddenValue, "n1.yaml:1"},
		"merged with a higher list":   {"a: [x]", merge("unique"), "common", "a", []string{"z"}, "", ""},
		"knocked out":                 {"a: [--z]", merge("{strategy: deep, knockout_prefix: --}"), "common", "a", []string{"z"}, ErrHiddenValue, ""},
		"one entry of a hash":         {"", hash, "node", "a.x", 2, ErrHiddenEntries, "merge: deep"},
		"one entry of a merged hash":  {"", hash + merge("hash"), "node", "a.x", 2, "", ""},
		"deeper than a hash merge":    {"", hash + merge("hash"), "node", "a.z.p", 2, ErrHiddenEntries, "merge: deep"},
		"within a deep merge":         {"", hash + merge("deep"), "node", "a.z.p", 2, "", ""},
		"text over a hash":            {"", hash, "node", "a", "b", ErrHiddenEntries, ""},
		"a hash that hid already":     {"a: {x: 5}", hash, "node", "a.x", 2, "", ""},
		"a hash that hides more":      {"a: {x: 5}", hash, "node", "a", map[string]int{"w": 1}, ErrHiddenEntries, ""},
		"null in a deep merge":        {"", hash + merge("deep"), "node", "a.x", nil, ErrHiddenValue, ""},
		"a list in a hash merge":      {"", hash + merge("hash"), "node", "a", []int{1}, ErrMerge, ""},
		"a loop":                      {"", `b: "%{lookup('a')}"`, "node", "a", Interpolated("%{lookup('b')}"), ErrLoop, ""},
		"plain over a lower secret":   {"", "a: ENC[PKCS7,abc]", "node", "a", "plain", ErrPlainSecret, "eyaml"},
		"a secret that stays as text": {"", "", "node", "a", "ENC[PKCS7,abc]", ErrNotDecrypted, "eyaml_lookup_key"},
		"a second that stays as text": {"b: ENC[PKCS7,def]", "", "node", "a", "ENC[PKCS7,abc]", ErrNotDecrypted, ""},
		"a secret at its level":       {"", "", "secrets", "a", "ENC[PKCS7,abc]", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, files{nodeFile: tt.node, commonFile: tt.common})
			h := n1(t, Options{})
			before, _ := h.Lookup("a")
			set := func(f *File) error { return f.Set(tt.key, tt.value) }
			changes, err := h.Edit(t.Context(), tt.level, set)
			after, _ := h.Lookup("a")
			if tt.code == "" {
				if got, _ := h.Lookup(tt.key); err != nil || len(changes) == 0 || got.Merge != MergeUnique && got.Value != tt.value {
					t.Errorf("error %v, changes %v, and the lookup gives %v", err, changes, got)
				}
				return
			}
			if !errors.Is(err, tt.code) || !strings.Contains(err.Error(), tt.remedy) || !cmp.Equal(before, after) {
				t.Fatalf("error %v, want %s; the lookup gave %v, and gives %v", err, tt.code, before, after)
			}
			var warnings []safecfg.Problem
			_, err = h.Edit(t.Context(), tt.level, func(f *File) error {
				err := set(f)
				f.Allow(tt.code)
				warnings = f.Warnings()
				return err
			})
			if err != nil || len(warnings) != 1 || warnings[0].Code != tt.code {
				t.Errorf("allowed: error %v, warnings %v", err, warnings)
			}
		})
	}
}

func TestReplaceThroughTheHierarchyIsJudgedLikeSet(t *testing.T) {
	inTree(t, files{commonFile: "a: {x: 1, z: 2}"})
	_, err := n1(t, Options{}).Edit(t.Context(), "node", func(f *File) error { return f.Replace(parse(t, "a: {x: 2}")) })
	if _, statErr := os.Stat("data/nodes"); !errors.Is(err, ErrHiddenEntries) || statErr == nil {
		t.Errorf("error %v, and the directory: %v", err, statErr)
	}
}

func TestAWriteThroughTheHierarchyJudgesOptionsAndDeletions(t *testing.T) {
	const node, common, deep = "a: {x: 2}\n", "a: {x: 1, z: 2}\n", "lookup_options: {a: {merge: deep}}\n"
	const unique = "lookup_options: {a: {merge: unique}}\n"
	options := func(name string, o LookupOptions) func(*File) error {
		return func(f *File) error { return f.SetLookupOptions(name, o) }
	}
	merge := func(m Merge) func(*File) error { return options("a", LookupOptions{Merge: m}) }
	remove := func(key string) func(*File) error { return func(f *File) error { return f.Delete(key) } }
	replace := func(text string) func(*File) error { return func(f *File) error { return f.Replace(parse(t, text)) } }
	for name, tt := range map[string]struct {
		node, common, level string
		edit                func(*File) error
		code                safecfg.Code
	}{
		"a first merge":               {node, common, "common", merge(MergeDeep), ""},
		"for a key that none has":     {node, common, "node", options("b", LookupOptions{Merge: MergeHash}), ""},
		"first, as it was":            {node, common, "node", merge(MergeFirst), ""},
		"another that loses nothing":  {node, common + deep, "node", merge(MergeHash), ""},
		"under the same options":      {node + deep, common, "common", merge(MergeDeep), ""},
		"under other options":         {node + deep, common, "common", merge(MergeHash), ErrHiddenValue},
		"there already, and hidden":   {node + "lookup_options: {a: {merge: hash}}", common + deep, "common", merge(MergeDeep), ErrHiddenValue},
		"a merge that fails":          {"a: [1]", common, "common", merge(MergeHash), ErrMerge},
		"a pattern whose merge fails": {"a: [1]", common, "common", options("^a", LookupOptions{Merge: MergeHash}), ErrMerge},
		"first over deep":             {node, common + deep, "node", merge(MergeFirst), ErrHiddenEntries},
		"deleted":                     {node, common + deep, "common", remove("lookup_options.a"), ErrHiddenEntries},
		"deleted, and not needed":     {"", common + deep, "common", remove("lookup_options"), ""},
		"replaced":                    {node, common + deep, "common", replace(common), ErrHiddenEntries},
		"empty beside others":         {node, common + deep, "node", replace(node + "lookup_options:\n"), ErrMerge},
		"a merge over a conversion":   {node, common + "lookup_options: {a: {convert_to: Sensitive}}", "node", merge(MergeDeep), ErrHiddenEntries},
		"items that were merged":      {"a: [x]", "a: [z]\n" + unique, "common", merge(MergeFirst), ErrHiddenEntries},
		"items that are repeated":     {"a: [x, z]", "a: z\n" + unique, "common", merge(MergeFirst), ""},
		"items inside a hash":         {"a: {l: [x]}", "a: {l: [z]}\n" + deep, "common", merge(MergeHash), ErrHiddenEntries},
		"after an earlier pattern":    {node, common + "lookup_options: {^.: {merge: hash}}", "node", options("^a", LookupOptions{Merge: MergeDeep}), ErrHiddenValue},
		"after a narrower pattern":    {node, common + "b: {}\nlookup_options: {^a: {merge: hash}}", "node", options("^.", LookupOptions{Merge: MergeDeep}), ""},
		"a pattern for a module":      {"", "", "node", options("^m::", LookupOptions{Merge: MergeHash}), ErrMerge},
		"one that suits a module":     {"", "", "node", options("^m::", LookupOptions{Merge: MergeUnique}), ""},
		"a lone hash in a list":       {"", common, "common", merge(MergeUnique), ""},
		"an entry deleted":            {common, common, "node", remove("a.z"), ErrHiddenEntries},
		"a merged entry deleted":      {common, common + deep, "node", remove("a.z"), ""},
		"a key deleted":               {node + deep, common, "node", remove("a"), ""},
		"a key and its merge deleted": {"a: {w: 1}\n" + deep, common, "node", replace(""), ""},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, files{
				nodeFile: tt.node, commonFile: tt.common,
				"modules/m/hiera.yaml": "{version: 5, hierarchy: [{name: all, glob: '*'}]}", "modules/m/data/1": "m::l: [x]", "modules/m/data/2": "m::l: [z]",
			})
			_, err := n1(t, Options{}).Edit(t.Context(), tt.level, tt.edit)
			if tt.code == "" && err != nil || tt.code != "" && !errors.Is(err, tt.code) {
				t.Errorf("error %v, want %q", err, tt.code)
			}
		})
	}
}

func TestAVariableThatTheSiteDefinesIsNoLegacyFact(t *testing.T) {
	inTree(t, files{
		"manifests/site.pp":        "$fqdn = $facts['networking']['fqdn']\n",
		"site/p/manifests/init.pp": "$domain = 'x'\n",
		"site/p/lib/facter/ip.rb":  "Facter.add(:ipaddress) do\nend\n",
		commonFile:                 "a: '%{::fqdn}'\nb: '%{facts.fqdn}'\nc: '%{fqdn}.%{domain}'\nd: '%{ipaddress} %{facts.ipaddress}'\n",
	})
	f, err := n1(t, Options{}).Load(commonFile)
	if got := f.Check(); err != nil || len(got) != 2 || got[0].Path != "b" || got[1].Path != "c" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAWriteNeedsOneFileThatTheNodeReads(t *testing.T) {
	inTree(t, nil)
	for _, tt := range []struct {
		level, certname string
		code            safecfg.Code
	}{
		{"nodes", "n1", ErrNotFound}, {"parts", "n1", safecfg.ErrInvalidValue}, {"node", "", ErrBadVariable}, {"node", "../../x", ErrBadVariable},
	} {
		h := n1(t, Options{Variables: map[string]any{"trusted": map[string]string{"certname": tt.certname}}})
		if path, err := h.Path(tt.level); !errors.Is(err, tt.code) {
			t.Errorf("%+v: got %q, %v", tt, path, err)
		}
	}
}

func TestAWriteStaysWherePuppetReads(t *testing.T) {
	for _, tt := range []struct {
		fields, x, want string
		code            safecfg.Code
	}{
		{"path: nodes/../a.yaml", "", "data/a.yaml", ""},
		{"path: ../a.yaml, datadir: absent", "", "a.yaml", ""},
		{"glob: n1.yaml, datadir: 'd*/*'", "", nodeFile, ""},
		{"path: absent/../a.yaml", "", "", safecfg.ErrInvalidValue},
		{"path: a.yaml, datadir: absent/../data", "", "", safecfg.ErrInvalidValue},
		{"path: a.yaml/", "", "", safecfg.ErrInvalidValue},
		{"path: '%{x}.yaml'", "/elsewhere/a", "", ErrBadVariable},
		{"path: a.yaml, datadir: 'data/%{x}'", "../..", "", ErrBadVariable},
	} {
		inTree(t, files{"hiera.yaml": "{version: 5, hierarchy: [{name: a, " + tt.fields + "}]}", nodeFile: ""})
		path, err := n1(t, Options{Variables: map[string]any{"x": tt.x}}).Path("a")
		if filepath.ToSlash(path) != tt.want || err != nil && !errors.Is(err, tt.code) {
			t.Errorf("%+v: got %q, %v", tt, path, err)
		}
	}
}

func TestWhereAnEnvironmentIsKeptIsNoPattern(t *testing.T) {
	const dir = "a[!1]{b/manifests/c/"
	inTree(t, files{
		dir + "hiera.yaml": "{version: 5, hierarchy: [{name: a, glob: '*.yaml'}]}", dir + "manifests/site.pp": "$fqdn = 'x'",
		dir + commonFile: "a: 1\nb: '%{fqdn}'",
	})
	h, err := LoadHierarchy(dir+"hiera.yaml", Options{})
	if got, lookupErr := h.Lookup("a"); got.Value != 1 || h.Backend(dir+commonFile) != YAML {
		t.Fatalf("got %v, %v, %v", got, err, lookupErr)
	}
	if f, err := h.Load(dir + commonFile); err != nil || len(f.Check()) > 0 {
		t.Errorf("got %v, %v", f.Check(), err)
	}
}

func TestASiteMayLookAKeyUpWithItsStrayColon(t *testing.T) {
	inTree(t, files{
		"modules/p/manifests/init.pp": "class p($a = lookup('p::x:a'), $b = lookup({name => \"p::x:b\"})) {}",
		nodeFile:                      `k: "%{alias(\"p::x:::c\")}"`,
		commonFile:                    "p::x:a: 1\np::x:b: 1\np::x:::c: 1\np::x:d: 1\n",
	})
	for site, want := range map[*Site]int{nil: 4, new(Site): 4, NewSite("."): 1} {
		f, err := Reader{Site: site}.Load(commonFile)
		if got := f.Check(); err != nil || len(got) != want || got[want-1].Line != 4 {
			t.Errorf("got %v, %v, want %d warnings", got, err, want)
		}
	}
}

func TestHierarchyCheck(t *testing.T) {
	const hides, hidden = "a: {x: 2}", "a: {x: 1, z: 2}\n"
	level := func(fields string) files {
		return files{"hiera.yaml": "version: 5\nhierarchy:\n- name: a\n  " + fields}
	}
	for name, tt := range map[string]struct {
		tree files
		want string
	}{
		"a misspelt field":          {level("pth: a"), "hiera.yaml:4 error unknown-field"},
		"a legacy fact in a path":   {level("path: '%{::fqdn}.yaml'"), "hiera.yaml:4 warning legacy-fact"},
		"a name that is a path":     {files{"hiera.yaml": "{version: 5, hierarchy: [{name: '%{::fqdn}', path: a}]}"}, ""},
		"the item of mapped paths":  {level("mapped_paths: [domains, domain, '%{domain}.yaml']"), ""},
		"a dollar in a path":        {level("path: ${facts.os.family}.yaml"), "hiera.yaml:4 warning bad-interpolation"},
		"a hash that hides":         {files{nodeFile: hides, commonFile: hidden}, "n1.yaml:1 warning hidden-entries"},
		"a whole hash":              {files{nodeFile: hidden, commonFile: hides}, ""},
		"an empty hash":             {files{nodeFile: "a: {}", commonFile: hidden}, ""},
		"the hashes of two nodes":   {files{nodeFile: hides, "data/nodes/n2.yaml": hidden}, ""},
		"a merge in the options":    {files{nodeFile: hides, commonFile: hidden + "lookup_options: {^a: {merge: hash}}"}, ""},
		"first, as is meant":        {files{nodeFile: hides, commonFile: hidden + "lookup_options: {a: {merge: first}}"}, ""},
		"a merge in a manifest":     {files{nodeFile: hides, commonFile: hidden, "site/p/manifests/a.pp": "$a = lookup('a', Hash, 'deep', {})"}, ""},
		"a module from elsewhere":   {files{nodeFile: "m::" + hides, commonFile: "m::" + hidden, "Puppetfile": ""}, ""},
		"a number in a hash merge":  {files{nodeFile: "a: {1: x}", commonFile: hidden + "lookup_options: {a: {merge: hash}}"}, "n1.yaml:1 error bad-merge"},
		"a merge that fails":        {files{nodeFile: "a: x", commonFile: hidden + "lookup_options: {a: {merge: hash}}"}, "n1.yaml:1 error bad-merge"},
		"an alias of who knows":     {files{nodeFile: `a: "%{alias('b')}"`, commonFile: hidden + "lookup_options: {a: {merge: hash}}"}, ""},
		"a loop":                    {files{nodeFile: `a: "%{alias('b')}"`, commonFile: `b: "%{alias('a')}"`}, "n1.yaml:1 error lookup-loop"},
		"a secret that stays text":  {files{commonFile: "a: ENC[PKCS7,abc]", "data/secrets.eyaml": "b: ENC[PKCS7,abc]"}, "common.yaml:1 warning not-decrypted"},
		"a module's default levels": {files{"hiera.yaml": "{version: 5, default_hierarchy: []}"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, tt.tree)
			h, err := LoadHierarchy("hiera.yaml", Options{})
			var got []string
			for _, p := range h.Check() {
				got = append(got, fmt.Sprint(filepath.Base(p.File), ":", p.Line, " ", p.Severity, " ", p.Code))
			}
			if strings.Join(got, "; ") != tt.want || err != nil {
				t.Errorf("got %v, %v; want %s", h.Check(), err, tt.want)
			}
		})
	}
}

func TestAFileHasTheBackendOfTheLevelThatSpellsMostOfIt(t *testing.T) {
	want := map[string]Backend{"data/web.yaml": YAML, "data/vault.yaml": "sops", "data/j/a.txt": JSON, "data/x/y.yaml": "", "hiera.yaml": ""}
	tree := files{}
	for name := range want {
		tree[name] = `{"a": 1e3}`
	}
	tree["hiera.yaml"] = `{version: 5, hierarchy: [{name: a, path: "%{role}.yaml"}, {name: b, path: vault.yaml, data_hash: sops},
  {name: c, mapped_paths: [roles, r, "j/%{r}.txt"], data_hash: json_data}, {name: d, datadir: ., glob: "*.yaml"}]}`
	inTree(t, tree)
	h := n1(t, Options{})
	for name, backend := range want {
		if got := h.Backend(name); got != backend {
			t.Errorf("%s has the backend %q, want %q", name, got, backend)
		}
	}
	f, _ := h.Load("data/j/a.txt")
	if got, err := f.Get("a"); got != 1000.0 {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestANilOrOldHierarchyIsRefused(t *testing.T) {
	for _, h := range []*Hierarchy{nil, {}} {
		_, lookup := h.Lookup("a")
		_, keys := h.Keys()
		_, load := h.Load("a")
		_, edit := h.Edit(t.Context(), "a", nil)
		for _, err := range []error{lookup, keys, load, edit, h.Check()[0]} {
			wantProblem(t, err, safecfg.ErrInvalidValue, "")
		}
	}
	inTree(t, files{"hiera.yaml": ":backends: [yaml]\n:hierarchy: [common]\n"})
	_, err := LoadHierarchy("hiera.yaml", Options{})
	wantProblem(t, err, ErrUnsupported, "")
}

// FuzzHierarchy checks that no files make a lookup panic or hang, and that a value
// comes with its sources.
func FuzzHierarchy(f *testing.F) {
	f.Add(nodeAndCommon, `a: {b: ["--x", "%{os}"]}`, "{a: {b: [x]}, lookup_options: {^a: {merge: {strategy: deep, knockout_prefix: --}}}}", "a.b")
	f.Add(`{version: 5, hierarchy: [{name: a, mapped_paths: [os, x, "%{x.0}"]}, {name: b, glob: "{nodes,.}/**/*.yaml"}]}`,
		`a: "%{alias('b')}"`, "{b: [1], a: 2, lookup_options: {a: {merge: unique, convert_to: [Array, true]}}}", "a")
	f.Fuzz(func(t *testing.T, config, node, common, key string) {
		inTree(t, files{"hiera.yaml": config, nodeFile: node, commonFile: common})
		h, err := LoadHierarchy("hiera.yaml", Options{Facts: map[string]any{"os": map[string]int{"a": 1}, "trusted": map[string]string{"certname": "n1"}}})
		if err != nil || !staysInTree(h) {
			return
		}
		h.Check()
		if got, err := h.Lookup(key); err == nil && len(got.Sources) == 0 {
			t.Errorf("%#v has no source", got)
		}
	})
}

// staysInTree reports whether all paths of h surely lead into its own directory.
func staysInTree(h *Hierarchy) bool {
	for n := range h.config.file.root().Walk() {
		text := n.Text()
		if strings.Contains(text, "..") || strings.Contains(text, `\`) || strings.Contains(text, "/") && strings.ContainsAny(text[:1], "/%") ||
			strings.Contains(text, "{/") || strings.Contains(text, ",/") || strings.Contains(text, ",}") || strings.Contains(text, "{,") || strings.Contains(text, "{}") {
			return false
		}
	}
	return true
}
