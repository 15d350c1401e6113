package controlplane

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/reference"
	"github.com/safecfg/safecfg/internal/release"
)

// A process is a command as the program meets it: with the variables whose values
// are known expanded.
type process struct {
	*Command
	values   map[string]release.Arg // of the variables, once one is needed
	expanded int                    // how many bytes the references have stood for
}

// mostExpanded bounds the work on variables that double each other. Past it, a value
// counts as unknown.
const mostExpanded = 1 << 20

func (c *Command) process() *process { return &process{Command: c} }

func (p *process) variables() map[string]release.Arg {
	if p.values != nil {
		return p.values
	}
	p.values = map[string]release.Arg{}
	for v := range p.env.All { // each can refer only to earlier ones
		value := p.expand(v.Name, v.Value)
		value.Unknown = value.Unknown || v.Indirect
		p.values[v.Name] = value
	}
	return p.values
}

func (p *process) expand(name, written string) release.Arg {
	a := release.Arg{Name: name}
	a.Value = reference.Expand(written, func(name string) string {
		v, defined := p.variables()[name]
		if p.expanded += len(v.Value); !defined || v.Unknown || p.expanded > mostExpanded {
			a.Unknown = true
			return "$(" + name + ")"
		}
		return v.Value
	})
	return a
}

// setting returns what the program takes for a flag: its last occurrence, or the
// variable that etcd reads in its place. It is zero if there is neither.
func (p *process) setting(name string) release.Arg {
	if a := p.flags.Last(name); a.Name != "" {
		return p.expand(name, a.Value)
	}
	if p.program() != release.Etcd {
		return release.Arg{}
	}
	a, defined := p.variables()[release.Etcd.Variable(name)]
	if defined {
		a.Name = name
	}
	return a
}

// isSet reports whether a flag has a value that is not empty.
func (p *process) isSet(name string) bool {
	a := p.setting(name)
	return a.Value != "" || a.Unknown
}

// is reports whether a boolean flag is known to be given with this value.
func (p *process) is(name string, want bool) bool {
	if !p.isSet(name) {
		return false
	}
	value, err := strconv.ParseBool(p.setting(name).Value)
	return err == nil && value == want
}

// items returns the items of a list flag, and whether all of them are known.
func (p *process) items(name string) (items []string, known bool) {
	values, known := p.raw(name), true
	for i, value := range values {
		a := p.expand(name, value)
		values[i], known = a.Value, known && !a.Unknown
	}
	if a := p.setting(name); values == nil && a.Name != "" {
		values, known = []string{a.Value}, !a.Unknown
	}
	return p.grammar(name).items(values), known
}

// source returns where the file in a flag really is: on the host, in a volume, or
// else in the container. It is empty if the flag is.
func (p *process) source(flag string) string {
	a := p.setting(flag)
	if a.Unknown || a.Value == "" {
		return a.Value
	}
	f := p.find(a.Value)
	if f.HostPath != "" || f.Mount == (Mount{}) || p.partial {
		return cmp.Or(f.HostPath, f.Path)
	}
	return f.Mount.Name + ":" + strings.TrimPrefix(f.Path, f.Mount.cleanMountPath())
}
