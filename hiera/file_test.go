package hiera

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cpuset"
)

func parse(t testing.TB, text string) *File {
	t.Helper()
	f, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func wantText(t *testing.T, f *File, want string) {
	t.Helper()
	if got, err := f.Bytes(); err != nil || string(got) != want {
		t.Errorf("the file is %q (error %v), want %q", got, err, want)
	}
}

// wantProblem fails unless err is a complete problem of that code and path.
func wantProblem(t *testing.T, err error, code safecfg.Code, path string) {
	t.Helper()
	var p safecfg.Problem
	if !errors.As(err, &p) || p.Code != code || p.Path != path || p.Message == "" || p.Remedy == "" {
		t.Errorf("error %v, want %s at %q", err, code, path)
	}
}

func TestParseRefusesWhatIsNoMapping(t *testing.T) {
	for text, code := range map[string]safecfg.Code{"- a\n": safecfg.ErrWrongType, "text": safecfg.ErrWrongType, "a: [": safecfg.ErrSyntax} {
		if _, err := Parse([]byte(text)); !errors.Is(err, code) {
			t.Errorf("%q: error %v, want %s", text, err, code)
		}
	}
}

func TestEditWritesOnlyAChangeThatSucceeded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "common.yaml")
	added := []safecfg.Change{{Path: "cpus", Op: safecfg.Added, New: "0,20"}}
	for _, want := range [][]safecfg.Change{added, nil} {
		got, err := Edit(t.Context(), path, func(f *File) error { return f.Set("cpus", cpuset.MustParse("0,20")) })
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("error %v, diff %s", err, diff)
		}
	}
	_, err := Edit(t.Context(), path, func(f *File) error { return errors.Join(f.Set("a", 1), f.Set("b", func() {})) })
	if !errors.Is(err, safecfg.ErrWrongType) || !strings.HasPrefix(err.Error(), path) {
		t.Errorf("error %v", err)
	}
	f, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, f, "cpus: \"0,20\"\n")
	if _, err := Load(path + ".absent"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("error %v", err)
	}
}

func TestAFileNamedAsJSONIsWrittenAndReadAsJSON(t *testing.T) {
	inTree(t, files{"yaml.json": "a: 1\n", "marked.json": "\ufeff{\"a\": 1e3}"})
	for path, want := range map[string]string{"new.json": "{\n  \"a\": 1000.0\n}\n", "marked.json": `{"a": 1e3}`} {
		_, err := Edit(t.Context(), path, func(f *File) error { return f.Set("a", 1000.0) })
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is %q, %v", path, got, err)
		}
	}
	_, err := Load("yaml.json")
	wantProblem(t, err, safecfg.ErrSyntax, "")
	_, err = Edit(t.Context(), "other.json", func(f *File) error { return f.Replace(parse(t, "a: 1\n")) })
	wantProblem(t, err, safecfg.ErrSyntax, "")
}

func TestANilFileGivesAnError(t *testing.T) {
	var f *File
	f.Reveal()
	f.Allow(ErrBadKey)
	_, get := f.Get("a")
	_, bytes := f.Bytes()
	for _, err := range []error{
		get, bytes, f.Set("a", 1), f.SetClass("a", nil), f.SetLookupOptions("a", LookupOptions{}), f.Delete("a"), f.Repair(), f.Replace(New()), f.Check()[0],
	} {
		wantProblem(t, err, safecfg.ErrInvalidValue, "")
	}
	if len(f.Keys())+len(f.Changes())+len(f.Warnings())+len(f.Diff()) > 0 {
		t.Error("a nil File holds something")
	}
}

func TestReplace(t *testing.T) {
	f := parse(t, "a: 2021-01-01\n")
	if _, err := f.Get("a"); err == nil {
		t.Error("a date is read")
	}
	if err := f.Replace(parse(t, "\ufeffa: 1\nb: 2\n")); err != nil {
		t.Fatal(err)
	}
	if got, err := f.Get("a"); got != 1 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	wantText(t, f, "a: 1\nb: 2\n")

	if err := f.Replace(parse(t, "cpus: 0,20\n")); err != nil {
		t.Fatal(err)
	}
	_, err := f.Bytes()
	wantProblem(t, err, safecfg.ErrRetyped, "cpus")
}

// FuzzEdit checks that, in any file, Get returns what Set accepted, before and after
// the file is written, and that a second Set or Repair changes nothing.
func FuzzEdit(f *testing.F) {
	f.Add("a: 0,20\n# c\nb: [1, ::1x]\n", "b.0", "%{x}")
	f.Add("a:\t'%%{}{x}' # c\nc::d: {1: 'ENC[x]'}\n", "c::e", "")
	f.Add("x: &x {b: 1}\na: {<<: *x}\n", "a.b", "yes")
	f.Add("\ufeff:a:\r\n  on: 2021-01-01\r\n", `a."c.d"`, "<<")
	f.Add(`{"lookup_options": {"^a": {"merge": "deep"}}}`, "a", "\n")
	f.Fuzz(func(t *testing.T, text, key, s string) {
		reader := Reader{Backend: []Backend{YAML, JSON}[len(s)%2]}
		file, err := reader.Parse([]byte(text))
		if err != nil {
			return
		}
		file.Check()
		if file.Repair() != nil {
			return
		}
		value := map[string]any{s: []any{s, 1}}
		if file.Set(key, value) != nil {
			return
		}
		file.Diff()
		file.Changes()
		data, err := file.Bytes()
		if err != nil {
			return
		}
		again, err := reader.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range []*File{file, again} {
			got, err := file.Get(key)
			if errors.Is(err, ErrNotFound) || err != nil && len(file.Check()) == 0 || err == nil && !cmp.Equal(got, value) {
				t.Fatalf("Get(%q) = %#v, %v in %q", key, got, err, data)
			}
		}
		if err := errors.Join(again.Set(key, value), again.Repair()); err != nil {
			t.Fatal(err)
		}
		wantText(t, again, string(data))
	})
}

func TestTheZeroFileIsEmptyAndNilIsRefused(t *testing.T) {
	if _, err := new(File).Get("a"); !errors.Is(err, ErrNotFound) {
		t.Errorf("Get gives %v", err)
	}
	var f File
	if err := f.SetLookupOptions("a", LookupOptions{Merge: MergeDeep}); err != nil {
		t.Fatal(err)
	}
	wantProblem(t, f.Replace(nil), safecfg.ErrInvalidValue, "")
	wantText(t, &f, "lookup_options:\n  a:\n    merge: deep\n")
	_, err := Edit(t.Context(), filepath.Join(t.TempDir(), "a.yaml"), nil)
	wantProblem(t, err, safecfg.ErrInvalidValue, "")
}
