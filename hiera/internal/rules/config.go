package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Settings are what one hiera.yaml says.
type Settings struct {
	root     *yamledit.Node
	Levels   map[string][]LevelSpec // by hierarchy: hierarchy, default_hierarchy or plan_hierarchy
	Mapped   map[string]bool        // the variables that mapped_paths define
	Problems problem.List           // its errors fail every lookup
}

// A LevelSpec is a level as hiera.yaml gives it, for any node.
type LevelSpec struct {
	Node      *yamledit.Node
	Name      string
	Backend   string
	Datadir   string
	Options   *yamledit.Node
	Kind      string // of its locations: path, globs and so on
	Locations []*yamledit.Node
}

var (
	// HierarchyFields are the fields of hiera.yaml that hold levels.
	HierarchyFields = []string{"hierarchy", "default_hierarchy", "plan_hierarchy"}
	functionFields  = []string{"data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"}
	locationFields  = []string{"path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"}

	optionName = lazy.Regexp(`^[A-Za-z](:?[\w-]*[A-Za-z\d])?$`)
)

// standardSettings are what Puppet takes for a field that is missing.
var standardSettings = sync.OnceValue(func() *yamledit.Node {
	doc, _ := yamledit.Parse("", []byte("{defaults: {data_hash: yaml_data}, hierarchy: [{name: Common, path: common.yaml}]}"), psych.Dialect())
	return doc.Root()
})

// ReadSettings reads a hiera.yaml, unless it is of an older version.
func ReadSettings(root *yamledit.Node) (*Settings, error) {
	if version := root.Get("version"); version.Text() == "3" || version.Text() == "4" || version == nil && root.Get("hierarchy").First().Kind() != yamledit.Mapping {
		return nil, root.Problem(ErrUnsupported, "this is no hiera.yaml of version 5", "convert it to version 5, or ask puppet lookup")
	}
	c := &Settings{root: root, Levels: map[string][]LevelSpec{}, Mapped: map[string]bool{}}
	if version, _ := root.Get("version").Int(); version != 5 {
		c.refuse(cmp.Or(root.Get("version"), root), "the version is not the number 5", "write version: 5")
	}
	c.checkFields(root, append([]string{"version", "defaults"}, HierarchyFields...))
	field := func(name string) *yamledit.Node {
		if root.Get(name).IsNull() {
			return standardSettings().Get(name)
		}
		return root.Get(name)
	}
	defaults := field("defaults")
	c.checkFields(defaults, []string{"datadir", "options", "data_hash", "lookup_key", "data_dig"})
	function := c.oneOf(defaults, functionFields)
	for _, hierarchy := range HierarchyFields {
		names := map[string]bool{}
		for n := range field(hierarchy).Items() {
			l := c.readLevel(n, defaults, function)
			if names[l.Name] && l.Name != "" {
				c.refuse(n.Get("name"), "another level has this name", "rename one")
			}
			names[l.Name], c.Levels[hierarchy] = true, append(c.Levels[hierarchy], l)
		}
	}
	return c, nil
}

func (c *Settings) readLevel(n, defaults, defaultFunction *yamledit.Node) LevelSpec {
	known := c.checkFields(n, slices.Concat([]string{"name", "datadir", "options"}, functionFields, locationFields))
	function, location := cmp.Or(c.oneOf(n, functionFields), defaultFunction), c.oneOf(n, locationFields)
	datadir := cmp.Or(n.Get("datadir"), defaults.Get("datadir"))
	l := LevelSpec{
		Node: n, Name: n.Get("name").Text(), Backend: function.Text(), Kind: location.Key().Text(),
		Datadir: cmp.Or(datadir.Text(), "data"), Options: cmp.Or(n.Get("options"), defaults.Get("options")),
		Locations: slices.Collect(location.Items()),
	}
	c.Mapped[n.Get("mapped_paths").Item(1).Text()] = true
	if location.IsString() {
		l.Locations = append(l.Locations, location)
	}
	for _, text := range append([]*yamledit.Node{datadir}, l.Locations...) {
		if slices.ContainsFunc(slices.Collect(Pieces(text.Text())), func(p Piece) bool { return p.Function != "" && p.Argument != "" && !p.isPlain() }) {
			c.refuse(text, "Puppet allows no function in the paths of hiera.yaml", "use only variables, as in %{facts.os.family}")
		}
	}
	switch builtIn := !NeedsRuby(l.Backend); {
	case !known: // what is missing is most likely misspelt
	case n.Get("name") == nil:
		c.refuse(n, "the level has no name", "add one")
	case function == nil:
		c.refuse(n, "the level has no backend, and defaults has none", "add one, as in data_hash: yaml_data")
	case builtIn && (l.Backend == "eyaml_lookup_key") != (function.Key().Text() == "lookup_key"):
		c.refuse(function, "the backend is of another kind", "write data_hash for yaml_data and json_data, and lookup_key for eyaml_lookup_key")
	case builtIn && (location == nil || strings.HasPrefix(l.Kind, "uri")):
		c.refuse(n, "the backend reads files, and the level names none", "add path, paths, glob, globs or mapped_paths")
	}
	return l
}

// checkFields holds a mapping to Puppet's schema, and reports whether it passed.
func (c *Settings) checkFields(n *yamledit.Node, allowed []string) bool {
	before := len(c.Problems)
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
			c.Problems.Add(key.Problem(safecfg.ErrUnknownField, "Puppet refuses hiera.yaml for a field that it does not have", remedy))
		} else if want := wantedShape(name, value); want != "" {
			c.refuse(value, "Puppet refuses this value", "make it "+want)
		}
	}
	return len(c.Problems) == before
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
func (c *Settings) oneOf(n *yamledit.Node, fields []string) (found *yamledit.Node) {
	for _, name := range fields {
		if value := n.Get(name); value != nil && found != nil {
			c.refuse(value, "Puppet takes only one of "+found.Key().Text()+" and "+name, "remove one, or make two levels")
		} else if value != nil {
			found = value
		}
	}
	return found
}

func (c *Settings) refuse(n *yamledit.Node, cause, remedy string) {
	c.Problems.Add(n.Problem(ErrBadHierarchy, cause, remedy))
}

// CheckOutsideModule finds what only a module's hiera.yaml may have.
func (c *Settings) CheckOutsideModule() problem.List {
	if n := c.root.Get("default_hierarchy"); n != nil {
		return problem.List{n.Problem(ErrBadHierarchy, "only a module may have a default_hierarchy", "move its levels to the end of hierarchy")}
	}
	return nil
}

// CheckOptions is for a level that has a file.
func (l LevelSpec) CheckOptions() problem.List {
	if l.Options.Len() > 0 && (l.Backend == "yaml_data" || l.Backend == "json_data") {
		return problem.List{l.Options.Problem(ErrBadHierarchy, l.Backend+" takes no options, and fails every lookup that gets these",
			"give them only to the levels that need them")}
	}
	return nil
}

// NeedsRuby reports whether a backend is one that only Puppet can run.
func NeedsRuby(backend string) bool {
	return backend != "yaml_data" && backend != "json_data" && backend != "eyaml_lookup_key"
}
