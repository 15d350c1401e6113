- id: safecfg
  name: safecfg check
  description: Finds the faults in Kubernetes node configuration, hieradata and kubectl calls.
  entry: safecfg check --skip-unrecognized
  language: golang
  types: [text]
  exclude: (^|/)(vendor|third_party|node_modules)/
  require_serial: true
