package component

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// kubeletFlags are the flags that are judged together with the fields they override.
var kubeletFlags = []struct {
	name, path string
	isMap      bool
}{
	{"anonymous-auth", "authentication.anonymous.enabled", false},
	{"authorization-mode", "authorization.mode", false},
	{"cgroup-driver", "cgroupDriver", false},
	{"cgroup-root", "cgroupRoot", false},
	{"client-ca-file", "authentication.x509.clientCAFile", false},
	{"cpu-manager-policy", "cpuManagerPolicy", false},
	{"cpu-manager-policy-options", "cpuManagerPolicyOptions", true},
	{"kube-reserved", "kubeReserved", true},
	{"kube-reserved-cgroup", "kubeReservedCgroup", false},
	{"max-pods", "maxPods", false},
	{"read-only-port", "readOnlyPort", false},
	{"reserved-cpus", "reservedSystemCPUs", false},
	{"system-reserved", "systemReserved", true},
	{"system-reserved-cgroup", "systemReservedCgroup", false},
	{"topology-manager-policy", "topologyManagerPolicy", false},
	{"topology-manager-scope", "topologyManagerScope", false},
}

// readFlags makes the kubelet's flags stand in for the fields of the root f.
func (f field) readFlags() {
	if len(f.Flags) == 0 {
		return
	}
	doc, _ := yamledit.Parse("", []byte("apiVersion: "+APIVersion(Kubelet, f.Version)+"\nkind: "+Kubelet), yamledit.Kubernetes())
	settings := schema.Document{Doc: doc, Root: doc.Root(), Version: f.Version}
	f.flagged = map[string]field{}
	for _, flag := range kubeletFlags {
		n := f.Flags[flag.name]
		if n == nil {
			continue
		}
		var value any = schema.Text(n.Text())
		if flag.isMap {
			value = parsePairs(n.Text())
		}
		if err := settings.Set(flag.path, value); err != nil {
			f.add(n.Problem(safecfg.ErrInvalidValue, "the value is not of the type that --"+flag.name+" takes", "correct it"))
			continue
		}
		f.flagged[flag.path] = field{checker: f.checker, Node: doc.Root().Get(strings.Split(flag.path, ".")...), place: n, isFlag: true}
	}
}

func parsePairs(text string) map[string]string {
	pairs := map[string]string{}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		key, value, _ := strings.Cut(pair, "=")
		pairs[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return pairs
}

// overridden calls visit for each field of the root f that a flag gives another value.
func (f field) overridden(visit func(written field, flag, path string)) {
	file := f.to(f.Node)
	for _, flag := range kubeletFlags {
		if set, ok := f.flagged[flag.path]; ok && file.at(flag.path).isSet() && !file.at(flag.path).Equal(set.Value()) {
			visit(file.at(flag.path), flag.name, flag.path)
		}
	}
}

func checkFlags(root field) {
	root.overridden(func(written field, flag, _ string) {
		written.warn(ErrOverridden, "the flag --"+flag+" overrides the field", "remove one of them")
	})
}

func guardFlags(before, after field) {
	after.overridden(func(written field, flag, path string) {
		if !before.to(before.Node).at(path).Equal(written.Value()) {
			written.refuse(ErrOverridden, "the flag --"+flag+" overrides the field, so the edit would have no effect", "change or remove the flag too")
		}
	})
}
