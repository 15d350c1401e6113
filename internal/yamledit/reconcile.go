package yamledit

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// reconcile makes n read as v, and keeps what already does.
func (n *Node) reconcile(v Value) error {
	if n.target != nil || n.kind != v.kind || v.kind == Scalar || n.Tag() != "" {
		if n.Equal(v) {
			return nil
		}
		return n.replace(v)
	}
	if v.kind == Mapping {
		return n.reconcileEntries(v)
	}
	return n.reconcileItems(v)
}

func (n *Node) reconcileEntries(v Value) error {
	wanted := make(map[string]bool, len(v.entries))
	for _, e := range v.entries {
		wanted[e.id()] = true
	}
	unwanted := func(entry *Node) bool { return !wanted[entry.key.id] }
	for entry := range n.children {
		drop := unwanted(entry)
		if entry.key.IsMerge() { // it can stay only if all that it brings is wanted
			drop = slices.ContainsFunc(entry.merged(), unwanted)
		}
		if drop {
			if err := entry.Remove(); err != nil {
				return err
			}
		}
	}
	for _, e := range v.entries {
		if err := n.put(e); err != nil {
			return err
		}
	}
	return nil
}

// reconcileItems walks both lists in step. An item that the other list has
// further on is waited for, so that it keeps its comments; where neither is
// awaited, the old item is turned into the new.
func (n *Node) reconcileItems(v Value) error {
	seed := maphash.MakeSeed()
	var have, want []uint64
	haveLeft, wantLeft := map[uint64]int{}, map[uint64]int{}
	for item := range n.children {
		sum := item.Value().Hash(seed)
		have = append(have, sum)
		haveLeft[sum]++
	}
	for _, e := range v.entries {
		sum := e.Value.Hash(seed)
		want = append(want, sum)
		wantLeft[sum]++
	}
	item, entries := n.first, v.entries
	for item != nil || len(entries) > 0 {
		var err error
		var next *Node
		if item != nil {
			next = item.next
		}
		useOld, useNew := true, true
		switch differ := item != nil && len(entries) > 0 && have[0] != want[0]; {
		case len(entries) == 0, differ && haveLeft[want[0]] > 0:
			useNew, err = false, item.Remove()
		case item == nil, differ && wantLeft[have[0]] > 0:
			useOld = false
			_, err = n.add(entries[0], item)
		default:
			err = item.reconcile(entries[0].Value)
		}
		if err != nil {
			return err
		}
		if useOld {
			haveLeft[have[0]]--
			item, have = next, have[1:]
		}
		if useNew {
			wantLeft[want[0]]--
			entries, want = entries[1:], want[1:]
		}
	}
	return nil
}

// Hash returns a number that equal values share, whatever their keys' order.
func (v Value) Hash(seed maphash.Seed) uint64 {
	sum := maphash.String(seed, v.text) + uint64(v.kind)<<8 + uint64(v.typ)
	mix := func(a, b uint64) uint64 {
		var pair [16]byte
		binary.LittleEndian.PutUint64(pair[:], a)
		binary.LittleEndian.PutUint64(pair[8:], b)
		return maphash.Bytes(seed, pair[:])
	}
	for _, e := range v.entries {
		if v.kind == Mapping {
			sum += mix(maphash.String(seed, e.Key), e.Value.Hash(seed))
		} else {
			sum = mix(sum, e.Value.Hash(seed))
		}
	}
	return sum
}
