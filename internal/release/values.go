package release

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg/internal/problem"
)

// typeFault returns what a flag takes, if the flag parser would refuse its value.
func (c *checker) typeFault(a Arg) (takes string) {
	var err error
	switch kind := c.kind(a.Name); kind {
	case Bool:
		takes = "true or false"
		_, err = strconv.ParseBool(a.Value)
	case Int:
		takes, err = parseWhole(a.Value, c.flags.get(a.Name, "size", c.minor))
	case Float:
		takes = "a number"
		_, err = strconv.ParseFloat(a.Value, 64)
	case Duration:
		takes = "a duration such as 90s or 48h"
		_, err = time.ParseDuration(a.Value)
	case IP:
		if _, ok := parseAddress(strings.TrimSpace(a.Value)); !ok && a.Value != "" {
			return "an IP address"
		}
	case List:
		if _, ok := kind.split(a.Value); !ok {
			return "items between commas, with quotes only around a whole item"
		}
	default:
	}
	if err != nil {
		return takes
	}
	if g := parsedGrammars[a.Name]; g.matches != nil && c.kind(a.Name) != Unknown && !g.matches(a.Value) {
		return g.takes
	}
	return ""
}

func parseWhole(text, size string) (takes string, err error) {
	switch size {
	case "int32":
		_, err = strconv.ParseInt(text, 0, 32)
		return "a whole number of 32 bits, with no unit", err
	case "uint32":
		_, err = strconv.ParseUint(text, 0, 32)
		return "a whole number from 0 to 4294967295, with no unit", err
	case "uint":
		_, err = strconv.ParseUint(text, 0, 64)
		return "a whole number that is not negative, with no unit", err
	}
	_, err = strconv.ParseInt(text, 0, 64)
	return "a whole number with no unit", err
}

// parseAddress reads an IP address as the programs' flag parser does.
func parseAddress(text string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(text)
	return address.Unmap(), err == nil && address.Zone() == ""
}

// checkValue judges an occurrence by what the program asks of it once it has read
// all its flags.
func (c *checker) checkValue(i int) {
	a := c.Args[i]
	at := place{a.Name, i}
	if c.unreadable[a.Name] || !c.counts(i) || !c.inUse(a.Name) {
		return
	}
	switch kind := c.kind(a.Name); kind {
	case Int, Float, Duration:
		c.checkBounds(at)
	case Unknown, Bool:
	default:
		items, _ := kind.split(a.Value)
		if kind == LastList && a.Value == "" { // etcd takes that for one item
			items = []string{""}
		}
		for _, item := range items {
			c.checkChoice(at, item)
			if g := itemGrammars[a.Name]; g.matches != nil && c.minor >= g.since && !g.matches(item) {
				c.exits(at, "--"+a.Name+" takes "+g.takes, "correct the value")
				return
			}
		}
	}
}

// inUse reports whether the program looks at a flag. Many matter only once their
// feature is on.
func (c *checker) inUse(flag string) bool {
	has := func(prefix string) bool { return strings.HasPrefix(flag, prefix) }
	switch {
	case has("audit-log-"):
		return c.auditUses(flag, "audit-log-", "path")
	case has("audit-webhook-"):
		return c.auditUses(flag, "audit-webhook-", "config-file")
	case has("leader-elect-"):
		return c.elects()
	case has("kube-api-"):
		return !c.has("config") && (flag != "kube-api-burst" || c.number("kube-api-qps") >= 0)
	case has("node-cidr-"), flag == "cidr-allocator-type":
		return c.allocatesNodeRanges()
	case has("distributed-tracing-"):
		return c.on("enable-distributed-tracing")
	case has("experimental-distributed-tracing-"):
		return c.on("experimental-enable-distributed-tracing")
	case c.Program != APIServer:
		return !has("tls-") || c.Program == Etcd || c.number("secure-port") > 0
	case has("authorization-webhook-"):
		return c.has("authorization-webhook-config-file")
	case has("authentication-token-webhook-"):
		return c.has("authentication-token-webhook-config-file")
	case flag == "watch-cache-sizes":
		return c.on("watch-cache")
	}
	return true
}

func (c *checker) auditUses(flag, backend, destination string) bool {
	switch {
	case !c.has(backend + destination):
		return false
	case !strings.HasPrefix(flag, backend+"batch-"):
		return true
	}
	return c.text(backend+"mode") == "batch" && (!strings.Contains(flag, "-throttle-") || c.on(backend+"batch-throttle-enable"))
}

// maximums are the upper bounds, which have never moved.
var maximums = map[string]float64{
	"concurrent-service-endpoint-syncs":              50,
	"election-timeout":                               50_000,
	"distributed-tracing-sampling-rate":              1_000_000,
	"experimental-distributed-tracing-sampling-rate": 1_000_000,
	"goaway-chance":                                  0.02,
	"max-endpoints-per-slice":                        1000,
	"mirroring-concurrent-service-endpoint-syncs":    50,
	"mirroring-max-endpoints-per-subset":             1000,
	"secure-port":                                    65535,
}

func (c *checker) checkBounds(at place) {
	n, refuses := c.number(at.flag), c.flags.all(at.flag, "refuses", c.minor)
	remedy := "give a larger value, or remove the flag"
	if most, bounded := maximums[at.flag]; bounded && n > most {
		c.exits(at, "--"+at.flag+" may be at most "+strconv.FormatFloat(most, 'f', -1, 64), "give a smaller value")
	} else if n < 0 && slices.Contains(refuses, "negative") {
		c.exits(at, "--"+at.flag+" may not be negative", remedy)
	} else if n == 0 && slices.Contains(refuses, "zero") {
		c.exits(at, "--"+at.flag+" may not be zero", remedy)
	}
}

// checkChoice judges an item of a flag that takes one of a set.
func (c *checker) checkChoice(at place, item string) {
	flag, noun, minor := at.flag, "", c.minor
	switch flag {
	case "authorization-mode", "oidc-signing-algs", "tls-cipher-suites", "tls-min-version":
		minor = max(minor, c.flags.oldest) // older releases take no others
	case "admission-control", "disable-admission-plugins", "enable-admission-plugins":
		flag, noun = "enable-admission-plugins", "admission plugin"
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
	if lifetime.covers(minor) {
		return
	}
	known := c.flags.all(flag, "value", minor)
	switch remedy := suggestion("", item, problem.Nearest(item, known)); {
	case known == nil:
	case noun != "":
		c.lacks(at, c.flags, missing{noun: noun, name: item, lifetime: lifetime, known: known, successor: successors[item]})
	case len(known) > 10:
		c.exits(at, "an item of --"+flag+" is not one that it takes", cmp.Or(remedy, "use Go's names, such as "+http2Suites[0]))
	default:
		known = slices.DeleteFunc(known, func(value string) bool { return value == "" })
		c.exits(at, "the value of --"+flag+" is not one that it takes", "choose from "+strings.Join(known, ", "))
	}
}
