package shape

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Fingerprint is what two entries share if they mean the same to a client,
// whatever their names and directories. So it survives a rewrite by kubectl, which
// drops unknown fields and spells out defaults.
type Fingerprint [sha256.Size]byte

// FingerprintOf returns that of an entry's body, whose paths start from dir.
func FingerprintOf(kind string, body *yamledit.Node, dir string) Fingerprint {
	var fields []string
	var add func(at string, n *yamledit.Node, s *shape)
	add = func(at string, n *yamledit.Node, s *shape) {
		if s == nil || IsZero(n) && n.Key() != nil { // an empty argument is still an argument
			return
		}
		for key, value := range n.Entries() {
			add(yamledit.KeyPath(at, key.Text()), value, s.below(s.field(key.Text())))
		}
		for i, item := range slices.Collect(n.Items()) {
			add(yamledit.ItemPath(at, cmp.Or(Label(item), strconv.Itoa(i))), item, s.below(s.each))
		}
		text := n.Scalar().Text
		switch {
		case n.IsNull() && at == "", n.Kind() != yamledit.Scalar, at == "exec.interactiveMode" && text == string(api.IfAvailableExecInteractiveMode):
			return
		case s.isRelative(n):
			text = filepath.Join(dir, text)
		case s.form == encoded: // base64 may be broken into lines
			if data, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(data)
			}
		}
		fields = append(fields, fmt.Sprintf("%s=%d:%s", at, len(text), text))
	}
	add("", body, configShape().fields[kind+"s"].each.fields[kind])
	slices.Sort(fields)
	return sha256.Sum256(fmt.Append(nil, fields))
}

// below returns child, or s if all that is inside s counts, as in an extension.
func (s *shape) below(child *shape) *shape {
	if s.form == anything {
		return s
	}
	return child
}
