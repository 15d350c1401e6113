package component

import (
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// configurable are the admission plugins that read a configuration.
var configurable = []string{
	"EventRateLimit", "ImagePolicyWebhook", "MutatingAdmissionPolicy", "MutatingAdmissionWebhook", "PodNodeSelector",
	"PodSecurity", "PodTolerationRestriction", "ResourceQuota", "ValidatingAdmissionPolicy", "ValidatingAdmissionWebhook",
}

func checkAdmission(root field) {
	seen := map[string]bool{}
	for plugin := range root.at("plugins").items() {
		name, config := plugin.at("name"), plugin.at("configuration")
		if near := problem.Nearest(name.Text(), configurable); near != name.Text() && near != "" {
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
	switch name {
	case "PodSecurity":
		config.checkAPIVersion(PodSecurity, APIVersion(PodSecurity, config.Version))
		config.checkValues(PodSecurity)
	case "EventRateLimit":
		config.checkAPIVersion("Configuration", "eventratelimit.admission.k8s.io/v1alpha1")
		for limit := range config.at("limits").items() {
			if limit.at("type").Text() != "Server" {
				limit.at("cacheSize").apply("0..", nil)
			}
		}
	}
	if slices.Contains(configurable, name) {
		config.checkValues(name)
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
