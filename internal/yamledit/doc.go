// Package yamledit edits YAML and JSON text and changes no byte that the edit
// does not own.
//
// [Parse] gives a [Doc], whose [Node] tree reads as the file's consumer reads
// it: through aliases and merge keys, the last of duplicate keys winning. Nodes
// are nil-safe, so a missing field reads as null.
//
//	doc, err := yamledit.Parse(name, data, yamledit.Kubernetes())
//	host := doc.Root().Get("spec", "hostname").Text()
//	err = doc.Root().PutPath([]string{"metadata", "labels", "tier"}, yamledit.String("web"))
//	out, err := doc.Bytes()
//
// Edits change only the tree, in time that does not grow with the file. One that
// would reach other values through an anchor, or that lands on a duplicated key,
// is refused. [Doc.Bytes] then compares the tree with what was parsed, splices
// each difference into the original text, parses the result and checks that it
// is the tree.
//
// Package yamltext does the parsing, and finds the offsets at which to splice.
//
// Errors are [safecfg.Problem] values that quote keys but never a value. A Doc
// may be read by many goroutines, or edited by one.
package yamledit

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A Doc is a file of one or more YAML documents, and the edits made to it.
type Doc struct {
	name    string
	dialect Dialect
	source  string       // the file as it was given
	text    string       // source in UTF-8, less any byte order mark
	json    bool         // new text must be JSON
	parsed  []*yaml.Node // each document's top node; never changed

	roots   []*Node
	aliases map[*Node][]*Node // from each anchored node to the aliases of it
	edited  bool
	undo    []func() // non-nil while there is a Savepoint

	original func() *Doc
	result   result // of the edits so far
}

// Name returns the file name that problems carry.
func (d *Doc) Name() string { return d.name }

// Text returns the parsed text, without edits.
func (d *Doc) Text() string { return d.text }

// Source returns the file as it was given, in its own encoding.
func (d *Doc) Source() string { return d.source }

// Root returns the top node of the first document. In an empty file it is a
// null, which can be edited like any other.
func (d *Doc) Root() *Node { return d.roots[0] }

// Roots returns the top node of each document. There is always one at least.
func (d *Doc) Roots() []*Node { return slices.Clone(d.roots) }

// ExtraDocuments returns a warning at each document after the first that holds
// anything, for a reader that ignores those.
func (d *Doc) ExtraDocuments(message, remedy string) []safecfg.Problem {
	var problems []safecfg.Problem
	for _, root := range d.roots[1:] {
		if !root.IsNull() {
			problems = append(problems, root.Warning(safecfg.ErrExtraDocument, message, remedy))
		}
	}
	return problems
}

// Walk yields every node as it is written, keys included, each before its
// children. It does not follow aliases.
func (d *Doc) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, root := range d.roots {
			if !root.walk(yield) {
				return
			}
		}
	}
}

// Edited reports whether an edit may have changed the tree.
func (d *Doc) Edited() bool { return d.edited }

// Original returns the file as it was parsed, with none of d's edits. All callers
// share it, so it must not be edited.
func (d *Doc) Original() *Doc { return d.original() }

// Atomically runs edit, and takes back all that it did if it fails. Calls nest.
func (d *Doc) Atomically(edit func() error) (err error) {
	start := d.Begin()
	defer func() { start.End(err) }()
	return edit()
}

// A Savepoint is a state of a Doc to which it can go back.
type Savepoint struct {
	doc               *Doc
	undo              int // how many steps came before
	edited, outermost bool
}

// Begin is the first half of [Doc.Atomically], for a caller that learns only on the
// way which Docs it edits.
func (d *Doc) Begin() Savepoint {
	s := Savepoint{d, len(d.undo), d.edited, d.undo == nil}
	if s.outermost {
		d.undo = []func(){}
	}
	return s
}

// End takes back all edits since s if err is not nil. It must be called once, after
// that of each later Savepoint.
func (s Savepoint) End(err error) {
	d := s.doc
	if err != nil {
		for _, undo := range slices.Backward(d.undo[s.undo:]) {
			undo()
		}
		d.undo, d.edited, d.result = d.undo[:s.undo], s.edited, result{}
	}
	if s.outermost {
		d.undo = nil
	}
}

func (d *Doc) onFailure(undo func()) {
	if d.undo != nil {
		d.undo = append(d.undo, undo)
	}
}

// AppendDocument adds a document at the end of the file.
func (d *Doc) AppendDocument(v Value) error {
	if d.json {
		return d.problem(safecfg.ErrLayout, "a JSON file holds only one document", "save the file as YAML")
	}
	return d.Atomically(func() error {
		root := &Node{doc: d, slot: added}
		d.roots = append(d.roots, root)
		d.onFailure(func() { d.roots = d.roots[:len(d.roots)-1] })
		return root.Set(v)
	})
}

func (d *Doc) problem(code safecfg.Code, message, remedy string) safecfg.Problem {
	return problem.InFile(d.name, code, message, remedy)
}
