package controlplane

import (
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// An Origin ties a [Command] to the file that it was read from. Packages manifest
// and kubeadm make one; only the author of another kind of file needs to.
type Origin struct {
	File File

	// Sorted puts a new flag in its place by name, if the others are in that order.
	// Otherwise it goes last.
	Sorted bool

	// Permanent lists the flags that the file can empty, but not take away.
	Permanent []string

	// Unreadable is why the arguments are out of reach, if they are. Every call
	// that concerns a flag returns it.
	Unreadable error
}

// A File keeps a [Command] as text.
type File interface {
	// Write makes the difference of one call in the file, whole or not at all. If
	// it fails, the Command takes the call back and returns the error.
	Write(Difference) error

	// Locate returns a problem that holds only the place of a word of a flag. The
	// word is -1 if the flag is absent. The flag is "" for a word that is none, or
	// with -1 for the command as a whole.
	Locate(flag string, word int) safecfg.Problem

	// Allow and Allows keep the codes that the caller has allowed.
	Allow(codes ...safecfg.Code)
	Allows(code safecfg.Code) bool
}

// A Difference is what one call did. It may name a word or a flag that the call
// set to what it was.
type Difference struct {
	Words []WordChange // in order
	Flags []FlagChange // the net effect of Words, a flag at a time

	Mounts []MountChange    // in order
	Env    []VariableChange // in order
}

// A WordChange adds, modifies or removes one argument. Words are numbered from 0 as
// they were in [Container.Args], and added ones take the numbers that follow.
type WordChange struct {
	Op   safecfg.Op
	Word int
	Text string

	// An added word goes after or before another. If both are -1, it goes last.
	After, Before int
}

// A FlagChange holds what [Command.RawFlag] gave before a call, and gives after it.
type FlagChange struct {
	Name     string
	Old, New []string
}

// A MountChange sets or removes the mount of one name.
type MountChange struct {
	Mount
	Removed bool
}

// A VariableChange sets or removes the variable of one name.
type VariableChange struct {
	Variable
	Removed bool
}

// A transaction is a call in progress.
type transaction struct {
	Difference
	undo []func()
}

// save makes sure that *p gets its present value back if the call in progress fails.
func save[T any](c *Command, p *T) {
	old := *p
	c.pending.undo = append(c.pending.undo, func() { *p = old })
}

// Apply calls edit with c, and takes back all that it did if it fails.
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
	before := *c.pending
	err := edit(c)
	if err == nil && outermost && c.base.Origin != nil {
		err = c.base.Origin.File.Write(c.difference())
	}
	if undo := c.pending.undo[len(before.undo):]; err != nil && len(undo) > 0 {
		for _, step := range slices.Backward(undo) {
			step()
		}
		c.line.reindex()
		c.mounts.index, c.uses, c.env.index = nil, nil, nil
	}
	if err != nil {
		*c.pending = before
	}
	return err
}

func (c *Command) finish() {
	if c.pending = nil; c.next != nil {
		c.Reset(*c.next)
	}
}

// Reset makes c the command of another container, for a file that has changed in
// more than the [Difference] said. During a call it takes effect when that ends.
func (c *Command) Reset(container Container) {
	switch {
	case c == nil:
	case c.pending != nil:
		c.next = &container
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

// problem returns an error at a word of a flag. See [File] for their zero values.
func (c *Command) problem(flag string, word int, code safecfg.Code, message, remedy string) safecfg.Problem {
	p := problem.New(code, "", message, remedy)
	switch {
	case c.base.Origin != nil:
		place := c.base.Origin.File.Locate(flag, word)
		p.File, p.Line, p.Column, p.Path = place.File, place.Line, place.Column, place.Path
	case flag != "":
		p.Path = "--" + flag
	case word >= 0:
		p.Path = "args[" + strconv.Itoa(word) + "]"
	}
	return p
}

// problemAt returns an error at a flag's last occurrence, if it has any.
func (c *Command) problemAt(flag string, code safecfg.Code, message, remedy string) safecfg.Problem {
	word := -1
	if a := c.line.flags.Last(flag); a != nil {
		word = a.word
	}
	return c.problem(flag, word, code, message, remedy)
}

func (c *Command) invalid(message, remedy string) safecfg.Problem {
	return c.problem("", -1, safecfg.ErrInvalidValue, message, remedy)
}
