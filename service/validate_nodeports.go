package service

import (
	"cmp"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A nodePortPool is the server's allocator, as far as one Service can tell.
type nodePortPool struct {
	first, last int32
	taken       map[int32]bool
	outside     field.ErrorList // ports outside the range
}

// allocate takes a port, or returns an error if it is taken.
func (p *nodePortPool) allocate(port int32, path *field.Path) *field.Error {
	if seenBefore(p.taken, port) {
		return field.Invalid(path, port, "is already allocated to this Service; use another, or leave the choice to the server")
	}
	if port < p.first || port > p.last {
		p.outside = append(p.outside, field.Invalid(path, port,
			fmt.Sprintf("is outside the cluster's node ports; use one in %d-%d, or leave the choice to the server", p.first, p.last)))
	}
	return nil
}

// allocateNodePorts reports whether the server would get past allocating the
// node ports that the request names.
func (r *review) allocateNodePorts() bool {
	s, old := r.spec, r.oldSpec
	if !hasNodePorts(s) {
		return true
	}
	pool := nodePortPool{first: cmp.Or(r.MinNodePort, 30000), last: cmp.Or(r.MaxNodePort, 32767), taken: map[int32]bool{}}

	var err *field.Error
	if old == nil {
		err = pool.allocateForCreate(s)
	} else {
		err = pool.allocateForUpdate(s, old)
	}
	if err == nil && hasHealthCheck(s) && s.HealthCheckNodePort != 0 && (old == nil || !hasHealthCheck(old)) {
		err = pool.allocate(s.HealthCheckNodePort, healthCheckPath)
	}
	if err != nil {
		r.add(err)
	}
	if len(r.afterDryRun) == 0 {
		r.afterDryRun = pool.outside
	}
	return err == nil
}

// allocateForCreate lets ports with the same number, such as 53/TCP and 53/UDP,
// share a node port: the first that any of them names.
func (p *nodePortPool) allocateForCreate(s *spec) *field.Error {
	shared := make(map[int32]int32, len(s.Ports))
	for _, port := range s.Ports {
		if port.NodePort != 0 && shared[port.Port] == 0 {
			shared[port.Port] = port.NodePort
		}
	}
	allocated := make(map[int32]bool, len(s.Ports))
	for i := range s.Ports {
		port := &s.Ports[i]
		if port.NodePort == 0 && !allocatesNodePorts(s) {
			continue
		}
		if shared[port.Port] == 0 {
			// Stands for the server's choice, and equals no port that can be named.
			shared[port.Port], allocated[port.Port] = math.MinInt32+int32(i), true
		}
		if port.NodePort == 0 {
			port.NodePort = shared[port.Port]
		}
		if port.NodePort == shared[port.Port] && seenBefore(allocated, port.Port) {
			continue
		}
		if err := p.allocate(port.NodePort, portsPath.Index(i).Child("nodePort")); err != nil {
			return err
		}
	}
	return nil
}

// allocateForUpdate lets any ports share a node port if their protocols differ.
func (p *nodePortPool) allocateForUpdate(s, old *spec) *field.Error {
	held := nodePortsOf(old)
	if hasNodePorts(old) {
		for port := range held {
			p.taken[port] = true
		}
	}
	if hasHealthCheck(old) {
		p.taken[old.HealthCheckNodePort] = true
	}
	for i, port := range s.Ports {
		if port.NodePort == 0 || held.Has(port.NodePort) {
			continue
		}
		if err := p.allocate(port.NodePort, portsPath.Index(i).Child("nodePort")); err != nil {
			return err
		}
		held.Insert(port.NodePort)
	}
	return nil
}

func nodePortsOf(s *spec) sets.Set[int32] {
	ports := sets.New[int32]()
	for _, p := range s.Ports {
		if p.NodePort != 0 {
			ports.Insert(p.NodePort)
		}
	}
	return ports
}
