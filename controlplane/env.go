package controlplane

import (
	"strings"

	"github.com/safecfg/safecfg/internal/names"
	"github.com/safecfg/safecfg/internal/reference"
)

// A Variable is one of a container's environment variables.
type Variable struct {
	Name  string
	Value string // as in a pod, like [Container.Args]; from [Command.Env], as text

	// Indirect is set if the kubelet gets the value elsewhere, as from a Secret or a
	// field of the pod. Without a Name, it stands for all that an envFrom may bring.
	Indirect bool
}

// Env returns the container's variables in order. A reference to another variable
// reads $(NAME).
func (c *Command) Env() []Variable {
	if c == nil {
		return nil
	}
	var variables []Variable
	for v := range c.env.All {
		if v.Name != "" {
			variables = append(variables, Variable{v.Name, reference.Text(v.Value), v.Indirect})
		}
	}
	return variables
}

// SetEnv sets an environment variable. The value is text, as a flag's is, and never
// shows in changes or diffs. One that [Command.Env] gave stays as it is, so to make
// an indirect variable empty, remove it first.
func (c *Command) SetEnv(name, value string) error {
	return c.Apply(func(*Command) error {
		if c.env.Has(name) && reference.Text(c.env.Last(name).Value) == value {
			return nil
		}
		if !names.IsVariable(name) || !isText(value) {
			return c.invalid("the variable's name is not one that the kubelet takes, or its value is not plain text",
				"use letters, digits and - _ . for the name, and give the value apart")
		}
		c.writeEnv(name, withLast(c.env.Named(name), Variable{Name: name, Value: reference.Escape(value)}))
		return nil
	})
}

// RemoveEnv removes an environment variable, if the container has it.
func (c *Command) RemoveEnv(name string) error {
	return c.Apply(func(*Command) error {
		if name != "" && c.env.Has(name) {
			c.writeEnv(name, nil)
		}
		return nil
	})
}

func (c *Command) writeEnv(name string, variables []Variable) {
	c.pending.Env = append(c.pending.Env, Change[Variable]{name, c.env.Named(name), variables})
	c.pending.record(c.env.Set(name, variables...))
}

// mayDefine reports whether the container may have a variable. The kubelet defines
// some for Services by itself.
func (c *Command) mayDefine(name string) bool {
	return c.partial || c.env.Has(name) || c.env.Has("") || strings.Contains(name, "_SERVICE_")
}

// withLast returns items with item in the place of the last.
func withLast[T any](items []T, item T) []T { return append(items[:max(0, len(items)-1)], item) }
