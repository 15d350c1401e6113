package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// refuses reports whether f, which may be zero, holds in the release and is not met.
func (c *checker) refuses(f form, value string) bool {
	return f.accepts != nil && c.minor >= f.since && !f.accepts(value)
}

// parses reports whether the flag parser takes an occurrence, and if not says so.
func (c *checker) parses(at place, value string) bool {
	kind := c.kind(at.flag)
	for _, f := range []form{typeForms[cmp.Or(c.flags.Get(at.flag, "size", c.minor), string(kind))], parsedForms[at.flag]} {
		if kind != Unknown && c.refuses(f, value) {
			c.exits(at, "--"+at.flag+" takes "+f.takes, "correct the value")
			return false
		}
	}
	return true
}

// checkValue judges an occurrence by what the program asks of it once it has read
// all its flags.
func (c *checker) checkValue(i int) {
	a := c.Args[i]
	at := place{a.Name, i}
	if c.unreadable[a.Name] || !c.counts(i) || !c.inUse(a.Name) {
		return
	}
	kind := c.kind(a.Name)
	if kind == Unknown || (kind == Int || kind == Float || kind == Duration) && !c.checkBounds(at) {
		return
	}
	f, isChoice := itemForms[a.Name], c.flags.lifetime(c.minor, choicesOf(a.Name), "value") != Span{}
	if f.accepts == nil && !isChoice {
		return
	}
	items, _ := kind.split(a.Value)
	if kind == LastList && a.Value == "" { // etcd takes that for one item
		items = []string{""}
	}
	for _, item := range items {
		c.checkChoice(at, item)
		if c.refuses(f, item) {
			c.report(at, ErrFatalFlag, safecfg.Error, "--"+a.Name+" takes "+f.takes+", so "+string(c.Program)+" would not start", "correct the value")
			return
		}
	}
}

// checkBounds reports whether a number is within its bounds, and if not says so.
func (c *checker) checkBounds(at place) bool {
	const remedy = "give a larger value, or remove the flag"
	n, refuses := c.number(at.flag), c.flags.All(at.flag, "refuses", c.minor)
	most := c.flags.Get(at.flag, "maximum", c.minor)
	switch limit, _ := strconv.ParseFloat(cmp.Or(most, "+Inf"), 64); {
	case n > limit:
		c.exits(at, "--"+at.flag+" may be at most "+most, "give a smaller value")
	case n < 0 && slices.Contains(refuses, "negative"):
		c.exits(at, "--"+at.flag+" may not be negative", remedy)
	case n == 0 && slices.Contains(refuses, "zero"):
		c.exits(at, "--"+at.flag+" may not be zero", remedy)
	default:
		return true
	}
	return false
}

// choicesOf returns the flag under which the tables list the values of one.
func choicesOf(flag string) string {
	if flag == "admission-control" || flag == "disable-admission-plugins" {
		return "enable-admission-plugins"
	}
	return flag
}

// checkChoice judges an item of a flag that takes one of a set.
func (c *checker) checkChoice(at place, item string) {
	flag, noun, minor := choicesOf(at.flag), "", c.minor
	switch flag {
	case "authorization-mode", "oidc-signing-algs", "tls-cipher-suites", "tls-min-version":
		minor = max(minor, c.flags.Oldest) // older releases take no others
	case "enable-admission-plugins":
		noun = "admission plugin"
	case "log-level":
		item = strings.ToLower(item)
	case "controllers":
		if noun = "controller"; item != "-*" {
			item = strings.TrimPrefix(item, "-")
		}
	case "runtime-config":
		c.checkAPI(at, item)
		return
	}
	lifetime := c.flags.lifetime(minor, flag, "value", item)
	if lifetime.Covers(minor) {
		return
	}
	switch known := c.flags.All(flag, "value", minor); {
	case known == nil:
	case noun != "":
		c.lacks(at, c.flags, missing{noun: noun, name: item, lifetime: lifetime, known: known, successor: successors[item]})
	case len(known) > 10:
		remedy := suggestion("", item, problem.Nearest(item, known))
		c.exits(at, "an item of --"+flag+" is not one that it takes", cmp.Or(remedy, "use Go's names, such as "+http2Suites[0]))
	default:
		known = slices.DeleteFunc(known, func(value string) bool { return value == "" })
		c.exits(at, "the value of --"+flag+" is not one that it takes", "choose from "+strings.Join(known, ", "))
	}
}
