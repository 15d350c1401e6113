package sweep

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// ErrUnpinned is the code of a call that names no kubeconfig.
const ErrUnpinned safecfg.Code = "unpinned-command"

// IsScript reports whether a file is a shell script, or a Jinja or ERB template of one.
func IsScript(name string, data []byte) bool {
	head, lower := Text(data[:min(len(data), 256)]), strings.ToLower(filepath.Base(name))
	switch ext := filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(lower, ".j2"), ".erb")); {
	case ext == ".mk" || strings.HasSuffix(lower, "makefile"): // some begin with a shell's #!
		return false
	case oneOf(ext, ".sh .bash .ksh .zsh") && !strings.HasPrefix(head, "#!"):
		return true
	}
	return shebang().MatchString(head)
}

// Script sweeps a shell script, as [Text] gives it. shared may be nil.
func Script(name, source string, shared Variables) *Report {
	r := newReport(name, source, shared)
	if r.names = []string{scriptName(name)}; !chartTemplate().MatchString(r.source) {
		newShell(r, environment{inherited: true}).sweep(func(s *shell) {
			s.script(r.render(span(r.source, 0), nil))
			r.exports = s.env.pins()
		})
	}
	return r.finish()
}

// Sourced is for a file that is not known to be a script, but that one may source.
// It tells only whether that would set KUBECONFIG, and is nil if not.
func Sourced(name string, data []byte) *Report {
	if !bytes.Contains(data, []byte("export "+kubeconfigName)) || !Script(name, Text(data), nil).exports {
		return nil
	}
	return &Report{names: []string{scriptName(name)}, exports: true}
}

// Tasks sweeps a playbook, or a file of tasks or handlers. For any other document it
// returns nil. shared may be nil.
func Tasks(doc *yamledit.Doc, shared Variables) *Report {
	if !isAnsible(doc) {
		return nil
	}
	r := newReport(doc.Name(), withLineFeeds(doc.Text()), shared)
	r.names = taskNames(doc.Name())
	p := playbook{report: r, scalars: &scalars{report: r}, vars: map[string]string{}, maps: map[string]*yamledit.Node{}}
	for _, root := range doc.Roots() {
		p.list(root, environment{inherited: true})
	}
	return r.finish()
}

var (
	shebang = lazy.Regexp(`^#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(?:\S*/)?(?:ba|da|a|k|mk|z)?sh\b`)

	// A script that a Helm chart renders ends up in a ConfigMap, and runs in a pod.
	chartTemplate = lazy.Regexp(`\{\{[^{}]*[ ($]\.(?:Values|Release)\.`)
)

// Text returns a file's text, with line feeds at the ends of its lines.
func Text(data []byte) string { return withLineFeeds(yamledit.DecodeText(string(data))) }

func withLineFeeds(s string) string {
	if strings.Contains(s, "\n") {
		return strings.ReplaceAll(s, "\r\n", "\n")
	}
	return strings.ReplaceAll(s, "\r", "\n")
}
