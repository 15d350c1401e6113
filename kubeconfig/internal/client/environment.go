package client

import (
	"os"
	"slices"
	"strings"
)

// Environment returns this process's variables, with the given ones in place of all
// that can choose a client's server, user or namespace. The rest stay, as exec
// plugins need them.
func Environment(kubeconfig, cacheDir, kuberc, namespace string) []string {
	return append(slices.DeleteFunc(os.Environ(), steers),
		"KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+cacheDir, "KUBERC="+kuberc, "HELM_NAMESPACE="+namespace)
}

func steers(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=") // Windows ignores case
	switch name {
	case "KUBECONFIG", "KUBECACHEDIR", "KUBERC", "KUBECTL_KUBERC", "HELM_NAMESPACE", "POD_NAMESPACE",
		"KUBERNETES_MASTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT":
		return true
	}
	return strings.HasPrefix(name, "HELM_KUBE")
}
