apiVersion: apiserver.config.k8s.io/v1
kind: AuthenticationConfiguration
anonymous: {enabled: true, conditions: [{path: /livez}]}
jwt:
- issuer:
    url: https://127.0.0.1:9/one
    audiences: [a]
    egressSelectorType: cluster
    certificateAuthority: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARugAwIBAgIUDu8dFQnD+WqkAxpKXlaOSmq1h8YwCgYIKoZIzj0EAwIw
      DzENMAsGA1UEAwwEdGVzdDAgFw0yNzAxMDIxMjAyNTlaGA8yMTI2MTIwOTEyMDI1
      OVowDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABA54
      ZGsiIUp635J/UTbl2DrmSGYuSzSxOD6LBNAzaMfGlAFcsfuZAnQKsmB0+FoZvkYh
      Q0avuU3wchPrX7V7pXyjUzBRMB0GA1UdDgQWBBT0Kr/7V1ygS/p+fEe4F+VU074D
      QzAfBgNVHSMEGDAWgBT0Kr/7V1ygS/p+fEe4F+VU074DQzAPBgNVHRMBAf8EBTAD
      AQH/MAoGCCqGSM49BAMCA0gAMEUCIQDEhILIHrsr8nJNRwkUBiBeR9d5FgiExv2M
      J53+X1AxtgIgLBbgxMZ9K6gxRRYyyjCBVrrReUlJEqYmI/iB3iyxN70=
      -----END CERTIFICATE-----
  claimMappings:
    username: {claim: sub, prefix: ""}
    groups: {claim: groups, prefix: "oidc:"}
    uid: {claim: sub}
  claimValidationRules: [{claim: hd, requiredValue: a}]
---
apiVersion: apiserver.config.k8s.io/v1beta1
kind: AuthenticationConfiguration
jwt:
- issuer: {url: "https://127.0.0.1:9/two", discoveryURL: "https://127.0.0.1:9/known", audiences: [a, b], audienceMatchPolicy: MatchAny}
  claimMappings:
    username: {expression: claims.email}
    extra: [{key: example.com/team, valueExpression: claims.team}]
  claimValidationRules: [{expression: claims.email_verified == true, message: a}]
  userValidationRules: [{expression: user.username != 'a'}]
