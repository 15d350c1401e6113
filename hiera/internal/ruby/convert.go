package ruby

import (
	"strconv"
	"strings"
)

// Convert is Puppet's new for a type, given in lower case, and its arguments. It
// reports false for all but the plain cases.
func Convert(to string, arguments []any, v any) (any, bool) {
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
