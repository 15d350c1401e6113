apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  file: {kubeConfigPath: "https://api.example/discovery.conf"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ResetConfiguration
certificatesDir: /etc/kubernetes/pki
criSocket: unix:///tmp/no-cri.sock
force: true
unmountFlags: [MNT_DETACH]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: VERSION, etcdUpgrade: true, imagePullPolicy: Always, patches: {directory: /patches}, skipPhases: [addon]}
diff: {contextLines: 3}
node: {imagePullPolicy: Always, patches: {directory: /patches}}
plan: {printConfig: true}
