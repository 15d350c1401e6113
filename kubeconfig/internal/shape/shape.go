// Package shape knows what clientcmd expects at each place of a kubeconfig, and so
// which values are of the wrong type, which are paths and which may be shown.
package shape

import (
	"cmp"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	v1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A shape is what clientcmd expects at one place of a kubeconfig. A nil shape is a
// place that it ignores.
type shape struct {
	form   form
	fields map[string]*shape // of a record
	each   *shape            // of a list or a table
}

type form uint8

const (
	record   form = iota // a mapping with known keys
	table                // a mapping with any keys
	list                 // a sequence
	anything             // as in an extension
	flag                 // a boolean
	public               // a string that may be shown; the rest are strings too
	secret               // one that may not
	encoded              // base64
	address              // a URL
	path                 // a file's path
	program              // a path, or a name to look up in PATH
)

// configShape is the shape of a whole file.
var configShape = sync.OnceValue(func() *shape { return shapeOf(reflect.TypeFor[v1.Config](), "") })

// shapeOf describes one of clientcmd's types, which is in the field with this key.
func shapeOf(t reflect.Type, key string) *shape {
	switch {
	case t == reflect.TypeFor[runtime.RawExtension]():
		return &shape{form: anything}
	case t == reflect.TypeFor[[]byte]():
		return &shape{form: encoded}
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem(), key)
	case t.Kind() == reflect.Map:
		return &shape{form: table, each: shapeOf(t.Elem(), key)}
	case t.Kind() == reflect.Slice:
		return &shape{form: list, each: shapeOf(t.Elem(), key)}
	case t.Kind() == reflect.Bool:
		return &shape{form: flag}
	case t.Kind() != reflect.Struct:
		return &shape{form: formOfText(key)}
	}
	s := &shape{form: record, fields: map[string]*shape{}}
	for _, field := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		s.fields[key] = shapeOf(field.Type, key)
	}
	return s
}

func formOfText(key string) form {
	switch key {
	case "apiVersion", "kind", "current-context", "name", "cluster", "user", "namespace", "tls-server-name", "as", "as-uid", "as-groups", "interactiveMode":
		return public
	case "server", "proxy-url":
		return address
	case "certificate-authority", "client-certificate", "client-key", "tokenFile":
		return path
	case "command":
		return program
	}
	return secret // a username too: some gateways take a key there
}

func (s *shape) isString() bool { return s.form >= public }

// field returns the shape of the value under key.
func (s *shape) field(key string) *shape {
	if s == nil {
		return nil
	}
	if s.form == table {
		return s.each
	}
	return s.fields[key]
}

// shapeAt returns the shape of the place in which n is written.
func shapeAt(n *yamledit.Node) *shape {
	if n.Parent() == nil {
		return configShape()
	}
	above := shapeAt(n.Parent())
	switch key := n.Key(); {
	case key.IsMerge():
		return above
	case key != nil:
		return above.field(key.Text())
	case above != nil && above.form == list:
		return above.each
	}
	return nil
}

// walk calls visit for n, which has the shape s, and for all below it that
// clientcmd reads.
func (s *shape) walk(n *yamledit.Node, visit func(*yamledit.Node, *shape)) {
	if s == nil {
		return
	}
	visit(n, s)
	switch s.form {
	case list:
		for item := range n.Items() {
			s.each.walk(item, visit)
		}
	case record, table:
		for key, value := range n.Entries() {
			s.field(key.Text()).walk(value, visit)
		}
	}
}

// retyped reports whether n stands unquoted where a string belongs, and YAML
// takes it for something else. A null is an empty string, except as a name.
func (s *shape) retyped(n *yamledit.Node) bool {
	return s.isString() && n.IsPlain() && !n.IsString() && (!n.IsNull() || n.Key().Text() == "name")
}

// isRelative reports whether n is a path that starts from its kubeconfig's directory.
func (s *shape) isRelative(n *yamledit.Node) bool {
	isPath := s.form == path || s.form == program && strings.ContainsRune(n.Text(), filepath.Separator)
	return isPath && n.Text() != "" && !filepath.IsAbs(n.Text())
}

// find returns the nodes at and below top that pass test.
func find(top *yamledit.Node, test func(*shape, *yamledit.Node) bool) (found []*yamledit.Node) {
	shapeAt(top).walk(top, func(n *yamledit.Node, s *shape) {
		if test(s, n) {
			found = append(found, n)
		}
	})
	return found
}

// Retyped returns the unquoted text at and below top that YAML takes for something else.
func Retyped(top *yamledit.Node) []*yamledit.Node { return find(top, (*shape).retyped) }

// RelativePaths returns the paths, those of plugins too, that start from the file's directory.
func RelativePaths(top *yamledit.Node) []*yamledit.Node { return find(top, (*shape).isRelative) }

// Files returns the paths of the files that a client reads.
func Files(top *yamledit.Node) []*yamledit.Node {
	return find(top, func(s *shape, n *yamledit.Node) bool { return s.form == path && n.Text() != "" })
}

// Plugins returns the places for which a client may run code.
func Plugins(top *yamledit.Node) []*yamledit.Node {
	return find(top, func(s *shape, n *yamledit.Node) bool {
		for key := range n.Entries() {
			if s.form == record && cmp.Or(key.Target(), key).Tag() == "!!binary" { // a client decodes it, perhaps to "exec"
				return true
			}
		}
		return s.form == record && !n.IsNull() && (s.fields["command"] != nil || s.fields["config"] != nil) // exec or auth-provider
	})
}

// IsZero reports whether n means the same to clientcmd as no value at all.
func IsZero(n *yamledit.Node) bool {
	if n.Kind() != yamledit.Scalar {
		return n.Len() == 0
	}
	return n.Text() == "" || n.Scalar() == scalar.Value{Type: scalar.Bool, Text: "false"}
}
