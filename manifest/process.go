package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// defaultContainer is the annotation by which a pod names its main container.
const defaultContainer = "kubectl.kubernetes.io/default-container"

// A process is what one container runs.
type process struct {
	container *yamledit.Node
	program   Program
	start     int            // how many words precede the program's arguments
	script    *yamledit.Node // the shell's -c, if a script starts the program
	evidence  int            // how sure it is that this is the pod's main container
}

// How much each sign that a container is the main one weighs.
const (
	namedLikePod = 1 << iota
	isDefault
	namedLikeProgram
	runsProgram
)

// mainProcess picks the control-plane container from among sidecars. It reports
// false if no container stands out.
func mainProcess(root *yamledit.Node) (best process, ok bool) {
	metadata := root.Get("metadata")
	for container := range root.Get("spec", "containers").Items() {
		p := processOf(root, container)
		name := container.Get("name").Text()
		if name == metadata.Get("name").Text() {
			p.evidence += namedLikePod
		}
		if name == metadata.Get("annotations", defaultContainer).Text() {
			p.evidence += isDefault
		}
		if best.container == nil || p.evidence > best.evidence {
			best, ok = p, container.Kind() == yamledit.Mapping
		} else if p.evidence == best.evidence {
			ok = false
		}
	}
	return best, ok
}

// words returns a container's command line: command, then args.
func words(container *yamledit.Node) []*yamledit.Node {
	command, args := container.Get("command"), container.Get("args")
	all := make([]*yamledit.Node, 0, command.Len()+args.Len())
	return slices.AppendSeq(slices.AppendSeq(all, command.Items()), args.Items())
}

func programNamed(name string) Program { return Program(release.ProgramNamed(name)) }

func wordTexts(words []*yamledit.Node) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = wordText(word)
	}
	return texts
}

// wordText returns what a word was meant to say. Left unquoted, --prefix=oidc: is
// a mapping; finding the flag all the same lets SetFlag repair it.
func wordText(word *yamledit.Node) string {
	if word.Kind() == yamledit.Mapping && word.Len() == 1 && word.First().IsNull() {
		return word.First().Key().Text() + ":"
	}
	return word.Text()
}

// programByName returns the program that a container, its image or its pod is named
// after. An image or an executable such as etcd-manager shows that it is another tool.
func programByName(root, container *yamledit.Node, line []*yamledit.Node) Program {
	image, _ := splitImage(container.Get("image").Text())
	image = strings.TrimSuffix(strings.TrimSuffix(path.Base(image), "-amd64"), "-arm64")
	named := cmp.Or(programNamed(container.Get("name").Text()), programNamed(image))
	if named == "" && root.Get("spec", "containers").Len() == 1 {
		named = programNamed(root.Get("metadata", "name").Text())
	}
	other := string(named) + "-"
	runsOther := func(word *yamledit.Node) bool {
		name := path.Base(word.Text())
		return strings.HasPrefix(name, other) && (word == line[0] || name == container.Get("name").Text() && path.IsAbs(word.Text()))
	}
	if named == "" || strings.HasPrefix(image, other) || slices.ContainsFunc(line, runsOther) {
		return ""
	}
	return named
}

func processOf(root, container *yamledit.Node) process {
	p := process{container: container}
	line, hasCommand := words(container), container.Get("command").Len() > 0
	named := programByName(root, container, line)
	if named != "" {
		p.evidence = namedLikeProgram
	}
	for i, word := range line {
		text := word.Text()
		if strings.HasPrefix(text, "-") {
			continue
		}
		if p.script = scriptOption(text, line[i+1:]); p.script != nil {
			p.program = named
			return p
		}
		dir, name := path.Split(text)
		if i == 1 && path.Base(line[0].Text()) == "hyperkube" {
			dir, name = "bin/", "kube-"+strings.TrimPrefix(name, "kube-")
		}
		// Further on, the word may as well be the value in --data-dir /var/lib/etcd.
		program := programNamed(name)
		wrapped := strings.HasSuffix(dir, "bin/") || hasCommand && program == named && len(dir) <= len("/")
		if program != "" && (i == 0 || wrapped) && !isEtcdProxy(line[i+1:]) {
			p.program, p.start, p.evidence = program, i+1, p.evidence+runsProgram
			return p
		}
	}
	// The image's entry point, or an executable of another name, runs the program.
	// One that takes a subcommand is some other tool.
	if hasCommand {
		p.start = 1
	}
	if len(line) == p.start || strings.HasPrefix(wordText(line[p.start]), "-") {
		p.program = named
	}
	return p
}

func isEtcdProxy(args []*yamledit.Node) bool {
	return len(args) > 0 && (args[0].Text() == "gateway" || args[0].Text() == "grpc-proxy")
}

// scriptOption returns the -c among the options that follow a shell, or nil.
func scriptOption(executable string, rest []*yamledit.Node) *yamledit.Node {
	switch path.Base(executable) {
	case "sh", "bash", "ash", "dash", "zsh":
		const mostOptions = 8
		for _, word := range rest[:min(len(rest), mostOptions)] {
			if text := word.Text(); strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") && strings.Contains(text, "c") {
				return word
			}
		}
	}
	return nil
}

func (p process) tag() string {
	_, tag := splitImage(p.container.Get("image").Text())
	return tag
}

func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	if i := strings.LastIndexByte(image, ':'); i > strings.LastIndexByte(image, '/') {
		return image[:i], image[i+1:]
	}
	return image, ""
}
