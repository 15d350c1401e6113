package hiera

import (
	"cmp"

	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/psych"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Marshal returns a map or a struct as a whole data file. Values are written as
// [File.Set] writes them. The map's keys or the struct's fields are the top-level
// names as they are: a dot in one does not nest. The result is YAML that Puppet 8
// reads; for JSON, for Puppet 7 or to allow a problem, use a [File].
func Marshal(v any) ([]byte, error) {
	entries, refusal := (&encoder{strict: true}).topLevel(v)
	if refusal != nil {
		return nil, *refusal
	}
	for _, e := range entries {
		if !rules.LooksLikeOptions(e.Key) {
			continue
		}
		if err := verifyEntry(e.Key, e.Value).Err(); err != nil {
			return nil, err
		}
	}
	data, err := yamledit.Marshal(yamledit.Map(entries...), psych.Dialect())
	if err = cmp.Or(err, rules.CheckSize("", data).Err()); err != nil {
		return nil, err
	}
	return data, nil
}
