package release

import (
	"fmt"
	"slices"
)

// A rule relates several flags. It holds from a minor release on. Those that the
// functions below make hold while their first flag is in use.
type rule struct {
	since int
	check func(*checker)
}

var rules = map[Program][]rule{
	APIServer:         slices.Concat(apiServerRules, commonRules),
	ControllerManager: slices.Concat(controllerManagerRules, clientRules, commonRules),
	Scheduler:         slices.Concat(clientRules, commonRules),
	Etcd:              etcdRules,
}

// required refuses a flag that is absent or empty.
func required(flag string) func(*checker) {
	return func(c *checker) {
		if !c.has(flag) && c.inUse(flag) {
			c.exits(c.at(flag), "--"+flag+" is required", "give it a value")
		}
	}
}

// needs refuses a flag that is set without another.
func needs(flag, other string) func(*checker) {
	return func(c *checker) {
		if c.isSet(flag) && !c.has(other) {
			c.exits(c.at(flag), "--"+flag+" is set without --"+other, "give both, or neither")
		}
	}
}

// together refuses either of two flags without the other.
func together(a, b string) func(*checker) {
	return func(c *checker) {
		if c.has(a) != c.has(b) && c.inUse(a) {
			needs(a, b)(c)
			needs(b, a)(c)
		}
	}
}

// exclusive refuses a flag beside any of some others.
func exclusive(flag string, others ...string) func(*checker) {
	return func(c *checker) {
		for _, other := range others {
			if c.isSet(flag) && c.isSet(other) && c.inUse(flag) {
				c.exits(c.at(flag), "--"+flag+" and --"+other+" exclude each other", "remove one of them")
			}
		}
	}
}

// distinct refuses a list that has an item twice.
func distinct(flag string) func(*checker) {
	return func(c *checker) {
		if c.has(flag) && c.inUse(flag) && hasRepeats(c.items(flag)) {
			c.exits(c.at(flag), "an item of --"+flag+" is given twice", "name each once")
		}
	}
}

func hasRepeats(items []string) bool {
	sorted := slices.Clone(items)
	slices.Sort(sorted)
	return len(slices.Compact(sorted)) < len(items)
}

// longer refuses a duration that is not longer than another, times a factor. The
// scheduler's configuration file may have the one that is not given.
func longer(long, short string, factor float64) func(*checker) {
	return func(c *checker) {
		known := c.isGiven(long) && c.isGiven(short) || (c.isGiven(long) || c.isGiven(short)) && !c.has("config")
		if !known || !c.inUse(long) || c.number(long) > factor*c.number(short) {
			return
		}
		than := "--" + short
		if factor != 1 {
			than = fmt.Sprint(factor, " times ", than)
		}
		c.exits(c.at(long, short), "--"+long+" must be longer than "+than, "change one of them")
	}
}

// gated refuses flags that are set while their feature gate is off.
func gated(gate string, flags ...string) func(*checker) {
	return func(c *checker) {
		for _, flag := range flags {
			if c.isSet(flag) {
				c.needsGate(flag, gate)
			}
		}
	}
}
