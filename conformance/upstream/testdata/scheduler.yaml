apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: true, resourceLock: leases}
extenders:
- {urlPrefix: "https://a.example", prioritizeVerb: rank, weight: 1, bindVerb: bind, managedResources: [{name: example.com/gpu}]}
- {urlPrefix: "https://a.example"}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- schedulerName: first
  plugins:
    score: {enabled: [{name: NodeAffinity, weight: 2}], disabled: [{name: EBSLimits}]}
  pluginConfig:
  - name: DefaultPreemption
    args: {minCandidateNodesPercentage: 0, minCandidateNodesAbsolute: 5}
  - name: DynamicResources
    args: {filterTimeout: 5s, bindingTimeout: 5s}
  - name: InterPodAffinity
    args: {hardPodAffinityWeight: 3}
  - name: NodeAffinity
    args:
      addedAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a]}, {key: gpu, operator: Exists}, {key: cores, operator: Gt, values: ["4"]}]
            matchFields: [{key: metadata.name, operator: In, values: [a]}]
  - name: NodeResourcesBalancedAllocation
    args: {resources: [{name: cpu, weight: 1}]}
  - name: NodeResourcesFit
    args:
      ignoredResources: [example.com/gpu]
      ignoredResourceGroups: [example.com]
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources: [{name: cpu, weight: 2}]
        requestedToCapacityRatio: {shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]}
  - name: PodTopologySpread
    args: {defaultingType: List, defaultConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]}
  - name: VolumeBinding
    args: {bindTimeoutSeconds: 60}
- schedulerName: second
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
