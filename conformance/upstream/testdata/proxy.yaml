apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clusterCIDR: 10.244.0.0/16,fd00::/56
mode: iptables
nodePortAddresses: [primary, 10.0.0.0/8]
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
detectLocal: {bridgeInterface: cni0}
detectLocalMode: BridgeInterface
ipvs: {excludeCIDRs: [10.0.0.0/8]}
logging: {format: json}
mode: ipvs
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
detectLocal: {interfaceNamePrefix: veth}
detectLocalMode: InterfaceNamePrefix
featureGates: {ContextualLogging: true}
mode: nftables
