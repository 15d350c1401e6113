package controlplane

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/cmdline"
	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/reference"
)

// Flag returns the values that the program takes for a flag, or nil if it is
// absent. Of a repeated flag those are all in order if repeats add up, and else
// the last. A flag that stands alone has the value "true", and a reference to a
// variable reads $(NAME).
func (c *Command) Flag(name string) ([]string, error) {
	values, err := c.RawFlag(name)
	return convert(values, reference.Text), err
}

// RawFlag is like [Command.Flag], but gives the values as they stand in a pod.
func (c *Command) RawFlag(name string) ([]string, error) {
	name, err := c.flagName(name)
	if err != nil {
		return nil, err
	}
	return c.raw(name), nil
}

// Flags returns what [Command.Flag] does, for every flag.
func (c *Command) Flags() (map[string][]string, error) {
	if err := c.flagsReady(); err != nil {
		return nil, err
	}
	flags := map[string][]string{}
	for a := range c.withValues {
		if flags[a.Name] == nil {
			flags[a.Name] = convert(c.raw(a.Name), reference.Text)
		}
	}
	return flags, nil
}

// SetFlag gives a flag, named without its dashes, exactly these values: one
// occurrence each, in this order. A flag that is there keeps its place and its
// spelling. Values are text, but one that [Command.Flag] gave stays as it is, with
// any reference in it.
func (c *Command) SetFlag(name string, values ...string) error {
	return c.editFlag(name, func(name string) error {
		asWritten := map[string]string{}
		for _, value := range c.raw(name) {
			asWritten[reference.Text(value)] = value
		}
		return c.set(name, convert(values, func(text string) string { return cmp.Or(asWritten[text], reference.Escape(text)) }))
	})
}

// SetFlagRaw is like [Command.SetFlag] for values as they stand in a pod, so the
// kubelet expands a reference such as that in https://$(POD_IP):2379. Give it no
// text that a user wrote.
func (c *Command) SetFlagRaw(name string, values ...string) error {
	return c.editFlag(name, func(name string) error { return c.set(name, values) })
}

func (c *Command) set(name string, values []string) error {
	if len(values) == 0 {
		return c.invalid("--"+name+" is given no value", `give one, such as "true", or remove the flag`)
	}
	return c.write(name, values)
}

// SetFlagIfAbsent is like [Command.SetFlag], but leaves a flag that is there alone.
func (c *Command) SetFlagIfAbsent(name string, values ...string) error {
	return c.editFlag(name, func(name string) error {
		if c.flags.Has(name) {
			return nil
		}
		return c.SetFlag(name, values...)
	})
}

// SetFlagFromEnv sets a flag to $(variable), which the kubelet expands. The
// container must define the variable.
func (c *Command) SetFlagFromEnv(name, variable string) error {
	return c.editFlag(name, func(name string) error {
		if !names.IsVariable(variable) || !c.mayDefine(variable) {
			return c.problemAt(name, safecfg.ErrNotFound,
				"the container does not define the variable for --"+name+", so the kubelet would not expand it", "set the variable first")
		}
		return c.write(name, []string{"$(" + variable + ")"})
	})
}

// AppendFlag repeats a flag such as service-account-issuer with one more value,
// after the others, unless it has that value already. If only the last occurrence
// would count, it fails with [ErrRepeatedFlag].
func (c *Command) AppendFlag(name, value string) error { return c.AppendFlagValues(name, value) }

// AppendFlagValues is [Command.AppendFlag] for many values, and reads the flag only once.
func (c *Command) AppendFlagValues(name string, values ...string) error {
	return c.editFlag(name, func(name string) error {
		written, lacks := c.raw(name), map[string]bool{}
		for _, value := range values {
			lacks[value] = true
		}
		for _, value := range written {
			delete(lacks, reference.Text(value))
		}
		for _, value := range values {
			if lacks[value] {
				lacks[value], written = false, append(written, reference.Escape(value))
			}
		}
		return c.write(name, written)
	})
}

// RemoveFlag removes every occurrence of a flag, if it has any.
func (c *Command) RemoveFlag(name string) error {
	return c.editFlag(name, func(name string) error { return c.write(name, nil) })
}

// convert returns f of each value, and nil if there is none.
func convert[From, To any](values []From, f func(From) To) []To {
	converted := slices.Grow([]To(nil), len(values))
	for _, value := range values {
		converted = append(converted, f(value))
	}
	return converted
}

func (c *Command) flagsReady() error {
	if err := c.ready(); err != nil || c.base.Origin == nil {
		return err
	}
	return c.base.Origin.Unreadable
}

// flagName returns a caller's flag name in canonical form. It does not quote a bad
// one, which may be a whole argument with a secret in it.
func (c *Command) flagName(name string) (string, error) {
	if err := c.flagsReady(); err != nil {
		return "", err
	}
	if name = c.program().Canonical(name); !names.IsFlag(name) {
		return "", c.invalid("a flag's name may contain only letters, digits and - _ . and cannot begin with - or _",
			"give the name alone, as in event-ttl, and the value apart")
	}
	return name, nil
}

func (c *Command) editFlag(name string, edit func(canonical string) error) error {
	name, err := c.flagName(name)
	if err != nil {
		return err
	}
	return c.Apply(func(*Command) error { return edit(name) })
}

// withValues yields the occurrences of all flags that have a value.
func (c *Command) withValues(yield func(cmdline.Arg) bool) {
	for a := range c.flags.All {
		if a.Name != "" && !a.Unended && !yield(a) {
			return
		}
	}
}

func (c *Command) heeds(a cmdline.Arg) bool {
	return c.flags.Count(a.Name) == 1 || a == c.flags.Last(a.Name) || c.kind(a.Name).Repeats()
}

// raw returns the written values of the occurrences of a flag that the program heeds.
func (c *Command) raw(name string) []string {
	n := c.flags.Count(name)
	if n > 1 && !c.kind(name).Repeats() {
		return []string{c.flags.Last(name).Value}
	}
	values := slices.Grow([]string(nil), n)
	for a := range c.flags.Each(name) {
		values = append(values, a.Value)
	}
	return values
}

// text returns the text of a flag's last occurrence, or "".
func (c *Command) text(name string) string { return reference.Text(c.flags.Last(name).Value) }

// isText reports whether s can pass through a pod to a program.
func isText(s string) bool { return strings.IndexByte(s, 0) < 0 && utf8.ValidString(s) }

// write gives a flag the written values. Occurrences keep their places, and those
// that are right stay untouched.
func (c *Command) write(name string, values []string) error {
	old, last := c.raw(name), c.flags.Last(name)
	c.pending.Flags = append(c.pending.Flags, Change[string]{Name: name, Old: old}) // also if it stays, as a file may mend its quoting
	if slices.EqualFunc(old, values, reference.Same) && !last.Unended {
		return nil
	}
	if err := c.refusal(name, values); err != nil {
		return err
	}
	if last.Name == "" {
		c.words++
		last.Word = c.words
	}
	args := cmdline.Rewrite(c.flags.Named(name), name, values, last.Word)
	c.pending.record(c.flags.Set(name, slices.DeleteFunc(args, func(a cmdline.Arg) bool { return a.Name == "" })...))
	c.index.addFlag(name, values...)
	return nil
}

// refusal returns why a flag cannot get other values, or nil.
func (c *Command) refusal(name string, values []string) error {
	if len(values) > 1 && !c.kind(name).Repeats() {
		return c.problemAt(name, ErrRepeatedFlag, "--"+name+" takes one value, so all but the last would be ignored", "set the flag to one value")
	}
	if slices.ContainsFunc(values, func(value string) bool { return !isText(value) }) {
		return c.invalid("the value for --"+name+" holds a NUL or is not UTF-8, so no pod can carry it", "give plain text")
	}
	for a := range c.flags.Each(name) {
		if a.Swallows() {
			return c.swallowProblem(a)
		}
		if a.Split && c.program() == "" {
			return c.problem(a, ErrAmbiguousCommand, "the word after --"+name+" may be its value or an argument of its own",
				"write the flag as --"+name+"=VALUE")
		}
	}
	return nil
}
