package controlplane

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
)

// Check returns the command's problems: as errors, what would make this release of
// the program exit or never become ready; as warnings, what works other than it was
// likely meant to. It reads no file.
func (c *Command) Check() []safecfg.Problem {
	if c.ready() != nil {
		return []safecfg.Problem{notMade()}
	}
	found := slices.Concat(c.faults, c.checkUser())
	if c.flagsReady() != nil {
		return found
	}
	p := c.process()
	found.Warn(p.hazards()...)
	if c.program() == "" {
		return found
	}
	found.Add(c.checkWords()...)
	found.Add(p.checkFlags()...)
	faults, _ := p.checkFiles()
	found.Add(faults...)
	if p.authorizesEverything() && !p.isOpenShift() && !p.setting("authorization-mode").Unknown {
		found.Warn(c.problemAt("authorization-mode", ErrOpenAccess, allowsEverything, setModes))
	}
	return found
}

// isOpenShift reports whether the program is that fork, which has flags of its own and
// takes most of the others from a file.
func (c *Command) isOpenShift() bool { return c.flags.Has("openshift-config") }

// checkWords finds the words that are neither flags nor values.
func (c *Command) checkWords() (found problem.List) {
	ended := false
	for a := range c.flags.All {
		cause, remedy := "this word is neither a flag nor a flag's value", "write each flag as one word, --name=value"
		switch {
		case a.Unended:
			cause = "the flag lacks its value"
		case a.Text == "--" && !ended:
			ended = true
			continue
		case a.Name != "", a.Text == "" && cmdline.UsesPflag(c.program()), strings.HasPrefix(a.Text, "$("):
			continue // the last is not known until it is expanded
		case a.Text == "true" || a.Text == "false":
			remedy = "join it to the flag before it, as in --profiling=false"
		}
		found.Add(c.problem(a, ErrFatalFlag, cause+", so "+string(c.base.Program)+" would exit", remedy))
	}
	return found
}

func (p *process) checkFlags() (found problem.List) {
	words := make([]int, 0, p.words) // the number of each of started.Args
	started := release.Command{Program: p.program(), Version: p.version, InCluster: !p.base.Static, Args: make([]release.Arg, 0, cap(words))}
	if !p.partial {
		started.Lacks = func(file string) bool { return p.find(file).Mount == Mount{} }
	}
	for a := range p.withValues {
		expanded := p.expand(a.Name, a.Value)
		started.Args, words = append(started.Args, expanded), append(words, a.Word)
		if !p.heeds(a) {
			found.Warn(p.problem(a, ErrRepeatedFlag, "--"+a.Name+" is given again further on, and the last one wins", "remove one of them"))
		}
		if expanded.Unknown && slices.ContainsFunc(reference.Names(a.Value), func(name string) bool { return !p.mayDefine(name) }) {
			found.Add(p.problem(a, ErrUndefinedVariable,
				"--"+a.Name+" refers to a variable that the container does not define, so the kubelet would not expand it",
				"define the variable, or write $$( for the text $("))
		}
	}
	for v := range p.env.All {
		if p.program() == release.Etcd && v.Name != "" { // no other takes its flags from there
			started.Env = append(started.Env, p.variables()[v.Name])
		}
	}
	for _, f := range release.Check(started) {
		if p.isOpenShift() && (f.Arg < 0 || f.Flag == "openshift-config") {
			continue
		}
		at := cmdline.Arg{Name: f.Flag}
		if f.Arg >= 0 {
			at.Word = words[f.Arg]
		}
		placed := p.problem(at, f.Code, f.Message, f.Remedy)
		if f.Severity == safecfg.Warning || p.isOpenShift() {
			placed.Severity = safecfg.Warning
		}
		found.Add(placed)
	}
	return found
}

const (
	mountRemedy = "mount the path, as SetFileFlag and --mount do in a static pod"

	// serviceAccount is where every pod but a static one finds its credentials.
	serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// checkFiles finds the paths in flags that the mounts do not serve. Those that are no
// certain fault are hazards: a log that is lost, or a file that may be in an image of
// unknown release.
func (p *process) checkFiles() (faults, hazards problem.List) {
	for f := range p.files {
		add := func(list *problem.List, message, remedy string) {
			list.Add(p.problemAt(f.Flag, ErrNotMounted, message, remedy))
		}
		switch holdsData := f.Flag == "data-dir" || f.Flag == "wal-dir"; {
		case f.Mount.ReadOnly && (holdsData || f.Flag == "audit-log-path"):
			add(&faults, "--"+f.Flag+" lies in the read-only mount "+f.Mount.Name, "choose a path that has a writable mount of its own")
		case f.Mount != Mount{}, p.partial, within(f.Path, "/dev") && !holdsData, within(f.Path, serviceAccount) && !p.base.Static:
		case f.Read && !p.base.Static && !p.version.Known():
			add(&hazards, "no mount covers the file of --"+f.Flag+", so it must be in the image", mountRemedy)
		case f.Read:
			add(&faults, "no mount covers the file of --"+f.Flag+", so "+string(p.base.Program)+" would not find it", mountRemedy)
		case holdsData:
			add(&faults, "no mount covers --"+f.Flag+", so etcd would lose its data when it restarts", mountRemedy)
		case f.Flag == "audit-log-path":
			add(&hazards, "no mount covers --audit-log-path, so the log is lost when the container restarts", mountRemedy)
		}
	}
	return faults, hazards
}

// hazards finds what no edit may bring in, though a command that has it may work.
func (p *process) hazards() (found problem.List) {
	for a := range p.withValues {
		if a.Swallows() && p.program() != "" {
			found.Add(p.swallowProblem(a))
		}
	}
	if p.program() == release.Etcd && !p.partial && !p.isSet("data-dir") && !p.isSet("config-file") && p.base.WorkingDir == "" {
		found.Add(p.problemAt("data-dir", ErrNotMounted, "etcd has no --data-dir, so it would start empty and lose its data when it restarts", mountRemedy))
	}
	if p.flags.Has("audit-log-path") || !p.base.Static { // no other file is a hazard
		_, files := p.checkFiles()
		found.Add(files...)
	}
	return found
}

func (c *Command) swallowProblem(a cmdline.Arg) safecfg.Problem {
	return c.problem(a, ErrAmbiguousCommand, "--"+a.Name+" has no value of its own, so the program takes the next flag for that",
		"write it as --"+a.Name+"=VALUE")
}
