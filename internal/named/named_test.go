package named_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/internal/named"
)

// An item's name is its first letter.
func nameOf(item string) string { return item[:1] }

func text(l *named.List[string]) string { return strings.Join(slices.Collect(l.All), " ") }

func TestEditsCanBeTakenBackAndReachNoCopy(t *testing.T) {
	const given = "a1 b1 a2 c1"
	original := named.NewList(strings.Fields(given), nameOf).Shared()
	l, states := original, []string{}
	var undos []func()
	for _, tc := range []struct{ name, items, want string }{
		{"a", "a3 a4 a5", "a3 b1 a4 c1 a5"},
		{"b", "", "a3 a4 c1 a5"},
		{"b", "b2", "a3 a4 c1 a5 b2"},
		{"a", "a6", "a6 c1 b2"},
	} {
		states, undos = append(states, text(&l)), append(undos, l.Set(tc.name, strings.Fields(tc.items)...))
		if text(&l) != tc.want || strings.Join(l.Named(tc.name), " ") != tc.items || text(&original) != given || original.Last("a") != "a2" {
			t.Fatalf("%s = %q gives %q, and leaves the original %q", tc.name, tc.items, text(&l), text(&original))
		}
	}
	for i, undo := range slices.Backward(undos) {
		if undo(); text(&l) != states[i] {
			t.Fatalf("got back %q, want %q", text(&l), states[i])
		}
	}
}

func TestOrder(t *testing.T) {
	for _, tc := range []struct{ rule, items, gone, name, want string }{
		{"goes before the next name", "a1 d1 d2 e1", "", "b", "d1"},
		{"or last", "a1 b1", "", "c", ""},
		{"passes over an item put in by hand", "x1 a1 b1 e1", "", "c", "e1"},
		{"and over one that has gone", "a1 d1 e1", "d", "b", "e1"},
		{"a name may come back", "a1 d1 e1", "d", "d", "e1"},
		{"goes last where there is no order", "z1 y1 b1 a1", "", "c", ""},
	} {
		l := named.NewList(strings.Fields(tc.items), nameOf)
		order := named.OrderOf(&l, nameOf)
		l.Set(tc.gone)
		if got := order.Insert(tc.name); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.rule, got, tc.want)
		}
	}
}
