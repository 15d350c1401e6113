# A hosted control plane: one Deployment among other objects.
apiVersion: v1
kind: Secret
metadata:
  name: keys
stringData:
  name: hunter2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenant
  namespace: hosted
spec:
  selector:
    matchLabels: {app: tenant}
  template:
    metadata:
      labels: {app: tenant}
    spec:
      serviceAccountName: tenant
      containers:
        - name: kube-apiserver
          image: registry.k8s.io/kube-apiserver:v1.34.3
          command: [kube-apiserver]
          args:
            - --advertise-address=$(POD_IP)
            - --authorization-mode=Node,RBAC
            - --etcd-servers=https://etcd:2379
            - --secure-port=6443
            - --service-account-issuer=https://tenant.example
            - --service-account-key-file=/keys/sa.pub
            - --service-account-signing-key-file=/keys/sa.key
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          readinessProbe:
            httpGet: {path: /readyz, port: 6443, scheme: HTTPS}
          volumeMounts:
            - {name: keys, mountPath: /keys}
        - name: kube-scheduler
          image: registry.k8s.io/kube-scheduler:v1.34.3
          args:
            - --kubeconfig=/keys/scheduler.conf
          volumeMounts:
            - {name: keys, mountPath: /keys}
        - name: agent
          image: registry.example/agent:1
      volumes:
        - name: keys
          secret: {secretName: keys}
        - name: policy
          configMap: {name: audit-policy}
