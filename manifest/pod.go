package manifest

import (
	"cmp"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A pod is one container with the pod around it, as the [controlplane.Origin] of its
// command.
type pod struct {
	process
	flagValues
	owner    *File
	root     *yamledit.Node  // the Pod, or the workload's template
	workload *yamledit.Node  // nil for a static pod
	version  release.Version // of the program

	// Why the container's fields, or just its flags, are out of reach.
	noContainer, noFlags error

	words     []*yamledit.Node // the command's arguments, as they were read
	misquoted bool             // YAML takes one of them for something other than a string
	moving    bool             // the identity is being changed on purpose

	// These are read for the first such edit.
	flags                            *flagList
	variables, volumes, volumeMounts *podyaml.NamedList
}

func staticPod(root *yamledit.Node) *pod {
	if main, ok := mainProcess(root); ok {
		return &pod{process: main, root: root}
	}
	err := root.Problem(ErrAmbiguousCommand, "the pod has no container that is clearly the main one", "name one in the annotation "+defaultContainer)
	return &pod{root: root, noContainer: err, noFlags: err}
}

func (p *pod) isStatic() bool { return p.workload == nil }

// bind reads the pod's command, whose edits will go to f.
func (p *pod) bind(f *File) {
	p.owner, p.words = f, words(p.container)[p.start:]
	p.misquoted = slices.ContainsFunc(p.words, func(word *yamledit.Node) bool { return !word.IsString() })
	terminator := slices.IndexFunc(p.words, func(word *yamledit.Node) bool { return word.Text() == "--" })
	switch {
	case p.script != nil:
		p.noFlags = p.script.Problem(ErrShellScript, "the program is started by a shell script, and its flags are part of that script",
			"change them where the script is generated, or list them in command or args")
	case terminator >= 0 && p.evidence&runsProgram == 0:
		p.noFlags = p.words[terminator].Problem(ErrAmbiguousCommand, "the flags may belong before this -- or to a program after it", "edit the command by hand")
	}
	p.command = controlplane.FromContainer(p.describe())
	p.version = release.ParseVersion(p.command.Release())
}

func (p *pod) describe() controlplane.Container {
	c := controlplane.Container{
		Program: p.program, Release: cmp.Or(p.owner.release, p.tag()), Args: wordTexts(p.words), Env: podyaml.ReadEnv(p.container.Get("env")),
		Mounts: p.readMounts(), WorkingDir: p.container.Get("workingDir").Text(), Static: p.isStatic(),
		Origin: &controlplane.Origin{Write: p.write, Locate: p.locate, Codes: p.owner.file, Unreadable: p.noFlags},
	}
	if p.container.Get("envFrom").Len() > 0 {
		c.Env = append(c.Env, controlplane.Variable{Indirect: true})
	}
	return c
}

func (p *pod) locate(flag string, word int) safecfg.Problem {
	if 0 <= word && word < len(p.words) && p.words[word].InFile() {
		return p.words[word].Problem("", "", "")
	}
	at := cmp.Or(p.wordOf(flag), p.root, p.workload)
	place := at.Problem("", "", "")
	if flag != "" && at == p.container {
		place.Path = yamledit.ItemPath(place.Path, "--"+flag)
	}
	return place
}

// wordOf returns the last word that names a flag, or else the container.
func (p *pod) wordOf(flag string) *yamledit.Node {
	if flag == "" {
		return p.container
	}
	flags := p.flags
	if flags == nil {
		flags = p.readFlags()
	}
	return cmp.Or(flags.words[flags.args.Last(flag).Word], p.container)
}

// write makes the difference of a call in the manifest.
func (p *pod) write(d controlplane.Difference) error {
	if p.noContainer != nil {
		return p.noContainer
	}
	if p != p.owner.pod {
		return p.container.Problem(safecfg.ErrInvalidValue, "the File was replaced, or another container selected, after this Command was taken from it",
			"take it again, and make no other call on the File inside Apply")
	}
	before, notes := flagValues{p.command, d.Flags}, len(p.owner.notes)
	if err := p.guardIdentity(d, before); err != nil {
		return err
	}
	err := p.owner.file.Doc.Atomically(func() error {
		if err := cmp.Or(each(d.Flags, p.writeFlag), each(d.Mounts, p.writeMount), each(d.Env, p.writeVariable)); err != nil {
			return err
		}
		return p.follow(before)
	})
	if err != nil {
		p.owner.notes = p.owner.notes[:notes]
		p.flags, p.variables, p.volumes = p.readFlags(), nil, nil
	}
	return err
}

// each calls do for each item, until one fails.
func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

func (p *pod) writeFlag(change controlplane.Change[string]) error {
	if !p.misquoted && slices.Equal(change.Old, change.New) && !slices.Contains(change.New, "") { // a missing value reads as that too
		return nil
	}
	if p.flags == nil {
		p.flags = p.readFlags()
	}
	return p.flags.write(change)
}

func (p *pod) writeVariable(change controlplane.Change[controlplane.Variable]) error {
	p.variables = p.env()
	return p.variables.WriteVariable(change)
}

// env indexes the variables, unsorted as one can refer only to earlier ones.
func (p *pod) env() *podyaml.NamedList {
	if p.variables != nil {
		return p.variables
	}
	return podyaml.NewNamedList(false, p.container, "env")
}

// follow moves the probes, ports and annotation that depend on flags that have changed.
func (p *pod) follow(before flagValues) error {
	if p.program == Etcd && before.changed("listen-metrics-urls") {
		if err := p.followMetrics(before.metricsURL()); err != nil {
			return err
		}
	}
	if p.moving || p.program == Etcd && !p.isStatic() || !slices.ContainsFunc(guardedFlags(p.program), before.changed) {
		return nil
	}
	if old := before.identity(); old != p.identity() {
		return p.align(old)
	}
	return nil
}

// containers yields the pod's init containers and containers.
func (p *pod) containers(yield func(*yamledit.Node) bool) {
	for _, key := range [...]string{"initContainers", "containers"} {
		for container := range p.root.Get("spec", key).Items() {
			if !yield(container) {
				return
			}
		}
	}
}

// sidecarHas reports whether another container has such an item in a list.
func (p *pod) sidecarHas(list, key string, v yamledit.Value) bool {
	for container := range p.containers {
		if container == p.container {
			continue
		}
		for item := range container.Get(list).Items() {
			if item.Get(key).Equal(v) {
				return true
			}
		}
	}
	return false
}
