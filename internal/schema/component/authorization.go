package component

import "strings"

func checkAuthorization(root field) {
	for authorizer := range root.At("authorizers").Items() {
		typ, webhook := authorizer.At("type").Text(), authorizer.At("webhook")
		webhook.OnlyWith(typ == "Webhook", "type: Webhook")
		if name := authorizer.At("name"); typ != "Webhook" && typ != "" && name.Text() != strings.ToLower(typ) {
			name.Fail("only a webhook may have a name of its own", "write the type in small letters")
		}
		webhook.At("matchConditions").Needs(webhook, "matchConditionSubjectAccessReviewVersion")
		webhook.Each("matchConditions[].expression", func(f field) { checkExpression(f, "request") })
		if connection := webhook.At("connectionInfo"); connection.IsSet() {
			file, byFile := connection.At("kubeConfigFile"), connection.At("type").Text() == "KubeConfigFile"
			if file.OnlyWith(byFile, "type: KubeConfigFile"); byFile {
				file.Expect("required")
			}
		}
	}
}

func guardAuthorization(before, after field) {
	was, is := before.At("authorizers"), after.At("authorizers")
	had, has := was.Texts("type"), is.Texts("type")
	if has["AlwaysAllow"] && !had["AlwaysAllow"] {
		opens(is, "AlwaysAllow would let everyone do everything")
	}
	for _, typ := range []string{"Node", "RBAC"} {
		if had[typ] && !has[typ] {
			is.Refuse(ErrLockOut, "without "+typ+", those whom it lets in today would be refused", "keep it, or allow "+string(ErrLockOut))
		}
	}
	old, now := webhooks(was), webhooks(is)
	for authorizer := range was.Items() {
		name := authorizer.At("name").Text()
		from, isWebhook := old[name]
		switch to, stays := now[name]; {
		case !isWebhook:
		case !stays:
			opens(is, "a webhook would go, so what it denies may be allowed")
		case from.At("failurePolicy").Text() == "Deny" && to.At("failurePolicy").Text() != "Deny":
			opens(to.At("failurePolicy"), "while the webhook is down, what it denies may be allowed")
		case !isSubset(to.At("matchConditions").Texts("expression"), from.At("matchConditions").Texts("expression")):
			opens(to.At("matchConditions"), "the webhook would see fewer requests, so what it denies may be allowed")
		case to.behind > from.behind:
			opens(to.field, "the webhook would be asked later, so what it denies may be allowed first")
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
	for authorizer := range authorizers.Items() {
		if authorizer.At("type").Text() == "Webhook" {
			byName[authorizer.At("name").Text()] = webhook{authorizer.At("webhook"), builtIn}
		} else {
			builtIn++
		}
	}
	return byName
}
