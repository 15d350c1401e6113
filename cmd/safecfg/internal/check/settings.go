package check

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// SettingsName is the name of the file that holds the settings for its directory
// and those below. Lists add to those of the directories above, and other settings
// replace them.
const SettingsName = ".safecfg.yaml"

// SettingNames are the keys of that file, and the names of the command's flags.
var SettingNames = []string{"allow", "exclude", "node-port-range", "puppet", "release", "strict"}

// A Setting is one value of one flag.
type Setting struct{ Name, Value string }

// Validate returns what is wrong with the value.
func (s Setting) Validate() error { return new(settings).set(s, []string{"."}) }

type settings struct {
	allow                    []safecfg.Code
	exclude                  []pattern
	minNodePort, maxNodePort int32
	puppet                   int
	release                  string
	strict                   bool
}

// set applies one setting. A pattern is relative to each of the directories.
func (s *settings) set(to Setting, directories []string) (err error) {
	switch to.Name {
	case "allow":
		s.allow = append(slices.Clip(s.allow), safecfg.Code(to.Value))
	case "exclude":
		p, err := parsePattern(to.Value, directories)
		s.exclude = append(slices.Clip(s.exclude), p)
		return err
	case "node-port-range":
		_, err = fmt.Sscanf(to.Value+"\n", "%d-%d\n", &s.minNodePort, &s.maxNodePort)
		if err != nil || s.minNodePort < 1 || s.minNodePort > s.maxNodePort || s.maxNodePort > 65535 {
			return errors.New("give the first and last port, as in 30000-32767")
		}
	case "puppet":
		if s.puppet, _ = strconv.Atoi(to.Value); s.puppet != 7 && s.puppet != 8 {
			return errors.New("give 7 or 8")
		}
	case "release":
		if s.release = to.Value; release.ParseVersion(to.Value).Major != 1 {
			return errors.New("give a release of Kubernetes, such as 1.37")
		}
	case "strict":
		if s.strict, err = strconv.ParseBool(to.Value); err != nil {
			return errors.New("give true or false")
		}
	}
	return nil
}

// bases returns the directories to which the command line's patterns are relative.
func (r *run) bases() []string { return append([]string{r.workingDir}, r.roots...) }

func (r *run) withCommandLine(s settings) settings {
	for _, setting := range r.Settings {
		r.problems.Add(problem.Of(s.set(setting, r.bases()))...)
	}
	return s
}

func (r *run) readSettings(d *directory, path string, bases []string) {
	root, err := readYAML(r.relative(path))
	if r.problems.Add(problem.Of(err)...); !root.IsNull() && root.Kind() != yamledit.Mapping {
		r.problems.Add(root.Problem(safecfg.ErrWrongType, "the settings are not a mapping", "write each as in strict: true"))
	}
	for key, value := range root.Entries() {
		if !slices.Contains(SettingNames, key.Text()) {
			r.problems.Add(key.Problem(safecfg.ErrUnknownField, "there is no such setting", "use "+strings.Join(SettingNames, ", ")))
			continue
		}
		values := []*yamledit.Node{value}
		if value.Kind() == yamledit.Sequence || value.IsNull() {
			values = slices.Collect(value.Items())
		}
		for _, n := range values {
			if n.Text() == "" { // as is a negated pattern without quotes, which YAML takes for a tag
				r.problems.Add(n.Problem(safecfg.ErrWrongType, "the value is empty, or is not text", "give one, in quotes"))
			} else if err := d.written.set(Setting{key.Text(), n.Text()}, bases); err != nil {
				r.problems.Add(n.Problem(safecfg.ErrInvalidValue, "the setting cannot have this value", err.Error()))
			}
		}
	}
	d.settings = r.withCommandLine(d.written)
}
