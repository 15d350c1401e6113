package apiserver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg/service/internal/specs"
)

func (r *review) checkPorts() {
	s := r.spec
	if len(s.Ports) == 0 && !specs.IsHeadless(s) && !specs.IsExternalName(s) {
		r.add(field.Required(portsPath, "only headless and ExternalName Services can do without ports; add one"))
	}
	n := len(s.Ports)
	names, ports, nodePorts := make(map[string]bool, n), make(map[specs.Socket]bool, n), map[specs.Socket]bool{}
	for i, p := range s.Ports {
		at := func(name string) *field.Path { return portsPath.Index(i).Child(name) }
		r.checkPort(p, at)
		if p.Name != "" && seenBefore(names, p.Name) {
			r.add(field.Duplicate(at("name"), p.Name))
		}
		if seenBefore(ports, specs.SocketOf(p)) {
			r.add(field.Duplicate(portsPath.Index(i), fmt.Sprintf("%d/%s", p.Port, p.Protocol)))
		}
		if p.NodePort != 0 && s.Type == corev1.ServiceTypeClusterIP {
			r.add(field.Forbidden(at("nodePort"), "may not be used when `type` is 'ClusterIP'; remove it, or change the type"))
		}
		if p.NodePort != 0 && seenBefore(nodePorts, specs.Socket{Number: p.NodePort, Protocol: p.Protocol}) {
			r.add(field.Duplicate(at("nodePort"), r.svc.Spec.Ports[i].NodePort))
		}
	}
}

// seenBefore adds v to the set, and reports whether it was there already.
func seenBefore[T comparable](set map[T]bool, v T) bool {
	size := len(set)
	set[v] = true
	return len(set) == size
}

// checkPort makes a path only for an error, as that costs more than the checks.
func (r *review) checkPort(p corev1.ServicePort, at func(name string) *field.Path) {
	text := func(name, value string, validate func(string) []string) {
		if messages := validate(value); messages != nil {
			r.addMessages(at(name), value, messages)
		}
	}
	number := func(name string, value int32) {
		if messages := validation.IsValidPortNum(int(value)); messages != nil {
			r.addMessages(at(name), value, messages)
		}
	}
	if p.Name != "" {
		text("name", p.Name, validation.IsDNS1123Label)
	} else if len(r.spec.Ports) > 1 {
		r.add(field.Required(at("name"), "the Service has several ports; name each"))
	}
	number("port", p.Port)
	if protocols := []corev1.Protocol{corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP}; !slices.Contains(protocols, p.Protocol) {
		r.add(field.NotSupported(at("protocol"), string(p.Protocol), protocols))
	}
	if p.TargetPort.Type == intstr.String {
		text("targetPort", p.TargetPort.StrVal, validation.IsValidPortName)
	} else {
		number("targetPort", p.TargetPort.IntVal)
	}
	if p.AppProtocol != nil {
		text("appProtocol", *p.AppProtocol, validation.IsQualifiedName)
	}
}
