package kubeconfig

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// A fingerprint is what two entries share if they mean the same to a client,
// whatever their names and directories. So it survives a rewrite by kubectl, which
// drops unknown fields and spells out defaults.
type fingerprint [sha256.Size]byte

// fingerprint takes the entries that a context refers to by their new names, if they have any.
func (e entry) fingerprint(newNames map[ref]string) fingerprint {
	var fields []string
	var add func(at string, n *yamledit.Node, s *shape)
	add = func(at string, n *yamledit.Node, s *shape) {
		if s == nil || isZero(n) && n.Key() != nil { // an empty argument is still an argument
			return
		}
		for key, value := range n.Entries() {
			add(yamledit.KeyPath(at, key.Text()), value, s.below(s.field(key.Text())))
		}
		for i, item := range slices.Collect(n.Items()) {
			add(yamledit.ItemPath(at, cmp.Or(label(item), strconv.Itoa(i))), item, s.below(s.each))
		}
		text := n.Scalar().Text
		switch {
		case n.IsNull() && at == "", n.Kind() != yamledit.Scalar, at == "exec.interactiveMode" && text == string(api.IfAvailableExecInteractiveMode):
			return
		case s.isRelative(n):
			text = e.source.resolve(n)
		case s.form == blob: // base64 may be broken into lines
			if data, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(data)
			}
		case e.kind == contextKind:
			text = cmp.Or(newNames[ref{kind(at), text}], text)
		}
		fields = append(fields, at+"="+strconv.Itoa(len(text))+":"+text)
	}
	add("", e.body(), configShape.fields[e.kind.list()].each.fields[string(e.kind)])
	slices.Sort(fields)
	return sha256.Sum256([]byte(strings.Join(fields, "\n")))
}

// below returns child, or s if all that is inside s counts, as in an extension.
func (s *shape) below(child *shape) *shape {
	if s.form == opaque {
		return s
	}
	return child
}

// An endpoint is what makes two entries the same cluster: the server and the CA.
type endpoint struct {
	server string // normalised
	ca     string // a digest of the certificates, however they are stored
}

func (e entry) endpoint() endpoint {
	server := normalServer(e.text("server"))
	data, field, err := e.pem("certificate-authority")
	if err != nil { // all that is known of this CA is where it is said to be
		return endpoint{server, "unread " + e.source.resolve(field)}
	}
	blocks := certificateBlocks(data)
	if len(blocks) == 0 {
		blocks = [][]byte{data}
	}
	var digests []string
	for _, der := range blocks {
		sum := sha256.Sum256(der)
		digests = append(digests, string(sum[:]))
	}
	slices.Sort(digests)
	return endpoint{server, strings.Join(slices.Compact(digests), "")}
}
