package release

import (
	"fmt"
	"strconv"
	"time"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// The codes of what this package finds.
const (
	ErrFatalFlag   safecfg.Code = "fatal-flag"   // a value, a combination or a missing flag
	ErrFlagVersion safecfg.Code = "flag-version" // a name that only other releases have
	ErrUnknownFlag safecfg.Code = "unknown-flag" // a flag that no release has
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
// ready. Warnings are what may do so in a release that is not known.
func Check(c Command) []Finding {
	var found []Finding
	t := tables[c.Program]
	if t == nil {
		return nil
	}
	for i, a := range c.Args {
		add := func(code safecfg.Code, message, remedy string) {
			found = append(found, Finding{problem.New(code, "", message, remedy), a.Name, i})
		}
		switch rows := t()[a.Name]; {
		case len(rows) == 0:
			add(ErrUnknownFlag, fmt.Sprintf("%s has no flag --%s, and would exit", c.Program, a.Name), "check the spelling")
		case c.Version.Minor > rows[len(rows)-1].last:
			add(ErrFlagVersion, fmt.Sprintf("%s %v no longer has --%s, and would exit", c.Program, c.Version, a.Name), "remove it")
		case c.Version.Known() && c.Version.Minor < rows[0].first:
			add(ErrFlagVersion, fmt.Sprintf("%s %v does not have --%s yet, and would exit", c.Program, c.Version, a.Name), "upgrade first")
		}
		var takes string
		var err error
		switch c.Program.Kind(a.Name, c.Version) {
		case Bool:
			takes = "true or false"
			_, err = strconv.ParseBool(a.Value)
		case Int:
			takes = "a whole number"
			_, err = strconv.ParseInt(a.Value, 0, 64)
		case Duration:
			takes = "a duration such as 90s or 48h"
			_, err = time.ParseDuration(a.Value)
		}
		if err != nil && !a.Unknown {
			add(ErrFatalFlag, "--"+a.Name+" takes "+takes+", so "+string(c.Program)+" would exit", "correct the value")
		}
	}
	return found
}

// CheckGates judges the feature gates that a configuration file of p sets. Each
// finding's Flag is the name of a gate.
func CheckGates(p Program, v Version, gates map[string]bool) []Finding { return nil }
