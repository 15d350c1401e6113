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
	known := slices.Collect(maps.Keys(pluginKinds))
	for plugin := range root.At("plugins").Items() {
		name, config := plugin.At("name"), plugin.At("configuration")
		if near := problem.Nearest(name.Text(), known); near != name.Text() && near != "" {
			name.Warn(safecfg.ErrUnknownField, "no plugin has this name, so the entry is ignored", "did you mean "+near+"?")
		}
		if plugin.Repeats(name.Text()) {
			name.Warn(safecfg.ErrDuplicateKey, "an earlier entry is for the same plugin, so this one is ignored", "merge them")
		} else if !config.IsNull() {
			checkPlugin(name.Text(), config)
		}
	}
}

func checkPlugin(name string, config field) {
	kind, known := pluginKinds[name]
	isLegacy := strings.HasPrefix(config.At("apiVersion").Text(), "resourcequota.") || config.At("kind").Text() == "WebhookAdmission" && !config.Version.AtLeast(36)
	if kind != "" && !isLegacy {
		checkAPIVersion(config, kind)
	}
	switch {
	case kind == PodSecurity:
		config.Apply(PodSecurity)
	case known:
		config.Apply(name)
	}
	for limit := range config.At("limits").Items() {
		if name == "EventRateLimit" && limit.At("type").Text() != "Server" {
			limit.At("cacheSize").Expect("0..")
		}
	}
}

func guardAdmission(before, after field) {
	podSecurity := func(root field) field {
		for plugin := range root.At("plugins").Items() {
			if plugin.At("name").Text() == "PodSecurity" {
				return plugin.At("configuration")
			}
		}
		return root.At("plugins.PodSecurity")
	}
	guardPodSecurity(podSecurity(before), podSecurity(after))
}

func guardPodSecurity(before, after field) {
	level := func(config field) int {
		return slices.Index([]string{"baseline", "restricted"}, config.At("defaults.enforce").Text())
	}
	if level(after) < level(before) {
		opens(after.At("defaults.enforce"), "pods that are refused today would run")
	}
	for what, list := range after.At("exemptions").Entries() {
		if level(before) >= 0 && !isSubset(list.Texts(), before.At("exemptions").Child(what.Text()).Texts()) {
			opens(list, "more pods would be exempt from Pod Security")
		}
	}
}
