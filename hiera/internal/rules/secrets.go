package rules

import (
	"hash/maphash"
	"strings"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// EncryptedMark begins each value that eyaml has encrypted.
const EncryptedMark = "ENC["

// Downgrades finds the plain values in now that stand where old has encrypted ones.
func Downgrades(old, now *yamledit.Node) (problems problem.List) {
	switch {
	case !holds(old, IsEncrypted):
	case old.Kind() == yamledit.Mapping && now.Kind() == yamledit.Mapping:
		for key, value := range old.Entries() {
			problems.Add(Downgrades(value, now.GetLike(key))...)
		}
	case old.Kind() == yamledit.Sequence && now.Kind() == yamledit.Sequence:
		gone := itemsNotIn(old, now)
		for i, item := range itemsNotIn(now, old) {
			if i < len(gone) {
				problems.Add(Downgrades(gone[i], item)...)
			}
		}
	case holds(now, isPlainData) && !holds(now, IsEncrypted):
		problems.Add(now.Problem(ErrPlainSecret, "plain text would take the place of an encrypted value",
			"encrypt it with eyaml, and set the ENC[...] that comes out; if it is no secret, allow "+string(ErrPlainSecret)))
	}
	return problems
}

func itemsNotIn(list, other *yamledit.Node) (items []*yamledit.Node) {
	seed, counts := maphash.MakeSeed(), map[uint64]int{}
	for item := range other.Items() {
		counts[item.Value().Hash(seed)]++
	}
	for item := range list.Items() {
		sum := item.Value().Hash(seed)
		if counts[sum]--; counts[sum] < 0 {
			items = append(items, item)
		}
	}
	return items
}

// holds reports whether a value at or below n passes the test.
func holds(n *yamledit.Node, test func(text string) bool) bool {
	for child := n.First(); child != nil; child = child.Next() {
		if holds(child, test) {
			return true
		}
	}
	return test(n.Text())
}

// IsEncrypted reports whether text holds a value that eyaml has encrypted.
func IsEncrypted(text string) bool {
	_, rest, _ := strings.Cut(text, EncryptedMark)
	return strings.Contains(rest, "]")
}

// isPlainData is false for nothing, and for a reference to a value elsewhere.
func isPlainData(text string) bool {
	_, fixed := Unescape(text)
	return fixed && text != ""
}
