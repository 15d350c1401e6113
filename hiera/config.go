package hiera

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

const (
	configName      = "hiera.yaml"
	environmentName = "environment.conf"
)

// A config is one hiera.yaml.
type config struct {
	file     *File
	dir      string
	levels   map[string][]levelSpec // by hierarchy: hierarchy, default_hierarchy or plan_hierarchy
	problems problem.List           // its errors fail every lookup
}

// A levelSpec is a level as hiera.yaml gives it, for any node.
type levelSpec struct {
	node      *yamledit.Node
	name      string
	backend   Backend
	datadir   string
	options   *yamledit.Node
	kind      string // of its locations: path, globs and so on
	locations []*yamledit.Node
}

var (
	hierarchyFields = []string{"hierarchy", "default_hierarchy", "plan_hierarchy"}
	functionFields  = []string{"data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"}
	locationFields  = []string{"path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"}

	optionName = lazy.Regexp(`^[A-Za-z](:?[\w-]*[A-Za-z\d])?$`)
)

func loadConfig(path string, reader Reader) (*config, error) {
	reader.Backend = YAML
	f, err := reader.Load(path)
	if err != nil {
		return nil, err
	}
	f.Reveal()
	root := f.root()
	if version := root.Get("version"); version.Text() == "3" || version.Text() == "4" || version == nil && root.Get("hierarchy").First().Kind() != yamledit.Mapping {
		return nil, problem.InFile(path, ErrUnsupported, "this is no hiera.yaml of version 5", "convert it to version 5, or ask puppet lookup")
	}
	c := &config{file: f, dir: filepath.Dir(path), levels: map[string][]levelSpec{}}
	if version, _ := root.Get("version").Int(); version != 5 {
		c.refuse(cmp.Or(root.Get("version"), root), "the version is not the number 5", "write version: 5")
	}
	c.checkFields(root, append([]string{"version", "defaults"}, hierarchyFields...))
	standard, _ := Parse([]byte("{defaults: {data_hash: yaml_data}, hierarchy: [{name: Common, path: common.yaml}]}"))
	field := func(name string) *yamledit.Node {
		if root.Get(name).IsNull() {
			return standard.root().Get(name)
		}
		return root.Get(name)
	}
	defaults := field("defaults")
	c.checkFields(defaults, []string{"datadir", "options", "data_hash", "lookup_key", "data_dig"})
	function := c.oneOf(defaults, functionFields)
	for _, hierarchy := range hierarchyFields {
		names := map[string]bool{}
		for n := range field(hierarchy).Items() {
			l := c.readLevel(n, defaults, function)
			if names[l.name] && l.name != "" {
				c.refuse(n.Get("name"), "another level has this name", "rename one")
			}
			names[l.name], c.levels[hierarchy] = true, append(c.levels[hierarchy], l)
		}
	}
	return c, nil
}

func (c *config) readLevel(n, defaults, defaultFunction *yamledit.Node) levelSpec {
	known := c.checkFields(n, slices.Concat([]string{"name", "datadir", "options"}, functionFields, locationFields))
	function, location := cmp.Or(c.oneOf(n, functionFields), defaultFunction), c.oneOf(n, locationFields)
	datadir := cmp.Or(n.Get("datadir"), defaults.Get("datadir"))
	l := levelSpec{
		node: n, name: n.Get("name").Text(), backend: Backend(function.Text()), kind: location.Key().Text(),
		datadir: cmp.Or(datadir.Text(), "data"), options: cmp.Or(n.Get("options"), defaults.Get("options")),
		locations: slices.Collect(location.Items()),
	}
	if location.IsString() {
		l.locations = append(l.locations, location)
	}
	for _, text := range append([]*yamledit.Node{datadir}, l.locations...) {
		if slices.ContainsFunc(slices.Collect(pieces(text.Text())), func(p piece) bool { return p.function != "" && p.argument != "" && !p.isPlain() }) {
			c.refuse(text, "Puppet allows no function in the paths of hiera.yaml", "use only variables, as in %{facts.os.family}")
		}
	}
	switch builtIn := !l.backend.needsRuby(); {
	case !known: // what is missing is most likely misspelt
	case n.Get("name") == nil:
		c.refuse(n, "the level has no name", "add one")
	case function == nil:
		c.refuse(n, "the level has no backend, and defaults has none", "add one, as in data_hash: yaml_data")
	case builtIn && (l.backend == EYAML) != (function.Key().Text() == "lookup_key"):
		c.refuse(function, "the backend is of another kind", "write data_hash for yaml_data and json_data, and lookup_key for eyaml_lookup_key")
	case builtIn && (location == nil || strings.HasPrefix(l.kind, "uri")):
		c.refuse(n, "the backend reads files, and the level names none", "add path, paths, glob, globs or mapped_paths")
	}
	return l
}

// checkFields holds a mapping to Puppet's schema, and reports whether it passed.
func (c *config) checkFields(n *yamledit.Node, allowed []string) bool {
	before := len(c.problems)
	if n.Kind() != yamledit.Mapping {
		c.refuse(n, "this is "+n.Describe()+", not a mapping", "write fields, such as "+allowed[0]+": ...")
	}
	for key, value := range n.Entries() {
		name, _ := key.Name()
		if !slices.Contains(allowed, name) {
			remedy := "remove it; there may be only " + strings.Join(allowed, ", ")
			if near := problem.Nearest(name, allowed); near != "" {
				remedy = "write " + near
			}
			c.problems.Add(key.Problem(safecfg.ErrUnknownField, "Puppet refuses hiera.yaml for a field that it does not have", remedy))
		} else if want := wantedShape(name, value); want != "" {
			c.refuse(value, "Puppet refuses this value", "make it "+want)
		}
	}
	return len(c.problems) == before
}

// wantedShape describes what a field of hiera.yaml must be, unless it is so.
func wantedShape(name string, value *yamledit.Node) string {
	noText := func(n *yamledit.Node) bool { return !n.IsString() || n.Text() == "" }
	items := slices.Collect(value.Items())
	ok, want := !noText(value), "one string that is not empty"
	switch name {
	case "version", "defaults":
		return ""
	case "hierarchy", "default_hierarchy", "plan_hierarchy":
		ok, want = value.Kind() == yamledit.Sequence || name == "hierarchy" && value.IsNull(), "a list of levels"
	case "options":
		ok, want = value.Kind() == yamledit.Mapping, "a mapping of names that begin with a letter, and are not path or uri"
		for key := range value.Entries() {
			name, _ := key.Name()
			ok = ok && name != "path" && name != "uri" && optionName().MatchString(name)
		}
	case "paths", "globs", "uris":
		ok, want = len(items) > 0 && !slices.ContainsFunc(items, noText), "a list of one or more strings"
	case "mapped_paths":
		ok, want = len(items) == 3 && !slices.ContainsFunc(items, noText), "a list of a variable, a name for its items and a path"
	}
	if ok {
		return ""
	}
	return want
}

// oneOf returns the value of the one of the fields that n has, or nil.
func (c *config) oneOf(n *yamledit.Node, fields []string) (found *yamledit.Node) {
	for _, name := range fields {
		if value := n.Get(name); value != nil && found != nil {
			c.refuse(value, "Puppet takes only one of "+found.Key().Text()+" and "+name, "remove one, or make two levels")
		} else if value != nil {
			found = value
		}
	}
	return found
}

func (c *config) refuse(n *yamledit.Node, cause, remedy string) {
	c.problems.Add(n.Problem(ErrBadHierarchy, cause, remedy))
}

// checkOutsideModule finds what only a module's hiera.yaml may have.
func (c *config) checkOutsideModule() problem.List {
	if n := c.file.root().Get("default_hierarchy"); n != nil {
		return problem.List{n.Problem(ErrBadHierarchy, "only a module may have a default_hierarchy", "move its levels to the end of hierarchy")}
	}
	return nil
}

// checkOptions is for a level that has a file.
func (l levelSpec) checkOptions() problem.List {
	if l.options.Len() > 0 && (l.backend == YAML || l.backend == JSON) {
		return problem.List{l.options.Problem(ErrBadHierarchy, string(l.backend)+" takes no options, and fails every lookup that gets these",
			"give them only to the levels that need them")}
	}
	return nil
}
