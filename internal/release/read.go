package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// readArgs does what the program's flag parser does.
func (c *checker) readArgs() {
	c.minor = c.flags.minor(c.Version)
	c.last = make(map[string]int, len(c.Args))
	for i, a := range c.Args {
		c.last[a.Name] = i
	}
	if c.Program == Etcd {
		c.readVariables()
	}
	for i, a := range c.Args {
		at := place{a.Name, i}
		exists := c.checkFlagName(at)
		if (a.Unknown || !c.parses(at, a.Value) || !exists) && c.counts(i) {
			c.unreadable[a.Name] = true
		}
	}
}

// readVariables adds the flags that etcd takes from its environment.
func (c *checker) readVariables() {
	c.Args = slices.Clip(c.Args)
	for _, v := range c.Env {
		name, ours := strings.CutPrefix(v.Name, "ETCD_")
		name = strings.ToLower(Etcd.Canonical(name))
		switch at := c.at(name); {
		case !ours || Etcd.Variable(name) != v.Name || name == "version":
		case 0 <= at.arg && at.arg < c.given:
			c.exits(at, "--"+name+" and the variable "+v.Name+" are both set", "remove one of them")
		case (v.Value != "" || v.Unknown) && c.flags.Get(name, "type", c.minor) != "":
			c.last[name] = len(c.Args)
			c.Args = append(c.Args, Arg{name, v.Value, v.Unknown})
		}
	}
}

func (c *checker) kind(flag string) Kind { return c.flags.kind(flag, c.minor) }

// counts reports whether an occurrence is not overridden by a later one.
func (c *checker) counts(i int) bool {
	return c.last[c.Args[i].Name] == i || c.kind(c.Args[i].Name).Repeats()
}

// isGiven reports whether a flag is there, even if it is empty.
func (c *checker) isGiven(flag string) bool { return c.at(flag).arg >= 0 }

// has reports whether a flag is there and not empty.
func (c *checker) has(flag string) bool {
	i, given := c.last[flag]
	return given && (c.Args[i].Value != "" || c.Args[i].Unknown)
}

// isSet reports whether a flag asks for something. A switch that is off does not, and an
// empty list does, unless it is etcd's of members.
func (c *checker) isSet(flag string) bool {
	if !c.isGiven(flag) {
		return false
	}
	switch c.kind(flag) {
	case Bool:
		return c.on(flag)
	case List, LastList:
		return c.has(flag) || flag != "initial-cluster"
	}
	return c.has(flag)
}

// withPrefix returns the first flag whose name has a prefix, or "".
func (c *checker) withPrefix(prefix string) string {
	for _, a := range c.Args {
		if strings.HasPrefix(a.Name, prefix) {
			return a.Name
		}
	}
	return ""
}

// text returns the value of a flag, or its default.
func (c *checker) text(flag string) string {
	if i, given := c.last[flag]; given {
		c.guessed = c.guessed || c.unreadable[flag]
		return c.Args[i].Value
	}
	return c.flags.Get(flag, "default", c.minor)
}

// on returns the value of a switch.
func (c *checker) on(flag string) bool {
	on, _ := strconv.ParseBool(cmp.Or(c.text(flag), "false"))
	return on
}

// number returns the value of a number, or that of a duration in seconds.
func (c *checker) number(flag string) float64 {
	switch text := c.text(flag); c.kind(flag) {
	case Duration:
		d, _ := time.ParseDuration(text)
		return d.Seconds()
	case Int:
		n, _ := strconv.ParseInt(text, 0, 64)
		return float64(n)
	default:
		n, _ := strconv.ParseFloat(text, 64)
		return n
	}
}

// items returns what all the occurrences of a flag hold, or its default.
func (c *checker) items(flag string) []string {
	kind := c.kind(flag)
	if text := c.text(flag); !c.isGiven(flag) && text == "" {
		return nil
	} else if !c.isGiven(flag) || !kind.Repeats() {
		items, _ := kind.split(text)
		return items
	}
	var all []string
	for _, a := range c.Args {
		if a.Name == flag {
			items, _ := kind.split(a.Value)
			all = append(all, items...)
		}
	}
	return all
}

// cutPair splits key=value as the programs do.
func cutPair(item string) (key, value string) {
	key, value, _ = strings.Cut(item, "=")
	return strings.TrimSpace(key), strings.TrimSpace(value)
}
