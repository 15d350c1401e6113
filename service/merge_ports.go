package service

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/safecfg/safecfg/service/internal/specs"
)

// mergePorts adds others' ports to ours, and gives each the node port that it has.
func (m *merge) mergePorts(s *spec) {
	live := &m.live.Spec
	previous, kept := m.matchPorts(s.Ports)
	for _, p := range kept {
		p.NodePort = 0
		s.Ports = append(s.Ports, p)
	}
	taken := make(map[specs.Socket]bool, len(s.Ports))
	for _, p := range s.Ports {
		taken[specs.Socket{Number: p.NodePort, Protocol: p.Protocol}] = true
	}
	for i, old := range append(slices.Clip(previous), kept...) {
		p := &s.Ports[i]
		open := specs.HasNodePorts(s) && specs.HasNodePorts(live) &&
			(ptr.Deref(m.desired.Spec.AllocateLoadBalancerNodePorts, true) || m.othersSet(portKey(old)+nodePortSuffix))
		if node := (specs.Socket{Number: old.NodePort, Protocol: p.Protocol}); p.NodePort == 0 && open && !taken[node] {
			p.NodePort, taken[node] = old.NodePort, true
		}
		switch {
		case p.Name != "" || len(kept) == 0 || len(s.Ports) == 1: // only several ports need names
		case old.Name != "" && specs.SocketOf(old) == specs.SocketOf(*p):
			p.Name = old.Name
		case len(s.Selector) > 0: // without one, the endpoints would not follow
			p.Name = defaultPortName(*p)
		}
	}
	if len(kept) > 0 || len(m.others) > 0 { // or two orders would take turns
		place := map[specs.Socket]int{}
		for i, p := range live.Ports {
			place[specs.SocketOf(p)] = i - len(live.Ports) // new ports come after
		}
		slices.SortStableFunc(s.Ports, func(p, q port) int { return place[specs.SocketOf(p)] - place[specs.SocketOf(q)] })
	}
}

// matchPorts returns for each of our ports the live one that it continues, or the zero
// port. It also returns the live ports that stay beside ours.
func (m *merge) matchPorts(ours []port) (previous, kept []port) {
	live := m.live.Spec.Ports
	if slices.EqualFunc(ours, live, func(p, q port) bool { return p.Name == q.Name && specs.SocketOf(p) == specs.SocketOf(q) }) {
		return live, nil
	}
	names, sockets := map[string]bool{}, map[specs.Socket]bool{}
	for _, p := range ours {
		// Two ports without a name are the same only if ours has drifted.
		names[p.Name] = p.Name != "" || m.owned.sets(portKey(p))
		sockets[specs.SocketOf(p)] = true
	}
	var replaced []port
	for _, p := range live {
		if names[p.Name] || sockets[specs.SocketOf(p)] || m.removes(portKey(p)) {
			replaced = append(replaced, p)
		} else {
			kept = append(kept, p)
		}
	}
	return pairPorts(ours, replaced), kept
}

func defaultPortName(p port) string {
	return strings.ToLower(string(p.Protocol)) + "-" + strconv.Itoa(int(p.Port))
}

// pairPorts returns for each port the most similar of the old ones, or the zero port.
func pairPorts(ports, old []port) []port {
	if len(ports) == 1 && len(old) == 1 {
		return old
	}
	matches, used := make([]port, len(ports)), make([]bool, len(old))
	for _, key := range []func(port) port{ // what two ports must have in common, the surest first
		func(p port) port { return port{Name: p.Name} },
		func(p port) port { return port{Port: p.Port, Protocol: p.Protocol} },
		func(p port) port { return port{TargetPort: p.TargetPort, Protocol: p.Protocol} },
		func(p port) port { return port{Port: p.Port} },
	} {
		free := map[port]int{}
		for j, p := range slices.Backward(old) {
			if !used[j] {
				free[key(p)] = j
			}
		}
		for i, p := range ports {
			if j, ok := free[key(p)]; ok && matches[i] == (port{}) && !used[j] {
				matches[i], used[j] = old[j], true
			}
		}
	}
	return matches
}
