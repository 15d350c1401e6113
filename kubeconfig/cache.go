package kubeconfig

import (
	"slices"
	"sync"
)

// A cache groups entries by keys that are derived from them, for a question that
// would otherwise cost each edit a pass over the file. It is filled on first use,
// and then derives again only what the index lists as changed.
type cache[Key, Member comparable] struct {
	file   *File
	kinds  []kind
	derive func(entry) (Member, []Key) // what stands for an entry, and under which keys

	mu      sync.Mutex // readers fill it too
	seen    int        // how many changes it knows of
	members map[entry]Member
	keys    map[entry][]Key
	groups  map[Key]map[Member]int // how many entries each member stands for
}

func newCache[Key, Member comparable](f *File, derive func(entry) (Member, []Key), kinds ...kind) *cache[Key, Member] {
	return &cache[Key, Member]{file: f, kinds: kinds, derive: derive}
}

// get returns the group under key, hidden entries included. It is valid until the next edit.
func (c *cache[Key, Member]) get(key Key) map[Member]int {
	c.refresh()
	return c.groups[key]
}

// groupOf returns the group under the one key of e.
func (c *cache[Key, Member]) groupOf(e entry) map[Member]int {
	c.refresh()
	return c.groups[c.keys[e][0]]
}

func (c *cache[Key, Member]) refresh() {
	c.mu.Lock()
	defer c.mu.Unlock()
	stale := c.file.changed[c.seen:]
	if c.groups == nil {
		stale = entries(c.file.sources, c.kinds...)
		c.members, c.keys, c.groups = map[entry]Member{}, map[entry][]Key{}, map[Key]map[Member]int{}
	}
	c.seen = len(c.file.changed)
	for _, e := range stale {
		c.count(e, -1)
		delete(c.keys, e)
		if slices.Contains(c.kinds, e.kind) && slices.Contains(c.file.named[e.ref()], e) {
			c.members[e], c.keys[e] = c.derive(e)
			c.count(e, 1)
		}
	}
}

func (c *cache[Key, Member]) count(e entry, n int) {
	for _, key := range c.keys[e] {
		if c.groups[key] == nil {
			c.groups[key] = map[Member]int{}
		}
		group, member := c.groups[key], c.members[e]
		if group[member] += n; group[member] == 0 {
			delete(group, member)
		}
	}
}
