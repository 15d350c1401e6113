package release

import "strings"

var schedulerRules = append([]rule{
	{0, (*checker).checkKubeconfig},
	{0, (*checker).checkLeaseTimes},
	{31, (*checker).checkLeaseName},
	{31, (*checker).checkBurst},
}, commonRules...)

var controllerManagerRules = append([]rule{
	{0, (*checker).checkVolumeSync},
	{21, (*checker).checkPodRanges},
	{21, (*checker).checkKnownServiceRanges},
	{22, (*checker).checkSigners},
	{31, (*checker).checkGarbageCollector},
	{37, (*checker).checkLeaderMigration},
}, schedulerRules...)

func (c *checker) checkKubeconfig() {
	if !c.InCluster && !c.has("master") && !c.has("config") {
		c.required("kubeconfig")
	}
}

// checkBurst finds a limit on the rate of requests that would let none through.
func (c *checker) checkBurst() {
	const burst, rate = "kube-api-burst", "kube-api-qps"
	if c.isGiven(burst) && c.inUse(burst) && c.number(burst) == 0 && c.number(rate) > 0 {
		c.exits(c.at(burst), "--"+burst+" is zero while --"+rate+" limits requests", "give a larger value, or remove the flag")
	}
}

// elects reports whether the program is known to take a lease. The scheduler's
// configuration file may turn that off.
func (c *checker) elects() bool {
	return c.on("leader-elect") && (!c.has("config") || c.isGiven("leader-elect"))
}

func (c *checker) checkLeaseTimes() {
	const lease, renew, retry = "leader-elect-lease-duration", "leader-elect-renew-deadline", "leader-elect-retry-period"
	known := func(a, b string) bool { return !c.has("config") || c.isGiven(a) && c.isGiven(b) }
	if !c.elects() {
		return
	}
	if known(lease, renew) {
		c.longer(lease, renew, 1, "")
	}
	if known(renew, retry) {
		c.longer(renew, retry, 1.2, "1.2 times ")
	}
	if seconds := c.number(lease); 0 < seconds && seconds < 1 {
		c.hangs(c.at(lease), "a lease cannot be shorter than a second", "give a longer time")
	}
}

var isObjectName = matching(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

func (c *checker) checkLeaseName() {
	const name, namespace = "leader-elect-resource-name", "leader-elect-resource-namespace"
	for _, flag := range []string{name, namespace} {
		if c.isGiven(flag) && c.elects() && (!isObjectName(c.text(flag)) || flag == namespace && strings.Contains(c.text(flag), ".")) {
			c.hangs(c.at(flag), "--"+flag+" is not a name that the API server takes", "use lowercase letters, digits and dashes")
		}
	}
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

func (c *checker) checkVolumeSync() {
	const flag = "attach-detach-reconcile-sync-period"
	if seconds := c.number(flag); 0 < seconds && seconds < 1 && c.runs("persistentvolume-attach-detach-controller", "attachdetach") {
		c.exits(c.at(flag), "--"+flag+" is shorter than a second", "give a longer time")
	}
}

func (c *checker) checkGarbageCollector() {
	const flag, migrator = "enable-garbage-collector", "storage-version-migrator-controller"
	if !c.on(flag) && c.gate("StorageVersionMigrator") && c.runs(migrator, migrator) {
		c.exits(c.at(flag), "the storage version migrator needs the garbage collector", "add -"+migrator+" to --controllers")
	}
}

// checkLeaderMigration refuses what is a fault of 1.37: it registers its informers twice.
func (c *checker) checkLeaderMigration() {
	if c.on("enable-leader-migration") && c.elects() && c.Version.Minor == 37 {
		c.exits(c.at("enable-leader-migration"), "leader migration does not work in 1.37", "remove the flag")
	}
}

func (c *checker) checkSigners() {
	for _, signer := range []string{
		"cluster-signing-kube-apiserver-client", "cluster-signing-kubelet-client",
		"cluster-signing-kubelet-serving", "cluster-signing-legacy-unknown",
	} {
		c.together(signer+"-cert-file", signer+"-key-file")
		c.exclusive(signer+"-cert-file", "cluster-signing-cert-file")
		c.exclusive(signer+"-key-file", "cluster-signing-key-file")
	}
}
