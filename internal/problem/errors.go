package problem

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/safecfg/safecfg"
)

// ErrSystem is the code that [Of] gives an error from the operating system.
const ErrSystem safecfg.Code = "system"

// Of takes an error apart into its problems.
func Of(err error) List {
	var problems List
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, err := range joined.Unwrap() {
			problems.Add(Of(err)...)
		}
	} else if err != nil {
		p := New(ErrSystem, "", err.Error(), "")
		if pathErr := new(fs.PathError); !errors.As(err, &p) && errors.As(err, &pathErr) && pathErr.Error() == p.Message {
			p.File, p.Message = pathErr.Path, pathErr.Err.Error()
		}
		problems.Add(p)
	}
	return problems
}
