package release

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/grammar"
)

// clientRules are those of the scheduler and the controller manager.
var clientRules = []rule{
	{0, required("kubeconfig")},
	{0, longer("leader-elect-lease-duration", "leader-elect-renew-deadline", 1)},
	{0, longer("leader-elect-renew-deadline", "leader-elect-retry-period", 1.2)},
	{20, (*checker).checkMaster},
}

var controllerManagerRules = []rule{
	{0, (*checker).checkControllers},
	{21, (*checker).checkPodRanges},
	{21, (*checker).checkKnownServiceRanges},
	{22, (*checker).checkSigners},
	{31, (*checker).checkGarbageCollector},
	{37, (*checker).checkLeaderMigration},
}

// checkMaster finds an address to which the client would speak plain HTTP, which the API
// server has not served since 1.20. With http:// and another port, a proxy may be meant.
func (c *checker) checkMaster() {
	const flag = "master"
	if u := grammar.URL(c.text(flag)); c.has(flag) && (!strings.Contains(c.text(flag), "://") || u.Scheme == "http" && u.Port() == "6443") {
		c.hangs(c.at(flag), "--"+flag+" does not ask for TLS, which the API server needs", "begin it with https://")
	}
}

// checkControllers warns of a controller manager that passes its probe and does no work.
func (c *checker) checkControllers() {
	const list, interval = "controllers", "controller-start-interval"
	if c.isGiven(list) && len(c.items(list)) == 0 {
		c.report(c.at(list), ErrFatalFlag, safecfg.Warning, "--"+list+" is empty, so no controller would run", "give *, or remove the flag")
	}
	if c.number(interval) > 30 {
		c.report(c.at(interval), ErrFatalFlag, safecfg.Warning,
			"each of some 40 controllers waits for --"+interval+" in turn, so the last would start very late", "give a few seconds at most")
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
		together(signer+"-cert-file", signer+"-key-file")(c)
		exclusive(signer+"-cert-file", "cluster-signing-cert-file")(c)
		exclusive(signer+"-key-file", "cluster-signing-key-file")(c)
	}
}
