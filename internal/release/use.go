package release

import (
	"slices"
	"strings"
)

// inUse reports whether the program looks at a flag. Many matter only once their
// feature is on.
func (c *checker) inUse(flag string) bool {
	has := func(prefix string) bool { return strings.HasPrefix(flag, prefix) }
	switch {
	case c.Program == Etcd:
		return c.etcdUses(flag)
	case has("audit-log-"):
		return c.auditUses(flag, "audit-log-", "path")
	case has("audit-webhook-"):
		return c.auditUses(flag, "audit-webhook-", "config-file")
	case has("leader-elect-"):
		return c.elects()
	case flag == "kube-api-burst": // a negative rate is no limit, and two zeros are the client's defaults
		return !c.has("config") && (c.number("kube-api-qps") > 0 || c.number("kube-api-qps") == 0 && c.number(flag) != 0)
	case has("kube-api-"):
		return !c.has("config")
	case has("node-cidr-"), flag == "cidr-allocator-type", flag == "cluster-cidr":
		return c.on("allocate-node-cidrs") && c.runs("node-ipam-controller", "nodeipam")
	case has("attach-detach-"):
		return c.runs("persistentvolume-attach-detach-controller", "attachdetach")
	case flag == "kubeconfig":
		return !c.InCluster && !c.has("master") && !c.has("config")
	case c.Program != APIServer:
		return !has("tls-") || c.number("secure-port") > 0
	case has("authorization-webhook-"):
		return c.has("authorization-webhook-config-file")
	case has("authentication-token-webhook-"):
		return c.has("authentication-token-webhook-config-file")
	case has("service-account-") && (strings.HasSuffix(flag, "-key-file") || strings.HasSuffix(flag, "-max-token-expiration")):
		return !c.has("service-account-signing-endpoint")
	case flag == "watch-cache-sizes":
		return c.on("watch-cache")
	}
	return true
}

func (c *checker) auditUses(flag, backend, destination string) bool {
	switch {
	case !c.has(backend + destination):
		return false
	case !strings.HasPrefix(flag, backend+"batch-"):
		return true
	}
	return c.text(backend+"mode") == "batch" && (!strings.Contains(flag, "-throttle-") || c.on(backend+"batch-throttle-enable"))
}

func (c *checker) etcdUses(flag string) bool {
	if prefix, _, traces := strings.Cut(flag, "distributed-tracing-"); traces {
		return c.on(prefix + "enable-distributed-tracing")
	}
	switch flag {
	case "cert-file", "client-cert-file":
		return slices.ContainsFunc(clientListeners, c.asksForTLS)
	case "peer-cert-file", "peer-client-cert-file", "peer-cert-allowed-cn":
		return c.asksForTLS("listen-peer-urls")
	}
	return true
}

func (c *checker) asksForTLS(flag string) bool {
	return strings.Contains(c.text(flag), "https:") || strings.Contains(c.text(flag), "unixs:")
}

// elects reports whether the program is known to take a lease. The scheduler's
// configuration file may turn that off.
func (c *checker) elects() bool {
	return c.on("leader-elect") && (!c.has("config") || c.isGiven("leader-elect"))
}

// runs reports whether a controller that is on by default is on. The first item
// that has either of its names decides.
func (c *checker) runs(name, alias string) bool {
	all := false
	for _, item := range c.items("controllers") {
		if rest, off := strings.CutPrefix(item, "-"); rest == name || rest == alias {
			return !off
		}
		all = all || item == "*"
	}
	return all
}
