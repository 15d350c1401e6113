package yamledit

import "testing"

func TestEditedOutside(t *testing.T) {
	for _, tc := range []struct {
		rule string
		edit func(*Node) error
		want bool
	}{
		{"an item in the list", func(n *Node) error { return n.Get("list").First().Remove() }, false},
		{"the list itself", func(n *Node) error { return n.Delete("list") }, true},
		{"a value beside it", func(n *Node) error { return n.Get("other").Set(Int(2)) }, true},
		{"a new entry", func(n *Node) error { return n.Put("new", Int(2)) }, true},
		{"a value set to what it was", func(n *Node) error { return n.Get("other").Set(Int(1)) }, false},
	} {
		doc, err := Parse("", []byte("top: {list: [a, b], other: 1}"), Kubernetes())
		if err == nil {
			err = tc.edit(doc.Root().Get("top"))
		}
		if got := doc.Root().EditedOutside(func(n *Node) bool { return n.Kind() == Sequence }); err != nil || got != tc.want {
			t.Errorf("%s: got %v, %v", tc.rule, got, err)
		}
	}
}
