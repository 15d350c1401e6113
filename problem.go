package safecfg

import (
	"strconv"
	"strings"
)

// A Code names a kind of [Problem]. Codes are stable across releases; messages
// are not.
//
// A Code is an error, and every Problem wraps its own, so
//
//	errors.Is(err, safecfg.ErrSyntax)
//
// asks whether err is a problem of that kind.
type Code string

// Error returns the code itself.
func (c Code) Error() string { return string(c) }

// The codes that any file can give. Each package adds its own.
const (
	ErrSyntax        Code = "syntax"         // the file is not YAML or JSON
	ErrLimit         Code = "limit"          // the input is past a documented limit
	ErrWrongType     Code = "wrong-type"     // the file or a field is not of the kind its reader needs
	ErrInvalidValue  Code = "invalid-value"  // an argument that the file's reader would refuse
	ErrNotFound      Code = "not-found"      // no such key or entry
	ErrDuplicateKey  Code = "duplicate-key"  // a mapping has one key twice
	ErrRetyped       Code = "retyped-scalar" // the reader takes unquoted text for something else
	ErrUnknownField  Code = "unknown-field"  // the reader has no such field
	ErrExtraDocument Code = "extra-document" // the reader ignores all but the first document
	ErrSharedValue   Code = "shared-value"   // the edit would reach other values through an anchor
	ErrLayout        Code = "layout"         // the edit cannot be written without disturbing its neighbours
	ErrLocked        Code = "locked"         // another writer held the lock for too long, or ignored it
	ErrNotRegular    Code = "not-regular"    // the path is not a regular file that a rename can replace
)

// Severity says whether a [Problem] breaks the file.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the reader refuses or misreads the file, or the edit opens a door
	Warning Severity = "warning" // the file works, though likely not as meant
)

// A Problem is one fault in a file or an argument: its place, its cause and the
// way out. Check methods return them as findings, and other calls as errors.
// A Problem never holds a credential.
type Problem struct {
	File     string   `json:"file,omitempty"`   // empty for text that came from no file
	Line     int      `json:"line,omitempty"`   // from 1; 0 if the problem has no line
	Column   int      `json:"column,omitempty"` // in characters, from 1; 0 if unknown
	Path     string   `json:"path,omitempty"`   // the field, such as contexts[prod].context.user
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`          // the cause
	Remedy   string   `json:"remedy,omitempty"` // the way out
}

// Position returns as much of "file:line:column" as is known.
func (p Problem) Position() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	if p.Line > 0 {
		parts = append(parts, strconv.Itoa(p.Line))
		if p.Column > 0 {
			parts = append(parts, strconv.Itoa(p.Column))
		}
	}
	return strings.Join(parts, ":")
}

// Error returns "file:line:column: path: message; remedy [code]", less the parts
// that are empty.
func (p Problem) Error() string {
	s := p.Message
	if p.Path != "" {
		s = p.Path + ": " + s
	}
	if at := p.Position(); at != "" {
		s = at + ": " + s
	}
	if p.Remedy != "" {
		s += "; " + p.Remedy
	}
	if p.Code != "" {
		s += " [" + string(p.Code) + "]"
	}
	return s
}

// Unwrap returns the problem's [Code].
func (p Problem) Unwrap() error { return p.Code }

// As lets [errors.As] fill a *Problem as well as a Problem. Both compile, so
// both work.
func (p Problem) As(target any) bool {
	ptr, ok := target.(**Problem)
	if ok {
		*ptr = &p
	}
	return ok
}
