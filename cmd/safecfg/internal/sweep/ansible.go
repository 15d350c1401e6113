package sweep

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// ansibleKey matches the keys that tell a play or task from an item of another list.
var ansibleKey = lazy.Regexp(`^(?:hosts|block|tasks|roles|register|become|delegate_to|notify|(?:changed|failed)_when|with_\w+|` +
	`(?:import|include)_(?:playbook|tasks|role|vars)|set_fact|local_action|shell|raw|lineinfile|\w+\.\w+\.\w+)$`)

var taskDirectory = lazy.Regexp(`(^|/)(tasks|handlers)/`)

func isAnsible(doc *yamledit.Doc) bool {
	found, placed := false, taskDirectory().MatchString(filepath.ToSlash(doc.Name()))
	for item := range doc.Root().Items() {
		if item.Kind() != yamledit.Mapping && !item.IsNull() {
			return false
		}
		// A container has a command too, but also an image.
		found = found || placed || item.Get("command") != nil && item.Get("image") == nil
		for key := range item.Entries() {
			found = found || ansibleKey().MatchString(key.Text())
		}
	}
	return found
}

// A playbook is what the walk through plays, blocks and tasks has learnt so far.
type playbook struct {
	report  *report
	scalars *scalars
	vars    map[string]string
	maps    map[string]*yamledit.Node // the variables that are no strings
}

// list walks plays, blocks or tasks: for the sweep they differ only in their keys.
func (p playbook) list(items *yamledit.Node, inherited environment) {
	for item := range items.Items() {
		p.define(item.Get("vars"))
		env := p.environment(item.Get("environment"), inherited)
		if strings.HasSuffix(item.Get("connection").Text(), "kubectl") || item.Get("connection").Text() == "oc" {
			continue // with such a connection, it runs in a pod
		}
		for key, value := range item.Entries() {
			switch name := moduleName(key.Text()); name {
			case "pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always":
				p.list(value, env)
			case "set_fact":
				p.define(value)
			case "command", "shell", "raw", "expect", "script":
				p.module(item, name, value, env)
			case "action", "local_action":
				p.action(item, value, env)
			case "roles":
				for role := range value.Items() {
					p.report.call(roleName(cmp.Or(role.Get("role"), role.Get("name"), role).Text()), p.environment(role.Get("environment"), env))
				}
			case "import_tasks", "import_role", "include":
				p.include(name, value, env)
			case "include_tasks", "include_role": // the task's own environment does not reach these
				p.include(name, value, p.environment(value.Get("apply", "environment"), inherited))
			}
		}
	}
}

func (p playbook) include(module string, params *yamledit.Node, env environment) {
	target := cmp.Or(params.Get("name"), params.Get("file"), params).Text()
	if strings.HasSuffix(module, "_role") {
		p.report.call(roleName(target), env)
	} else {
		p.report.call(filepath.Join(filepath.Dir(p.report.name), target), env)
	}
}

func moduleName(key string) string {
	return strings.TrimPrefix(strings.TrimPrefix(key, "ansible.builtin."), "ansible.legacy.")
}

func (p playbook) define(vars *yamledit.Node) {
	for key, value := range vars.Entries() {
		p.vars[key.Text()], p.maps[key.Text()] = value.Text(), value
	}
}

var wholeVariable = lazy.Regexp(`^\s*\{\{\s*([\w.]+)\s*\}\}\s*$`)

// variableIn returns the name of the variable that is all of n's text, or "".
func variableIn(n *yamledit.Node) string {
	if m := wholeVariable().FindStringSubmatch(n.Text()); m != nil {
		return m[1]
	}
	return ""
}

// resolve returns the value of the variable that n is, if the file defines it.
func (p playbook) resolve(n *yamledit.Node) *yamledit.Node {
	if value := p.maps[variableIn(n)]; value != nil {
		return value
	}
	return n
}

// items yields those of the list that n is or names. Any number of tasks may name
// one list, so they count against the allowance.
func (p playbook) items(n *yamledit.Node) iter.Seq[*yamledit.Node] {
	return func(yield func(*yamledit.Node) bool) {
		for item := range p.resolve(n).Items() {
			if !p.report.spend(1+len(item.Text()), p.report.lineStart(item.Line())) || !yield(item) {
				return
			}
		}
	}
}

func (p playbook) environment(n *yamledit.Node, env environment) environment {
	if n = p.resolve(n); n.Kind() != yamledit.Sequence {
		return environmentEntry(n, env)
	}
	for item := range p.items(n) {
		env = environmentEntry(p.resolve(item), env)
	}
	return env
}

func environmentEntry(n *yamledit.Node, env environment) environment {
	if value := n.Get(kubeconfigName); value != nil {
		return withKubeconfig(value.Text())
	}
	// An environment from another file is most likely there to hold KUBECONFIG,
	// unless it says that it is for a proxy.
	if t := n.Text(); strings.Contains(t, kubeconfigName) || strings.Contains(t, "{{") && !strings.Contains(strings.ToLower(t), "proxy") {
		return withKubeconfig(unknown(""))
	}
	return env
}

// action handles the older forms "action: shell COMMAND" and "action: {module: shell}".
func (p playbook) action(task, n *yamledit.Node, env environment) {
	if n.Kind() == yamledit.Mapping {
		p.module(task, moduleName(n.Get("module").Text()), n, env)
		return
	}
	t := p.scalars.text(n)
	name, _, _ := strings.Cut(t.s, " ")
	p.commandLine(moduleName(name), t.from(len(name)), env)
}

func (p playbook) module(task *yamledit.Node, name string, params *yamledit.Node, env environment) {
	lines := []*yamledit.Node{params}
	for _, m := range []*yamledit.Node{params, task.Get("args")} {
		lines = append(lines, m.Get("cmd"), m.Get("_raw_params"), m.Get("command"))
		if argv := m.Get("argv"); name == "command" && argv.Kind() == yamledit.Sequence {
			var words []text
			for item := range argv.Items() {
				words = append(words, p.report.render(p.scalars.text(item), p.vars))
			}
			newShell(p.report, env).sweep(func(s *shell) { s.run(words, text{}) })
		}
	}
	for _, line := range lines {
		field, isItem := strings.CutPrefix(variableIn(line)+".", "item.")
		if !isItem {
			p.commandLine(name, p.scalars.text(line), env)
			continue
		}
		// The commands are the items of the task's loop.
		for _, loop := range []string{"loop", "with_items", "with_list"} {
			for item := range p.items(task.Get(loop)) {
				p.commandLine(name, p.scalars.text(item.Get(strings.FieldsFunc(field, isDot)...)), env)
			}
		}
	}
}

func isDot(r rune) bool { return r == '.' }

func (p playbook) commandLine(module string, line text, env environment) {
	if line.s == "" || !oneOf(module, "command shell raw expect script") {
		return
	}
	if line = p.report.render(line, p.vars); module == "command" || module == "expect" {
		line.s = withoutOperators(line.s)
		line = join([]text{placed("exec", line.offset(0)), line}) // so that no word is one of the shell's own
	}
	newShell(p.report, env).sweep(func(s *shell) { s.script(line) })
}

// withoutOperators makes one shell command of a line that Ansible only splits into
// words, and in which a line break is a space and | or ; is text.
func withoutOperators(line string) string {
	out := []byte(line)
	var quote byte
	for i := 0; i < len(out); i++ {
		switch c := out[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '\n':
			out[i] = ' '
		case strings.IndexByte("|&;<>()#`", c) >= 0:
			out[i] = '_'
		}
	}
	return string(out)
}
