package configfile

import (
	"cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Redaction says what changes and diffs must not show. The zero Redaction
// shows everything.
type Redaction struct {
	// Hide reports whether the value n may be secret, and what to show for it:
	// usually safecfg.Redacted. It is asked about scalars, and about aliases of
	// any kind: hiding an alias hides all that is under its anchor.
	Hide func(n *yamledit.Node) (shown string, hidden bool)

	// HideKey reports whether a key may be secret, as the mistyped {token:abc} is.
	HideKey func(key *yamledit.Node) bool

	// HideComment reports whether a comment, given from its # on, may be secret.
	HideComment func(written string) bool

	// NoContext leaves the unchanged lines out of diffs.
	NoContext bool
}

// Reveal makes changes and diffs show every value and comment.
func (f *File) Reveal() {
	if f != nil {
		f.format.Redaction = Redaction{}
	}
}

// A redactor applies a Redaction to the nodes of some documents.
type redactor struct {
	Redaction
	tainted map[*yamledit.Node]string // nodes that would give away a secret held elsewhere, and what to show
}

func newRedactor(r Redaction, docs ...*yamledit.Doc) *redactor {
	red := &redactor{Redaction: r, tainted: map[*yamledit.Node]string{}}
	if r.Hide == nil {
		return red
	}
	for _, doc := range docs {
		for n := range doc.Walk() {
			if n.Target() == nil || n.IsKey() {
				continue
			}
			if shown, hidden := r.Hide(n); hidden {
				red.hideAll(n.Target(), shown)
			}
		}
	}
	return red
}

func (r *redactor) hideAll(top *yamledit.Node, shown string) {
	if _, done := r.tainted[top]; done {
		return
	}
	for n := range top.Walk() {
		if r.tainted[n] = shown; n.Target() != nil {
			r.hideAll(n.Target(), shown)
		}
	}
}

// hideTogether hides both of two scalars that differ only in type if either is
// hidden: the number 4821 would give away the string that it became.
func (r *redactor) hideTogether(a, b *yamledit.Node) {
	for _, n := range []*yamledit.Node{a, b} {
		if shown, hidden := r.hide(n); hidden {
			r.hideAll(cmp.Or(a.Target(), a), shown)
			r.hideAll(cmp.Or(b.Target(), b), shown)
			return
		}
	}
}

func (r *redactor) hide(n *yamledit.Node) (string, bool) {
	if n.IsKey() {
		return safecfg.Redacted, r.HideKey != nil && r.HideKey(n)
	}
	if r.Hide == nil {
		return "", false
	}
	if n.Target() != nil {
		n = n.Target()
	}
	if shown, hidden := r.tainted[n]; hidden {
		return shown, true
	}
	return r.Hide(n)
}

// name returns what to show for a key.
func (r *redactor) name(key *yamledit.Node) string {
	if shown, hidden := r.hide(key); hidden {
		return shown
	}
	name, _ := key.Name()
	return name
}
