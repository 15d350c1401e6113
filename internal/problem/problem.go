// Package problem makes and collects the problems that every package reports.
package problem

import (
	"errors"
	"slices"

	"github.com/safecfg/safecfg"
)

// New returns a problem of severity Error. The path may be empty.
func New(code safecfg.Code, path, message, remedy string) safecfg.Problem {
	return safecfg.Problem{Path: path, Code: code, Severity: safecfg.Error, Message: message, Remedy: remedy}
}

// InFile is [New] for a problem with a file as a whole.
func InFile(file string, code safecfg.Code, message, remedy string) safecfg.Problem {
	p := New(code, "", message, remedy)
	p.File = file
	return p
}

// A List collects problems. It can be assigned to and from a []safecfg.Problem.
type List []safecfg.Problem

// Add adds the problems as they are.
func (l *List) Add(problems ...safecfg.Problem) { *l = append(*l, problems...) }

// Warn adds the problems as warnings.
func (l *List) Warn(problems ...safecfg.Problem) {
	for _, p := range problems {
		p.Severity = safecfg.Warning
		l.Add(p)
	}
}

// Allow returns the list with each error of one of the codes made a warning.
func (l List) Allow(codes []safecfg.Code) List {
	allowed := slices.Clone(l)
	for i, p := range allowed {
		if slices.Contains(codes, p.Code) {
			allowed[i].Severity = safecfg.Warning
		}
	}
	return allowed
}

// with returns l and then others. A warning of l's is left out if one of the others
// has its code and path, as it would say the same twice.
func (l List) with(others List) List {
	type fault struct {
		code safecfg.Code
		path string
	}
	said := map[fault]bool{}
	for _, p := range others {
		said[fault{p.Code, p.Path}] = true
	}
	repeats := func(p safecfg.Problem) bool { return p.Severity == safecfg.Warning && said[fault{p.Code, p.Path}] }
	return append(slices.DeleteFunc(slices.Clone(l), repeats), others...)
}

// Only returns the problems of one severity.
func (l List) Only(severity safecfg.Severity) List {
	var only List
	for _, p := range l {
		if p.Severity == severity {
			only.Add(p)
		}
	}
	return only
}

// Err joins the errors in the list. It is nil if there are only warnings.
func (l List) Err() error {
	var errs []error
	for _, p := range l.Only(safecfg.Error) {
		errs = append(errs, p)
	}
	return errors.Join(errs...)
}
