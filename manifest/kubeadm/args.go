package kubeadm

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// An arg is one flag that kubeadm passes on.
type arg struct {
	name, value string         // as written
	node        *yamledit.Node // an item of a list, or a value of a mapping; nil for kubeadm's own
}

// flag returns the name under which the program knows a.
func (a arg) flag() string { return strings.ReplaceAll(a.name, "_", "-") }

func (a arg) word() string { return "--" + a.name + "=" + a.value }

func (a arg) valueNode() *yamledit.Node {
	if a.node.Key() != nil {
		return a.node
	}
	return a.node.Get("value")
}

// readArgs reads extra arguments in either shape.
func readArgs(n *yamledit.Node) []arg {
	var args []arg
	for item := range n.Items() {
		args = append(args, arg{item.Get("name").Text(), item.Get("value").Text(), item})
	}
	for key, value := range n.Entries() {
		args = append(args, arg{key.Text(), value.Text(), value})
	}
	return args
}

// argValue returns the last value that extra arguments give a flag, as kubeadm
// looks it up, or "".
func argValue(n *yamledit.Node, name string) string {
	for _, a := range slices.Backward(readArgs(n)) {
		if a.name == name {
			return a.value
		}
	}
	return ""
}

// An argList edits the extra arguments that keys lead to from a document's root.
type argList struct {
	root   *yamledit.Node
	keys   []string
	byFlag map[string][]arg
}

func newArgList(root *yamledit.Node, keys ...string) (argList, error) {
	l, n := argList{root, keys, map[string][]arg{}}, root.Get(keys...)
	switch {
	case n.IsNull():
	case listsArgs(root) && n.Kind() != yamledit.Sequence:
		return l, n.Problem(safecfg.ErrWrongType, "from v1beta4 on this is a list, not "+n.Describe(), "write each flag as an item with name and value")
	case !listsArgs(root) && n.Kind() != yamledit.Mapping:
		return l, n.Problem(safecfg.ErrWrongType, "before v1beta4 this is a mapping, not "+n.Describe(), "write each flag as name: value")
	}
	for _, a := range readArgs(n) {
		l.byFlag[a.flag()] = append(l.byFlag[a.flag()], a)
	}
	return l, nil
}

// set gives a flag these values. Its entries keep their places, and those that are
// right stay untouched.
func (l argList) set(flag string, values []string) error {
	var kept, surplus []arg
	have := l.byFlag[flag]
	for i, a := range have {
		if len(values) == 0 || a.value != values[0] && len(have)-i > len(values) {
			surplus = append(surplus, a)
			continue
		}
		if err := l.change(&a, values[0]); err != nil {
			return err
		}
		kept, values = append(kept, a), values[1:]
	}
	for _, value := range values {
		a, err := l.add(flag, value, kept)
		if err != nil {
			return err
		}
		kept = append(kept, a)
	}
	l.byFlag[flag] = kept
	for _, a := range surplus {
		if err := podyaml.RemoveTidily(a.node); err != nil {
			return err
		}
	}
	return nil
}

func (l argList) change(a *arg, value string) error {
	if a.value = value; listsArgs(l.root) {
		return a.node.Put("value", yamledit.String(value))
	}
	err := l.root.Get(l.keys...).Put(a.name, yamledit.String(value)) // which overrides an entry that is only merged in
	a.node = l.root.Get(l.keys...).Get(a.name)
	return err
}

// add adds an entry after the flag's others.
func (l argList) add(flag, value string, others []arg) (arg, error) {
	if !listsArgs(l.root) {
		keys := append(slices.Clip(l.keys), flag)
		err := l.root.PutPath(keys, yamledit.String(value))
		return arg{flag, value, l.root.Get(keys...)}, err
	}
	var before *yamledit.Node
	if len(others) > 0 {
		before = others[len(others)-1].node.Next()
	}
	n, err := podyaml.InsertItem(l.root, l.keys, yamledit.Map(podyaml.Text("name", flag), podyaml.Text("value", value)), before)
	return arg{flag, value, n}, err
}
