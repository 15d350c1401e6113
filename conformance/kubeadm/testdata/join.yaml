apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
caCertPath: /etc/kubernetes/pki/ca.crt
discovery:
  tlsBootstrapToken: abcdef.0123456789abcdef
  bootstrapToken:
    token: abcdef.0123456789abcdef
    apiServerEndpoint: api.example:6443
    caCertHashes: ["sha256:abababababababababababababababababababababababababababababababab"]
    unsafeSkipCAVerification: false
controlPlane:
  certificateKey: abababababababababababababababababababababababababababababababab
  localAPIEndpoint: {advertiseAddress: 192.0.2.3, bindPort: 6443}
nodeRegistration: {name: cp-1, criSocket: "unix:///tmp/no-cri.sock"}
