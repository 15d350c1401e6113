package release

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
)

// The verdicts of the real programs are tested through package controlplane. These
// tests are of what no program can say: messages, unknown releases and unknown values.

var sound = map[Program]string{
	APIServer:         "etcd-servers=https://etcd:2379 service-account-issuer=a service-account-key-file=/a service-account-signing-key-file=/b",
	ControllerManager: "kubeconfig=/a",
	Scheduler:         "kubeconfig=/a",
}

// command returns a sound command with more flags. The value ? is unknown, and a
// name in capitals is a variable's.
func command(p Program, version, flags string) Command {
	c := Command{Program: p, Version: ParseVersion(version)}
	for _, flag := range strings.Fields(sound[p] + " " + flags) {
		name, value, _ := strings.Cut(flag, "=")
		if a := (Arg{name, value, value == "?"}); name == strings.ToUpper(name) {
			c.Env = append(c.Env, a)
		} else {
			c.Args = append(c.Args, a)
		}
	}
	return c
}

func describe(found []Finding) string {
	var lines []string
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s %s: %s", f.Severity, f.Flag, f.Error()))
	}
	return strings.Join(lines, "\n")
}

func TestFindings(t *testing.T) {
	for _, tt := range []struct {
		name           string
		program        Program
		version, flags string
		want           []string // the parts of the one finding; none if there is none
	}{
		{"a misspelt flag has its nearest", APIServer, "1.34", "audit-log-max-age=1", []string{"error", "did you mean --audit-log-maxage?", "[unknown-flag]"}},
		{"a misspelt gate too", Scheduler, "1.34", "feature-gates=imagevolume=true", []string{"error", "did you mean ImageVolume?"}},
		{"a misspelt controller too", ControllerManager, "1.34", "controllers=*,-deployments", []string{"error", "did you mean deployment?"}},
		{"a removed flag has its successor", Scheduler, "1.34", "address=127.0.0.1", []string{"error", "use --bind-address", "[flag-version]"}},
		{"a removed plugin too", APIServer, "1.34", "enable-admission-plugins=PodSecurityPolicy", []string{"error", "use PodSecurity"}},
		{"an experimental flag has its stable name", Etcd, "3.7", "experimental-corrupt-check-time=1h", []string{"error", "use --corrupt-check-time"}},
		{"or its gate", Etcd, "1.37", "experimental-initial-corrupt-check=true", []string{"error", "set InitialCorruptCheck in --feature-gates"}},
		{"a flag to come says when", APIServer, "1.34", "min-compatibility-version=1.33", []string{"error", "upgrade to 1.35"}},
		{"a removed API has the other versions", APIServer, "1.34", "runtime-config=batch/v2alpha1=true", []string{"error", "choose from batch/v1"}},
		{"an enumeration is listed", Etcd, "3.6", "tls-min-version=VersionTLS12", []string{"error", "choose from TLS1.2, TLS1.3"}},

		{"a known release lacks an unknown flag", APIServer, "1.37", "openshift-config=/a", []string{"error", "[unknown-flag]"}},
		{"an unknown release may have it", APIServer, "", "openshift-config=/a", []string{"warning", "[unknown-flag]"}},
		{"so may a newer one", APIServer, "1.99", "feature-gates=Teleportation=true", []string{"warning", "Teleportation"}},
		{"and an older one", APIServer, "1.22", "openshift-config=/a", []string{"warning"}},
		{"but not a near miss", APIServer, "1.99", "profilling=false", []string{"error", "did you mean --profiling?"}},
		{"a new version of an API is no near miss", APIServer, "1.99", "runtime-config=batch/v2=true", []string{"warning"}},
		{"a removed flag stays removed", APIServer, "1.99", "insecure-port=0", []string{"error", "[flag-version]"}},
		{"an unknown release may be old", APIServer, "", "insecure-port=0", []string{"warning", "1.24 and later"}},
		{"or have a gate that is not locked yet", Scheduler, "", "feature-gates=DynamicResourceAllocation=false", []string{"warning", "in 1.35 and later"}},
		{"or be a fork", Scheduler, "", "feature-gates=Aa=true,Bb=true,Cc=true,imagevolume=true", []string{"warning", "a fork"}},
		{"a newer release has the newest locks", Scheduler, "1.99", "feature-gates=DynamicResourceAllocation=false", []string{"error", "locked to true"}},
		{"an emulated release has its own", Scheduler, "1.34", "emulated-version=1.32 feature-gates=SidecarContainers=false", nil},
		{"an old release has gates that are not known", Scheduler, "1.25", "feature-gates=CSIMigration=true", nil},
		{"an old release has the rules that do not vary", Scheduler, "1.18", "tls-min-version=1.2", []string{"error", "VersionTLS12"}},
		{"an old etcd has flags that are not known", Etcd, "3.4.13", "debug=true logger=capnslog", nil},

		{"an unknown value is not judged", Etcd, "3.6", "heartbeat-interval=? election-timeout=10", nil},
		{"it does not silence other rules", Etcd, "3.6", "heartbeat-interval=? log-level=loud", []string{"error log-level"}},
		{"it counts as given", Scheduler, "1.34", "tls-cert-file=?", []string{"error", "without --tls-private-key-file"}},
		{"unknown gates may be any", APIServer, "1.34", "feature-gates=? peer-advertise-port=1", nil},
		{"an overridden value is still parsed", Scheduler, "1.34", "v=x v=2", []string{"error v"}},
		{"and no more", Scheduler, "1.34", "tls-min-version=x tls-min-version=VersionTLS12", nil},

		{"a controller manager without work is warned of", ControllerManager, "1.34", "controllers=", []string{"warning", "no controller would run"}},
		{"a proxy may speak plain HTTP", Scheduler, "1.34", "master=http://127.0.0.1:8001", nil},
		{"the kubelet's flags have their releases", Kubelet, "1.35", "pod-infra-container-image=a", []string{"error", "no longer has"}},
		{"and types", Kubelet, "1.35", "max-pods=many", []string{"error", "a whole number"}},
		{"it gives its node no role", Kubelet, "1.35", "node-labels=a=1,node-role.kubernetes.io/edge=", []string{"error node-labels"}},
		{"but its own labels", Kubelet, "1.35", "node-labels=a=1,node.kubernetes.io/role=edge,kubernetes.io/os=linux", nil},

		{"etcd reads variables", Etcd, "3.6", "ETCD_HEARTBEAT_INTERVAL=500", []string{"error heartbeat-interval", "ETCD_HEARTBEAT_INTERVAL"}},
		{"and not beside their flag", Etcd, "3.6", "ETCD_NAME=a name=a", []string{"error name", "both set"}},
		{"it ignores those of others", Etcd, "3.6", "ETCD_SERVICE_HOST=a ETCDCTL_API=3 ETCD_VERSION=3", nil},
		{"and all but a configuration file", Etcd, "3.6", "config-file=/a heartbeat-interval=500", nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			found := Check(command(tt.program, tt.version, tt.flags))
			got := describe(found)
			if (tt.want == nil) != (found == nil) || slices.ContainsFunc(tt.want, func(part string) bool { return !strings.Contains(got, part) }) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestEveryGateMayBeSetToItsDefault(t *testing.T) {
	gates := kubernetesGates()
	for minor := gates.Oldest; minor <= gates.Newest; minor++ {
		for _, gate := range gates.Names("default", minor) {
			for p := range sound {
				c := command(p, fmt.Sprint("1.", minor), "feature-gates="+gate+"="+gates.Get(gate, "default", minor))
				if found := Check(c); found != nil && gate != "AllBeta" && gates.Get(gate, "unknown-to", minor) != string(p) {
					t.Errorf("1.%d, %s: %s", minor, gate, describe(found))
				}
			}
		}
	}
}

func TestAPodWithAServiceAccountNeedsNoKubeconfig(t *testing.T) {
	if found := Check(Command{Program: Scheduler}); len(found) != 1 || found[0].Flag != "kubeconfig" || found[0].Arg != -1 {
		t.Errorf("a static pod: %s", describe(found))
	}
	if found := Check(Command{Program: Scheduler, InCluster: true}); found != nil {
		t.Errorf("a Deployment: %s", describe(found))
	}
}

func TestEtcdCannotLogToAJournalThatIsNotMounted(t *testing.T) {
	c := command(Etcd, "3.6", "log-outputs=systemd/journal")
	for _, lacks := range []bool{false, true} {
		c.Lacks = func(string) bool { return lacks }
		if found := Check(c); (found != nil) != lacks {
			t.Errorf("lacking it is %v: %s", lacks, describe(found))
		}
	}
}

func TestGatesOfAFile(t *testing.T) {
	for _, tt := range []struct {
		version, gate string
		on            bool
		want          safecfg.Severity
	}{
		{"1.34", "SidecarContainers", true, ""},
		{"1.34", "SidecarContainers", false, safecfg.Error},
		{"1.37", "SidecarContainers", true, safecfg.Error},
		{"", "SidecarContainers", true, safecfg.Warning},
		{"", "DynamicKubeletConfig", true, safecfg.Error},
		{"1.21", "DynamicKubeletConfig", true, ""},
	} {
		var got safecfg.Severity
		for _, f := range CheckGates(Kubelet, ParseVersion(tt.version), map[string]bool{tt.gate: tt.on}) {
			if f.Flag == tt.gate {
				got = f.Severity
			}
		}
		if got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
	if on, known := GateDefault(Kubelet, ParseVersion("1.33"), "DynamicResourceAllocation"); on || !known {
		t.Errorf("in 1.33: on %v, known %v", on, known)
	}
	if on, known := GateDefault(Kubelet, ParseVersion("1.34"), "DynamicResourceAllocation"); !on || !known {
		t.Errorf("in 1.34: on %v, known %v", on, known)
	}
}

func TestNoFindingQuotesASecret(t *testing.T) {
	const secret = "s3cr3t-Zq81"
	for p, load := range flagTables {
		for flag := range load().Rows {
			for _, shape := range []string{"%s", "%s=true", "a=%s", "%s/v1=true", "https://u:%s@a", "%s,%[1]s"} {
				c := command(p, "", flag+"="+fmt.Sprintf(shape, secret))
				if got := describe(Check(c)); strings.Contains(got, secret) {
					t.Error(got)
				}
			}
		}
	}
}

// Each name that a rule or a table of this package has must be one of some release.
func TestNamesInRulesExist(t *testing.T) {
	flags := slices.Concat(keys(parsedForms), keys(itemForms))
	var gates []string
	for _, g := range gateAPIs {
		gates = append(gates, g.gate)
	}
	for _, flag := range flags {
		if !slices.ContainsFunc(keys(flagTables), func(p Program) bool { return p.Kind(flag, Version{}) != Unknown }) {
			t.Errorf("no program has --%s", flag)
		}
	}
	for _, gate := range gates {
		if kubernetesGates().Rows[gate] == nil {
			t.Errorf("no release has the gate %s", gate)
		}
	}
}

func keys[K comparable, V any](m map[K]V) (all []K) {
	for key := range m {
		all = append(all, key)
	}
	return all
}

// A new release needs all its tables, and a line in [Version.Etcd].
func TestTablesEndAtOneRelease(t *testing.T) {
	newest := kubernetesGates().Newest
	for p, load := range flagTables {
		if got, want := load().Newest, p.own(Version{Major: 1, Minor: newest}).Minor; got != want {
			t.Errorf("the table of %s ends at %d, want %d", p, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(uint8(0), "1.34", "feature-gates=kube:A=true,B runtime-config=a/b/c emulated-version=, service-cluster-ip-range=::/0")
	f.Add(uint8(1), "1.37", "allocate-node-cidrs=1 cluster-cidr=::/0,0.0.0.0/0 controllers=-, node-cidr-mask-size=?")
	f.Add(uint8(3), "3.6", "initial-cluster=a=unix:b, listen-client-urls=https://[::]:1 ETCD_NAME=a enable-log-rotation=1")
	f.Fuzz(func(t *testing.T, program uint8, version, flags string) {
		c := command([]Program{APIServer, ControllerManager, Scheduler, Etcd}[program%4], version, flags)
		found := Check(c)
		for _, f := range found {
			if f.Message == "" || f.Remedy == "" || f.Arg >= len(c.Args) || f.Arg >= 0 && c.Args[f.Arg].Name != f.Flag {
				t.Errorf("%+v", f)
			}
		}
		if again := Check(c); !slices.Equal(found, again) {
			t.Errorf("first\n%s\nthen\n%s", describe(found), describe(again))
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	c := command(APIServer, "1.34", "advertise-address=192.0.2.2 allow-privileged=true authorization-mode=Node,RBAC client-ca-file=/a "+
		"enable-admission-plugins=NodeRestriction enable-bootstrap-token-auth=true etcd-cafile=/a etcd-certfile=/a etcd-keyfile=/a "+
		"kubelet-client-certificate=/a kubelet-client-key=/a kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname "+
		"proxy-client-cert-file=/a proxy-client-key-file=/a requestheader-allowed-names=a requestheader-client-ca-file=/b "+
		"requestheader-extra-headers-prefix=a requestheader-group-headers=a requestheader-username-headers=a secure-port=6443 "+
		"service-cluster-ip-range=10.96.0.0/12 tls-cert-file=/a tls-private-key-file=/a")
	for b.Loop() {
		if found := Check(c); found != nil {
			b.Fatal(describe(found))
		}
	}
}
