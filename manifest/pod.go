package manifest

import (
	"cmp"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A pod is one container with the pod around it, as the [controlplane.File] of its
// command.
type pod struct {
	process
	flagValues
	owner    *File
	root     *yamledit.Node // the Pod, or the workload's template
	workload *yamledit.Node // nil for a static pod
	release  string

	// Why the container's fields, or just its flags, are out of reach.
	noContainer, noFlags error

	words  []*yamledit.Node // by the numbers that the command gives them
	stale  bool             // the file has read its pods anew
	moving bool             // the identity is being changed on purpose

	variables, volumes, volumeMounts *podyaml.NamedList // indexed for the first such edit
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
	_, tag := splitImage(p.container.Get("image").Text())
	p.owner, p.release = f, cmp.Or(f.release, tag)
	p.words = words(p.container)[p.start:]
	terminator := slices.IndexFunc(p.words, func(word *yamledit.Node) bool { return word.Text() == "--" })
	switch {
	case p.script != nil:
		p.noFlags = p.script.Problem(ErrShellScript, "the program is started by a shell script, and its flags are part of that script",
			"change them where the script is generated, or list them in command or args")
	case terminator >= 0 && p.evidence&runsProgram == 0:
		p.noFlags = p.words[terminator].Problem(ErrAmbiguousCommand, "the flags may belong before this -- or to a program after it", "edit the command by hand")
	}
	container := p.describe(p.words)
	container.Origin = &controlplane.Origin{File: p, Unreadable: p.noFlags, Sorted: p.program != "" && podyaml.SortsFlags(release.ParseVersion(tag))}
	p.command = controlplane.FromContainer(container)
}

// describe returns what the container gives its program, whose arguments are words.
func (p *pod) describe(words []*yamledit.Node) controlplane.Container {
	c := controlplane.Container{
		Program: p.program, Release: p.release, Args: make([]string, len(words)), Env: podyaml.ReadEnv(p.container.Get("env")),
		Mounts: p.readMounts(), WorkingDir: p.container.Get("workingDir").Text(), Static: p.isStatic(),
	}
	for i, word := range words {
		c.Args[i] = wordText(word)
	}
	if p.container.Get("envFrom").Len() > 0 {
		c.Env = append(c.Env, controlplane.Variable{Indirect: true})
	}
	return c
}

// Allow implements [controlplane.File], as do the exported methods below.
func (p *pod) Allow(codes ...safecfg.Code) { p.owner.file.Allow(codes...) }

func (p *pod) Allows(code safecfg.Code) bool { return p.owner.file.Allows(code) }

func (p *pod) Locate(flag string, word int) safecfg.Problem {
	if 0 <= word && word < len(p.words) {
		return p.words[word].Problem("", "", "")
	}
	place := cmp.Or(p.container, p.root, p.workload).Problem("", "", "")
	if flag != "" {
		place.Path = yamledit.ItemPath(place.Path, "--"+flag)
	}
	return place
}

func (p *pod) Write(d controlplane.Difference) error {
	if p.noContainer != nil {
		return p.noContainer
	}
	if p.stale {
		return p.container.Problem(safecfg.ErrInvalidValue, "the manifest was read anew after this Command was taken from it",
			"use the Command only inside Apply, and the File only outside")
	}
	words, notes := len(p.words), len(p.owner.notes)
	err := p.owner.file.Doc.Atomically(func() error { return p.write(d) })
	if err != nil {
		p.words, p.owner.notes = p.words[:words], p.owner.notes[:notes]
		p.dropIndexes()
	}
	return err
}

func (p *pod) dropIndexes() { p.variables, p.volumes, p.volumeMounts = nil, nil, nil }

func (p *pod) write(d controlplane.Difference) error {
	before := flagValues{p.command, d.Flags}
	err := p.guardIdentity(d, before)
	for i := 0; err == nil && i < len(d.Words); i++ {
		err = p.writeWord(d.Words[i])
	}
	for i := 0; err == nil && i < len(d.Mounts); i++ {
		err = p.writeMount(d.Mounts[i])
	}
	for i := 0; err == nil && i < len(d.Env); i++ {
		if p.variables == nil {
			p.variables = p.env()
		}
		err = p.variables.WriteVariable(d.Env[i])
	}
	if err != nil {
		return err
	}
	return p.follow(d, before)
}

// env indexes the variables, unsorted as one can refer only to earlier ones.
func (p *pod) env() *podyaml.NamedList {
	if p.variables != nil {
		return p.variables
	}
	return podyaml.NewNamedList(false, p.container, "env")
}

func (p *pod) writeWord(w controlplane.WordChange) (err error) {
	var added *yamledit.Node
	switch text := yamledit.String(w.Text); {
	case w.Op == safecfg.Modified:
		return p.words[w.Word].Set(text)
	case w.Op == safecfg.Removed:
		return podyaml.RemoveTidily(p.words[w.Word])
	case w.After >= 0:
		added, err = p.words[w.After].Parent().Insert(text, p.words[w.After].Next())
	case w.Before >= 0:
		added, err = p.words[w.Before].Parent().Insert(text, p.words[w.Before])
	case p.container.Get("args").Len() == 0 && p.container.Get("command").Len() > 0:
		added, err = p.container.Get("command").Append(text)
	default:
		added, err = podyaml.InsertItem(p.container, []string{"args"}, text, nil)
	}
	p.words = append(p.words, added)
	return err
}

// follow moves the probes, ports and annotation that depend on the flags in d.
func (p *pod) follow(d controlplane.Difference, before flagValues) error {
	if p.program == "" {
		return nil
	}
	if p.program == Etcd && changes(d, "listen-metrics-urls") {
		if err := p.followMetrics(before.metricsURL()); err != nil {
			return err
		}
	}
	if p.moving || p.program == Etcd && !p.isStatic() || !changes(d, append(podyaml.IdentityFlags(p.program), "bind-address")...) {
		return nil
	}
	if old := before.identity(); old != p.identity() {
		return p.align(old)
	}
	return nil
}

// changes reports whether d gives one of the flags other values.
func changes(d controlplane.Difference, flags ...string) bool {
	return slices.ContainsFunc(d.Flags, func(f controlplane.FlagChange) bool {
		return slices.Contains(flags, f.Name) && !slices.EqualFunc(f.Old, f.New, reference.Same)
	})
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
