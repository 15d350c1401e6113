apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
- token: abcdef.0123456789abcdef
  description: the first
  ttl: 24h
  usages: [signing, authentication]
  groups: ["system:bootstrappers:workers"]
certificateKey: abababababababababababababababababababababababababababababababab
dryRun: false
localAPIEndpoint: {advertiseAddress: 192.0.2.2, bindPort: 6443}
nodeRegistration:
  name: cp-0
  criSocket: unix:///tmp/no-cri.sock
  taints: [{key: dedicated, value: infra, effect: NoSchedule}]
  kubeletExtraArgs: [{name: node-ip, value: 192.0.2.2}]
  ignorePreflightErrors: [Swap]
  imagePullPolicy: Never
  imagePullSerial: false
patches: {directory: /etc/kubernetes/patches}
skipPhases: [addon/kube-proxy]
timeouts: {controlPlaneComponentHealthCheck: 5m, discovery: 1m, etcdAPICall: 1m, kubeletHealthCheck: 1m, kubernetesAPICall: 1m, tlsBootstrap: 1m, upgradeManifests: 1m}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: VERSION
clusterName: edge
controlPlaneEndpoint: api.example:6443
certificatesDir: /etc/kubernetes/pki
imageRepository: registry.example/k8s
encryptionAlgorithm: RSA-3072
certificateValidityPeriod: 8760h
caCertificateValidityPeriod: 87600h
featureGates: {RootlessControlPlane: false}
networking: {serviceSubnet: 10.96.0.0/16, podSubnet: 10.244.0.0/16, dnsDomain: cluster.local}
apiServer:
  certSANs: [api.example]
  extraArgs: [{name: event-ttl, value: 2h}]
  extraEnvs: [{name: A, value: b}]
  extraVolumes: [{name: x, hostPath: /srv/x, mountPath: /srv/x, readOnly: true, pathType: Directory}]
controllerManager:
  extraArgs: [{name: node-cidr-mask-size-ipv4, value: "24"}]
scheduler:
  extraEnvs: [{name: A, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
dns: {imageRepository: registry.example/dns, imageTag: v1.12.1, disabled: false}
proxy: {disabled: true}
etcd:
  local:
    dataDir: /data/etcd
    imageRepository: registry.example/etcd
    imageTag: 3.6.5-0
    serverCertSANs: [etcd.example]
    peerCertSANs: [192.0.2.2]
    extraArgs: [{name: quota-backend-bytes, value: "8589934592"}]
