package kubeconfig

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A patch is the fields to write to an entry, and those to remove.
type patch struct {
	writes []write
	drops  []string // those that are also written stay, for the check to find the conflict

	credentials bool                     // it sets a CA or a user's credentials
	check       func(entry) problem.List // if not nil, has further rules for the result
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

// set patches the entry r, which it adds if there is none. It refuses a result
// with an error that the entry did not have before.
func (f *File) set(r ref, p patch) error {
	err := f.atomically(func() error {
		e, err := f.lookup(r)
		known, existed := checkEntry(e), e.item != nil
		if err == nil && !existed {
			e, err = f.first().appendBlank(r)
		}
		if err != nil {
			return err
		}
		var before shape.Fingerprint
		if p.credentials && existed { // only they have several spellings
			before = e.fingerprint(nil)
		}
		if err := p.apply(e); err != nil {
			return err
		}
		found := checkEntry(e)
		c := checker{strict: true, found: found.Since(known)}
		if p.credentials {
			if len(found) == len(known) && e.fingerprint(nil) == before {
				return errSameMeaning
			}
			c.credentials(e)
		}
		if p.check != nil && c.found.Err() == nil {
			c.found.Add(p.check(e)...)
		}
		if err := f.unlessAllowed(c.found); err != nil {
			return err
		}
		f.update(e)
		return nil
	})
	if errors.Is(err, errSameMeaning) {
		return nil
	}
	return err
}

// appendBlank adds an entry with no fields, and its keys in kubectl's order.
func (s *source) appendBlank(r ref) (entry, error) {
	if err := r.check(); err != nil {
		return entry{}, err
	}
	keys := []yamledit.Entry{{Key: string(r.kind), Value: yamledit.Map()}, {Key: "name", Value: yamledit.String(r.name)}}
	if r.kind == userKind {
		slices.Reverse(keys)
	}
	return s.append(r.kind, yamledit.Map(keys...))
}
