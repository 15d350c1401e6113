package scalar

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

// A Reader types a scalar as one program does. It is given the scalar's text
// with quotes and escapes undone, whether it stood plain, and its explicit tag
// in short form ("!!str"), if it has one.
type Reader func(text string, plain bool, tag string) Value

// ReadKubernetes is the [Reader] of kubectl, kubeadm and the kubelet, which all
// go through sigs.k8s.io/yaml.
func ReadKubernetes(text string, plain bool, tag string) Value {
	var want Type
	switch tag {
	case "":
		if plain {
			return readPlain(text)
		}
		return Value{String, text}
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return Value{Other, text}
		}
		return Value{String, string(data)}
	case "!!null":
		want = Null
	case "!!bool":
		want = Bool
	case "!!int":
		want = Int
	case "!!float":
		want = Float
	default:
		return Value{String, text}
	}
	switch v := readPlain(text); {
	case v.Type == want:
		return v
	case v.Type == Int && want == Float:
		return readPlain(v.Text + ".0")
	}
	return Value{Other, text}
}

func readPlain(text string) Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Value{}
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return Value{Bool, "true"}
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Value{Bool, "false"}
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return Value{Float, strings.ToLower(strings.TrimPrefix(text, "+"))}
	}
	if v, ok := readNumber(text); ok {
		return v
	}
	return Value{String, text}
}

var decimal = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func readNumber(text string) (Value, bool) {
	if c := text[0]; c != '.' {
		if !isDigit(c) && c != '+' && c != '-' || strings.HasPrefix(text, "--") {
			return Value{}, false
		}
		if last := text[len(text)-1] | 0x20; 'f' < last && last <= 'z' || strings.Count(text, ".") > 1 { // a unit, as in 10s, or an address
			return Value{}, false
		}
		text = strings.ReplaceAll(text, "_", "")
		if i, err := strconv.ParseInt(text, 0, 64); err == nil {
			return Value{Int, strconv.FormatInt(i, 10)}, true
		}
		if u, err := strconv.ParseUint(text, 0, 64); err == nil {
			return Value{Int, strconv.FormatUint(u, 10)}, true
		}
		if bits, ok := strings.CutPrefix(text, "0b"); ok { // the sign may follow the prefix
			i, err := strconv.ParseInt(bits, 2, 64)
			return Value{Int, strconv.FormatInt(i, 10)}, err == nil
		}
		if !decimal().MatchString(text) {
			return Value{}, false
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	return Value{Float, FormatFloat(f)}, err == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
