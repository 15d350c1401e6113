package hiera

import (
	"hash/maphash"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// encryptedMark begins each value that eyaml has encrypted.
const encryptedMark = "ENC["

// guard spares the second tree where neither fault can be new: only Replace can bring
// in a duplicate key.
func (f *File) guard(after *configfile.File) []safecfg.Problem {
	if !f.replaced && !strings.Contains(after.Doc.Text(), encryptedMark) {
		return nil
	}
	before := after.Original()
	duplicates := problem.List(after.Doc.Duplicates(safecfg.Error)).Since(before.Doc.Duplicates(safecfg.Error))
	return append(downgrades(before.Doc.Root(), after.Doc.Root()), duplicates...)
}

// undecrypted finds the first encrypted value of a file whose backend is known, and
// is not eyaml.
func undecrypted(f *File) problem.List {
	for n := range f.root().Walk() {
		if f.reader.Backend != EYAML && isEncrypted(n.Text()) {
			return problem.List{n.Problem(ErrNotDecrypted, "the value is encrypted, and its level's backend returns it as it stands",
				"move it to a level with lookup_key: eyaml_lookup_key")}
		}
	}
	return nil
}

// downgrades finds the plain values in now that stand where old has encrypted ones.
func downgrades(old, now *yamledit.Node) (problems problem.List) {
	switch {
	case !holds(old, isEncrypted):
	case old.Kind() == yamledit.Mapping && now.Kind() == yamledit.Mapping:
		for key, value := range old.Entries() {
			problems.Add(downgrades(value, entryLike(key, now))...)
		}
	case old.Kind() == yamledit.Sequence && now.Kind() == yamledit.Sequence:
		gone := itemsNotIn(old, now)
		for i, item := range itemsNotIn(now, old) {
			if i < len(gone) {
				problems.Add(downgrades(gone[i], item)...)
			}
		}
	case holds(now, isPlainData) && !holds(now, isEncrypted):
		problems.Add(now.Problem(ErrPlainSecret, "plain text would take the place of an encrypted value",
			"encrypt it with eyaml, and set the ENC[...] that comes out; if it is no secret, allow "+string(ErrPlainSecret)))
	}
	return problems
}

// entryLike returns the value that mapping has under a key of another mapping.
func entryLike(key, mapping *yamledit.Node) *yamledit.Node {
	if i, ok := key.Int(); ok {
		return mapping.GetInt(i)
	}
	name, _ := key.Name()
	return mapping.Get(name)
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

func isEncrypted(text string) bool {
	_, rest, _ := strings.Cut(text, encryptedMark)
	return strings.Contains(rest, "]")
}

// isPlainData is false for nothing, and for a reference to a value elsewhere.
func isPlainData(text string) bool {
	_, fixed := unescape(text)
	return fixed && text != ""
}
