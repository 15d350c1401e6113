package kubeconfig

import (
	"iter"
	"slices"
	"sync"
)

// A cache groups entries by keys that are derived from them, for a question that
// would otherwise cost each edit a pass over the file. It is filled on first use.
type cache[Key, Member comparable] struct {
	entries iter.Seq[entry]
	derive  func(entry) (Member, []Key) // what stands for an entry, and under which keys

	mu      sync.Mutex // readers fill it too
	stale   []entry
	derived map[entry]membership[Key, Member]
	groups  map[Key]map[Member]int // how many entries each member stands for
}

type membership[Key, Member comparable] struct {
	member Member
	keys   []Key
}

// get returns the group under key. It is valid until the next edit.
func (c *cache[Key, Member]) get(key Key) map[Member]int {
	c.refresh()
	return c.groups[key]
}

// groupOf returns the group under the one key of e.
func (c *cache[Key, Member]) groupOf(e entry) map[Member]int {
	c.refresh()
	return c.groups[c.derived[e].keys[0]]
}

// invalidate is for an entry that has come, gone or changed.
func (c *cache[Key, Member]) invalidate(e entry) {
	if c.groups != nil {
		c.stale = append(c.stale, e)
	}
}

func (c *cache[Key, Member]) refresh() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups == nil {
		c.stale = slices.Collect(c.entries)
		c.derived, c.groups = make(map[entry]membership[Key, Member], len(c.stale)), make(map[Key]map[Member]int, len(c.stale))
	}
	for _, e := range c.stale {
		c.count(c.derived[e], -1)
		var now membership[Key, Member]
		if e.item.InFile() {
			now.member, now.keys = c.derive(e)
		}
		c.derived[e] = now
		c.count(now, 1)
	}
	c.stale = nil
}

func (c *cache[Key, Member]) count(m membership[Key, Member], n int) {
	for _, key := range m.keys {
		if c.groups[key] == nil {
			c.groups[key] = map[Member]int{}
		}
		group := c.groups[key]
		if group[m.member] += n; group[m.member] == 0 {
			delete(group, m.member)
		}
	}
}
