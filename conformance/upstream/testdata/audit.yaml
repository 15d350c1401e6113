apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: None
  nonResourceURLs: [/healthz*]
- level: Metadata
  namespaces: [kube-system]
  resources: [{group: apps, resources: [deployments], resourceNames: [dns]}]
