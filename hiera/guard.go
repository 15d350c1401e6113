package hiera

import (
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// guard spares the second tree where neither fault can be new: only Replace can bring
// in a duplicate key.
func (f *File) guard(after *configfile.File) []safecfg.Problem {
	if !f.replaced && !strings.Contains(after.Doc.Text(), rules.EncryptedMark) {
		return nil
	}
	before := after.Original()
	duplicates := problem.List(after.Doc.Duplicates(safecfg.Error)).Since(before.Doc.Duplicates(safecfg.Error))
	return append(rules.Downgrades(before.Doc.Root(), after.Doc.Root()), duplicates...)
}

// undecrypted finds the first encrypted value of a file whose backend is known, and
// is not eyaml.
func undecrypted(f *File) problem.List {
	for n := range f.root().Walk() {
		if f.reader.Backend != EYAML && rules.IsEncrypted(n.Text()) {
			return problem.List{n.Problem(ErrNotDecrypted, "the value is encrypted, and its level's backend returns it as it stands",
				"move it to a level with lookup_key: eyaml_lookup_key")}
		}
	}
	return nil
}
