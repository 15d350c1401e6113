// Package shape knows what clientcmd expects at each place of a kubeconfig, and so
// which values are of the wrong type, which are paths and which may be shown.
package shape

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A shape is what clientcmd expects at one place of a kubeconfig. The type check,
// redaction, the handling of paths and the comparison of entries all read it, so
// a field is described once. A nil shape is a place that clientcmd ignores.
type shape struct {
	form   form
	fields map[string]*shape // of a record
	each   *shape            // of a list or a table

	isPlugin bool // clients run code for it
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

func (s *shape) isString() bool { return s.form >= public }

// configShape is the shape of a whole file. It never changes.
var configShape = func() *shape {
	type fields = map[string]*shape
	var (
		is     = func(f form) *shape { return &shape{form: f} }
		with   = func(f fields) *shape { return &shape{form: record, fields: f} }
		plugin = func(f fields) *shape { return &shape{form: record, fields: f, isPlugin: true} }
		listOf = func(item *shape) *shape { return &shape{form: list, each: item} }
		named  = func(key string, body *shape) *shape { return listOf(with(fields{"name": is(public), key: body})) }
	)
	extensions := named("extension", is(anything))
	return with(fields{
		"apiVersion":      is(public),
		"kind":            is(public),
		"current-context": is(public),
		"extensions":      extensions,
		"preferences":     with(fields{"colors": is(flag), "extensions": extensions}),
		"clusters": named("cluster", with(fields{
			"server":                     is(address),
			"proxy-url":                  is(address),
			"tls-server-name":            is(public),
			"insecure-skip-tls-verify":   is(flag),
			"disable-compression":        is(flag),
			"certificate-authority":      is(path),
			"certificate-authority-data": is(encoded),
			"extensions":                 extensions,
		})),
		"contexts": named("context", with(fields{
			"cluster":    is(public),
			"user":       is(public),
			"namespace":  is(public),
			"extensions": extensions,
		})),
		"users": named("user", with(fields{
			"client-certificate":      is(path),
			"client-certificate-data": is(encoded),
			"client-key":              is(path),
			"client-key-data":         is(encoded),
			"token":                   is(secret),
			"tokenFile":               is(path),
			"username":                is(secret), // some gateways take a key here
			"password":                is(secret),
			"as":                      is(public),
			"as-uid":                  is(public),
			"as-groups":               listOf(is(public)),
			"as-user-extra":           {form: table, each: listOf(is(secret))},
			"auth-provider":           plugin(fields{"name": is(public), "config": {form: table, each: is(secret)}}),
			"extensions":              extensions,
			"exec": plugin(fields{
				"apiVersion":         is(public),
				"command":            is(program),
				"args":               listOf(is(secret)),
				"env":                named("value", is(secret)),
				"installHint":        is(secret),
				"interactiveMode":    is(public),
				"provideClusterInfo": is(flag),
			}),
		})),
	})
}()

// field returns the shape of the value under key.
func (s *shape) field(key string) *shape {
	switch {
	case s == nil:
		return nil
	case s.form == table:
		return s.each
	}
	return s.fields[key]
}

// shapeAt returns the shape of the place in which n is written.
func shapeAt(n *yamledit.Node) *shape {
	if n.Parent() == nil {
		return configShape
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
		return s.isPlugin && !n.IsNull()
	})
}

// IsZero reports whether n means the same to clientcmd as no value at all.
func IsZero(n *yamledit.Node) bool {
	if n.Kind() != yamledit.Scalar {
		return n.Len() == 0
	}
	return n.Text() == "" || n.Scalar() == scalar.Value{Type: scalar.Bool, Text: "false"}
}
