package hiera

import (
	"fmt"
	"testing"
)

func TestSetLookupOptions(t *testing.T) {
	f := parse(t, "lookup_options:\n  a: {merge: hash} # kept\n")
	for name, options := range map[string]LookupOptions{"a": {Merge: MergeHash}, `^b\..*`: {ConvertTo: "Sensitive"}} {
		if err := f.SetLookupOptions(name, options); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, f, "lookup_options:\n  a: {merge: hash} # kept\n  \"^b\\\\..*\":\n    convert_to: Sensitive\n")
}

func TestOptionsThatPuppetRejectsAreNeverWritten(t *testing.T) {
	for _, tt := range []struct {
		name    string
		options LookupOptions
		path    string
	}{
		{"a", LookupOptions{Merge: "dep"}, "lookup_options.a.merge"},
		{"a", LookupOptions{Merge: MergeHash, KnockoutPrefix: "--"}, "lookup_options.a"},
		{"a", LookupOptions{ConvertTo: "sensitive"}, "lookup_options.a.convert_to"},
		{"^(", LookupOptions{Merge: MergeDeep}, "lookup_options.^("},
	} {
		wantProblem(t, New().SetLookupOptions(tt.name, tt.options), ErrLookupOptions, tt.path)
		_, err := Marshal(map[string]any{"lookup_options": map[string]LookupOptions{tt.name: tt.options}})
		wantProblem(t, err, ErrLookupOptions, tt.path)
	}

	f := parse(t, "a: 1\n")
	if _, err := f.Get("a"); err != nil {
		t.Fatal(err)
	}
	if err := f.Set("lookup_options.a.merge", "dep"); err != nil {
		t.Fatal(err)
	}
	_, err := f.Get("a")
	wantProblem(t, err, ErrLookupOptions, "lookup_options.a.merge")
	_, err = f.Bytes()
	wantProblem(t, err, ErrLookupOptions, "lookup_options.a.merge")
}

func TestGetFollowsEditsOfTheOptions(t *testing.T) {
	f := parse(t, "a: 1\n")
	for i, step := range []struct {
		edit  func() error
		fails bool
	}{
		{func() error { return f.SetLookupOptions("b", LookupOptions{Merge: MergeHash}) }, false},
		{func() error { return f.Set("lookup_options.a.merge", "dep") }, true},
		{func() error { return f.SetLookupOptions("c", LookupOptions{Merge: MergeHash}) }, true},
		{func() error { return f.SetLookupOptions("a", LookupOptions{Merge: MergeFirst}) }, false},
	} {
		if err := step.edit(); err != nil {
			t.Fatal(err)
		}
		if _, err := f.Get("a"); (err != nil) != step.fails {
			t.Errorf("after step %d, Get gives %v", i, err)
		}
	}
}

func TestGetDoesNotReadAllOptionsAgainBesideABadOne(t *testing.T) {
	f := parse(t, "a: 1\nlookup_options:\n  bad: {merge: dep}\n")
	for i := range 1000 {
		if err := f.Set(fmt.Sprint("lookup_options.k", i, ".merge"), "deep"); err != nil {
			t.Fatal(err)
		}
	}
	allocations := testing.AllocsPerRun(10, func() {
		err := f.SetLookupOptions("a", LookupOptions{Merge: MergeHash})
		if got, getErr := f.Get("a"); got != 1 || err != nil || getErr != nil {
			t.Fatal(got, err, getErr)
		}
	})
	if allocations > 1000 {
		t.Errorf("%v allocations", allocations)
	}
}
