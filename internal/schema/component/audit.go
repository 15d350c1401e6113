package component

func checkAudit(root field) {
	for rule := range root.at("rules").items() {
		rule.at("nonResourceURLs").excludes(rule, "resources")
		rule.at("nonResourceURLs").excludes(rule, "namespaces")
		for group := range rule.at("resources").items() {
			group.at("resourceNames").needs(group, "resources")
		}
	}
}
