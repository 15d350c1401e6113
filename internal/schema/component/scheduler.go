package component

import (
	"slices"
	"strconv"
	"time"
)

var removedPlugins = []string{"AzureDiskLimits", "CinderLimits", "EBSLimits", "GCEPDLimits"}

func checkScheduler(root field) {
	checkElection(root.At("leaderElection"))
	first, longest := root.At("podInitialBackoffSeconds"), root.At("podMaxBackoffSeconds")
	if longest.Number(10) < first.Number(1) {
		longest.Or(first).Fail("podInitialBackoffSeconds must not be above podMaxBackoffSeconds, which are 1 and 10 unless set", "set both")
	}
	profiles := root.At("profiles")
	for profile := range profiles.Items() {
		if name := profile.At("schedulerName"); !name.IsSet() && (profiles.Len() > 1 || !name.IsNull()) {
			name.Fail("each of several profiles needs its name", "set it")
		}
		for _, path := range []string{"plugins.queueSort.enabled", "plugins.queueSort.disabled"} {
			if own, first := profile.At(path), nodeAt(profiles.First(), path); own.Len() != first.Len() || own.IsSet() && !own.Equal(first.Value()) {
				own.Fail("all profiles must sort the queue alike", "copy the first profile's")
			}
		}
	}
	for _, path := range []string{"profiles[].plugins.{value}.enabled[].name", "profiles[].pluginConfig[].name"} {
		root.Each(path, func(name field) {
			if slices.Contains(removedPlugins, name.Text()) {
				name.Fail("the plugin was removed", "use NodeVolumeLimits")
			}
		})
	}
	root.Each("profiles[].pluginConfig[]", func(config field) { checkPluginArgs(config.At("name").Text(), config.At("args")) })
	checkExtenders(root.At("extenders"))
}

func checkElection(election field) {
	if election.At("leaderElect").IsFalse() {
		return
	}
	election.Apply("LeaderElectionConfiguration")
	lease, renew, retry := election.At("leaseDuration"), election.At("renewDeadline"), election.At("retryPeriod")
	if lease.Duration(15*time.Second) <= renew.Duration(10*time.Second) {
		lease.Or(renew).Fail("leaseDuration must be above renewDeadline, which are 15s and 10s unless set", "set both")
	}
	if renew.Duration(10*time.Second).Seconds() <= 1.2*retry.Duration(2*time.Second).Seconds() {
		renew.Or(retry).Fail("renewDeadline must be above 1.2 times retryPeriod, which are 10s and 2s unless set", "set both")
	}
}

func checkExtenders(extenders field) {
	for extender := range extenders.Items() {
		if weight := extender.At("weight"); extender.At("prioritizeVerb").IsSet() && weight.Number(0) <= 0 {
			weight.Fail("an extender with a prioritizeVerb needs a weight above zero", "set it")
		}
		if verb := extender.At("bindVerb"); verb.IsSet() && extender.Repeats("bindVerb") {
			verb.Fail("only one extender may bind", "remove one bindVerb")
		}
		extender.Each("managedResources[].name", func(name field) {
			if extender.Repeats("resource " + name.Text()) {
				name.Fail("an extender already manages the resource", "remove one of them")
			}
		})
	}
}

func checkPluginArgs(plugin string, args field) {
	args.Apply(plugin + "Args")
	switch plugin {
	case "DefaultPreemption":
		if count := args.At("minCandidateNodesAbsolute"); count.Number(100) == 0 && args.At("minCandidateNodesPercentage").Number(10) == 0 {
			count.Fail("this and minCandidateNodesPercentage cannot both be zero", "raise one of them")
		}
	case "NodeAffinity":
		args.Each("addedAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[]", checkSelectorTerm)
		args.Each("addedAffinity.preferredDuringSchedulingIgnoredDuringExecution[].preference", checkSelectorTerm)
	case "NodeResourcesFit":
		ratio := args.At("scoringStrategy.requestedToCapacityRatio")
		if isRatio := args.At("scoringStrategy.type").Text() == "RequestedToCapacityRatio"; isRatio || args.Version.AtLeast(36) {
			ratio.OnlyWith(isRatio, "type: RequestedToCapacityRatio")
		}
		checkShape(ratio.At("shape"))
	case "PodTopologySpread":
		constraints := args.At("defaultConstraints")
		for constraint := range constraints.Items() {
			if constraint.Repeats(constraint.At("topologyKey").Text() + " " + constraint.At("whenUnsatisfiable").Text()) {
				constraint.Fail("an earlier constraint has the same topologyKey and whenUnsatisfiable", "remove one of them")
			}
		}
		if defaulting := args.At("defaultingType"); constraints.IsSet() && defaulting.Text() != "List" {
			defaulting.Fail("defaultConstraints need defaultingType: List", "set it")
		}
	case "VolumeBinding":
		checkShape(args.At("shape"))
	}
}

func checkShape(shape field) {
	previous := -1.0
	for point := range shape.Items() {
		point.Apply("UtilizationShapePoint")
		utilization := point.At("utilization")
		if utilization.Number(0) <= previous {
			utilization.Fail("the points must be in rising order", "sort them")
		}
		previous = utilization.Number(0)
	}
}

func checkSelectorTerm(term field) {
	term.Apply("NodeSelectorTerm")
	for requirement := range term.At("matchExpressions").Items() {
		values := requirement.At("values")
		_, err := strconv.ParseInt(values.First().Text(), 10, 64)
		fits := map[string]bool{"In": values.IsSet(), "NotIn": values.IsSet(), "Exists": !values.IsSet(), "DoesNotExist": !values.IsSet()}
		if ok, known := fits[requirement.At("operator").Text()]; !ok && (known || err != nil || values.Len() != 1) {
			values.Fail("the values do not fit the operator", "give In and NotIn some, Exists and DoesNotExist none, and Gt and Lt one number")
		}
	}
}
