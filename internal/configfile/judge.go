package configfile

import (
	"cmp"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// Allow makes errors with these codes warnings, for the edits made to f.
func (f *File) Allow(codes ...safecfg.Code) {
	if f != nil {
		f.allowed = append(slices.Clip(f.allowed), codes...)
	}
}

// Allows reports whether the caller has allowed code.
func (f *File) Allows(code safecfg.Code) bool { return slices.Contains(f.Allowed(), code) }

// Allowed returns the codes that the caller has allowed.
func (f *File) Allowed() []safecfg.Code {
	if f == nil {
		return nil
	}
	return f.allowed
}

// Bytes returns the verified result. It refuses one with an error that the edits
// brought in, unless its code is allowed.
func (f *File) Bytes() ([]byte, error) {
	if f == nil {
		return nil, notRead()
	}
	data, err := f.Doc.Bytes()
	if err == nil && f.IsEmbedded() {
		data, err = f.embed(data)
	}
	if err != nil || !f.touched() {
		return data, err
	}
	if err := f.format.checkSize(f.Path, data); err != nil {
		return nil, err
	}
	verify := f.format.Verify
	if verify == nil {
		verify = f.format.Check
	}
	if err := f.broughtIn(verify, safecfg.Error).Err(); err != nil {
		return nil, err
	}
	return data, nil
}

// Warnings returns the warnings that the edits brought in, and as warnings the
// errors that were allowed. Their lines are those of the file as it was read.
func (f *File) Warnings() []safecfg.Problem {
	if !f.touched() {
		return nil
	}
	return f.broughtIn(f.format.Check, safecfg.Warning)
}

// broughtIn returns the problems of one severity that are due to the edits: those
// that check finds now and did not before, and the guard's.
func (f *File) broughtIn(check func(*File) []safecfg.Problem, severity safecfg.Severity) problem.List {
	edit := problem.Edit{After: check(f), Before: func() problem.List { return check(f.Original()) }, Allowed: f.allowed}
	if f.format.Guard != nil {
		edit.Guard = f.format.Guard(f)
	}
	return edit.BroughtIn(severity)
}

// Check returns the faults of the file as it now is, in the order of their lines.
func (f *File) Check() []safecfg.Problem {
	if f == nil {
		return []safecfg.Problem{notRead()}
	}
	var problems []safecfg.Problem
	now := f
	if doc, err := f.Doc.Settled(); err != nil {
		problems = problem.Of(err)
	} else if doc != f.Doc {
		now = f.with(doc)
	}
	problems = append(problems, f.format.Check(now)...)
	slices.SortStableFunc(problems, func(a, b safecfg.Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return problems
}
