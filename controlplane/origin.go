package controlplane

import (
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/problem"
)

// An Origin ties a [Command] to the file that it was read from. Packages manifest
// and kubeadm make one; only the author of another kind of file needs to. Write, Locate
// and Codes are required.
type Origin struct {
	// Write makes the difference of one call in the file, whole or not at all. If
	// it fails, the Command takes the call back and returns the error.
	Write func(Difference) error

	// Locate returns a problem that holds only the place of a flag, or with "" that of
	// the whole command. If word is an index of [Container.Args], that word is meant.
	Locate func(flag string, word int) safecfg.Problem

	// Codes keeps the codes that the caller has allowed.
	Codes interface {
		Allow(...safecfg.Code)
		Allowed() []safecfg.Code
	}

	// Permanent lists the flags that the file can empty, but not take away.
	Permanent []string

	// Unreadable is why the arguments are out of reach, if they are. Every call
	// that concerns a flag returns it.
	Unreadable error
}

// A Difference is what one call did. It may name what the call set to what it was.
type Difference struct {
	Flags  []Change[string] // each flag once, with what [Command.RawFlag] gives
	Mounts []Change[Mount]  // in order; if several have the name, only the last was set
	Env    []Change[Variable]
}

// A Change holds what had one name before it, and what has after it.
type Change[T any] struct {
	Name     string
	Old, New []T
}

// A transaction is a call in progress.
type transaction struct {
	Difference
	undo []func()
	next *Container // from a Reset during the call
}

func (t *transaction) record(undo func()) { t.undo = append(t.undo, undo) }

// Apply calls edit with c, and takes back all that it did if it fails. In a file, the
// edits are written when edit returns, so make no other edit of the file during it.
func (c *Command) Apply(edit func(*Command) error) error {
	if err := c.ready(); err != nil {
		return err
	}
	if edit == nil {
		return c.invalid("the edit function is nil", "give one")
	}
	outermost := c.pending == nil
	if outermost {
		c.pending = new(transaction)
		defer c.finish()
	}
	t, before := c.pending, *c.pending
	err := edit(c)
	if err == nil && outermost && c.base.Origin != nil {
		err = c.base.Origin.Write(c.difference())
	}
	if err != nil {
		for _, step := range slices.Backward(t.undo[len(before.undo):]) {
			step()
		}
		t.Difference, t.undo = before.Difference, before.undo
	}
	return err
}

func (c *Command) finish() {
	next := c.pending.next
	if c.pending = nil; next != nil {
		Reset(c, *next)
	}
}

// Reset makes c the command of another container, for an [Origin] whose file has changed
// in more than the [Difference] said. During a call it takes effect when that ends.
func Reset(c *Command, container Container) {
	switch {
	case c == nil:
	case c.pending != nil:
		c.pending.next = &container
	default:
		*c = *FromContainer(container)
	}
}

func (c *Command) difference() Difference {
	d, seen := c.pending.Difference, map[string]bool{}
	d.Flags = nil
	for _, flag := range c.pending.Flags {
		if !seen[flag.Name] {
			seen[flag.Name], flag.New = true, c.raw(flag.Name)
			d.Flags = append(d.Flags, flag)
		}
	}
	return d
}

// problem returns an error at an argument.
func (c *Command) problem(at cmdline.Arg, code safecfg.Code, message, remedy string) safecfg.Problem {
	p := problem.New(code, "", message, remedy)
	switch {
	case c.base.Origin != nil:
		place := c.base.Origin.Locate(at.Name, at.Word-1)
		p.File, p.Line, p.Column, p.Path = place.File, place.Line, place.Column, place.Path
	case at.Name != "":
		p.Path = "--" + at.Name
	case at.Word > 0:
		p.Path = "args[" + strconv.Itoa(at.Word-1) + "]"
	}
	return p
}

// problemAt returns an error at a flag's last occurrence, or with "" at the whole command.
func (c *Command) problemAt(flag string, code safecfg.Code, message, remedy string) safecfg.Problem {
	at := cmdline.Arg{Name: flag}
	if flag != "" && c.flags.Has(flag) {
		at = c.flags.Last(flag)
	}
	return c.problem(at, code, message, remedy)
}

func (c *Command) invalid(message, remedy string) safecfg.Problem {
	return c.problemAt("", safecfg.ErrInvalidValue, message, remedy)
}
