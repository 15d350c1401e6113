package kubeconfig

import (
	"cmp"
	"slices"
)

// Extract returns a new file that holds one context, as its current one, with its
// cluster and user. The certificates, key and token that they keep in files are
// embedded, so the result works from any directory. An exec plugin must still be
// installed where it is used. The result is trusted as far as f is. The context may
// be empty if the file has only one.
func (f *File) Extract(context string) (*File, error) {
	r, err := f.findContext(context)
	if err != nil {
		return nil, err
	}
	var user patch
	if r.user.has("tokenFile") {
		token, err := r.user.token()
		if err != nil {
			return nil, err
		}
		user.text(token, "token")
		user.drops = []string{"tokenFile"}
	}
	return f.extract(r, map[kind]patch{userKind: user})
}

// extract returns a file with the entries of r, patched and with their certificates embedded.
func (f *File) extract(r route, patches map[kind]patch) (*File, error) {
	draft := New()
	err := draft.transact(func(t *transaction) {
		t.try(f.unlessAllowed(slices.Concat(checkEntry(r.cluster), checkEntry(r.context), checkEntry(r.user), f.crossWired(r.context))))
		for _, e := range r.entries() {
			p, copied := patches[e.kind], t.add(e.kind, e.item.Value())
			t.try(cmp.Or(p.embed(e), p.apply(copied), e.source.checkDirectory(copied.item), e.source.makeAbsolute(copied.item)))
		}
		t.setCurrent(draft.first(), r.context.name())
	})
	// Parsed again, the result has no edits that would have to answer for f's faults.
	data, textErr := draft.first().Doc.Bytes()
	out, parseErr := Parse(data)
	if err = cmp.Or(err, textErr, parseErr); err != nil {
		return nil, err
	}
	out.inheritTrust(f)
	return out, nil
}

// embed puts the certificates and key of e in place of their paths.
func (p *patch) embed(e entry) error {
	for _, key := range map[kind][]string{clusterKind: {"certificate-authority"}, userKind: {"client-certificate", "client-key"}}[e.kind] {
		data, field, err := e.pem(key)
		if err != nil {
			return err
		}
		if field != nil && len(data) == 0 { // to embed nothing would be to trust the system's CAs
			return field.Problem(ErrBadCertificate, "the file is empty", "write it again")
		}
		p.pem(key, data, "")
	}
	return nil
}
