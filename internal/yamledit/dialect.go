package yamledit

import (
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// A Dialect is how one family of programs reads and writes YAML.
type Dialect struct {
	// Read types a scalar.
	Read scalar.Reader

	// Label names an item of a sequence in a path, as in contexts[prod], and
	// tells which item is which when two files are compared. If it is nil or
	// returns "", the item goes by its index. A label must not be secret.
	Label func(item *Node) string

	// HideKey reports whether a key may be secret, so that no path shows it. It
	// may be nil.
	HideKey func(key *Node) bool

	// Canonical returns one spelling for all the texts that the reader takes for
	// the same, as a value or as a key below the top. An edit does not respell
	// one as another. It may be nil.
	Canonical func(text string) string

	// JSON is set if the reader takes nothing else. An empty file becomes JSON.
	JSON bool

	// MergeQuoted is set if merging is as in Psych: the key "<<" merges even in
	// quotes, and is an ordinary key if its value is not made of mappings.
	MergeQuoted bool

	// SymbolKeys is set if the plain key :port is the key "port", as in Puppet.
	SymbolKeys bool

	// StringKeys is set if the key 80 is the key "80", as in any reader that
	// goes through JSON. Other spellings, such as 0x50, stay numbers.
	StringKeys bool

	// JSONAsYAML is set if JSON goes through a YAML parser too, as a kubeconfig
	// does, so that \/ and surrogate pairs in it are errors.
	JSONAsYAML bool

	// SortKeys puts a new key in its place if its mapping is small and sorted.
	// Otherwise it goes last.
	SortKeys bool

	// IndentSequences sets dashes in from their key, where the file has no
	// sequence to take that from.
	IndentSequences bool

	// LikeKubeadm quotes and folds strings as kubeadm does, not portably. A
	// replaced string then keeps its quotes only if it did not need them.
	LikeKubeadm bool
}

// Kubernetes returns the dialect of kubectl, kubeadm and the kubelet, in which
// items go by their name field.
func Kubernetes() Dialect {
	return Dialect{
		Read:       scalar.ReadKubernetes,
		Label:      func(item *Node) string { return item.Get("name").Text() },
		StringKeys: true,
		SortKeys:   true,
	}
}

func (d *Dialect) canonical(text string) string {
	if d.Canonical == nil {
		return text
	}
	return d.Canonical(text)
}

func (d *Dialect) style(s string) scalar.Style {
	if d.LikeKubeadm {
		return scalar.Kubeadm(s)
	}
	return scalar.Portable(s)
}

// layout returns that of a file with nothing in it.
func (d *Dialect) layout() yamltext.Layout {
	layout := yamltext.Layout{EOL: "\n", Indent: 2, DashWidth: 2, Gap: " "}
	if d.IndentSequences {
		layout.DashIndent = layout.Indent
	}
	return layout
}
