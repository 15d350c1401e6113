package controlplane

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
)

// FlagItems returns the items of a list flag in order, or those of a map flag merged
// and sorted by key. For any other flag it is [Command.Flag]. So two flags that the
// program reads alike have equal items.
func (c *Command) FlagItems(name string) ([]string, error) {
	name, err := c.flagName(name)
	if err != nil {
		return nil, err
	}
	return c.textItems(name), nil
}

func (c *Command) textItems(name string) []string {
	return c.grammar(name).items(convert(c.raw(name), reference.Text))
}

// AddFlagItem adds one item to a list flag, or sets one key of a map flag:
//
//	c.AddFlagItem("enable-admission-plugins", "AlwaysPullImages")
//	c.AddFlagItem("feature-gates", "UserNamespacesSupport=true")
//
// The other items stay. So do those that an absent flag stands for, such as the *
// of controllers.
func (c *Command) AddFlagItem(name, item string) error { return c.AddFlagItems(name, item) }

// AddFlagItems is [Command.AddFlagItem] for many items at once.
func (c *Command) AddFlagItems(name string, items ...string) error {
	return c.editItems(name, items, func(g grammar, occurrences [][]string, byKey map[string]string) [][]string {
		present := map[string]bool{}
		for _, old := range occurrences {
			for i := range old {
				if item, ok := byKey[g.key(old[i])]; ok {
					old[i], present[g.key(item)] = item, true
				}
			}
		}
		for _, item := range items {
			key, last := g.key(reference.Escape(item)), len(occurrences)-1
			switch {
			case present[key]:
			case last >= 0 && g.hasCommas():
				occurrences[last] = append(occurrences[last], byKey[key])
			default:
				occurrences = append(occurrences, []string{byKey[key]})
			}
			present[key] = true
		}
		return occurrences
	})
}

// RemoveFlagItem removes one item from a list flag, or one key from a map flag. A
// flag that this leaves empty is removed, unless that would bring back default items.
func (c *Command) RemoveFlagItem(name, item string) error { return c.RemoveFlagItems(name, item) }

// RemoveFlagItems is [Command.RemoveFlagItem] for many items at once.
func (c *Command) RemoveFlagItems(name string, items ...string) error {
	return c.editItems(name, items, func(g grammar, occurrences [][]string, byKey map[string]string) (kept [][]string) {
		for _, old := range occurrences {
			rest := slices.DeleteFunc(old, func(item string) bool { return byKey[g.key(item)] != "" })
			if len(rest) > 0 || len(old) == 0 {
				kept = append(kept, rest)
			}
		}
		return kept
	})
}

// editItems gives change the written items of each occurrence of a flag, and the
// caller's by their keys, and writes what it returns.
func (c *Command) editItems(name string, items []string, change func(g grammar, occurrences [][]string, byKey map[string]string) [][]string) error {
	return c.editFlag(name, func(name string) error {
		g, byKey := c.grammar(name), map[string]string{}
		if !g.hasItems() {
			return c.invalid("--"+name+" takes one value, not a list", "set the whole flag")
		}
		for _, item := range convert(items, reference.Escape) {
			if item == "" || g.hasCommas() && strings.ContainsAny(item, ",\"\r\n") {
				return c.invalid("an item of --"+name+" cannot be empty or hold a comma, a quote or a line break", "give the items one at a time")
			}
			byKey[g.key(item)] = item
		}
		before, implied := c.raw(name), c.impliedItems(name)
		if before == nil && implied != "" {
			before = []string{implied}
		}
		var occurrences [][]string
		for _, value := range before {
			if reference.Names(value) != nil {
				return c.problemAt(name, safecfg.ErrInvalidValue, "the items of --"+name+" come from a variable", "change the variable, or set the whole flag")
			}
			occurrences = append(occurrences, g.split(value))
		}
		var after []string
		for _, items := range change(g, occurrences, byKey) {
			after = append(after, strings.Join(items, ","))
		}
		if slices.Equal(before, after) {
			return nil
		}
		if after == nil && (implied != "" || c.base.Origin != nil && slices.Contains(c.base.Origin.Permanent, name)) {
			after = []string{""} // were the flag absent, its default items would be back
		}
		return c.write(name, after)
	})
}

// impliedItems returns what a list flag holds when it is absent.
func (c *Command) impliedItems(name string) string {
	switch {
	case name == "api-audiences":
		return strings.Join(c.raw("service-account-issuer"), ",")
	case cmdline.UsesPflag(c.program()): // etcd's defaults, such as a listener in clear, are not worth keeping
		return c.program().Default(name, c.version)
	}
	return ""
}

// A grammar says how the values of one kind of flag hold items.
type grammar struct{ release.Kind }

func (c *Command) grammar(name string) grammar {
	if name == "service-cluster-ip-range" || name == "cluster-cidr" { // the programs split these themselves
		return grammar{release.LastList}
	}
	return grammar{c.kind(name)}
}

func (g grammar) hasItems() bool  { return g.Repeats() || g.Kind == release.LastList }
func (g grammar) hasCommas() bool { return g.Kind != release.Array && g.Kind != release.Pairs }
func (g grammar) hasKeys() bool   { return g.Kind == release.Map || g.Kind == release.Pairs }

// split returns the items in one occurrence of a flag.
func (g grammar) split(value string) []string {
	switch {
	case value == "":
		return nil
	case g.hasCommas():
		return strings.Split(value, ",")
	}
	return []string{value}
}

// key returns what tells an item from the flag's others: in a map, the text before
// the equals sign. A flag that we do not know is a map if its items look so.
func (g grammar) key(item string) string {
	if g.hasKeys() || g.Kind == release.Unknown {
		item, _, _ = strings.Cut(item, "=")
		return strings.TrimSpace(item)
	}
	return item
}

func (g grammar) items(values []string) []string {
	if !g.hasItems() || g.Kind == release.Unknown {
		return values
	}
	var items []string
	for _, value := range values {
		items = append(items, g.split(value)...)
	}
	if g.hasKeys() {
		slices.Reverse(items) // the last of a key wins
		slices.SortStableFunc(items, func(a, b string) int { return strings.Compare(g.key(a), g.key(b)) })
		items = slices.CompactFunc(items, func(a, b string) bool { return g.key(a) == g.key(b) })
	}
	return items
}
