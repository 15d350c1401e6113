apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
cgroupRoot: /
cpuCFSQuotaPeriod: 50ms
cpuManagerPolicy: static
cpuManagerPolicyOptions: {full-pcpus-only: "true"}
defaultPodSysctls: {net.ipv4.ip_forward: "1"}
enableSystemLogQuery: true
enforceNodeAllocatable: [pods, kube-reserved, system-reserved-compressible]
evictionHard: {memory.available: 500Mi, nodefs.available: 10%}
evictionMinimumReclaim: {nodefs.available: 1Gi}
evictionSoft: {memory.available: 1Gi}
evictionSoftGracePeriod: {memory.available: 1m}
featureGates: {CustomCPUCFSQuotaPeriod: true, DefaultPodSysctls: true, MemoryQoS: true, RotateKubeletServerCertificate: true, GracefulNodeShutdown: true}
hairpinMode: none
imageMaximumGCAge: 5m
imagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages
kubeReserved: {cpu: 500m}
kubeReservedCgroup: /kube
logging: {format: text, vmodule: [{filePattern: kubelet, verbosity: 3}]}
maxParallelImagePulls: 3
memoryReservationPolicy: TieredReservation
memorySwap: {swapBehavior: LimitedSwap}
memoryThrottlingFactor: 0.7
preloadedImagesVerificationAllowlist: [registry.example/*]
registerWithTaints: [{key: dedicated, value: infra, effect: NoSchedule}]
reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}, {numaNode: 1, limits: {memory: 1Gi, hugepages-1Gi: 2Gi}}]
serverTLSBootstrap: true
shutdownGracePeriod: 30s
shutdownGracePeriodCriticalPods: 10s
systemCgroups: /system
systemReservedCgroup: /system
tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
tlsMinVersion: VersionTLS12
topologyManagerPolicy: single-numa-node
tracing: {endpoint: "localhost:4317"}
