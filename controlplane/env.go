package controlplane

import (
	"slices"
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

// A variableList holds the variables in order. One that was removed is zero.
type variableList struct {
	all   []*Variable
	index map[string][]*Variable // built for the first edit
}

func (l *variableList) named(name string) []*Variable {
	if l.index == nil {
		l.index = make(map[string][]*Variable, len(l.all))
		for _, v := range l.all {
			if *v != (Variable{}) {
				l.index[v.Name] = append(l.index[v.Name], v)
			}
		}
	}
	return l.index[name]
}

// pointers returns a pointer to a copy of each value.
func pointers[T any](values []T) []*T {
	copies, all := slices.Clone(values), make([]*T, len(values))
	for i := range copies {
		all[i] = &copies[i]
	}
	return all
}

// Env returns the container's variables in order. A reference to another variable
// reads $(NAME).
func (c *Command) Env() []Variable {
	if c == nil {
		return nil
	}
	var variables []Variable
	for _, v := range c.env.all {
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
		same := c.env.named(name)
		if len(same) > 0 && reference.Text(same[len(same)-1].Value) == value {
			return nil
		}
		if !names.IsVariable(name) || !isText(value) {
			return c.invalid("the variable's name is not one that the kubelet takes, or its value is not plain text",
				"use letters, digits and - _ . for the name, and give the value apart")
		}
		if len(same) == 0 {
			same = []*Variable{{}}
			save(c, &c.env.all)
			c.env.all, c.env.index[name] = append(c.env.all, same[0]), same
		}
		v := same[len(same)-1]
		save(c, v)
		*v = Variable{Name: name, Value: reference.Escape(value)}
		c.pending.Env = append(c.pending.Env, VariableChange{Variable: *v})
		return nil
	})
}

// RemoveEnv removes an environment variable, if the container has it.
func (c *Command) RemoveEnv(name string) error {
	return c.Apply(func(*Command) error {
		if name == "" || c.env.named(name) == nil {
			return nil
		}
		for _, v := range c.env.named(name) {
			save(c, v)
			*v = Variable{}
		}
		delete(c.env.index, name)
		c.pending.Env = append(c.pending.Env, VariableChange{Variable{Name: name}, true})
		return nil
	})
}

// mayDefine reports whether the container may have a variable, if has says which it
// lists. The kubelet defines some for Services by itself.
func (c *Command) mayDefine(name string, has func(name string) bool) bool {
	return c.partial || has(name) || has("") || strings.Contains(name, "_SERVICE_")
}
