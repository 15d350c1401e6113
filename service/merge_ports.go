package service

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// mergePorts adds others' ports to ours, and gives each the node port that it has.
func (m *merge) mergePorts(s *spec) {
	replaced, kept := m.splitPorts(s.Ports)
	keepsNodePort := func(old corev1.ServicePort) bool {
		return hasNodePorts(s) && hasNodePorts(m.current) &&
			(ptr.Deref(m.desired.Spec.AllocateLoadBalancerNodePorts, true) || m.othersSet(portKey(old)+nodePortSuffix))
	}
	matches := matchPorts(s.Ports, replaced)
	for _, p := range kept {
		matches, replaced = append(matches, len(replaced)), append(replaced, p)
		p.NodePort = 0
		s.Ports = append(s.Ports, p)
	}
	taken := make(map[socket]bool, len(s.Ports))
	for _, p := range s.Ports {
		taken[socket{p.NodePort, p.Protocol}] = true
	}
	for i, j := range matches {
		p, old := &s.Ports[i], corev1.ServicePort{}
		if j >= 0 {
			old = replaced[j]
		}
		if p.NodePort == 0 && keepsNodePort(old) && !seenBefore(taken, socket{old.NodePort, p.Protocol}) {
			p.NodePort = old.NodePort
		}
		switch {
		case p.Name != "" || len(kept) == 0 || len(s.Ports) == 1: // only several ports need names
		case old.Name != "" && socketOf(old) == socketOf(*p):
			p.Name = old.Name
		case len(s.Selector) > 0: // without one, the endpoints would not follow
			p.Name = defaultPortName(*p)
		}
	}
	if len(kept) > 0 || len(m.others) > 0 { // or two orders would take turns
		place := map[socket]int{}
		for i, p := range m.current.Ports {
			place[socketOf(p)] = i - len(m.current.Ports) // new ports come after
		}
		slices.SortStableFunc(s.Ports, func(p, q corev1.ServicePort) int { return place[socketOf(p)] - place[socketOf(q)] })
	}
}

// splitPorts returns the live ports that ours replace or that are to go, and the rest.
func (m *merge) splitPorts(ours []corev1.ServicePort) (replaced, kept []corev1.ServicePort) {
	names, sockets := make(map[string]bool, len(ours)), make(map[socket]bool, len(ours))
	for _, p := range ours {
		// Two ports without a name are the same only if ours has drifted.
		names[p.Name] = p.Name != "" || m.owned.sets(portKey(p))
		sockets[socketOf(p)] = true
	}
	replaced = make([]corev1.ServicePort, 0, len(m.current.Ports))
	for _, p := range m.current.Ports {
		if names[p.Name] || sockets[socketOf(p)] || m.removes(portKey(p)) {
			replaced = append(replaced, p)
		} else {
			kept = append(kept, p)
		}
	}
	return replaced, kept
}

func defaultPortName(p corev1.ServicePort) string {
	return strings.ToLower(string(p.Protocol)) + "-" + strconv.Itoa(int(p.Port))
}

// matchPorts returns for each port the index of the old port that it continues,
// or -1.
func matchPorts(ports, old []corev1.ServicePort) []int {
	type port = corev1.ServicePort
	keys := []func(port) port{ // what two ports must have in common, the surest first
		func(p port) port { return port{Name: p.Name} },
		func(p port) port { return port{Port: p.Port, Protocol: p.Protocol} },
		func(p port) port { return port{TargetPort: p.TargetPort, Protocol: p.Protocol} },
		func(p port) port { return port{Port: p.Port} },
	}
	if len(ports) == 1 && len(old) == 1 {
		return []int{0}
	}
	matches, used := slices.Repeat([]int{-1}, len(ports)), make([]bool, len(old))
	for i := range min(len(ports), len(old)) {
		if ports[i].Name == old[i].Name { // the usual case, without a map
			matches[i], used[i] = i, true
		}
	}
	for _, key := range keys {
		if !slices.Contains(matches, -1) {
			break
		}
		free := map[port]int{}
		for j, p := range slices.Backward(old) {
			if !used[j] {
				free[key(p)] = j
			}
		}
		for i, p := range ports {
			if j, ok := free[key(p)]; ok && matches[i] < 0 && !used[j] {
				matches[i], used[j] = j, true
			}
		}
	}
	return matches
}

func clearNodePorts(s *spec) {
	for i := range s.Ports {
		s.Ports[i].NodePort = 0
	}
}
