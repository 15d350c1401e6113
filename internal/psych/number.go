package psych

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/scalar"
)

// MaxDigits is the length of the longest integer that is converted. The time that
// takes grows with the square of the length.
const MaxDigits = 4096

var (
	date      = lazy.Regexp(`^\d{4}-(0?\d|1[0-2])-([0-2]?\d|3[01])$`)
	timestamp = lazy.Regexp(`^-?\d{4}(-\d\d?){2}([Tt]|\s+)\d\d?(:\d\d){2}(\.\d*)?(\s*(Z|[-+]\d\d?:?(\d\d)?))?$`)
	base60    = lazy.Regexp(`^[-+]?\d[\d_]*(:[0-5]?\d){1,2}(\.[\d_]*)?$`)
	fraction  = lazy.Regexp(`^[-+]?(\d[\d_,]*)?\.\d*([eE][-+]\d+)?$`)
	integer   = lazy.Regexp(`^[-+]?(0[0-7_,]*|0b[01_,]+|0x[[:xdigit:]_,]+|[1-9]([_,]?\d)*)$`)

	// What Ruby's to_i and to_f read of a text before they stop.
	leadingNumber = lazy.Regexp(`^[-+]?\d(_?\d)*(\.\d(_?\d)*)?`)
	// What Ruby's Float() accepts.
	rubyFloat = lazy.Regexp(`^[-+]?(\d*\.)?\d+([eE][-+]?\d+)?$`)

	separators = strings.NewReplacer(",", "", "_", "")
)

// scanNumber types text that begins with a digit, a sign or a dot.
func scanNumber(text string) (scalar.Value, Quirk) {
	quirk := None
	if strings.Contains(text, ",") {
		quirk = Commas
	}
	switch dots := strings.Count(text, "."); {
	case dots > 1: // an address or a version
	case text[0] != '0' && len(text) <= MaxDigits && strings.Trim(text, "0123456789") == "":
		return scalar.Value{Type: scalar.Int, Text: text}, None
	case strings.Contains(text, ":"):
		if timestamp().MatchString(text) {
			return other(text, Date)
		} else if base60().MatchString(text) {
			return scanBase60(text)
		}
	case dots == 1:
		return scanFraction(text, quirk)
	case date().MatchString(text):
		return other(text, Date)
	case integer().MatchString(text):
		return scanInteger(text, quirk)
	}
	return str(text)
}

func scanInteger(text string, quirk Quirk) (scalar.Value, Quirk) {
	if len(text) > MaxDigits {
		return other(text, Huge)
	}
	i, ok := new(big.Int).SetString(separators.Replace(text), 0)
	if !ok {
		return other(text, Malformed)
	}
	return scalar.Value{Type: scalar.Int, Text: i.String()}, quirk
}

func scanFraction(text string, quirk Quirk) (scalar.Value, Quirk) {
	switch strings.ToLower(text) {
	case ".inf", "+.inf":
		return float(math.Inf(1)), None
	case "-.inf":
		return float(math.Inf(-1)), None
	case ".nan":
		return float(math.NaN()), None
	case ".", "+.", "-.":
		return str(text)
	}
	if !fraction().MatchString(text) {
		return str(text)
	}
	if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.Trim(mantissa, "+-.") == "" {
		return other(text, Malformed)
	}
	return float(parseFloat(separators.Replace(text))), quirk
}

// scanBase60 counts seconds. The first part is hours even if there are only two,
// and a sign belongs to that part alone.
func scanBase60(text string) (scalar.Value, Quirk) {
	if len(text) > MaxDigits {
		return other(text, Huge)
	}
	whole, fractional := new(big.Int), 0.0
	for i, part := range strings.Split(text, ":") {
		seconds := [...]int64{3600, 60, 1}[i]
		part = separators.Replace(leadingNumber().FindString(part))
		fractional += float64(parseFloat(part) * float64(seconds)) // the conversion forbids a fused multiply-add
		if n, ok := new(big.Int).SetString(part, 10); ok {
			whole.Add(whole, n.Mul(n, big.NewInt(seconds)))
		}
	}
	if strings.Contains(text, ".") {
		return float(fractional), Base60
	}
	return scalar.Value{Type: scalar.Int, Text: whole.String()}, Base60
}

// scanFloat types text that is tagged as a float.
func scanFloat(text string) (scalar.Value, Quirk) {
	v, quirk := scanPlain(text)
	switch {
	case v.Type == scalar.Float:
		return v, quirk
	case v.Type == scalar.Int, v.Type == scalar.String && rubyFloat().MatchString(v.Text):
		return float(parseFloat(v.Text)), quirk
	}
	return other(text, Malformed)
}

// parseFloat converts well-formed text. What is out of range becomes infinite, as
// in Ruby.
func parseFloat(text string) float64 {
	f, _ := strconv.ParseFloat(text, 64)
	return f
}

func float(f float64) scalar.Value {
	return scalar.Value{Type: scalar.Float, Text: scalar.FormatFloat(f)}
}

// ReadJSON is the [scalar.Reader] of Puppet's JSON backend, to which 1e3 is a float.
func ReadJSON(text string, plain bool, _ string) scalar.Value {
	if plain && strings.ContainsAny(text, ".eE") && text != "true" && text != "false" {
		return float(parseFloat(text))
	}
	return Read(text, plain, "")
}
