package component

import (
	"slices"
	"strconv"
	"time"
)

var removedPlugins = []string{"AzureDiskLimits", "CinderLimits", "EBSLimits", "GCEPDLimits"}

func checkScheduler(root field) {
	checkElection(root.at("leaderElection"))
	first, longest := root.at("podInitialBackoffSeconds"), root.at("podMaxBackoffSeconds")
	if longest.number(10) < first.number(1) {
		firstSet(longest, first).fail("podInitialBackoffSeconds must not be above podMaxBackoffSeconds, which are 1 and 10 unless set", "set both")
	}
	profiles := root.at("profiles")
	for profile := range profiles.items() {
		if name := profile.at("schedulerName"); !name.isSet() && (profiles.Len() > 1 || !name.IsNull()) {
			name.fail("each of several profiles needs its name", "set it")
		}
		for _, path := range []string{"plugins.queueSort.enabled", "plugins.queueSort.disabled"} {
			if own, first := profile.at(path), profiles.to(profiles.First()).at(path); own.Len() != first.Len() || own.isSet() && !own.Equal(first.Value()) {
				own.fail("all profiles must sort the queue alike", "copy the first profile's")
			}
		}
	}
	for _, path := range []string{"profiles[].plugins.{value}.enabled[].name", "profiles[].pluginConfig[].name"} {
		root.each(path, func(name field) {
			if slices.Contains(removedPlugins, name.Text()) {
				name.fail("the plugin was removed", "use NodeVolumeLimits")
			}
		})
	}
	root.each("profiles[].pluginConfig[]", func(config field) { checkPluginArgs(config.at("name").Text(), config.at("args")) })
	checkExtenders(root.at("extenders"))
}

func checkElection(election field) {
	if election.at("leaderElect").isFalse() {
		return
	}
	election.checkValues("LeaderElectionConfiguration")
	lease, renew, retry := election.at("leaseDuration"), election.at("renewDeadline"), election.at("retryPeriod")
	if lease.duration(15*time.Second) <= renew.duration(10*time.Second) {
		firstSet(lease, renew).fail("leaseDuration must be above renewDeadline, which are 15s and 10s unless set", "set both")
	}
	if renew.duration(10*time.Second).Seconds() <= 1.2*retry.duration(2*time.Second).Seconds() {
		firstSet(renew, retry).fail("renewDeadline must be above 1.2 times retryPeriod, which are 10s and 2s unless set", "set both")
	}
}

func checkExtenders(extenders field) {
	binds, managed := false, map[string]bool{}
	for extender := range extenders.items() {
		if weight := extender.at("weight"); extender.at("prioritizeVerb").isSet() && weight.number(0) <= 0 {
			weight.fail("an extender with a prioritizeVerb needs a weight above zero", "set it")
		}
		if verb := extender.at("bindVerb"); verb.isSet() && binds {
			verb.fail("only one extender may bind", "remove one bindVerb")
		} else if verb.isSet() {
			binds = true
		}
		extender.each("managedResources[].name", func(name field) {
			if managed[name.Text()] {
				name.fail("an extender already manages the resource", "remove one of them")
			}
			managed[name.Text()] = true
		})
	}
}

func checkPluginArgs(plugin string, args field) {
	args.checkValues(plugin + "Args")
	switch plugin {
	case "DefaultPreemption":
		if count := args.at("minCandidateNodesAbsolute"); count.number(100) == 0 && args.at("minCandidateNodesPercentage").number(10) == 0 {
			count.fail("this and minCandidateNodesPercentage cannot both be zero", "raise one of them")
		}
	case "NodeAffinity":
		args.each("addedAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[]", checkSelectorTerm)
		args.each("addedAffinity.preferredDuringSchedulingIgnoredDuringExecution[].preference", checkSelectorTerm)
	case "NodeResourcesFit":
		ratio := args.at("scoringStrategy.requestedToCapacityRatio")
		if isRatio := args.at("scoringStrategy.type").Text() == "RequestedToCapacityRatio"; isRatio || args.Version.AtLeast(36) {
			ratio.onlyWith(isRatio, "type: RequestedToCapacityRatio")
		}
		checkShape(ratio.at("shape"))
	case "PodTopologySpread":
		seen := map[string]bool{}
		for constraint := range args.at("defaultConstraints").items() {
			id := constraint.at("topologyKey").Text() + " " + constraint.at("whenUnsatisfiable").Text()
			if seen[id] {
				constraint.fail("an earlier constraint has the same topologyKey and whenUnsatisfiable", "remove one of them")
			}
			seen[id] = true
		}
		if defaulting := args.at("defaultingType"); len(seen) > 0 && defaulting.Text() != "List" {
			defaulting.fail("defaultConstraints need defaultingType: List", "set it")
		}
	case "VolumeBinding":
		checkShape(args.at("shape"))
	}
}

func checkShape(shape field) {
	previous := -1.0
	for point := range shape.items() {
		point.checkValues("UtilizationShapePoint")
		utilization := point.at("utilization")
		if utilization.number(0) <= previous {
			utilization.fail("the points must be in rising order", "sort them")
		}
		previous = utilization.number(0)
	}
}

func checkSelectorTerm(term field) {
	term.checkValues("NodeSelectorTerm")
	for requirement := range term.at("matchExpressions").items() {
		values := requirement.at("values")
		_, err := strconv.ParseInt(values.First().Text(), 10, 64)
		fits := map[string]bool{"In": values.isSet(), "NotIn": values.isSet(), "Exists": !values.isSet(), "DoesNotExist": !values.isSet()}
		if ok, known := fits[requirement.at("operator").Text()]; !ok && (known || err != nil || values.Len() != 1) {
			values.fail("the values do not fit the operator", "give In and NotIn some, Exists and DoesNotExist none, and Gt and Lt one number")
		}
	}
}
