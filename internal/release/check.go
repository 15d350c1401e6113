package release

import (
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// The codes of what this package finds.
const (
	ErrFatalFlag   safecfg.Code = "fatal-flag"   // a value, a combination or a missing flag
	ErrFlagVersion safecfg.Code = "flag-version" // a name that only other releases have
	ErrUnknownFlag safecfg.Code = "unknown-flag" // a flag, gate, plugin, controller or API that no release has
)

// A Command is how a program is started.
type Command struct {
	Program Program
	Version Version // for etcd its own, or that of the kubeadm that installs it
	Args    []Arg   // all flags, in order; a bare --name has the value "true"
	Env     []Arg

	// InCluster says that the program may have a service account's token, and so
	// needs no kubeconfig. A static pod has none.
	InCluster bool

	// Lacks reports whether a path is known not to be in the container. It may be nil.
	Lacks func(path string) bool
}

// An Arg is one occurrence of a flag, or an environment variable.
type Arg struct {
	Name    string // of a flag, canonical and without dashes in front
	Value   string // as the program gets it
	Unknown bool   // the value depends on a variable, or comes from a Secret
}

// A Finding is a problem with one flag. The Problem has no place yet.
type Finding struct {
	safecfg.Problem
	Flag string
	Arg  int // the index in Command.Args, or -1 if the flag is not there
}

// Check returns, as errors, what would make the program exit or never become
// ready. Warnings are what may do so, in a release or a cluster that is not known.
func Check(command Command) []Finding {
	if flagTables[command.Program] == nil {
		return nil
	}
	c := newChecker(command)
	c.flags = flagTables[c.Program]()
	c.readArgs()
	c.readGates()
	if c.Program == Etcd && c.has("config-file") {
		return c.found // it ignores the flags that it has read
	}
	for i := range c.Args {
		c.guessed = false
		c.checkValue(i)
	}
	for _, r := range rules[c.Program] {
		if c.minor >= r.since {
			c.guessed = false
			r.check(c)
		}
	}
	slices.SortStableFunc(c.found, func(a, b Finding) int { return a.Arg - b.Arg })
	return c.found
}

// A checker holds one command and what has been found in it.
type checker struct {
	Command
	given     int // how many of Args are the caller's; the rest are etcd's variables
	flags     *Table
	gateTable func() *Table // read only if a gate matters
	minor     int           // the release whose facts apply
	emulated  int           // the release whose gates and APIs apply

	last       map[string]int  // the index of each flag's last occurrence
	unreadable map[string]bool // flags that the release lacks, or whose value is unknown or not of their type
	gates      map[string]bool // those that are set

	// guessed is set when a rule reads an unreadable flag, and silences the rest of
	// that rule. So each rule has one subject.
	guessed bool
	found   []Finding
}

func newChecker(command Command) *checker {
	c := &checker{Command: command, given: len(command.Args), gateTable: kubernetesGates, unreadable: map[string]bool{}}
	if c.Program == Etcd {
		c.gateTable = etcdGates
	}
	c.Version = c.Program.own(c.Version)
	return c
}

// release returns a minor release of the program, as in 1.34.
func (c *checker) release(minor int) string {
	if c.Program == Etcd {
		return "3." + strconv.Itoa(minor)
	}
	return "1." + strconv.Itoa(minor)
}

// A place is an occurrence of a flag, or -1 for one that is absent.
type place struct {
	flag string
	arg  int
}

// at returns the last occurrence of the first of the flags that is given.
func (c *checker) at(flags ...string) place {
	for _, flag := range flags {
		if i, given := c.last[flag]; given {
			return place{flag, i}
		}
	}
	return place{flags[0], -1}
}

func (c *checker) report(at place, code safecfg.Code, severity safecfg.Severity, message, remedy string) {
	if c.guessed {
		return
	}
	if at.arg >= c.given {
		at.arg, message = -1, message+" (it is set by the variable "+Etcd.Variable(at.flag)+")"
	}
	p := problem.New(code, "", message, remedy)
	p.Severity = severity
	c.found = append(c.found, Finding{p, at.flag, at.arg})
}

// exits reports a cause for which the program would exit.
func (c *checker) exits(at place, cause, remedy string) {
	c.report(at, ErrFatalFlag, safecfg.Error, cause+", so "+string(c.Program)+" would exit", remedy)
}

// hangs reports a cause for which the program would never become ready.
func (c *checker) hangs(at place, cause, remedy string) {
	c.report(at, ErrFatalFlag, safecfg.Error, cause+", so "+string(c.Program)+" would never become ready", remedy)
}
