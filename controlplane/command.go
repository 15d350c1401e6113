package controlplane

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/named"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
)

// A Program is a part of the control plane, by the name of its executable. The
// empty Program is any other: its flags can be edited, but no rules apply.
type Program string

// The programs.
const (
	APIServer         Program = "kube-apiserver"
	ControllerManager Program = "kube-controller-manager"
	Scheduler         Program = "kube-scheduler"
	Etcd              Program = "etcd"
)

// version reads a release of p. A tag such as 1.2 is the number of someone's own build.
func (p Program) version(name string) release.Version {
	if v := release.ParseVersion(name); v.Major == 1 && v.Minor >= 10 || v.Major == 3 && p == Etcd {
		return v
	}
	return release.Version{}
}

// A Command is a program's release, arguments, mounts and environment, and the
// edits made to them. A call that fails leaves it as it was. Many goroutines may
// read a Command, or one may edit it.
//
// Get one from [New], [FromContainer] or [FromLayers]. On the zero Command every
// call fails.
type Command struct {
	state
	original *state

	base    Container // as it was given; its slices are the caller's
	partial bool      // the container may have mounts and variables that base lacks
	version release.Version
	index   *fileIndex

	user, managed *Command // the layers, if it is from those: then no error is an old one

	faults  problem.List // in what it was made from
	allowed []safecfg.Code
	pending *transaction
}

// A state is what edits change.
type state struct {
	flags named.List[cmdline.Arg] // and under "" the other words
	words int                     // how many have been numbered
	env   named.List[Variable]

	mounts      named.List[Mount]
	byMountPath named.List[Mount] // the same
}

// A Container is all that a program is started with.
type Container struct {
	Program Program

	// Release is that of the program, as in "1.34" or "v1.34.3". For etcd it is its
	// own, or that of the kubeadm that installs it. With any other text, such as an
	// image's tag "latest", the newest rules apply.
	Release string

	// Args follow the program's name. They are as in a pod: $(NAME) refers to a
	// variable, and $$ stands for $.
	Args []string

	Env        []Variable
	Mounts     []Mount
	WorkingDir string

	// Static says that the program runs as a static pod: the files in its flags are
	// the host's, and it has no service account.
	Static bool

	// Origin ties the Command to a file. It may be nil.
	Origin *Origin
}

// New returns the command of a program that runs with args, which are as in
// [Container]. So is release, but text that is neither a release nor empty is an error.
// The container's mounts and variables are not known, so the paths and references in
// its flags are taken on trust.
//
// A fault that args already have does not make [Command.Args] fail. To judge them,
// call [Command.Check], or use [FromLayers].
func New(program Program, release string, args []string) *Command {
	c := FromContainer(Container{Program: program, Args: args})
	c.partial = true
	if program != "" && c.program() == "" {
		c.faults.Add(c.invalid("the program is no part of the control plane", "name kube-apiserver, kube-controller-manager, kube-scheduler or etcd"))
	}
	if release != "" && c.SetRelease(release) != nil {
		c.faults.Add(c.invalidRelease(release))
	}
	return c
}

// FromContainer returns the command that a container runs. A file that no mount
// covers, and a reference to a variable that is not in Env, are errors in it.
func FromContainer(container Container) *Command {
	c := &Command{base: container, version: container.Program.version(container.Release)}
	mounts := slices.Clone(container.Mounts)
	c.original = &state{
		flags:       named.NewList(cmdline.Parse(c.program(), c.version, container.Args), func(a cmdline.Arg) string { return a.Name }).Shared(),
		words:       len(container.Args),
		env:         named.NewList(slices.Clone(container.Env), func(v Variable) string { return v.Name }).Shared(),
		mounts:      named.NewList(mounts, func(m Mount) string { return m.Name }).Shared(),
		byMountPath: named.NewList(mounts, Mount.cleanMountPath).Shared(),
	}
	c.state = *c.original
	return c
}

// Original returns a copy of the command as it was before the edits. Its own edits
// reach no file.
func (c *Command) Original() *Command {
	if c.ready() != nil {
		return nil
	}
	original := &Command{state: *c.original, original: c.original, base: c.base, partial: c.partial, version: c.version}
	if c.base.Origin != nil {
		origin := *c.base.Origin
		origin.Write, original.base.Origin = func(Difference) error { return nil }, &origin
	}
	return original
}

func (c *Command) ready() error {
	if c == nil || c.original == nil {
		return notMade()
	}
	return nil
}

func notMade() safecfg.Problem {
	return problem.New(safecfg.ErrInvalidValue, "", "the Command is nil or zero", "get one from New, or from a file that was read")
}

// Program returns the program that the command runs.
func (c *Command) Program() Program {
	if c == nil {
		return ""
	}
	return c.base.Program
}

func (c *Command) program() release.Program { return release.ProgramNamed(string(c.base.Program)) }

func (c *Command) kind(flag string) release.Kind { return c.program().Kind(flag, c.version) }

// Release returns the release by whose rules the command is judged, as it was
// given, or "" if that is not known.
func (c *Command) Release() string {
	if c == nil || !c.version.Known() {
		return ""
	}
	return c.base.Release
}

// SetRelease says by which release's rules to judge the command, as in "1.37": the
// one that an image pinned by its digest holds, or the one that an upgrade will bring.
func (c *Command) SetRelease(name string) error {
	if err := c.ready(); err != nil {
		return err
	}
	version := c.base.Program.version(name)
	if !version.Known() {
		return c.invalidRelease(name)
	}
	c.base.Release, c.version = name, version
	return nil
}

func (c *Command) invalidRelease(name string) safecfg.Problem {
	return c.invalid(strconv.Quote(name)+" is not a release of this program", "give one such as 1.37 or v1.37.2, or for etcd 3.7")
}

// Args returns the arguments with their edits, for a container. It refuses a result
// with an error that the edits brought in, or that [Command.CheckChange] finds. An
// error that the command already had does not block them; [Command.Check] reports it.
func (c *Command) Args() ([]string, error) {
	if err := c.flagsReady(); err != nil {
		return nil, err
	}
	if err := c.broughtIn(safecfg.Error).Err(); err != nil {
		return nil, err
	}
	return c.args(), nil
}

func (c *Command) args() []string {
	place := func(a cmdline.Arg) int {
		if a.Trailing {
			return c.words + a.Word
		}
		return a.Word
	}
	words := []string{}
	for _, a := range slices.SortedStableFunc(c.flags.All, func(a, b cmdline.Arg) int { return cmp.Compare(place(a), place(b)) }) {
		words = append(words, a.Words()...)
	}
	return words
}

// Warnings returns the warnings that the edits brought in, and as warnings the
// errors that were allowed.
func (c *Command) Warnings() []safecfg.Problem {
	if c.flagsReady() != nil {
		return nil
	}
	return c.broughtIn(safecfg.Warning)
}

func (c *Command) broughtIn(severity safecfg.Severity) problem.List {
	original := c.Original()
	edit := problem.Edit{After: c.Check(), Guard: c.CheckChange(original), Allowed: c.allowed}
	if c.user == nil {
		edit.Before = func() problem.List { return original.Check() }
	}
	if c.base.Origin != nil {
		edit.Allowed = c.base.Origin.Codes.Allowed()
	}
	return edit.BroughtIn(severity)
}

// Allow makes errors with these codes warnings, for the edits made to c and to the
// file that it is part of.
func (c *Command) Allow(codes ...safecfg.Code) {
	switch {
	case c == nil:
	case c.base.Origin != nil:
		c.base.Origin.Codes.Allow(codes...)
	default:
		c.allowed = append(slices.Clip(c.allowed), codes...)
	}
}
