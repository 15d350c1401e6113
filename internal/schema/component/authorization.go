package component

import "strings"

func checkAuthorization(root field) {
	for authorizer := range root.at("authorizers").items() {
		typ, webhook := authorizer.at("type").Text(), authorizer.at("webhook")
		webhook.onlyWith(typ == "Webhook", "type: Webhook")
		if name := authorizer.at("name"); typ != "Webhook" && typ != "" && name.Text() != strings.ToLower(typ) {
			name.fail("only a webhook may have a name of its own", "write the type in small letters")
		}
		webhook.at("matchConditions").needs(webhook, "matchConditionSubjectAccessReviewVersion")
		webhook.each("matchConditions[].expression", func(f field) { f.checkExpression("request") })
		if connection := webhook.at("connectionInfo"); connection.isSet() {
			file, byFile := connection.at("kubeConfigFile"), connection.at("type").Text() == "KubeConfigFile"
			if file.onlyWith(byFile, "type: KubeConfigFile"); byFile {
				file.apply("required", nil)
			}
		}
	}
}

func guardAuthorization(before, after field) {
	was, is := before.at("authorizers"), after.at("authorizers")
	had, has := was.texts("type"), is.texts("type")
	if has["AlwaysAllow"] && !had["AlwaysAllow"] {
		is.opens("AlwaysAllow would let everyone do everything")
	}
	for _, typ := range []string{"Node", "RBAC"} {
		if had[typ] && !has[typ] {
			is.refuse(ErrLockOut, "without "+typ+", those whom it lets in today would be refused", "keep it, or allow "+string(ErrLockOut))
		}
	}
	old, now := webhooks(was), webhooks(is)
	for authorizer := range was.items() {
		name := authorizer.at("name").Text()
		from, isWebhook := old[name]
		switch to, stays := now[name]; {
		case !isWebhook:
		case !stays:
			is.opens("a webhook would go, so what it denies may be allowed")
		case from.at("failurePolicy").Text() == "Deny" && to.at("failurePolicy").Text() != "Deny":
			to.at("failurePolicy").opens("while the webhook is down, what it denies may be allowed")
		case !isSubset(to.at("matchConditions").texts("expression"), from.at("matchConditions").texts("expression")):
			to.at("matchConditions").opens("the webhook would see fewer requests, so what it denies may be allowed")
		case to.behind > from.behind:
			to.opens("the webhook would be asked later, so what it denies may be allowed first")
		}
	}
}

// A webhook is an authorizer that can deny.
type webhook struct {
	field
	behind int // how many built-in authorizers are asked first
}

func webhooks(authorizers field) map[string]webhook {
	byName, builtIn := map[string]webhook{}, 0
	for authorizer := range authorizers.items() {
		if authorizer.at("type").Text() == "Webhook" {
			byName[authorizer.at("name").Text()] = webhook{authorizer.at("webhook"), builtIn}
		} else {
			builtIn++
		}
	}
	return byName
}
