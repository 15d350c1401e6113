package shape

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Accept refuses a file that is something else, so that a mistyped path cannot
// get contexts written into it.
func Accept(doc *yamledit.Doc) error {
	root := doc.Root()
	onlyKnownKeys := root.IsNull() || root.Kind() == yamledit.Mapping
	for key := range root.Entries() {
		onlyKnownKeys = onlyKnownKeys && configShape().fields[key.Text()] != nil
	}
	const remedy = "name a file of kind Config and version v1, with clusters, users and contexts"
	switch kind, version := root.Get("kind"), root.Get("apiVersion"); {
	case kind.Text() != "" && kind.Text() != "Config":
		return kind.Problem(safecfg.ErrWrongType, fmt.Sprintf("the file is of kind %q, not a kubeconfig", kind.Text()), remedy)
	case strings.Contains(version.Text(), "/"): // other API groups have a Config too
		return version.Problem(safecfg.ErrWrongType, fmt.Sprintf("the file is of version %q, not a kubeconfig", version.Text()), remedy)
	case kind.Text() == "" && !onlyKnownKeys && root.Get("contexts") == nil && root.Get("current-context") == nil:
		return root.Problem(safecfg.ErrWrongType, "the file is not a kubeconfig", remedy)
	}
	return nil
}

// CheckTypes finds what keeps clientcmd from loading the file at all.
func CheckTypes(top *yamledit.Node) (found problem.List) {
	var scratch []byte
	shapeAt(top).walk(top, func(n *yamledit.Node, s *shape) {
		want := ""
		switch {
		case s.retyped(n):
			found.Add(n.Problem(safecfg.ErrRetyped, "YAML reads this as "+n.Describe()+", not as text", "quote it"))
		case n.IsNull() || s.form == anything:
		case s.isString() && !n.IsString():
			want = "text"
		case s.form == flag && n.Scalar().Type != scalar.Bool:
			want = "true or false"
		case s.form == list && n.Kind() != yamledit.Sequence:
			want = "a list"
		case (s.form == record || s.form == table) && n.Kind() != yamledit.Mapping:
			want = "a mapping"
		case s.form == list && s.each.field("name") != nil && s.each.field("value") == nil: // variables may repeat
			found.Add(duplicateNames(n)...)
		case s.form == encoded:
			var err error
			if scratch, err = base64.StdEncoding.AppendDecode(scratch[:0], []byte(n.Text())); err != nil {
				found.Add(NotBase64(n))
			}
		}
		if want != "" {
			found.Add(n.Problem(safecfg.ErrWrongType, "the value is "+n.Describe()+", not "+want, "correct or remove it"))
		}
	})
	return found
}

// NotBase64 returns the problem with a field whose data cannot be decoded.
func NotBase64(n *yamledit.Node) safecfg.Problem {
	return n.Problem(safecfg.ErrInvalidValue, "the value is not base64", "encode the PEM file as base64, with no spaces")
}

func duplicateNames(list *yamledit.Node) (found problem.List) {
	first := make(map[string]*yamledit.Node, list.Len())
	for item := range list.Items() {
		if name := item.Get("name").Text(); first[name] == nil {
			first[name] = item
		} else {
			found.Add(DuplicateName(first[name], item))
		}
	}
	return found
}

// DuplicateName returns the problem with two items of one name.
func DuplicateName(first, again *yamledit.Node) safecfg.Problem {
	return again.Problem("duplicate-name",
		fmt.Sprintf("the entry on line %d has the same name, so kubectl cannot load the file", first.Line()), "rename one, or delete it if it is not needed")
}

// DuplicateKeys finds the keys that a mapping has twice. kubectl takes the last, so
// that is an error only where a value is lost.
func DuplicateKeys(doc *yamledit.Doc) (found problem.List) {
	for n := range doc.Walk() {
		switch last := n.OverriddenBy(); {
		case last == nil:
		case IsZero(n) || last.Equal(n.Value()):
			found.Warn(yamledit.DuplicateKey(n, last))
		default:
			p := yamledit.DuplicateKey(n, last)
			p.Remedy = "join the two, or remove the one that is not needed"
			found.Add(p)
		}
	}
	return found
}
