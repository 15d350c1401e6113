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
	return f.extract(context, func(e entry, p *patch) error {
		if e.kind != userKind || !e.has("tokenFile") {
			return nil
		}
		token, err := e.token()
		p.text(token, "token")
		p.drops = append(p.drops, "tokenFile")
		return err
	})
}

// extract is Extract, but leaves a token in its file. adjust may change each entry.
func (f *File) extract(name string, adjust func(entry, *patch) error) (*File, error) {
	context, cluster, user, err := f.findContext(name)
	if err != nil {
		return nil, err
	}
	if err := f.unlessAllowed(slices.Concat(checkEntry(cluster), checkEntry(context), checkEntry(user), f.crossWired(context))); err != nil {
		return nil, err
	}
	draft := New().first()
	for _, e := range slices.DeleteFunc([]entry{cluster, context, user}, func(e entry) bool { return e.item == nil }) {
		var p patch
		if err := cmp.Or(p.embed(e), adjust(e, &p)); err != nil {
			return nil, err
		}
		copied, err := draft.append(e.kind, e.item.Value())
		if err == nil {
			err = cmp.Or(p.apply(copied), e.source.makeAbsolute(copied.item))
		}
		if err != nil {
			return nil, err
		}
	}
	if err := draft.setCurrent(context.name()); err != nil {
		return nil, err
	}
	// Parsed again, the result has no edits that would have to answer for f's faults.
	data, err := draft.Doc.Bytes()
	if err != nil {
		return nil, err
	}
	out, err := Parse(data)
	if err == nil {
		out.first().untrusted = f.first().untrusted
		out.Allow(f.first().Allowed()...)
	}
	return out, err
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
