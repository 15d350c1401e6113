package specs

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A Socket is what no two ports of a Service may share.
type Socket struct {
	Number   int32
	Protocol corev1.Protocol
}

// SocketOf returns the port's number and protocol.
func SocketOf(p corev1.ServicePort) Socket {
	return Socket{p.Port, cmp.Or(p.Protocol, corev1.ProtocolTCP)}
}

// NodePortsOf returns the node ports that s names.
func NodePortsOf(s *spec) sets.Set[int32] {
	ports := sets.New[int32]()
	for _, p := range s.Ports {
		if p.NodePort != 0 {
			ports.Insert(p.NodePort)
		}
	}
	return ports
}

// ClearNodePorts writes to the ports of s.
func ClearNodePorts(s *spec) {
	for i := range s.Ports {
		s.Ports[i].NodePort = 0
	}
}
