package kubeadm

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/safecfg/safecfg/internal/release"
)

//go:embed defaults.txt
var factsText string

// facts says what each release of kubeadm reads, and what it writes unasked, as
// conformance/kubeadm/generate has measured it. A row's property is its condition.
var facts = sync.OnceValue(func() *release.Table { return release.ParseTable(factsText) })

// always is the condition of a fact that has none.
const always = "-"

// The names of the facts, beside each program's flags and mounts.
const (
	patchReleases = "kubeadm version" // those that were measured, oldest first
	apiVersions   = "kubeadm api"
	featureGates  = "kubeadm gate"
	algorithms    = "kubeadm algorithm"
	etcdTags      = "etcd tag"
)

// measuredAround returns the last measured release that is not after v, and the one that
// follows it. At either end of the table, and for an unknown v, it gives the nearest.
func measuredAround(v release.Version) (at, next int) {
	measured := facts().Rows[patchReleases]
	i := slices.IndexFunc(measured, func(r release.Row) bool { return !v.AtLeast(r.First) })
	if i < 0 {
		return facts().Newest, facts().Newest
	}
	return measured[max(i-1, 0)].First, measured[i].First
}

// releasesWith returns the releases of which a fact is true. It is zero if there are none.
func releasesWith(name, value string) release.Span {
	for _, r := range facts().Rows[name] {
		if r.Value == value {
			return r.Span
		}
	}
	return release.Span{}
}
