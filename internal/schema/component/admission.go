package component

import (
	"maps"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// pluginKinds has the admission plugins that read a configuration, and its kind if we know that.
var pluginKinds = map[string]string{
	"EventRateLimit":             "Configuration",
	"ImagePolicyWebhook":         "",
	"MutatingAdmissionWebhook":   "WebhookAdmissionConfiguration",
	"PodNodeSelector":            "",
	"PodSecurity":                PodSecurity,
	"PodTolerationRestriction":   "",
	"ResourceQuota":              "ResourceQuotaConfiguration",
	"ValidatingAdmissionWebhook": "WebhookAdmissionConfiguration",
}

func checkAdmission(root field) {
	seen, names := map[string]bool{}, slices.Collect(maps.Keys(pluginKinds))
	for plugin := range root.at("plugins").items() {
		name, config := plugin.at("name"), plugin.at("configuration")
		if near := problem.Nearest(name.Text(), names); near != name.Text() && near != "" {
			name.warn(safecfg.ErrUnknownField, "no plugin has this name, so the entry is ignored", "did you mean "+near+"?")
		}
		if seen[name.Text()] {
			name.warn(safecfg.ErrDuplicateKey, "an earlier entry is for the same plugin, so this one is ignored", "merge them")
		} else if !config.IsNull() {
			checkPlugin(name.Text(), config)
		}
		seen[name.Text()] = true
	}
}

func checkPlugin(name string, config field) {
	kind, known := pluginKinds[name]
	isLegacy := strings.HasPrefix(config.at("apiVersion").Text(), "resourcequota.") || config.at("kind").Text() == "WebhookAdmission" && !config.Version.AtLeast(36)
	if kind != "" && !isLegacy {
		config.checkAPIVersion(kind)
	}
	switch {
	case kind == PodSecurity:
		config.checkValues(PodSecurity)
	case known:
		config.checkValues(name)
	}
	for limit := range config.at("limits").items() {
		if name == "EventRateLimit" && limit.at("type").Text() != "Server" {
			limit.at("cacheSize").apply("0..", nil)
		}
	}
}

func guardAdmission(before, after field) {
	podSecurity := func(root field) field {
		for plugin := range root.at("plugins").items() {
			if plugin.at("name").Text() == "PodSecurity" {
				return plugin.at("configuration")
			}
		}
		return root.at("plugins.PodSecurity")
	}
	guardPodSecurity(podSecurity(before), podSecurity(after))
}

func guardPodSecurity(before, after field) {
	level := func(config field) int {
		return slices.Index([]string{"baseline", "restricted"}, config.at("defaults.enforce").Text())
	}
	if level(after) < level(before) {
		after.at("defaults.enforce").opens("pods that are refused today would run")
	}
	for what, list := range after.at("exemptions").entries() {
		if level(before) >= 0 && !isSubset(list.texts(), before.at("exemptions").child(what.Text()).texts()) {
			list.opens("more pods would be exempt from Pod Security")
		}
	}
}
