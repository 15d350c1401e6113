package sweep

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Kind is a kind of file.
type Kind uint8

// The kinds.
const (
	Other   Kind = iota // not one that the sweep reads
	Script              // a shell script, or a Jinja or ERB template of one
	Ansible             // a playbook, or a file of tasks or handlers
)

// KindOf tells a file's kind from its name and content. YAML that does not parse
// is of kind Other.
func KindOf(name string, data []byte) Kind {
	kind, _ := open(name, data)
	return kind
}

// Check returns a warning for each unpinned call, in the order of the file, and
// one for any part that may hold a call but could not be read. For a file of kind
// [Other] it returns nothing. shared may be nil.
func Check(name string, data []byte, shared Variables) []safecfg.Problem {
	kind, doc := open(name, data)
	if kind == Other {
		return nil
	}
	if len(data) > yamledit.MaxSize {
		return []safecfg.Problem{{
			File: name, Code: safecfg.ErrLimit, Severity: safecfg.Warning,
			Message: fmt.Sprintf("not swept: the file is larger than %d MiB", yamledit.MaxSize>>20), Remedy: "split it",
		}}
	}
	var r *report
	if kind == Ansible {
		r = newReport(name, withLineFeeds(doc.Text()), shared)
		sweepAnsible(r, doc)
	} else {
		r = newReport(name, strings.ReplaceAll(decode(data), "\r\n", "\n"), shared)
		if !chartTemplate().MatchString(r.source) {
			newShell(r, environment{}).sweep(func(s *shell) { s.script(r.render(span(r.source, 0), nil)) })
		}
	}
	return r.problems()
}

var (
	shebang = lazy.Regexp(`^#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?(?:ba|da|a|k|mk|z)?sh\b`)

	// A script that a Helm chart renders ends up in a ConfigMap, and runs in a pod.
	chartTemplate = lazy.Regexp(`\{\{[^{}]*[ ($]\.(?:Values|Release)\.`)

	// startsList spares parsing the YAML that cannot be Ansible's, which is most.
	startsList = lazy.Regexp(`^(?:\s|#.*\n|%.*\n|---)*(?:-\s|\[)`)
)

func open(name string, data []byte) (Kind, *yamledit.Doc) {
	head, lower := decode(data[:min(len(data), 64<<10)]), strings.ToLower(name)
	switch filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(lower, ".j2"), ".erb")) {
	case ".sh", ".bash", ".ksh", ".zsh":
		if !strings.HasPrefix(head, "#!") {
			return Script, nil
		}
	}
	if shebang().MatchString(head) {
		return Script, nil
	}
	switch filepath.Ext(lower) {
	case ".yml", ".yaml", ".json", "":
		if startsList().MatchString(head) {
			if doc, err := yamledit.Parse(name, data, yamledit.Kubernetes()); err == nil && isAnsible(doc) {
				return Ansible, doc
			}
		}
	}
	return Other, nil
}

func decode(data []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return withLineFeeds(string(decoded))
}

// withLineFeeds is for a text whose lines all end in a carriage return alone.
func withLineFeeds(s string) string {
	if strings.Contains(s, "\n") {
		return s
	}
	return strings.ReplaceAll(s, "\r", "\n")
}
