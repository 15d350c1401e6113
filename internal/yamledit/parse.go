package yamledit

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamltext"
)

// The limits of a file, as [yamltext] sets them.
const (
	MaxSize   = yamltext.MaxSize
	MaxDepth  = yamltext.MaxDepth
	MaxValues = yamltext.MaxValues
)

// Parse reads YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark. The
// name, which may be empty, is the file that problems name.
func Parse(name string, data []byte, dialect Dialect) (*Doc, error) {
	d := &Doc{name: name, dialect: dialect}
	if len(data) > MaxSize {
		return nil, d.tooLarge("is")
	}
	d.source = string(data)
	d.text = DecodeText(d.source)
	var err error
	if d.parsed, err = d.file(d.text).Parse(); err != nil {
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
	if len(d.parsed) != 1 || !yamltext.IsFlow(d.parsed[0]) {
		return false
	}
	switch filepath.Ext(d.name) {
	case ".yaml", ".yml", ".eyaml":
		return len(d.parsed[0].Content) > 0
	}
	return true
}

// file returns text as a file of d's name and dialect.
func (d *Doc) file(text string) yamltext.File {
	return yamltext.File{Name: d.name, Text: text, OnlyJSON: d.dialect.JSON, OnlyYAML: d.dialect.JSONAsYAML}
}

func (d *Doc) tooLarge(is string) error {
	return d.problem(safecfg.ErrLimit, fmt.Sprintf("the file %s larger than %d MiB", is, MaxSize>>20), "split it")
}
