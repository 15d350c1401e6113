package hiera

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// everythingShown returns all that a caller might log about emptying a file.
func everythingShown(t *testing.T, text string, reveal bool) string {
	t.Helper()
	f := parse(t, "context: neighbour\n"+text+"\n")
	if reveal {
		f.Reveal()
	}
	_, err := f.Get("a")
	shown := fmt.Sprint(f.Check(), err)
	if err := f.Replace(parse(t, "context: neighbour\n")); err != nil {
		t.Fatal(err)
	}
	return shown + fmt.Sprint(f.Changes()) + f.Diff()
}

func TestSecretsAreHiddenUntilRevealed(t *testing.T) {
	for text, secret := range map[string]string{
		"a: hunter2":                     "hunter2",
		"a: [{b: 'hunter2'}]":            "hunter2",
		"a: |\n  x\n  hunter2":           "hunter2",
		"a: 1 # was hunter2":             "hunter2",
		"a: :hunter2":                    "hunter2",
		`a: '"hunter2"'`:                 "hunter2",
		`a: "%{hunter2('x')}"`:           "hunter2",
		"a: {password:hunter2}":          "hunter2",
		"a: !hunter2":                    "hunter2",
		"a: &hunter2":                    "hunter2",
		"password: {hunter2}":            "hunter2",
		"mysql::rootpw: 4821":            "4821",
		"x::apikey: '12,34'":             "12,34",
		"api::tokens: {hunter2: admin}":  "hunter2",
		"admin_pw: 4821":                 "4821",
		"a: '4821'":                      "4821",
		"a: 4821-7733":                   "4821",
		"a: 4821,7733":                   "4821",
		"a: 48:21:33":                    "48:21",
		"db::password: 4821":             "4821",
		"a: &a 4821\ndb: {api_key: *a}":  "4821",
		"a: &a [4821]\ndb: {tokens: *a}": "4821",
	} {
		if shown := everythingShown(t, text, false); strings.Contains(shown, secret) || strings.Contains(shown, "neighbour") {
			t.Errorf("%q leaks: %s", text, shown)
		}
		if shown := everythingShown(t, text, true); !strings.Contains(shown, secret) {
			t.Errorf("%q stays hidden: %s", text, shown)
		}
	}
}

func TestCPUListsAndBooleansAreShown(t *testing.T) {
	for _, value := range []string{`"0,20"`, "0,4,40,44", `"3"`, "2-19,22-39", "0-4095", "true"} {
		if shown := everythingShown(t, "cpus: "+value, false); !strings.Contains(shown, "-cpus: "+value) {
			t.Errorf("%s is hidden: %s", value, shown)
		}
	}
}

func TestANumberDoesNotGiveAwayTheStringThatItBecomes(t *testing.T) {
	for text, value := range map[string]any{"a: 987654\n": "987654", "a: ['987654']\n": []int{987654}} {
		f := parse(t, text)
		if err := f.Set("a", value); err != nil {
			t.Fatal(err)
		}
		if shown := fmt.Sprint(f.Changes()) + f.Diff(); strings.Contains(shown, "987654") || len(f.Changes()) != 1 {
			t.Errorf("%q is shown as %s", text, shown)
		}
	}
}

func TestOnlyTheKeysThatTheCallerNamedAreShown(t *testing.T) {
	f := New()
	err := errors.Join(f.Set("api.tokens", map[string]bool{"hunter2": true}), f.SetLookupOptions("api", LookupOptions{Merge: MergeDeep}))
	if got := fmt.Sprint(f.Changes()); err != nil || got != "[+ api.tokens.<redacted>: true + lookup_options.api.merge: deep]" {
		t.Error(got, err)
	}
}
