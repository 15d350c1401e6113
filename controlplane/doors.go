package controlplane

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
)

// A door is a change to one flag that must be asked for.
type door struct {
	flag            string
	opens           func(ch change, flag string) bool
	code            safecfg.Code
	message, remedy string
}

const (
	allowsEverything = "the API server allows every request that it can authenticate"
	anyProxy         = "any certificate from the front proxy's authority could act as any user"
	anyCertificate   = "etcd would take certificates that it refuses now"
	otherAuthority   = "certificates from another authority would be trusted, and no longer those from this one"
	otherRules       = "another file would decide what is authorized, and may allow more"
	inClear          = "etcd would listen over http, which asks for no certificate"
	otherDirectory   = "etcd would look for its data in another directory, and start empty if it is not there"

	setModes      = "set --authorization-mode=Node,RBAC"
	keepFlag      = "keep the flag"
	keepFile      = "keep the flag and edit its file"
	keepAuthority = "keep the flag and add any new authority to its file"
	keepDirectory = "keep the directory until etcd is stopped and its data is moved"
)

var serverDoors = [...]door{
	{"authorization-mode", change.authorizesEverything, ErrOpenAccess, allowsEverything, setModes},
	{"authorization-mode", change.losesRoles, ErrLockOut, "without the mode RBAC, the administrator's and the controllers' roles no longer count", setModes},
	{"authorization-mode", change.losesNodes, ErrLockOut, "without the mode Node, the kubelets' requests are refused", setModes},
	{"authorization-config", change.replaced, ErrOtherFile, otherRules, keepFile},
	{"authorization-policy-file", change.replaced, ErrOpenAccess, otherRules, keepFile},
	{"authorization-webhook-config-file", change.replaced, ErrOpenAccess, otherRules, keepFile},
	{"anonymous-auth", change.admitsAnonymous, ErrOpenAccess, "requests without credentials would be let in",
		"keep --anonymous-auth=false, or open only the health paths through --authentication-config"},
	{"insecure-port", change.servesInsecurely, ErrOpenAccess, "the insecure port serves every request, without authentication", "set --insecure-port=0"},
	{"client-ca-file", change.moved, ErrLockOut, "the API server would no longer trust the file that verifies the administrator and the kubelets", keepAuthority},
	{"enable-admission-plugins", change.deniesWrites, ErrLockOut, "the plugin AlwaysDeny refuses every write, the administrator's too", "leave it out"},
	{"tls-cert-file", change.unset, ErrLockOut, "the API server would sign a certificate for itself, which no client trusts", keepFlag},
	{"requestheader-allowed-names", change.trustsAnyProxy, ErrOpenAccess, anyProxy, "list the proxy's name"},
	{"requestheader-client-ca-file", change.replaced, ErrOpenAccess, otherAuthority, keepAuthority},
	{"encryption-provider-config", change.unset, ErrStrandedData,
		"what was stored encrypted could no longer be read, and new Secrets would be stored as they are",
		"keep the flag until identity is the first provider and every object has been written again"},
	{"encryption-provider-config", change.replaced, ErrOtherFile, "another file may lack the keys of what was stored encrypted", keepFile},
	{"etcd-prefix", change.movesObjects, ErrStrandedData, "the API server would look for its objects under another prefix, and find none", "keep the prefix"},
}

// controllerDoors are those of the controller manager and the scheduler.
var controllerDoors = [...]door{
	{"authorization-always-allow-paths", change.allowsEveryPath, ErrOpenAccess,
		"every path, with the profiler and the log level, would be served to anyone", "list the paths one by one"},
	{"requestheader-allowed-names", change.losesProxyNames, ErrOpenAccess, anyProxy, "list the proxy's name"},
	{"requestheader-client-ca-file", change.replaced, ErrOpenAccess, otherAuthority, keepAuthority},
}

var etcdDoors = [...]door{
	{"config-file", change.set, ErrOpenAccess, "with a config file etcd ignores the flags that protect and locate its data", "set the flags themselves"},
	{"client-cert-auth", change.turnedOff, ErrOpenAccess, "etcd would no longer insist on a certificate from its clients", "keep it true"},
	{"peer-client-cert-auth", change.turnedOff, ErrOpenAccess, "etcd would no longer insist on a certificate from its peers", "keep it true"},
	{"trusted-ca-file", change.moved, ErrOpenAccess, otherAuthority, keepAuthority},
	{"peer-trusted-ca-file", change.moved, ErrOpenAccess, otherAuthority, keepAuthority},
	{"client-cert-allowed-hostname", change.unset, ErrOpenAccess, anyCertificate, keepFlag},
	{"client-crl-file", change.unset, ErrOpenAccess, anyCertificate, keepFlag},
	{"peer-cert-allowed-cn", change.unset, ErrOpenAccess, anyCertificate, keepFlag},
	{"peer-cert-allowed-hostname", change.unset, ErrOpenAccess, anyCertificate, keepFlag},
	{"peer-crl-file", change.unset, ErrOpenAccess, anyCertificate, keepFlag},
	{"peer-skip-client-san-verification", change.turnedOn, ErrOpenAccess, anyCertificate, "put the peer's address in its certificate"},
	{"experimental-peer-skip-client-san-verification", change.turnedOn, ErrOpenAccess, anyCertificate, "put the peer's address in its certificate"},
	{"listen-client-urls", change.listensInClear, ErrOpenAccess, inClear, "use https in every URL"},
	{"listen-client-http-urls", change.listensInClear, ErrOpenAccess, inClear, "use https in every URL"},
	{"listen-peer-urls", change.listensInClear, ErrOpenAccess, inClear, "use https in every URL"},
	{"data-dir", change.movesData, ErrStrandedData, otherDirectory, keepDirectory},
	{"wal-dir", change.movesData, ErrStrandedData, otherDirectory, keepDirectory},
	{"force-new-cluster", change.turnedOn, ErrStrandedData, "at every start etcd would drop the other members, and what only they hold", "leave the flag out"},
}

// CheckChange returns the errors in going from before to c, where each may be sound in
// itself: more people get in ([ErrOpenAccess]), the administrator or the nodes no longer do
// ([ErrLockOut]), or stored data is lost ([ErrStrandedData]), or a file that decides those
// becomes another ([ErrOtherFile]). The loss of the admission plugin NodeRestriction is
// only a warning, unless c is from [FromLayers].
//
// It judges only the two states, and reads no file. A protection that comes to depend
// on a variable of unknown value counts as lost.
func (c *Command) CheckChange(before *Command) []safecfg.Problem {
	if c.ready() != nil || before.ready() != nil {
		return []safecfg.Problem{notMade()}
	}
	if c.flagsReady() != nil || before.flagsReady() != nil || c.program() == "" || c.program() != before.program() {
		return nil
	}
	ch, doors := change{before.process(), c.process()}, controllerDoors[:]
	switch {
	case c.program() == release.APIServer:
		doors = serverDoors[:]
	case c.program() == release.Etcd && ch.after.isSet("config-file"):
		doors = etcdDoors[:1]
	case c.program() == release.Etcd:
		doors = etcdDoors[:]
	}
	var found problem.List
	refuse := func(d door) {
		found.Add(c.problemAt(d.flag, d.code, d.message, d.remedy+", or allow "+string(d.code)+" if that is meant"))
	}
	for _, d := range doors {
		if d.opens(ch, d.flag) {
			refuse(d)
		}
	}
	if ch.losesItem("enable-admission-plugins", "NodeRestriction") {
		refuse(door{flag: "enable-admission-plugins", code: ErrOpenAccess,
			message: "without NodeRestriction a kubelet can change other nodes and their pods", remedy: "keep it in the list"})
		if c.user == nil { // it lets no one new in, so an administrator needs no leave
			found[len(found)-1].Severity, found[len(found)-1].Remedy = safecfg.Warning, "keep it in the list"
		}
	}
	for _, m := range ch.newlyExposing() {
		refuse(door{code: ErrOpenAccess, message: "the mount " + m.Name + " would let the container write to keys or devices of the host",
			remedy: "make it read-only, and give a log a directory of its own such as /var/log/kubernetes"})
	}
	if hazards := ch.after.hazards(); len(hazards) > 0 {
		found.Add(hazards.Since(ch.before.hazards())...)
	}
	return found
}
