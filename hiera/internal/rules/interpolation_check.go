package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

const orEscape = "; for a literal %{, write %{literal('%')}{"

// A Site is what is known of the Puppet that reads a file. The zero Site has Puppet 8.
type Site struct {
	Puppet7 bool
	Defines func(variable string) bool // in its own code, as fqdn or facts.fqdn; may be nil
	LooksUp func(key string) bool      // as it is spelled, with a stray colon; may be nil
}

// InterpolationFault returns the worst fault of the expressions in text.
func (s Site) InterpolationFault(text string) Fault {
	if !strings.Contains(text, "{") && !strings.Contains(text, "%(") {
		return Fault{}
	}
	var variable, slip Fault
	escaped := false
	for p := range Pieces(text) {
		key, failure := p.Key(text)
		switch {
		case failure.Code != "":
			return failure
		case p.IsVariable() && variable.Code == "":
			variable = s.variableFault(key)
		case p.isPlain():
			if escaped { // the brace after %{literal('%')} is meant as text
				p.Written = strings.TrimPrefix(p.Written, "{")
			}
			if strings.ContainsAny(p.Written, "{(") && nearMiss().MatchString(p.Written) {
				slip = warning(ErrBadInterpolation, "this looks like an interpolation, but Puppet leaves it as text", "begin it with %{ and end it with }")
			}
		}
		escaped = p.Function == "literal"
	}
	return cmp.Or(variable, slip)
}

// Key returns the key or variable that a piece of text names, or why Puppet fails on it.
func (p Piece) Key(text string) ([]Segment, Fault) {
	cause := "a name inside %{...} has a stray dot or quote"
	switch {
	case p.Function == "literal":
		return nil, Fault{}
	case !slices.Contains([]string{"", "scope", "lookup", "hiera", "alias"}, p.Function):
		cause = "%{...} calls a function that Hiera does not have"
	case p.Function == "alias" && p.Written != text:
		cause = "alias() is not the whole of the string"
	default:
		if key, ok := SplitKey(p.Argument); ok {
			return key, Fault{}
		}
	}
	return nil, Fault{ErrBadInterpolation, safecfg.Error, ownLookup, cause, "use a variable, lookup(), alias(), literal() or scope()" + orEscape}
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
func (s Site) variableFault(key []Segment) Fault {
	variable := strings.TrimPrefix(key[0].Name, "::")
	name := variable
	if name == "facts" && len(key) > 1 {
		variable, name = "facts."+key[1].Name, key[1].Name
	} else if !variableName().MatchString(key[0].Name) {
		f := warning(ErrBadVariable, "what stands in %{...} is neither a call nor a name that a variable can have",
			"correct it, as in %{facts.os.family} or %{lookup('key')}"+orEscape)
		if !s.Puppet7 {
			f.Severity = safecfg.Error
		}
		return f
	}
	isCommon := name == "networking" || name == "os" // which spares most names the pattern
	if s.Puppet7 || isCommon || !legacyFact().MatchString(name) || s.Defines != nil && s.Defines(variable) {
		return Fault{}
	}
	return Fault{ErrLegacyFact, safecfg.Error, Harmless, name + " is a legacy fact, which Puppet 8 does not have by default",
		"use the structured fact, such as facts.networking.fqdn or facts.os.family, or state Puppet 7"}
}
