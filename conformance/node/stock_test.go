package node_test

import (
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

func TestAStockNodeHasNoFindingAndTakesOrdinaryChanges(t *testing.T) {
	safecfg := rig.BuildCommand(t)
	const external = `controlPlaneEndpoint: k8s.example:443
etcd: {external: {endpoints: ["http://192.0.2.50:2379"]}}
`
	toIPv6 := strings.NewReplacer(address, "2001:db8::2", "10.96.0.0/12", "fd00:96::/112", "10.244.0.0/16", "fd00:244::/56")
	for _, version := range []string{rig.Kubernetes, "1.37.2"} {
		config := configuration(version, address, "encryptionAlgorithm: ECDSA-P256\n")
		for name, config := range map[string]string{"IPv4": config, "IPv6": toIPv6.Replace(config), "external etcd": config + external} {
			t.Run(version+"/"+name, func(t *testing.T) {
				root := newNode(t, version, config, "certs all", "kubeconfig all", "control-plane all", "etcd local")
				for _, change := range []string{
					"sync", "move",
					"set oidc-issuer-url=https://dex.example oidc-client-id=kubernetes",
					"set --mount audit-log-path=/var/log/kubernetes/audit.log",
					"set kubelet-certificate-authority=/etc/kubernetes/pki/ca.crt --remove oidc-issuer-url,oidc-client-id",
					"set --component kube-scheduler profiling=false",
					"undo",
				} {
					run(t, safecfg, append([]string{"node", "--root", root}, strings.Fields(change)...)...)
					if found := run(t, safecfg, "node", "check", "--root", root); found != "errors: 0, warnings: 0\n" {
						t.Errorf("after %s: %s", change, found)
					}
				}
			})
		}
	}
}
