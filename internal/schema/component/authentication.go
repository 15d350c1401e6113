package component

import "strings"

var usesEmail = pattern(`\bclaims\s*\.\??\s*email\b`)

func checkAuthentication(root field) {
	if conditions := root.at("anonymous.conditions"); conditions.isSet() && !root.at("anonymous.enabled").isTrue() {
		conditions.fail("conditions need enabled: true", "remove them, to keep anonymous requests out")
	}
	for jwt := range root.at("jwt").items() {
		issuer := jwt.at("issuer")
		if audiences := issuer.at("audiences"); audiences.Len() > 1 {
			audiences.needs(issuer, "audienceMatchPolicy")
		}
		if discovery := issuer.at("discoveryURL"); discovery.isSet() && strings.TrimRight(discovery.Text(), "/") == strings.TrimRight(issuer.at("url").Text(), "/") {
			discovery.fail("this must differ from url", "remove it")
		}
		for rule := range jwt.at("claimValidationRules").items() {
			checkClaimOrExpression(rule, true)
			rule.at("message").excludes(rule, "claim")
			rule.at("requiredValue").excludes(rule, "expression")
		}
		checkMappings(jwt)
		for _, path := range []string{"claimValidationRules[].expression", "claimMappings.{value}.expression", "claimMappings.extra[].valueExpression"} {
			jwt.each(path, func(f field) { f.checkExpression("claims") })
		}
		jwt.each("userValidationRules[].expression", func(f field) { f.checkExpression("user") })
	}
}

func checkClaimOrExpression(f field, required bool) {
	f.at("claim").excludes(f, "expression")
	if required && !f.orphan && !f.at("claim").isSet() && !f.at("expression").isSet() {
		f.fail("either claim or expression is required", "set one of them")
	}
}

func checkMappings(jwt field) {
	username, groups := jwt.at("claimMappings.username"), jwt.at("claimMappings.groups")
	checkClaimOrExpression(username, true)
	checkClaimOrExpression(groups, false)
	checkClaimOrExpression(jwt.at("claimMappings.uid"), false)
	for _, mapping := range []field{username, groups} {
		if byClaim := mapping.at("claim").isSet(); byClaim || mapping.at("expression").isSet() {
			mapping.at("prefix").onlyWith(byClaim, "claim")
		}
	}
	if expression := username.at("expression"); usesEmail(expression.Text()) {
		verified := false
		for _, path := range []string{"claimMappings.username.expression", "claimMappings.extra[].valueExpression", "claimValidationRules[].expression"} {
			jwt.each(path, func(f field) { verified = verified || strings.Contains(f.Text(), "email_verified") })
		}
		if !verified {
			expression.fail("a name from claims.email needs a check of claims.email_verified", "add one to claimValidationRules")
		}
	}
}

func guardAuthentication(before, after field) {
	guardAnonymous(before.at("anonymous"), after.at("anonymous"))
	old := map[string]field{}
	for jwt := range before.at("jwt").items() {
		old[jwt.at("issuer.url").Text()] = jwt
	}
	for jwt := range after.at("jwt").items() {
		was, ok := old[jwt.at("issuer.url").Text()]
		if !ok {
			continue
		}
		for _, rules := range []string{"claimValidationRules", "userValidationRules"} {
			if !isSubset(validations(was.at(rules)), validations(jwt.at(rules))) {
				jwt.at(rules).opens("a rule would go or change, so tokens that it kept out may get in")
			}
		}
		for _, mapping := range []string{"claimMappings.username", "claimMappings.groups"} {
			if now := jwt.at(mapping); was.at(mapping+".prefix").isSet() && now.at("claim").isSet() && !now.at("prefix").isSet() {
				now.at("prefix").opens("with no prefix, the issuer could give out names such as system:masters")
			}
		}
	}
}

func validations(rules field) map[string]bool {
	set := map[string]bool{}
	for rule := range rules.items() {
		if id := rule.at("expression").Text() + rule.at("claim").Text(); id != "" {
			set[id+"\x00"+rule.at("requiredValue").Text()] = true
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
	isOpen := func(f field) bool { return f.IsNull() || f.at("enabled").isTrue() && !f.at("conditions").isSet() }
	paths := func(f field) map[string]bool {
		if !f.at("enabled").isTrue() {
			return nil
		}
		return f.at("conditions").texts("path")
	}
	if !isOpen(before) && (isOpen(after) || !isSubset(paths(after), paths(before))) {
		after.opens("more requests that have no credentials would get in")
	}
}
