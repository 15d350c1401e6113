package hiera

import (
	"cmp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

const orEscape = "; for a literal %{, write %{literal('%')}{"

// interpolationFault returns the worst fault of the expressions in text.
func interpolationFault(text string) fault {
	if !strings.ContainsAny(text, "{(") {
		return fault{}
	}
	var failure, variable, slip fault
	fail := func(cause string) {
		failure = fault{ErrBadInterpolation, safecfg.Error, ownLookup, cause, "use a variable, lookup(), alias(), literal() or scope()" + orEscape}
	}
	previous := ""
	for p := range pieces(text) {
		switch {
		case p.isPlain():
			if previous != "literal" && strings.ContainsAny(p.written, "{(") && nearMiss().MatchString(p.written) {
				slip = warning(ErrBadInterpolation, "this looks like an interpolation, but Puppet leaves it as text", "begin it with %{ and end it with }")
			}
		case p.function == "literal":
		case !slices.Contains([]string{"", "scope", "lookup", "hiera", "alias"}, p.function):
			fail("%{...} calls a function that Hiera does not have")
		case p.function == "alias" && p.written != text:
			fail("alias() is not the whole of the string")
		default:
			if segments, ok := splitKey(p.argument); !ok {
				fail("a name inside %{...} has a stray dot or quote")
			} else if p.isVariable() {
				variable = cmp.Or(variable, variableFault(segments))
			}
		}
		previous = p.function
	}
	return cmp.Or(failure, variable, slip)
}

var (
	// nearMiss matches a call or a fact in the wrong brackets, or in none that close.
	nearMiss = lazy.Regexp(`(\{|%\() *(lookup|alias|hiera)\(['"]|[$%]\{ *(::[a-z]|(facts|trusted)\.)`)

	// A fact's name may have a dash, but without :: that is more likely a header's.
	variableName = lazy.Regexp(`^(::)?([a-z]\w*::)*[a-z_\d]\w*$|^::[a-z][\w-]*$`)

	legacyFact = lazy.Regexp(`^(architecture|augeasversion|bios_(release_date|vendor|version)|blockdevices|blockdevice_\w+|` +
		`board(assettag|manufacturer|productname|serialnumber)|chassis(assettag|type)|dhcp_servers|domain|fqdn|gid|hardware(isa|model)|` +
		`hostname|id|interfaces|(ipaddress|netmask)6?(_.+)?|macaddress(_.+)?|network6?(_(lo|(eth|en|em|bond|br)\w*\d))?|` +
		`lsb(dist(codename|description|id|release)|(majdist|minordist)?release)|macosx_\w+|manufacturer|(memory|swap)(free|size)(_mb)?|` +
		`operatingsystem((maj)?release)?|osfamily|(physical)?processorcount|processor\d+|product(name|version)|ruby(platform|sitedir|version)|` +
		`selinux(_(config_mode|config_policy|current_mode|enforced|policyversion))?|serialnumber|ssh(rsa|dsa|ecdsa|ed25519)key|` +
		`system32|uptime(_(days|hours|seconds))?|uuid|windows_(edition_id|installation_type|product_name|release_id)|xendomains)$`)
)

// variableFault is for a variable that is undefined on every node. Puppet 8 fails the
// lookup then, and 7 puts nothing in its place.
func variableFault(segments []segment) fault {
	name := strings.TrimPrefix(segments[0].name, "::")
	if name == "facts" && len(segments) > 1 {
		name = segments[1].name
	} else if !variableName().MatchString(segments[0].name) {
		return fault{ErrBadVariable, safecfg.Error, harmless, "what stands in %{...} is neither a call nor a name that a variable can have",
			"correct it, as in %{facts.os.family} or %{lookup('key')}" + orEscape}
	}
	if name != "networking" && name != "os" && legacyFact().MatchString(name) { // most are one of the two
		return fault{ErrLegacyFact, safecfg.Error, harmless, name + " is a legacy fact, which Puppet 8 does not have by default",
			"use the structured fact, such as facts.networking.fqdn or facts.os.family, or state Puppet 7"}
	}
	return fault{}
}
