package kubeconfig

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A patch is the fields to write to an entry, and those to remove.
type patch struct {
	writes []write
	drops  []string // those that are also written stay, for the check to find the conflict

	credentials bool // it sets a CA or a user's credentials
}

type write struct {
	keys  []string
	value yamledit.Value
}

func (p *patch) put(v yamledit.Value, keys ...string) { p.writes = append(p.writes, write{keys, v}) }

// text writes a field, unless the caller left it out.
func (p *patch) text(value string, keys ...string) {
	if value != "" {
		p.put(yamledit.String(value), keys...)
	}
}

// pem writes a certificate or key that is given as data or as a file's path.
func (p *patch) pem(key string, data []byte, file string) {
	p.text(base64.StdEncoding.EncodeToString(data), key+"-data")
	p.text(file, key)
	if len(data) > 0 || file != "" {
		p.drops = append(p.drops, key, key+"-data")
	}
}

func (p *patch) writesTo(key string) bool {
	return slices.ContainsFunc(p.writes, func(w write) bool { return w.keys[0] == key })
}

func (p *patch) apply(e entry) error {
	for _, w := range p.writes {
		if err := e.item.PutPath(append([]string{string(e.kind)}, w.keys...), w.value); err != nil {
			return err
		}
	}
	for _, key := range slices.DeleteFunc(p.drops, p.writesTo) {
		if err := e.body().Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// errSameMeaning takes back a patch that changed only spellings.
var errSameMeaning = errors.New("the entry means the same as before")

// set patches the entry r, which it adds if there is none, and reports whether that
// changed its meaning. It refuses a result with an error that the entry did not have before.
func (t *transaction) set(r ref, p patch) bool {
	if !t.try(t.checkUnique(r)) {
		return false
	}
	e, known := t.get(r), checkEntry(t.get(r))
	var before shape.Fingerprint
	if e.item == nil {
		t.try(r.check())
		e = t.add(r.kind, blank(r))
	} else if p.credentials { // only they have several spellings
		before = e.fingerprint()
	}
	t.open(e.source)
	err := e.source.Doc.Atomically(func() error {
		t.try(p.apply(e))
		found := checkEntry(e)
		c := checker{strict: true, found: found.Since(known)}
		if p.credentials {
			if len(found) == len(known) && e.fingerprint() == before {
				return errSameMeaning
			}
			c.credentials(e)
		}
		return t.unlessAllowed(c.found)
	})
	if errors.Is(err, errSameMeaning) {
		return false
	}
	t.change(e, func() error { return err })
	return t.err == nil
}

// blank returns an entry with no fields, and its keys in kubectl's order.
func blank(r ref) yamledit.Value {
	keys := []yamledit.Entry{{Key: string(r.kind), Value: yamledit.Map()}, {Key: "name", Value: yamledit.String(r.name)}}
	if r.kind == userKind {
		slices.Reverse(keys)
	}
	return yamledit.Map(keys...)
}
