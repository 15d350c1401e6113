package cpuset

import (
	"bytes"
	"encoding/json"
	"slices"
)

// IsZero reports whether s is empty, for the encoders' omitempty and omitzero.
func (s Set) IsZero() bool { return s.IsEmpty() }

// AppendText appends what [Set.MarshalText] returns.
func (s Set) AppendText(dst []byte) ([]byte, error) {
	start := len(dst)
	dst = s.appendList(dst)
	comma := bytes.IndexByte(dst[start:], ',')
	if comma < 0 || bytes.IndexByte(dst[start:], '-') >= 0 {
		return dst, nil
	}
	return slices.Insert(dst, start+comma, append([]byte("-"), dst[start:start+comma]...)...), nil
}

// MarshalText returns s as [Set.String] does, except that a list with commas and
// no range has its first CPU written as a range: 0-0,20. The text may reach YAML
// without quotes, where Puppet would read 0,20 as the number 16. The kernel,
// taskset and Kubernetes read both spellings alike.
func (s Set) MarshalText() ([]byte, error) { return s.AppendText([]byte{}) }

// UnmarshalText reads a list as [Parse] does. It leaves s alone if it fails.
func (s *Set) UnmarshalText(text []byte) error { return s.Set(string(text)) }

// MarshalJSON returns [Set.MarshalText] as a JSON string. sigs.k8s.io/yaml makes
// its YAML from this, and drops the quotes.
func (s Set) MarshalJSON() ([]byte, error) {
	text, err := s.AppendText([]byte(`"`))
	return append(text, '"'), err
}

// UnmarshalJSON reads a string as [Parse] does, and a bare number as that one
// CPU. Null leaves s alone. sigs.k8s.io/yaml calls it only after making a number of
// what looks like one, so there a bare 010 is CPU 8.
func (s *Set) UnmarshalJSON(data []byte) error {
	text := string(bytes.TrimSpace(data))
	if text == "null" {
		return nil
	}
	if json.Unmarshal(data, &text) != nil && json.Unmarshal(data, new(json.Number)) != nil {
		return notText()
	}
	return s.Set(text)
}

func notText() error {
	return invalid("the CPU list is not a string", `write it as one, such as "0-3,8"`)
}

// Set replaces s with what [Parse] reads in list, which makes a *Set a flag.Value
// and a pflag.Value. It leaves s alone if it fails.
func (s *Set) Set(list string) error {
	set, err := Parse(list)
	if err == nil {
		*s = set
	}
	return err
}

// Type names the kind of value in pflag's help.
func (Set) Type() string { return "cpuList" }
