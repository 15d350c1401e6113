package ruby

import (
	"strconv"
	"strings"
)

// Convert applies a convert_to: a type, or a list of one and the arguments of its new.
// It reports false for all but Sensitive and the plain cases.
func Convert(conversion, v any) (any, bool) {
	parts := Flatten(nil, conversion)
	to, arguments := strings.ToLower(String(parts[0])), parts[1:]
	if _, isString := v.(string); to == "sensitive" || to == "sensitive[string]" && isString {
		if _, already := v.(Sensitive); already {
			return v, true
		}
		return Sensitive{v}, true
	}
	wrap := to == "array" && len(arguments) == 1 && arguments[0] == true
	if len(arguments) > 0 && !wrap {
		return nil, false
	}
	switch v := v.(type) {
	case []any:
		return v, to == "array"
	case *Hash:
		if to == "array" && !wrap {
			return v.Pairs(), true
		} else if to == "hash" {
			return v, true
		}
	case string, int, bool:
		switch text := String(v); to {
		case "string":
			return text, true
		case "integer":
			i, err := strconv.Atoi(text)
			return i, err == nil && strconv.Itoa(i) == text
		case "boolean":
			yes := strings.EqualFold(text, "true")
			return yes, yes || strings.EqualFold(text, "false")
		}
	}
	return []any{v}, wrap
}
