package apiserver

import (
	"cmp"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg/service/internal/specs"
)

// allocateNodePorts reports whether the server would get past allocating the
// node ports that the request names, as far as one Service can tell.
func (r *review) allocateNodePorts() bool {
	s, old := r.spec, cmp.Or(r.oldSpec, &spec{})
	if !specs.HasNodePorts(s) {
		return true
	}
	first, last := cmp.Or(r.MinNodePort, 30000), cmp.Or(r.MaxNodePort, 32767)
	held, taken, outside := specs.NodePortsOf(old), map[int32]bool{}, field.ErrorList(nil)
	allocate := func(number int32, path *field.Path) {
		switch {
		case len(r.Errors) > 0: // the server has stopped
		case seenBefore(taken, number) || specs.HasNodePorts(old) && held.Has(number) || specs.HasHealthCheck(old) && number == old.HealthCheckNodePort:
			r.add(field.Invalid(path, number, "is already allocated to this Service; use another, or leave the choice to the server"))
		case number < first || number > last:
			outside = append(outside, field.Invalid(path, number,
				fmt.Sprintf("is outside the cluster's node ports; use one in %d-%d, or leave the choice to the server", first, last)))
		}
	}

	if r.old == nil {
		allocateForCreate(s, allocate)
	} else {
		for i, p := range s.Ports { // any ports may share a node port, if their protocols differ
			if p.NodePort != 0 && !held.Has(p.NodePort) && !taken[p.NodePort] {
				allocate(p.NodePort, portsPath.Index(i).Child("nodePort"))
			}
		}
	}
	if specs.HasHealthCheck(s) && s.HealthCheckNodePort != 0 && !specs.HasHealthCheck(old) {
		allocate(s.HealthCheckNodePort, healthCheckPath)
	}
	if len(r.afterDryRun) == 0 {
		r.afterDryRun = outside
	}
	return len(r.Errors) == 0
}

// allocateForCreate lets ports with the same number, such as 53/TCP and 53/UDP,
// share a node port: the first that any of them names.
func allocateForCreate(s *spec, allocate func(int32, *field.Path)) {
	shared, allocated := make(map[int32]int32, len(s.Ports)), make(map[int32]bool, len(s.Ports))
	for _, p := range s.Ports {
		shared[p.Port] = cmp.Or(shared[p.Port], p.NodePort)
	}
	for i := range s.Ports {
		switch p := &s.Ports[i]; {
		case p.NodePort == 0 && !specs.AllocatesNodePorts(s):
		case shared[p.Port] == 0:
			p.NodePort = math.MinInt32 + p.Port // stands for the server's choice, and equals no port that can be named
		default:
			p.NodePort = cmp.Or(p.NodePort, shared[p.Port])
			if p.NodePort != shared[p.Port] || !seenBefore(allocated, p.Port) {
				allocate(p.NodePort, portsPath.Index(i).Child("nodePort"))
			}
		}
	}
}
