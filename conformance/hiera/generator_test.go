package hiera_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator makes an environment with a module, and perhaps a global layer. It
// writes JSON, which both backends read, with some of YAML's own in .yaml files.
type generator struct {
	*rand.Rand
	files map[string]string
	yaml  bool

	// Values of any shape may meet. A list then never has the knockout prefix alone:
	// over a string, that makes Puppet erase the string from its cache of the file.
	mixed bool
}

const generatedFacts = `{"role": "web", "site": "", "roles": ["web", "db", "web"], "disks": {"z": 1, "a": [1.0, null]}, "n": 7, "again": "<%{role}>",
	"os": {"family": "Debian", "release": {"major": "12"}}, "trusted": {"certname": "n1"}}`

// The letter before a name's digit tells the shape that most of its values have.
var generatedKeys = strings.Fields("s1 s2 s3 l1 l2 l3 h1 h2 h3 o1 m::s1 m::l1 m::h1 m::h2 other::h1")

func newGenerator(seed int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(17, uint64(seed))), files: map[string]string{"facts.json": generatedFacts}}
	g.mixed = !g.oneIn(4)
	g.layer("", "", "hierarchy")
	if g.oneIn(3) {
		g.layer("global/", "", "hierarchy")
	}
	modules := g.pick("modules", "site")
	if modules == "site" {
		g.files["environment.conf"] = "modulepath = absent:site:$basemodulepath\n"
	}
	g.layer(modules+"/m/", "m::", []string{"hierarchy", "default_hierarchy"}[:1+g.IntN(2)]...)
	return g
}

func (g *generator) String() string {
	var s strings.Builder
	for _, name := range slices.Sorted(maps.Keys(g.files)) {
		fmt.Fprintf(&s, "-- %s --\n%s\n", name, g.files[name])
	}
	return s.String()
}

func (g *generator) oneIn(n int) bool           { return g.IntN(n) == 0 }
func (g *generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g *generator) some(most int, item func() string) string {
	items := make([]string, g.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

// Each location comes with files that it may or may not lead to. E is the extension.
var generatedLocations = [][2]string{
	{`path: common.E`, "common.E"},
	{`path: "nodes/%{trusted.certname}.E"`, "nodes/n1.E nodes/n2.E"},
	{`paths: ["%{facts.os.family}/%{::os.release.major}.E", "%{os.family}.E", "absent.E"]`, "Debian/12.E Debian.E"},
	{`paths: ["%{site}/x.E", "x%{undefined}%{facts.absent}.E", "%{roles.1}.E"]`, "x.E db.E"},
	{`glob: "d/*.E"`, "d/10.E d/9.E d/B.E d/a.E d/.hidden.E d/dir.E/x.E"},
	{`glob: "t/**/*.E"`, "t/b.E t/b/a.E t/a/c/z.E t/c.E t/.h/a.E t/b-c.E"},
	{`globs: ["{z,%{role},a{1,2}}.E", "g/[!a]?.E", "*/only.E"]`, "z.E web.E a2.E g/ab.E g/bb.E q/only.E"},
	{`glob: "e/*{b,a}.E"`, "e/1a.E e/1b.E e/2a.E"},
	{`mapped_paths: [roles, r, "roles/%{r}.E"]`, "roles/web.E roles/db.E"},
	{`mapped_paths: [facts.role, role, "one/%{role}-%{::n}.E"]`, "one/web-7.E"},
	{`mapped_paths: [disks, d, "disks/%{d.0}.E"]`, "disks/a.E disks/z.E"},
	{`mapped_paths: [undefined, r, "never%{r}.E"]`, "never.E"},
}

func (g *generator) layer(dir, prefix string, hierarchies ...string) {
	config := "version: 5\n"
	for _, hierarchy := range hierarchies {
		config += hierarchy + ":\n"
		for i := range 1 + g.IntN(4) {
			location, extension := generatedLocations[g.IntN(len(generatedLocations))], g.pick("yaml", "yaml", "json")
			datadir := g.pick("data", hierarchy, "by-%{role}")
			config += fmt.Sprintf("- {name: l%d, datadir: %q, data_hash: %s_data, %s}\n", i, datadir, extension, strings.ReplaceAll(location[0], ".E", "."+extension))
			for name := range strings.FieldsSeq(strings.ReplaceAll(location[1], ".E", "."+extension)) {
				if g.yaml = extension == "yaml"; !g.oneIn(4) {
					g.files[dir+strings.ReplaceAll(datadir, "%{role}", "web")+"/"+name] = g.data(prefix)
				}
			}
		}
	}
	g.files[dir+"hiera.yaml"] = config
}

func (g *generator) data(prefix string) string {
	var entries, options []string
	for _, key := range generatedKeys {
		if !g.oneIn(2) {
			entries = append(entries, fmt.Sprintf("%q: %s", key, g.value(key[len(key)-2], 3)))
		}
		if g.oneIn(5) && (strings.HasPrefix(key, prefix) || g.oneIn(200)) {
			options = append(options, fmt.Sprintf("%q: %s", g.pick(key, key, key, "^"+key[:len(key)-1]+".*$"), g.options(key[len(key)-2])))
		}
	}
	if len(options) > 0 {
		entries = append(entries, `"lookup_options": {`+strings.Join(options, ", ")+"}")
	} else if g.oneIn(60) {
		entries = append(entries, `"lookup_options": null`)
	}
	return "{" + strings.Join(entries, ",\n ") + "}"
}

func (g *generator) options(shape byte) string {
	switch {
	case g.oneIn(12):
		return g.pick(`{"convert_to": "Sensitive"}`, `{"merge": "deep", "convert_to": "Sensitive"}`, "null", "{}")
	case g.oneIn(11):
		return `{"merge": "` + g.pick("first", "unique", "hash", "deep") + `"}`
	case g.oneIn(3):
		return `{"merge": "` + map[byte]string{'s': "unique", 'l': "unique", 'h': "hash", 'o': "first"}[shape] + `"}`
	}
	return `{"merge": {"strategy": "deep"` + g.pick("", `, "knockout_prefix": "--"`) + g.pick("", "", "", `, "sort_merged_arrays": true`) +
		g.pick("", `, "merge_hash_arrays": true`) + "}}"
}

func (g *generator) value(shape byte, depth int) string {
	if g.mixed && g.oneIn(25) {
		shape = "slho"[g.IntN(4)]
	}
	switch {
	case g.mixed && g.oneIn(60):
		return `"%{alias('` + g.key() + `')}"`
	case shape == 'l' && depth > 0:
		return "[" + g.some(4, func() string { return g.value('s', depth-1) }) + "]"
	case shape == 'o' && depth > 0:
		return "[" + g.some(3, func() string { return g.value('h', depth-1) }) + "]"
	case shape == 'h' && depth > 0:
		var entries []string
		for _, i := range g.Perm(6)[:g.IntN(5)] {
			key := []string{`"s"`, `"l"`, `"h"`, `"o"`, `"%{role}"`, `"h.h"`}[i]
			if g.yaml && i == 4 && g.oneIn(8) {
				key = "0"
			}
			entries = append(entries, key+": "+g.value("slhosh"[i], depth-1))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case g.oneIn(40):
		return `"<%{` + g.pick("lookup", "hiera") + `('` + g.key() + `')}>"`
	case g.oneIn(300):
		return g.pick(`"%{undefined}"`, `"%{role.x}"`, `"%{nope('a')}"`, `"a%{alias('s1')}"`)
	case g.oneIn(8):
		return `"%{` + g.pick("role", "::n", " facts.os.family ", "scope('site')", "roles", "disks", "again", "facts.absent.x", "", "literal('%')}{role") + `}"`
	case g.oneIn(7):
		return g.pick("1", "1.0", "2", "1e3", "1.5e+20", "true", "false", "null", `"#{\"q\"}\n"`)
	case !g.mixed && g.oneIn(15):
		return `"--"`
	}
	return `"` + g.pick("a", "b", "c", "d", "e", "a", "b", "c", "--a", "--b", "--c", "") + `"`
}

func (g *generator) key() string {
	key := g.pick(generatedKeys...)
	if g.oneIn(4) {
		key += map[byte]string{'s': g.pick("", "", ".x"), 'l': g.pick(".0", ".2"), 'o': ".0.s", 'h': g.pick(".s", ".l", ".h.l", ".web", ".0")}[key[len(key)-2]]
	}
	return key
}

func (g *generator) questions(n int) []string {
	keys := append(slices.Clone(generatedKeys), "absent", "lookup_options", `h1."h.h"`)
	for len(keys) < n {
		if key := g.key(); !slices.Contains(keys, key) || g.oneIn(20) {
			keys = append(keys, key)
		}
	}
	return keys
}
