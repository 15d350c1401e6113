package problem

import "github.com/safecfg/safecfg"

// Caused returns an error that reads as p, and also matches the error behind it.
func Caused(p safecfg.Problem, cause error) error { return caused{p, cause} }

type caused struct {
	safecfg.Problem
	cause error
}

func (p caused) Unwrap() []error { return []error{p.Problem, p.cause} }
