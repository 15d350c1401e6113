package safecfg_test

import (
	"errors"
	"fmt"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera"
)

func ExampleProblem() {
	_, err := hiera.Parse([]byte("ntp::servers:\n\t- a.example\n"))

	var p safecfg.Problem
	if errors.As(err, &p) {
		fmt.Println("line", p.Line, "-", p.Remedy)
	}
	fmt.Println(errors.Is(err, safecfg.ErrSyntax))
	// Output:
	// line 2 - indent with spaces, not tabs
	// true
}

func ExampleChange() {
	f := hiera.New()
	if err := errors.Join(f.Set("db::tls", true), f.Set("db::password", "hunter2")); err != nil {
		fmt.Println(err)
	}
	for _, change := range f.Changes() {
		fmt.Println(change)
	}
	// Output:
	// + db::tls: true
	// + db::password: <redacted>
}
