package problem

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

var lineNumber = lazy.Regexp(`\blines? \d+`)

// An Edit holds what the checks say of one change of state.
type Edit struct {
	After   List        // the faults of the result
	Before  func() List // those of the original, which are looked for only if they matter
	Guard   List        // what is wrong in neither alone: a door opened, data stranded
	Allowed []safecfg.Code
}

// BroughtIn returns the problems of one severity that are due to the edit. An
// allowed error counts as a warning.
func (e Edit) BroughtIn(severity safecfg.Severity) List {
	only := func(l List) List { return l.Allow(e.Allowed).Only(severity) }
	found := only(e.After)
	if len(found) > 0 && e.Before != nil {
		found = found.Since(only(e.Before()))
	}
	return found.with(only(e.Guard))
}

// Since returns the problems of l that are not among the old ones. A problem that
// has only moved, to another line or to another path, is not new.
func (l List) Since(old List) List {
	if len(old) == 0 {
		return l
	}
	old, l = unmatched(old, l, func(p safecfg.Problem) safecfg.Problem {
		p.Message = lineNumber().ReplaceAllString(p.Message, "")
		p.File, p.Remedy, p.Line, p.Column = "", "", 0, 0
		return p
	})
	_, l = unmatched(old, l, func(p safecfg.Problem) safecfg.Problem {
		if p.File, p.Remedy = "", ""; p.Line > 0 {
			p.Path = ""
		}
		return p
	})
	return l
}

// unmatched pairs off the problems of a and b that have one id, and returns the rest.
func unmatched(a, b List, id func(safecfg.Problem) safecfg.Problem) (restA, restB List) {
	surplus := map[safecfg.Problem]int{}
	for _, p := range a {
		surplus[id(p)]++
	}
	for _, p := range b {
		if surplus[id(p)]--; surplus[id(p)] < 0 {
			restB.Add(p)
		}
	}
	for _, p := range a {
		if surplus[id(p)]--; surplus[id(p)] >= 0 {
			restA.Add(p)
		}
	}
	return restA, restB
}
