package check

import (
	"strings"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// An outline is the top level of one document: enough to tell which package should
// parse the file. It is taken from the lines, so it serves for a broken file too.
type outline struct {
	isList           bool
	apiVersion, kind string
	keys             []string
}

func (o *outline) add(key, value string) {
	switch o.keys = append(o.keys, key); key {
	case "apiVersion":
		o.apiVersion = value
	case "kind":
		o.kind = value
	}
}

// outlines returns one for each document that holds anything, and one at least.
func outlines(text string) []outline {
	var all []outline
	indent := -1 // of this document's keys
	for _, line := range splitLines(text) {
		body := strings.TrimLeft(line, " \t")
		switch rest, isStart := strings.CutPrefix(line, "---"); {
		case isStart:
			if indent, body = -1, strings.TrimSpace(rest); !strings.HasPrefix(body, "{") {
				continue
			}
		case body == "" || body[0] == '#' || indent >= 0 && len(line)-len(body) != indent:
			continue
		}
		if indent < 0 && body[0] == '{' && strings.TrimSpace(body) != "{" && !strings.HasPrefix(body, "{{") && !strings.HasPrefix(body, "{%") {
			return flowOutlines(text)
		}
		key, value, isEntry := cutKey(body)
		isList := body[0] == '[' || body == "-" || strings.HasPrefix(body, "- ")
		if indent < 0 && (isEntry || isList) {
			all, indent = append(all, outline{isList: isList}), len(line)-len(body)
		}
		if isEntry && !isList {
			all[len(all)-1].add(key, value)
		}
	}
	return atLeastOne(all)
}

func cutKey(line string) (key, value string, ok bool) {
	if key, value, ok = strings.Cut(line, `":`); !ok || line[0] != '"' {
		if key, value, ok = strings.Cut(line, ": "); !ok {
			key, ok = strings.CutSuffix(line, ":")
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.Trim(key, `"' `), strings.Trim(value, "\"', \t"), ok
}

// flowOutlines is for a document in braces whose keys do not begin lines.
func flowOutlines(text string) []outline {
	var all []outline
	if doc, err := yamledit.Parse("", []byte(text), yamledit.Kubernetes()); err == nil {
		for _, root := range doc.Roots() {
			var o outline
			for key, value := range root.Entries() {
				o.add(key.Text(), value.Text())
			}
			all = append(all, o)
		}
	}
	return atLeastOne(all)
}

func atLeastOne(all []outline) []outline {
	if len(all) == 0 {
		return make([]outline, 1)
	}
	return all
}

func splitLines(text string) []string {
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	return strings.Split(text, "\n")
}
