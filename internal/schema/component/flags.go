package component

import (
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// kubeletFlags are the flags that are judged together with the fields they override.
var kubeletFlags = []struct {
	name, path string
	read       func(string) (any, error)
}{
	{"anonymous-auth", "authentication.anonymous.enabled", asBool},
	{"authorization-mode", "authorization.mode", asText},
	{"cgroup-driver", "cgroupDriver", asText},
	{"cgroup-root", "cgroupRoot", asText},
	{"client-ca-file", "authentication.x509.clientCAFile", asText},
	{"cpu-manager-policy", "cpuManagerPolicy", asText},
	{"cpu-manager-policy-options", "cpuManagerPolicyOptions", asPairs},
	{"kube-reserved", "kubeReserved", asPairs},
	{"kube-reserved-cgroup", "kubeReservedCgroup", asText},
	{"max-pods", "maxPods", asInteger},
	{"read-only-port", "readOnlyPort", asInteger},
	{"reserved-cpus", "reservedSystemCPUs", asText},
	{"system-reserved", "systemReserved", asPairs},
	{"system-reserved-cgroup", "systemReservedCgroup", asText},
	{"topology-manager-policy", "topologyManagerPolicy", asText},
	{"topology-manager-scope", "topologyManagerScope", asText},
}

// A flag's value is not YAML: to the kubelet, 1 is true, 010 is 8 and no is an error.

func asText(text string) (any, error) { return text, nil }

func asBool(text string) (any, error) { return strconv.ParseBool(text) }

func asInteger(text string) (any, error) { return strconv.ParseInt(text, 0, 32) }

func asPairs(text string) (any, error) {
	for pair := range strings.SplitSeq(text, ",") {
		if pair != "" && !strings.Contains(pair, "=") {
			return nil, strconv.ErrSyntax
		}
	}
	return rules.Pairs(text), nil
}

// withFlags makes the kubelet's flags stand in for the fields that they override.
func withFlags(root field) field {
	if len(root.Flags) == 0 {
		return root
	}
	doc, _ := yamledit.Parse("", []byte("apiVersion: "+schema.APIVersion(Kubelet, root.Version)+"\nkind: "+Kubelet), yamledit.Kubernetes())
	settings := schema.Document{Doc: doc, Root: doc.Root(), Version: root.Version}
	for _, flag := range kubeletFlags {
		n := root.Flags[flag.name]
		if n == nil {
			continue
		}
		if value, err := flag.read(n.Text()); err != nil || settings.Set(flag.path, value) != nil {
			root.Add(n.Problem(safecfg.ErrInvalidValue, "the value is not of the type that --"+flag.name+" takes", "correct it"))
			continue
		}
		root.Override(flag.path, nodeAt(doc.Root(), flag.path), n)
	}
	return root
}

func nodeAt(root *yamledit.Node, path string) *yamledit.Node {
	return root.Get(strings.Split(path, ".")...)
}

// overridden calls visit for each field of the file that a flag gives another value.
func overridden(root field, visit func(written *yamledit.Node, flag, path string)) {
	for _, flag := range kubeletFlags {
		if root.Flags[flag.name] == nil {
			continue
		}
		written, effective := nodeAt(root.Node, flag.path), root.At(flag.path)
		if (written.Text() != "" || written.Len() > 0) && !written.Equal(effective.Value()) {
			visit(written, flag.name, flag.path)
		}
	}
}

func checkFlags(root field) {
	overridden(root, func(written *yamledit.Node, flag, _ string) {
		root.Add(written.Warning(ErrOverridden, "the flag --"+flag+" overrides the field", "remove one of them"))
	})
}

func guardFlags(before, after field) {
	overridden(after, func(written *yamledit.Node, flag, path string) {
		if !nodeAt(before.Node, path).Equal(written.Value()) {
			after.Add(written.Problem(ErrOverridden, "the flag --"+flag+" overrides the field, so the edit would have no effect", "change or remove the flag too"))
		}
	})
}
