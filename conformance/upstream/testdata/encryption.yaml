apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: [events, deployments.apps]
  providers:
  - identity: {}
- resources: [secrets, "*.apps"]
  providers:
  - secretbox: {keys: [{name: a, secret: eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHg=}]}
  - aescbc: {keys: [{name: b, secret: eHh4eHh4eHh4eHh4eHh4eA==}]}
  - aesgcm: {keys: [{name: events.events.k8s.io, secret: eHh4eHh4eHh4eHh4eHh4eHh4eHh4eHh4}]}
---
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: ["*.*"]
  providers:
  - kms: {apiVersion: v1, name: secrets.*, endpoint: "unix:///none/old.sock", cachesize: 5}
  - kms: {apiVersion: v2, name: apiserveripinfo, endpoint: "unix:///none/new.sock", timeout: 3s}
