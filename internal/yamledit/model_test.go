package yamledit_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	yaml "sigs.k8s.io/yaml/goyaml.v2"

	"github.com/safecfg/safecfg/internal/scalar"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A verb is a kind of edit.
type verb int

// The verbs.
const (
	doSet    verb = iota // replace the value
	doAdd                // add a last entry or item to it
	doInsert             // add an entry or item beside it
	doRemove
	verbs // how many there are
)

// values are the YAML texts of what edits write.
var values = []string{
	`word`, `"0,20"`, `"two\nlines\n"`, `"it's: #1"`, `""`, `7`, `null`, `{}`, `[]`,
	`{k: v, j: [1, {x: "y", z: [[]]}]}`, `[a, [b, c], {d: e, f: g}]`,
}

// A step names its place and its value by numbers, which wrap around.
type step struct {
	Place int
	Verb  verb
	Value int
}

// A subject is a Doc and the plain data that the Kubernetes reader decodes from its
// text. Both get the same edits, so that one can be held against the other.
type subject struct {
	Doc   *yamledit.Doc
	model []any // one for each document; nil if the reader refuses the text
}

// newSubject parses text. It returns the engine's error.
func newSubject(text []byte) (*subject, error) {
	doc, err := yamledit.Parse("", text, yamledit.Kubernetes())
	if err != nil {
		return nil, err
	}
	s := &subject{Doc: doc}
	for n := range doc.Walk() {
		if n.IsKey() && !n.IsMerge() && (!n.IsString() || n.Scalar().Text != n.Text()) || n.Scalar().Type == scalar.Other && n.Kind() == yamledit.Scalar {
			return s, nil // the model has only string keys
		}
	}
	s.model, _ = decode(text)
	return s, nil
}

func decode(text []byte) (documents []any, err error) {
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document any
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			if documents == nil {
				documents = []any{nil}
			}
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// A place is a value as a reader reaches it.
type place struct {
	node, parent *yamledit.Node
	path         []any // the document's index, then keys and indexes
}

func (s *subject) places() []place {
	const enough = 2000
	var places []place
	var visit func(p place)
	visit = func(p place) {
		if places = append(places, p); len(places) > enough {
			return
		}
		for key, value := range p.node.Entries() {
			visit(place{value, p.node, append(slices.Clip(p.path), key.Text())})
		}
		for i, item := range slices.Collect(p.node.Items()) {
			visit(place{item, p.node, append(slices.Clip(p.path), i)})
		}
	}
	for i, root := range s.Doc.Roots() {
		visit(place{node: root, path: []any{i}})
	}
	return places
}

// Places returns how many places a step can name.
func (s *subject) Places() int { return len(s.places()) }

// Apply makes the edit, and returns the engine's refusal if there is one. A verb
// that does not fit the place is taken for doSet.
func (s *subject) Apply(e step) error {
	places := s.places()
	p := places[e.Place%len(places)]
	text := []byte(values[e.Value%len(values)])
	source, _ := newSubject(text)
	value, plain := source.Doc.Root().Value(), source.model[0]
	key := fmt.Sprint("key", e.Value)
	up, last := p.path[:len(p.path)-1], p.path[len(p.path)-1]

	var err error
	path, change := p.path, func(any) any { return plain }
	switch verb := e.Verb % verbs; {
	case verb == doAdd && p.node.Kind() == yamledit.Mapping:
		err, path = p.node.Put(key, value), append(path, key)
	case verb == doInsert && p.parent.Kind() == yamledit.Mapping:
		key = "A" + key // sorts first
		err, path = p.parent.Put(key, value), slices.Concat(up, []any{key})
	case verb == doAdd && p.node.Kind() == yamledit.Sequence:
		_, err = p.node.Append(value)
		change = func(list any) any { return append(list.([]any), plain) }
	case verb == doInsert && p.parent != nil:
		_, err = p.parent.Insert(value, p.node)
		path, change = up, func(list any) any { return slices.Insert(list.([]any), last.(int), plain) }
	case verb == doRemove && p.parent.Kind() == yamledit.Mapping:
		err = p.parent.Delete(last.(string))
		path, change = up, func(m any) any { delete(m.(map[any]any), last); return m }
	case verb == doRemove && p.parent != nil:
		err = p.node.Remove()
		path, change = up, func(list any) any { return slices.Delete(list.([]any), last.(int), last.(int)+1) }
	case p.parent.Kind() == yamledit.Mapping:
		err = p.parent.Put(last.(string), value)
	default:
		err = p.node.Set(value)
	}
	if err == nil && s.model != nil {
		update(s.model, path, change)
	}
	return err
}

func update(data any, path []any, change func(any) any) any {
	if len(path) == 0 {
		return change(data)
	}
	if list, ok := data.([]any); ok {
		list[path[0].(int)] = update(list[path[0].(int)], path[1:], change)
		return list
	}
	m := data.(map[any]any)
	m[path[0]] = update(m[path[0]], path[1:], change)
	return m
}

// Judge returns an error unless the reader finds in result what the edits asked for.
func (s *subject) Judge(result []byte) error {
	if s.model == nil {
		return nil
	}
	got, err := decode(result)
	if err != nil {
		return err
	}
	// A NaN differs from itself, but prints the same.
	if want := fmt.Sprintf("%#v", s.model); !reflect.DeepEqual(got, s.model) &&
		(!strings.Contains(want, "NaN") || fmt.Sprintf("%#v", got) != want) {
		return fmt.Errorf("the reader sees\n%#v\nnot\n%s", got, want)
	}
	return nil
}
