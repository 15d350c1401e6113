package problem

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

var lineNumber = lazy.Regexp(`\blines? \d+`)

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
