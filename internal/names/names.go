// Package names says what may name the things in a pod.
package names

import (
	"slices"
	"strings"
)

// IsFlag reports whether s can be the name of a flag, without its dashes.
func IsFlag(s string) bool {
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

// IsVariable reports whether every kubelet takes s for the name of a variable.
func IsVariable(s string) bool { return IsFlag(s) && (s[0] < '0' || s[0] > '9') }

// IsDNSLabel reports whether s can name a volume or a container.
func IsDNSLabel(s string) bool { return len(s) <= 63 && isLabel(s) }

// IsDNSSubdomain reports whether s can name a pod.
func IsDNSSubdomain(s string) bool {
	return len(s) <= 253 && !slices.ContainsFunc(strings.Split(s, "."), func(part string) bool { return !isLabel(part) })
}

func isLabel(s string) bool {
	return s != "" && s[0] != '-' && s[len(s)-1] != '-' &&
		!strings.ContainsFunc(s, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
}

// IsLabelValue reports whether s can be the value of a label.
func IsLabelValue(s string) bool {
	return s == "" || len(s) <= 63 && IsFlag(s) && strings.Trim(s, "-_.") == s
}

// IsQualified reports whether s can be the key of a label.
func IsQualified(s string) bool {
	prefix, name, hasPrefix := strings.Cut(s, "/")
	if !hasPrefix {
		name = s
	}
	return name != "" && IsLabelValue(name) && (!hasPrefix || IsDNSSubdomain(prefix))
}
