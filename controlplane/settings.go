package controlplane

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/reference"
)

// A setting is a flag and its values. One with none is absent.
type setting struct {
	flag   string
	values []string
}

func optional(flag, value string) setting {
	if value == "" {
		return setting{flag: flag}
	}
	return setting{flag, []string{value}}
}

func sameSetting(a, b setting) bool { return slices.Equal(a.values, b.values) }

func (c *Command) needAPIServer() error {
	if err := c.flagsReady(); err != nil || c.base.Program == APIServer {
		return err
	}
	return c.problemAt("", safecfg.ErrWrongType, "OIDC and audit are settings of kube-apiserver, and this is another program", "edit the API server")
}

// needLiteral refuses to read settings with a reference in them, as no field can say
// that it holds one.
func (c *Command) needLiteral(settings []setting) error {
	for _, s := range settings {
		if reference.Names(strings.Join(c.raw(s.flag), " ")) != nil {
			return c.problemAt(s.flag, safecfg.ErrInvalidValue, "--"+s.flag+" comes from a variable", "read and set the flags one by one")
		}
	}
	return nil
}

// change turns the settings have into want, unless refusal says why it cannot. A flag
// that is the same in both is not touched, however it is spelt.
func (c *Command) change(have, want []setting, refusal func() error) error {
	if slices.EqualFunc(have, want, sameSetting) {
		return nil
	}
	return c.Apply(func(*Command) error {
		err := refusal()
		for i := 0; err == nil && i < len(want); i++ {
			switch s := want[i]; {
			case sameSetting(s, have[i]):
			case s.values == nil:
				err = c.RemoveFileFlag(s.flag)
			case c.access(s.flag) != notAPath:
				err = c.SetFileFlag(s.flag, s.values[0])
			default:
				err = c.SetFlag(s.flag, s.values...)
			}
		}
		return err
	})
}

func (c *Command) removeAll(settings []setting) error {
	return c.Apply(func(*Command) error {
		err := c.needAPIServer()
		for i := 0; err == nil && i < len(settings); i++ {
			err = c.RemoveFileFlag(settings[i].flag)
		}
		return err
	})
}
