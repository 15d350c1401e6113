package sweep

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

var (
	// clientFile matches kubectl, /usr/bin/oc, helm3 and kubectl-1.30.exe.
	clientFile = lazy.Regexp(`^(kubectl|oc|oadm|helm)(?:[-_]?v?[\d.]+)?(?:\.exe)?$`)

	// clientVariable matches the names that people give a variable that holds one
	// of those. A colon stands for Jinja's filter bar.
	clientVariable = lazy.Regexp(`(?i)(?:^|[_:])(kubectl|kctl|oc|oadm|helm|openshift_(?:common_)?(?:cli|client|admin)|master_client|kube_?(?:cmd|cli))\d?` +
		`(?:_?(?:bin|binary|cmd|command|path|exe|exec|executable|cli|client|tool))*_*(?::|$)`)

	// flagVariable matches the names of those that hold --kubeconfig, and what is
	// left of a Jinja expression that begins with that flag in quotes.
	flagVariable = lazy.Regexp(`(?i)^_kubeconfig_|kube_?(?:config|cfg|conf)(?:_?(?:flag|arg|opt|option|param|switch)s?)?_*(?::|$)`)

	mentionsClient = lazy.Regexp(`(?i)kubectl|helm|oadm|client_binary|(?:\b|_)oc(?:\b|_)`)
)

// clientOf returns "kubectl", "oc", "oadm" or "helm" if the word runs that program.
func clientOf(word string) string {
	file := path.Base(word)
	name, ok := unknownName(file)
	if !ok {
		// {{ bin_dir }}kubectl
		if m := clientFile().FindStringSubmatch(file[strings.LastIndex(file, unknownEnd)+1:]); m != nil {
			return m[1]
		}
		return ""
	}
	switch m := clientVariable().FindStringSubmatch(strings.ToLower(name)); {
	case m == nil:
		return ""
	case m[1] == "helm":
		return "helm"
	case strings.HasPrefix(m[1], "k"):
		return "kubectl"
	case m[1] == "oadm" || strings.HasSuffix(m[1], "admin"):
		return "oadm"
	default:
		return "oc"
	}
}

// A call is one use of a client, with its arguments sorted out.
type call struct {
	client     string
	words      []string          // the subcommand and its operands, less unknown ones before it
	flags      map[string]string // the last value of each; "true" if it was given none
	unknown    bool              // an unknown value stood where the subcommand could
	hiddenFlag bool              // an unknown argument's name says that it holds the flag
}

func parseCall(client string, args []text) call {
	c := call{client: client, flags: map[string]string{}}
	for i := 0; i < len(args) && args[i].s != "--"; i++ {
		arg := args[i].s
		flag, value, hasValue := strings.Cut(arg, "=")
		switch name, isUnknown := unknownName(arg); {
		case isUnknown:
			c.hiddenFlag = c.hiddenFlag || flagVariable().MatchString(name) && (i == 0 || !namesFile(args[i-1].s))
			c.unknown = c.unknown || len(c.words) == 0
		case !strings.HasPrefix(arg, "-"):
			c.words = append(c.words, arg)
		case hasValue:
			c.flags[flag] = value
		case oneOf(flag, "--kubeconfig --config --context --kube-context") || len(c.words) == 0 && takesValue(flag):
			c.flags[flag] = ""
			// An unquoted empty value is no word at all.
			if i+1 < len(args) && !strings.HasPrefix(args[i+1].s, "-") {
				i++
				c.flags[flag] = args[i].s
			}
		default:
			c.flags[flag] = "true"
		}
	}
	if client == "oadm" { // the older name
		c.client, c.words = "oc", slices.Insert(c.words, 0, "adm")
	}
	return c
}

func namesFile(flag string) bool {
	return oneOf(flag, "-f --filename --from-file --values --set-file")
}

// takesValue is for a flag before the subcommand, where nearly all do.
func takesValue(flag string) bool {
	attached := len(flag) > 2 && flag[1] != '-'
	return !attached && !oneOf(flag, "-h --help -A --all-namespaces --debug --insecure-skip-tls-verify "+
		"--kube-insecure-skip-tls-verify --match-server-version --warnings-as-errors --disable-compression --version")
}

func (c call) word(i int) string {
	if i < len(c.words) {
		return c.words[i]
	}
	return ""
}

func (c call) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return cmp.Or(c.flags[flag], "false") != "false" })
}

const (
	helmVerbs = "install upgrade uninstall un delete del rollback list ls status history hist get test init reset diff mapkubeapis"
	kubeVerbs = "adm annotate apply auth certificate cluster-info cordon cp create delete describe drain exec expose get label " +
		"login logs new-app new-project patch policy port-forward process project replace rollout rsh run scale set taint top uncordon wait"
)

// hasKnownVerb tells a call from prose, such as "helm is installed".
func (c call) hasKnownVerb() bool {
	if c.client == "helm" {
		return oneOf(c.word(0), helmVerbs)
	}
	return oneOf(c.word(0), kubeVerbs)
}

// reachesCluster errs towards yes for kubectl and oc, whose plugins nearly all do,
// and towards no for helm, whose subcommands mostly work on charts.
func (c call) reachesCluster() bool {
	verb := c.word(0)
	switch {
	case verb == "rsh": // the flags after its pod are another program's
		return true
	case c.has("-h", "--help", "--local", "--client", "--client-only"):
		return false
	case c.flags["--dry-run"] == "client" || c.flags["--dry-run"] == "true" && c.client != "helm":
		return !c.worksOffline()
	case verb == "":
		return c.unknown
	case c.client == "helm" && verb == "template":
		return c.has("--validate") || c.flags["--dry-run"] == "server"
	case c.client == "helm" && verb == "secrets":
		return oneOf(c.word(1), helmVerbs)
	case c.client == "helm":
		return oneOf(verb, helmVerbs) && (verb != "init" || !c.has("-c"))
	case verb == "adm":
		return !strings.HasPrefix(c.word(1), "create-") && !oneOf(c.word(1), "ca catalog release")
	default:
		return !oneOf(verb, "completion config convert help image krew kuberc kustomize mirror options plugin")
	}
}

// worksOffline is for a dry run on the client. Most still ask the server what its
// resources are.
func (c call) worksOffline() bool {
	if c.client == "helm" {
		return c.word(0) != "upgrade"
	}
	return c.word(0) == "create" && c.word(1) != "" && !oneOf(c.word(1), "role clusterrole") && !c.has("-f", "--filename", "-k", "--kustomize", "--from")
}

// oneOf reports whether word is in a list of words parted by spaces.
func oneOf(word, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return true
		}
	}
	return false
}
