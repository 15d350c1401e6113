// Package yamltext reads YAML and JSON text with go.yaml.in/yaml/v3, and makes up for
// what that parser lacks: limits, errors with a place and a way out, and the offsets at
// which nodes end. It changes nothing; package yamledit does.
package yamltext

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// A File is a text to be parsed.
type File struct {
	Name string // for problems; it may be empty
	Text string // in UTF-8, with no byte order mark

	OnlyJSON bool // its reader takes nothing else
	OnlyYAML bool // its reader refuses \/ and surrogate pairs, even in JSON
}

// Parse returns the top node of each document. Its error is a [safecfg.Problem].
func (f File) Parse() ([]*yaml.Node, error) {
	if err := f.CheckCount(); err != nil {
		return nil, err
	}
	if f.OnlyJSON && strings.Trim(f.Text, " \r\n") != "" && !json.Valid([]byte(f.Text)) {
		return nil, f.notJSON()
	}
	roots, err := f.parse(decodeStubbed(f.Text))
	if err != nil {
		return nil, f.syntaxProblem(err)
	}
	return roots, f.checkLimits(roots)
}

// ParsePlain shows the parser the text itself, and checks no limit. It is for
// verifying, where a fault in a shortcut of [File.Parse] must not confirm itself.
func (f File) ParsePlain() ([]*yaml.Node, error) { return f.parse(nil) }

const bom = "\uFEFF"

// errMark stands for a byte order mark past the start. The parser skips some of
// those without counting them, which would put every position after it out.
var errMark = errors.New("found a byte order mark inside the text")

// parse runs the parser on the text unless it is given the result.
func (f File) parse(roots []*yaml.Node) (_ []*yaml.Node, err error) {
	if strings.Contains(f.Text, bom) || strings.HasPrefix(f.Text, "\xff\xfe") || strings.HasPrefix(f.Text, "\xfe\xff") {
		return nil, errMark
	}
	if roots == nil {
		roots, err = decode(strings.NewReader(f.Text))
	}
	if err != nil && !f.OnlyYAML && json.Valid([]byte(f.Text)) {
		roots, err = decode(strings.NewReader(respellJSON(f.Text)))
	}
	restoreBareTags(f.Text, roots)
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
	l := NewLocator(text)
	following := len(text) // where the next node begins
	var visit func([]*yaml.Node)
	visit = func(nodes []*yaml.Node) {
		for _, y := range slices.Backward(nodes) {
			visit(y.Content)
			at := l.Start(y)
			if y.Anchor != "" && l.ByteAt(at) == '&' {
				at = l.NextToken(at + len("&") + len(y.Anchor))
			}
			if at < following && l.Text[at] == '!' && y.Style&yaml.TaggedStyle == 0 {
				y.Tag, y.Style = "!", y.Style|yaml.TaggedStyle
			}
			following = min(following, l.Start(y))
		}
	}
	visit(roots)
}

func (f File) problem(code safecfg.Code, message, remedy string) safecfg.Problem {
	return problem.InFile(f.Name, code, message, remedy)
}
