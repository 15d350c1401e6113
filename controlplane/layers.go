package controlplane

import (
	"errors"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/reference"
)

// Layers are the three sources of the arguments of a program that is run for someone
// else. A flag takes all its values from the last layer that has it, as the program's
// own defaults give way to a flag. To keep an item in a list that the user may set, call
// [Command.AddFlagItem] on the result.
type Layers struct {
	// Defaults hold unless the user has the flag. They are as in [Container.Args].
	Defaults []string

	// User holds the user's arguments. They are text, so a user cannot read the
	// container's variables through $(NAME), but for those in UserVariables.
	User          []string
	UserVariables []string

	// Managed cannot be changed by the user. They are as in [Container.Args].
	Managed []string
}

// FromLayers is like [New], for the arguments that the layers add up to.
//
// [Command.Args] refuses every error in the result. That includes a user's flag that
// a managed one or a later call would override ([ErrManagedFlag]), and what [Command.CheckChange]
// finds between the result and the arguments without the user's.
func FromLayers(program Program, release string, layers Layers) *Command {
	defaults, managed := New(program, release, layers.Defaults), New(program, release, layers.Managed)
	defaults.overlay(managed, nil)
	c := New(program, release, defaults.args())
	c.user, c.faults = New(program, release, convert(layers.User, layers.escape)), defaults.faults
	c.overlay(c.user, managed)
	c.managed = managed
	return c
}

// escape returns what to write for a user's word.
func (l Layers) escape(word string) string {
	written := reference.Escape(word)
	for _, name := range l.UserVariables {
		written = strings.ReplaceAll(written, "$$("+name+")", "$("+name+")")
	}
	return written
}

// overlay gives c the flags of a layer, but for those that managed has. That may be nil.
func (c *Command) overlay(layer, managed *Command) {
	for a := range layer.flags.All {
		var err error
		switch {
		case a.Name == "" || a.Unended:
			err = layer.problem(a, ErrFatalFlag, "this word is not a flag with its value", "write each flag as one word, --name=value")
		case a.Swallows():
			err = layer.swallowProblem(a)
		case a == layer.flags.Last(a.Name) && (managed == nil || !managed.flags.Has(a.Name)):
			err = c.SetFlagRaw(a.Name, layer.raw(a.Name)...)
		}
		if p := (safecfg.Problem{}); errors.As(err, &p) {
			c.faults.Add(p)
		}
	}
}

// checkUser finds the user's flags that a managed flag, or a later call, has overridden.
// Items that a call has added to one do not count.
func (c *Command) checkUser() (found problem.List) {
	if c.user == nil {
		return nil
	}
	for a := range c.user.withValues {
		if a != c.user.flags.Last(a.Name) {
			continue
		}
		has := map[string]bool{}
		for _, item := range c.textItems(a.Name) {
			has[item] = true
		}
		wanted, exactly := c.user.textItems(a.Name), c.managed.flags.Has(a.Name)
		if slices.ContainsFunc(wanted, func(item string) bool { return !has[item] }) || (exactly || wanted == nil) && !slices.Equal(wanted, c.textItems(a.Name)) {
			found.Add(c.problemAt(a.Name, ErrManagedFlag, "the flag is managed, so the user's value would be overridden", "leave it out"))
		}
	}
	return found
}
