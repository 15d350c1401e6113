package yamledit

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size in bytes of the largest file.
const MaxSize = 128 << 20

// Parse reads YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark. The
// name, which may be empty, is the file that problems name.
func Parse(name string, data []byte, dialect Dialect) (*Doc, error) {
	d := &Doc{name: name, dialect: dialect}
	if len(data) > MaxSize {
		return nil, d.tooLarge("is")
	}
	d.source = string(data)
	d.text = DecodeText(d.source)
	if hasTooManyValues(d.text) {
		return nil, d.tooManyValues()
	}
	if dialect.JSON && strings.Trim(d.text, " \r\n") != "" && !json.Valid([]byte(d.text)) {
		return nil, d.notJSON()
	}
	var err error
	if d.parsed, err = dialect.parse(d.text, decodeStubbed(d.text)); err != nil {
		return nil, d.syntaxProblem(err)
	}
	if err := d.checkLimits(); err != nil {
		return nil, err
	}
	d.json = dialect.JSON || d.flowRoot() && json.Valid([]byte(d.text))
	return d.build(), nil
}

// DecodeText returns a file's bytes as UTF-8 with no byte order mark. Only a mark
// makes them UTF-16.
func DecodeText(source string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), source) // it replaces what it cannot decode
	return text
}

// flowRoot reports whether the file is one flow collection, as JSON is. A bare
// {} could be either, so there the file's name decides.
func (d *Doc) flowRoot() bool {
	if len(d.parsed) != 1 || !isFlow(d.parsed[0]) {
		return false
	}
	switch filepath.Ext(d.name) {
	case ".yaml", ".yml", ".eyaml":
		return len(d.parsed[0].Content) > 0
	}
	return true
}

// errMark stands for a byte order mark past the start. The parser skips some of
// those without counting them, which would put every position after it out.
var errMark = errors.New("found a byte order mark inside the text")

// parse returns the top node of each document. It runs the parser on the text
// unless it is given the result.
func (d *Dialect) parse(text string, roots []*yaml.Node) (_ []*yaml.Node, err error) {
	if strings.Contains(text, bom) || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, errMark
	}
	if roots == nil {
		roots, err = decode(strings.NewReader(text))
	}
	if err != nil && !d.JSONAsYAML && json.Valid([]byte(text)) {
		roots, err = decode(strings.NewReader(respellJSON(text)))
	}
	restoreBareTags(text, roots)
	return roots, err
}

func decode(text io.Reader) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for dec := yaml.NewDecoder(text); ; {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
}

// restoreBareTags marks the nodes that have the tag "!", of which the parser keeps
// no trace. To the Kubernetes reader, "! 12" is a string.
func restoreBareTags(text string, roots []*yaml.Node) {
	if !strings.Contains(text, "!") {
		return
	}
	l := newLocator(text)
	following := len(text) // where the next node begins
	var visit func([]*yaml.Node)
	visit = func(nodes []*yaml.Node) {
		for _, y := range slices.Backward(nodes) {
			visit(y.Content)
			at := l.start(y)
			if y.Anchor != "" && l.byteAt(at) == '&' {
				at = l.nextToken(at + len("&") + len(y.Anchor))
			}
			if at < following && l.text[at] == '!' && y.Style&yaml.TaggedStyle == 0 {
				y.Tag, y.Style = "!", y.Style|yaml.TaggedStyle
			}
			following = min(following, l.start(y))
		}
	}
	visit(roots)
}

const bom = "\uFEFF"

func isFlow(y *yaml.Node) bool { return y.Style&yaml.FlowStyle != 0 }

func isCollection(y *yaml.Node) bool {
	return y.Kind == yaml.MappingNode || y.Kind == yaml.SequenceNode
}

func isBlockCollection(y *yaml.Node) bool { return isCollection(y) && !isFlow(y) }

func isBlockScalar(y *yaml.Node) bool { return y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isEmpty reports whether y is a value left out, as in "key:".
func isEmpty(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
}

// entryCount returns how many items or pairs y holds.
func entryCount(y *yaml.Node) int {
	if y.Kind == yaml.MappingNode {
		return len(y.Content) / 2
	}
	return len(y.Content)
}

// entryAt returns y's i'th pair, or its i'th item and a nil key.
func entryAt(y *yaml.Node, i int) (key, value *yaml.Node) {
	if y.Kind == yaml.MappingNode {
		return y.Content[2*i], y.Content[2*i+1]
	}
	return nil, y.Content[i]
}
