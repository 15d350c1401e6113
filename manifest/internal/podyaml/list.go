// Package podyaml holds what the YAML of a pod and of a kubeadm configuration have in
// common: lists of named items, the order of flags, and what changes must not show.
package podyaml

import (
	"github.com/safecfg/safecfg/internal/named"
	"github.com/safecfg/safecfg/internal/yamledit"
	"slices"
)

// A NamedList edits a list whose items go by their name field, such as volumes.
// The list comes with its first item and goes with its last.
type NamedList struct {
	named.List[*yamledit.Node]
	order named.Order[*yamledit.Node]
	owner *yamledit.Node
	keys  []string
}

// NewNamedList returns the list that keys lead to from owner. If sorts is set, new items
// keep to its [named.Order].
func NewNamedList(sorts bool, owner *yamledit.Node, keys ...string) *NamedList {
	l := &NamedList{List: named.NewList(slices.Collect(owner.Get(keys...).Items()), nameOf), owner: owner, keys: keys}
	if sorts {
		l.order = named.OrderOf(&l.List, nameOf)
	}
	return l
}

func nameOf(item *yamledit.Node) string { return item.Get("name").Text() }

// Put makes the last item with a name read as v, or adds v.
func (l *NamedList) Put(name string, v yamledit.Value) error {
	if item := l.Last(name); item != nil {
		return item.Set(v)
	}
	item, err := InsertItem(l.owner, l.keys, v, l.order.Insert(name))
	if err == nil {
		l.Set(name, item)
	}
	return err
}

// Delete removes every item with a name.
func (l *NamedList) Delete(name string) error {
	for _, item := range l.Named(name) {
		if err := RemoveTidily(item); err != nil {
			return err
		}
	}
	l.Set(name)
	return nil
}

// InsertItem adds v to the list that keys lead to from owner, which it creates if
// need be. It goes before the given item, or last.
func InsertItem(owner *yamledit.Node, keys []string, v yamledit.Value, before *yamledit.Node) (*yamledit.Node, error) {
	if list := owner.Get(keys...); list != nil {
		return list.Insert(v, before)
	}
	err := owner.PutPath(keys, yamledit.Seq(v))
	return owner.Get(keys...).First(), err
}

// RemoveTidily removes n, and the collection that this leaves empty.
func RemoveTidily(n *yamledit.Node) error {
	if err := n.Remove(); err != nil || n == nil || n.Parent().Len() > 0 {
		return err
	}
	return n.Parent().Remove()
}

// PutBool sets a field that is false when it is absent.
func PutBool(n *yamledit.Node, key string, value bool) error {
	switch {
	case value:
		return n.Put(key, yamledit.Bool(true))
	case n.Get(key).Equal(yamledit.Bool(false)):
		return nil
	}
	return n.Delete(key)
}

// Text returns an entry whose value is a string.
func Text(key, value string) yamledit.Entry {
	return yamledit.Entry{Key: key, Value: yamledit.String(value)}
}
