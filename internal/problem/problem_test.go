package problem_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

func TestOnlyErrorsThatAreNotAllowedFail(t *testing.T) {
	var list problem.List
	list.Warn(problem.New("a", "", "", ""))
	list.Add(problem.New("b", "", "", ""), problem.New("c", "", "", ""))
	allowed := list.Allow([]safecfg.Code{"b"})
	for code, want := range map[safecfg.Code]bool{"a": false, "b": false, "c": true} {
		if got := errors.Is(allowed.Err(), code); got != want {
			t.Errorf("%s fails: %v, want %v", code, got, want)
		}
	}
	if !errors.Is(list.Err(), safecfg.Code("b")) {
		t.Error("Allow changed its receiver")
	}
	if got := allowed.Only(safecfg.Warning); len(got) != 2 || got.Err() != nil {
		t.Errorf("warnings: %v", got)
	}
}

func TestSince(t *testing.T) {
	at := func(line int, path, message string) safecfg.Problem {
		p := problem.New("code", path, message, "")
		p.Line = line
		return p
	}
	old := problem.List{at(3, "a", "as on line 2"), at(0, "z", "bad")}
	for _, tt := range []struct {
		name      string
		now, want problem.List
	}{
		{"the same", old, nil},
		{"moved down", problem.List{at(4, "a", "as on line 3")}, nil},
		{"renamed", problem.List{at(3, "b", "as on line 2")}, nil},
		{"another cause in the same place", problem.List{at(3, "a", "worse")}, problem.List{at(3, "a", "worse")}},
		{"a second of its kind", problem.List{at(3, "b", "as on line 2"), old[0]}, problem.List{at(3, "b", "as on line 2")}},
		{"elsewhere, with no line", problem.List{at(0, "y", "bad")}, problem.List{at(0, "y", "bad")}},
	} {
		if got := tt.now.Since(old); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"paths", "path", "name", "event-ttl", "reservedSystemCPUs"}
	for name, want := range map[string]string{
		"pth": "path", "naem": "name", "event-tll": "event-ttl", "evnt_ttl": "event-ttl", "pathz": "path",
		"reservedsystemcpus": "reservedSystemCPUs", "glob": "", "": "", "event": "",
	} {
		if got := problem.Nearest(name, names); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
