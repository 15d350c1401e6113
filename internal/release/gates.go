package release

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
)

const gatesFlag = "feature-gates"

// CheckGates judges the feature gates that a configuration file of p sets. Each
// finding's Flag is the name of a gate.
func CheckGates(p Program, v Version, gates map[string]bool) []Finding {
	if len(gates) == 0 {
		return nil
	}
	c := newChecker(Command{Program: p, Version: v})
	c.minor = c.gateTable().minor(c.Version)
	c.emulated, c.gates = c.minor, gates
	c.checkGates(func(gate string) place { return place{gate, -1} })
	return c.found
}

// GateDefault reports whether a feature gate is on unless it is set, and whether
// release v of p is known to have it.
func GateDefault(p Program, v Version, name string) (on, known bool) {
	c := newChecker(Command{Program: p, Version: v})
	t := c.gateTable()
	minor := t.minor(c.Version)
	state := t.Get(name, "default", minor)
	return state == "true", state != "" && minor >= t.Oldest
}

// readGates reads and judges --emulated-version and --feature-gates.
func (c *checker) readGates() {
	c.emulated = c.readVersion("emulated-version", c.minor)
	if !c.isGiven(gatesFlag) || c.flags.Get(gatesFlag, "type", c.minor) == "" {
		return
	}
	c.gates = map[string]bool{}
	places, prefixes := map[string]place{}, map[bool]bool{}
	for i, a := range c.Args {
		if a.Name != gatesFlag || a.Unknown {
			continue
		}
		for item := range strings.SplitSeq(a.Value, ",") {
			if item == "" {
				continue
			}
			prefixed := false
			if c.Program != Etcd && c.minor >= 31 {
				item, prefixed = strings.CutPrefix(strings.TrimSpace(item), "kube:")
			}
			name, value := cutPair(item)
			on, err := strconv.ParseBool(value)
			if err != nil {
				c.exits(place{gatesFlag, i}, "--feature-gates takes items such as Name=true", "correct the value")
				c.unreadable[gatesFlag] = true
				break
			}
			c.gates[name], places[name], prefixes[prefixed] = on, place{gatesFlag, i}, true
		}
	}
	if len(prefixes) > 1 {
		c.exits(c.at(gatesFlag), "only some feature gates have kube: in front", "remove it from all")
	}
	c.checkGates(func(gate string) place { return places[gate] })
}

// readVersion returns the minor release in a flag such as --emulated-version=1.33,
// which may be up to three before the program's own.
func (c *checker) readVersion(flag string, latest int) int {
	if !c.has(flag) || c.unreadable[flag] {
		return latest
	}
	earliest := max(c.minor-3, min(31, c.minor))
	if flag == "min-compatibility-version" {
		earliest = c.minor - 3
	}
	v := ParseVersion(strings.TrimSpace(strings.TrimPrefix(strings.Join(c.items(flag), ","), "kube=")))
	if v.Major == 1 && v.Patch == 0 && (earliest <= v.Minor && v.Minor <= latest || c.Version.Minor != c.minor) {
		return min(v.Minor, latest)
	}
	c.exits(c.at(flag), "--"+flag+" takes one release from "+c.release(earliest)+" to "+c.release(latest), "correct the value")
	return latest
}

// forkGates is how many unknown gates show that an unknown release is a fork's.
const forkGates = 3

func (c *checker) checkGates(at func(gate string) place) {
	t := c.gateTable()
	if c.minor < t.Oldest || len(c.gates) == 0 {
		return
	}
	gates := slices.Sorted(maps.Keys(c.gates))
	unknown := slices.DeleteFunc(slices.Clone(gates), func(gate string) bool { return t.Rows[gate] != nil })
	if !c.Version.Known() && len(unknown) >= forkGates {
		c.report(at(unknown[0]), ErrUnknownFlag, safecfg.Warning,
			"several feature gates are in no release, so this is taken for a fork, and its gates are not checked", "state the release, if it is none")
		c.unreadable[gatesFlag] = true
		return
	}
	for _, gate := range gates {
		l, locked := t.lifetime(c.minor, gate, "default"), t.Get(gate, "locked", c.emulated)
		switch lock := "the feature gate " + gate + " is locked to " + locked; {
		case !l.Covers(c.minor):
			c.lacks(at(gate), t, missing{noun: "feature gate", name: gate, lifetime: l, known: t.Names("default", c.minor)})
		case slices.Contains(t.All(gate, "unknown-to", c.minor), string(c.Program)):
			c.exits(at(gate), "the feature gate "+gate+" is only for other programs", "remove it")
		case t.Get(gate, "default", c.emulated) == "":
			c.exits(at(gate), "the feature gate "+gate+" is newer than the emulated release", "remove it")
		case locked == "" || locked == strconv.FormatBool(c.gates[gate]):
		case !c.Version.Known() && t.Get(gate, "locked", t.Oldest) == "":
			since := c.release(t.lifetime(c.emulated, gate, "locked").First)
			c.report(at(gate), ErrFlagVersion, safecfg.Warning, lock+" in "+since+" and later", "remove it before you upgrade")
		default:
			c.exits(at(gate), lock+" in "+c.release(c.emulated), "remove it")
		}
	}
	c.checkDependencies(at)
}

// checkDependencies finds a gate that is on while one that it needs is off.
func (c *checker) checkDependencies(at func(gate string) place) {
	var unmet [][2]string
	for gate, rows := range c.gateTable().Rows {
		for _, r := range rows {
			if r.Property == "needs" && r.Covers(c.minor) && c.gate(gate) && !c.gate(r.Value) {
				unmet = append(unmet, [2]string{gate, r.Value})
			}
		}
	}
	slices.SortFunc(unmet, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	for _, pair := range unmet {
		for _, cause := range []string{pair[1], pair[0], "AllAlpha", "AllBeta"} {
			if _, set := c.gates[cause]; set {
				c.exits(at(cause), "the feature gate "+pair[0]+" is on and needs "+pair[1]+", which is off", "turn both on, or both off")
				break
			}
		}
	}
}

// gate reports whether a feature gate is on.
func (c *checker) gate(name string) bool {
	c.guessed = c.guessed || c.unreadable[gatesFlag] || c.unreadable["emulated-version"]
	t := c.gateTable()
	if locked := t.Get(name, "locked", c.emulated); locked != "" {
		return locked == "true"
	}
	if on, set := c.gates[name]; set {
		return on
	}
	if on, set := c.gates["All"+t.Get(name, "stage", c.emulated)]; set {
		return on
	}
	return t.Get(name, "default", c.emulated) == "true"
}

// needsGate reports a flag that is set while its feature gate is off. A gate that
// the release no longer has is on for good.
func (c *checker) needsGate(flag, gate string) {
	if !c.gate(gate) && c.gateTable().Get(gate, "default", c.minor) != "" {
		c.exits(c.at(flag), "--"+flag+" needs the feature gate "+gate, "add "+gate+"=true to --feature-gates, or remove the flag")
	}
}
