package main

import "github.com/safecfg/safecfg/controlplane"

// apiServerArgs returns the Args of the API server's container. The tenant's extra
// flags override our defaults, but cannot stop the server, open it up, or change what
// we manage.
func apiServerArgs(cp controlPlane) ([]string, error) {
	return controlplane.FromLayers(controlplane.APIServer, cp.Release, controlplane.Layers{
		Defaults: []string{
			"--authorization-mode=Node,RBAC",
			"--enable-admission-plugins=NodeRestriction",
			"--event-ttl=1h",
		},
		User: cp.ExtraArgs,
		Managed: []string{
			"--advertise-address=$(POD_IP)",
			"--client-ca-file=/pki/ca.crt",
			"--etcd-prefix=/" + cp.Namespace,
			"--etcd-servers=$(ETCD_URL)",
			"--secure-port=6443",
			"--service-account-issuer=https://" + cp.Namespace + ".example",
			"--service-account-key-file=/pki/sa.pub",
			"--service-account-signing-key-file=/pki/sa.key",
			"--service-cluster-ip-range=10.96.0.0/16",
			"--tls-cert-file=/pki/apiserver.crt",
			"--tls-private-key-file=/pki/apiserver.key",
		},
	}).Args()
}
