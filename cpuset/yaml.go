package cpuset

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"unicode/utf8"

	yamlin "go.yaml.in/yaml/v3"
	gopkgin "gopkg.in/yaml.v3"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/scalar"
)

// MarshalYAML makes s come out as [Set.String] in double quotes from
// gopkg.in/yaml.v3, go.yaml.in/yaml/v3 and github.com/goccy/go-yaml. Encoders that
// choose the quoting themselves get [Set.MarshalText], which is safe without.
func (s Set) MarshalYAML() (any, error) {
	text, err := s.MarshalText()
	return quotedOr(s.String(), string(text)), err
}

// MarshalYAML makes l come out in double quotes wherever a [Set] does.
func (l List) MarshalYAML() (any, error) { return quotedOr(string(l), string(l)), nil }

// quotedOr returns what makes the calling encoder write list in quotes or, if it
// cannot be made to, bare.
func quotedOr(list, bare string) any {
	// A node is the only way to ask yaml.v3 for quotes, and any library but the
	// node's own would write out the node's fields.
	switch caller := encoderName(); {
	case strings.HasPrefix(caller, "go.yaml.in/yaml/v3."):
		return &yamlin.Node{Kind: yamlin.ScalarNode, Style: yamlin.DoubleQuotedStyle, Tag: "!!str", Value: list}
	case strings.HasPrefix(caller, "gopkg.in/yaml%2ev3."):
		return &gopkgin.Node{Kind: gopkgin.ScalarNode, Style: gopkgin.DoubleQuotedStyle, Tag: "!!str", Value: list}
	case strings.HasPrefix(caller, "github.com/goccy/go-yaml."):
		return verbatim(scalar.Quote(list))
	}
	return bare
}

// encoderName returns the function that called MarshalYAML. It looks past other
// methods of that name, which pass the result on for a type that embeds or wraps
// a Set.
func encoderName() string {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasSuffix(frame.Function, ".MarshalYAML") {
			return frame.Function
		}
	}
}

// verbatim is YAML text as goccy/go-yaml takes and gives it. To other libraries it
// is a string.
type verbatim string

func (v verbatim) MarshalYAML() ([]byte, error) { return []byte(v), nil }

func (v *verbatim) UnmarshalYAML(text []byte) error {
	*v = verbatim(text)
	return nil
}

// UnmarshalYAML reads a scalar as [Parse] does, and refuses a mapping or a
// sequence. Every YAML library knows this form of the method.
func (s *Set) UnmarshalYAML(decode func(any) error) error {
	var text string
	if err := decode(&text); err != nil {
		return notText()
	}
	// goccy/go-yaml has by now made 8 of a bare 010, so a number is read as written.
	var written verbatim
	if strings.Trim(text, "0123456789") == "" && decode(&written) == nil && written != "" && isDigit(written[0]) {
		text = strings.Fields(string(written))[0]
	}
	return s.Set(text)
}

// Quote writes a string or a [Set] as a YAML scalar that every reader takes for
// that same text. It is for the templates that still generate YAML:
//
//	template.New("").Funcs(template.FuncMap{"quote": cpuset.Quote}).
//		Parse("reservedSystemCPUs: {{ quote .Reserved }}")
//
// It fails on any other type, on nil, and on text that is not UTF-8. Hiera also
// interpolates inside quotes, so for its data files use hiera.Quote.
func Quote(value any) (string, error) {
	v := reflect.Indirect(reflect.ValueOf(value))
	switch {
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		return scalar.Quote(v.String()), nil
	case v.Kind() == reflect.String:
		return "", invalid("the text to quote is not valid UTF-8", "encode binary data, as base64 for one")
	case v.IsValid() && v.Type() == reflect.TypeFor[Set]():
		return scalar.Quote(v.Interface().(Set).String()), nil
	}
	return "", problem.New(safecfg.ErrWrongType, "", fmt.Sprintf("cannot quote a value of type %T", value),
		"give a string or a cpuset.Set that is not nil")
}
