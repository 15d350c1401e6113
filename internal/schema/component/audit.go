package component

func checkAudit(root field) {
	for rule := range root.At("rules").Items() {
		rule.At("nonResourceURLs").Excludes(rule, "resources")
		rule.At("nonResourceURLs").Excludes(rule, "namespaces")
		for group := range rule.At("resources").Items() {
			group.At("resourceNames").Needs(group, "resources")
		}
	}
}
