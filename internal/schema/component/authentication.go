package component

import (
	"strings"

	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

var usesEmail = grammar.Pattern(`\bclaims\s*\.\??\s*email\b`)

func checkAuthentication(root field) {
	if conditions := root.At("anonymous.conditions"); conditions.IsSet() && !root.At("anonymous.enabled").IsTrue() {
		conditions.Fail("conditions need enabled: true", "remove them, to keep anonymous requests out")
	}
	for jwt := range root.At("jwt").Items() {
		issuer := jwt.At("issuer")
		if audiences := issuer.At("audiences"); audiences.Len() > 1 {
			audiences.Needs(issuer, "audienceMatchPolicy")
		}
		if discovery := issuer.At("discoveryURL"); discovery.IsSet() && strings.TrimRight(discovery.Text(), "/") == strings.TrimRight(issuer.At("url").Text(), "/") {
			discovery.Fail("this must differ from url", "remove it")
		}
		for rule := range jwt.At("claimValidationRules").Items() {
			checkClaimOrExpression(rule, true)
			rule.At("message").Excludes(rule, "claim")
			rule.At("requiredValue").Excludes(rule, "expression")
		}
		checkMappings(jwt)
		for _, path := range []string{"claimValidationRules[].expression", "claimMappings.{value}.expression", "claimMappings.extra[].valueExpression"} {
			jwt.Each(path, func(f field) { checkExpression(f, "claims") })
		}
		jwt.Each("userValidationRules[].expression", func(f field) { checkExpression(f, "user") })
	}
}

func checkClaimOrExpression(f field, required bool) {
	f.At("claim").Excludes(f, "expression")
	if required && !f.At("claim").IsSet() && !f.At("expression").IsSet() {
		f.Fail("either claim or expression is required", "set one of them")
	}
}

func checkMappings(jwt field) {
	username, groups := jwt.At("claimMappings.username"), jwt.At("claimMappings.groups")
	checkClaimOrExpression(username, jwt.At("claimMappings").Kind() == yamledit.Mapping)
	checkClaimOrExpression(groups, false)
	checkClaimOrExpression(jwt.At("claimMappings.uid"), false)
	for _, mapping := range []field{username, groups} {
		if byClaim := mapping.At("claim").IsSet(); byClaim || mapping.At("expression").IsSet() {
			mapping.At("prefix").OnlyWith(byClaim, "claim")
		}
	}
	if expression := username.At("expression"); usesEmail(expression.Text()) {
		verified := false
		for _, path := range []string{"claimMappings.username.expression", "claimMappings.extra[].valueExpression", "claimValidationRules[].expression"} {
			jwt.Each(path, func(f field) { verified = verified || strings.Contains(f.Text(), "email_verified") })
		}
		if !verified {
			expression.Fail("a name from claims.email needs a check of claims.email_verified", "add one to claimValidationRules")
		}
	}
}

func guardAuthentication(before, after field) {
	guardAnonymous(before.At("anonymous"), after.At("anonymous"))
	old := map[string]field{}
	for jwt := range before.At("jwt").Items() {
		old[jwt.At("issuer.url").Text()] = jwt
	}
	for jwt := range after.At("jwt").Items() {
		was, ok := old[jwt.At("issuer.url").Text()]
		if !ok {
			continue
		}
		for _, list := range []string{"claimValidationRules", "userValidationRules"} {
			if !isSubset(validations(was.At(list)), validations(jwt.At(list))) {
				opens(jwt.At(list), "a rule would go or change, so tokens that it kept out may get in")
			}
		}
		for _, mapping := range []string{"claimMappings.username", "claimMappings.groups"} {
			if now := jwt.At(mapping); was.At(mapping+".prefix").IsSet() && now.At("claim").IsSet() && !now.At("prefix").IsSet() {
				opens(now.At("prefix"), "with no prefix, the issuer could give out names such as system:masters")
			}
		}
	}
}

func validations(list field) map[string]bool {
	set := map[string]bool{}
	for rule := range list.Items() {
		if id := rule.At("expression").Text() + rule.At("claim").Text(); id != "" {
			set[id+"\x00"+rule.At("requiredValue").Text()] = true
		}
	}
	return set
}

func isSubset(some, all map[string]bool) bool {
	for member := range some {
		if !all[member] {
			return false
		}
	}
	return true
}

func guardAnonymous(before, after field) {
	// A file that is silent leaves it to --anonymous-auth, which is on by default.
	isOpen := func(f field) bool { return f.IsNull() || f.At("enabled").IsTrue() && !f.At("conditions").IsSet() }
	paths := func(f field) map[string]bool {
		if !f.At("enabled").IsTrue() {
			return nil
		}
		return f.At("conditions").Texts("path")
	}
	if !isOpen(before) && (isOpen(after) || !isSubset(paths(after), paths(before))) {
		opens(after, "more requests that have no credentials would get in")
	}
}
