package hiera

import (
	"errors"
	"strings"
	"testing"

	"github.com/safecfg/safecfg"
)

func TestBytesRefusesWhatPuppetWouldMissUnlessItIsAllowed(t *testing.T) {
	const secret = "ENC[PKCS7,abc]"
	set := func(key string, value any) func(*File) error { return func(f *File) error { return f.Set(key, value) } }
	replace := func(text string) func(*File) error { return func(f *File) error { return f.Replace(parse(t, text)) } }
	for name, tt := range map[string]struct {
		text string
		edit func(*File) error
		code safecfg.Code
	}{
		"plain over a secret":     {"a: " + secret, set("a", "plain"), ErrPlainSecret},
		"a number over a block":   {"a: >\n  ENC[PKCS7,a\n  bc]\n", set("a", 4821), ErrPlainSecret},
		"in a whole hash":         {"a: {b: '" + secret + "'}", set("a", map[string]string{"b": "plain", "c": secret}), ErrPlainSecret},
		"in a list":               {"a: [x, '" + secret + "']", set("a", []string{"plain", "x"}), ErrPlainSecret},
		"a list over a secret":    {"a: " + secret, set("a", []string{"plain"}), ErrPlainSecret},
		"over an alias":           {"b: &b " + secret + "\na: *b", set("a", "plain"), ErrPlainSecret},
		"by Replace":              {"a: " + secret, replace("a: DEC::PKCS7[plain]!"), ErrPlainSecret},
		"deleted first":           {"a: " + secret, func(f *File) error { return errors.Join(f.Delete("a"), f.Set("a", "plain")) }, ErrPlainSecret},
		"another secret":          {"a: " + secret, set("a", "ENC[PKCS7,def]"), ""},
		"a reference":             {"a: " + secret, set("a", Interpolated("%{lookup('b')}")), ""},
		"beside a secret":         {"a: " + secret, set("b", "plain"), ""},
		"a secret item removed":   {"a: ['" + secret + "', x]", func(f *File) error { return f.Delete("a.0") }, ""},
		"a legacy fact":           {"", set("a", Interpolated("%{::fqdn}")), ErrLegacyFact},
		"a header for a variable": {"", set("a", Interpolated("%{Referer}")), ErrBadVariable},
		"quotes before a tab":     {"a: 1\t# c\n", set("a", "0,20"), ErrJRuby},
		"a file too long":         {"", set("a", strings.Repeat("x", 3<<20)), ErrJRuby},
		"an ignored option":       {"", set("lookup_options.a.merg", "deep"), ErrLookupOptions},
		"misspelt options":        {"", set("lookup_option.a.merge", "deep"), ErrLookupOptions},
		"a value lost to a tag":   {"", replace("a: !abc"), ErrRubyTag},
		"a duplicate key":         {"", replace("a: 1\na: 2"), safecfg.ErrDuplicateKey},
		"a second document":       {"", replace("a: 1\n---\nb: 2"), safecfg.ErrExtraDocument},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, tt.text)
			if err := tt.edit(f); err != nil {
				t.Fatal(err)
			}
			if _, err := f.Bytes(); (err == nil) != (tt.code == "") || err != nil && !errors.Is(err, tt.code) {
				t.Fatalf("error %v, want %q", err, tt.code)
			}
			f.Allow(tt.code)
			if _, err := f.Bytes(); err != nil || tt.code != "" && (len(f.Warnings()) != 1 || f.Warnings()[0].Code != tt.code) {
				t.Errorf("allowed: error %v, warnings %v", err, f.Warnings())
			}
		})
	}
}

func TestMarshalRefusesMisspeltOptionsAsSetDoes(t *testing.T) {
	_, err := Marshal(map[string]any{"lookup_option": map[string]LookupOptions{"a": {Merge: MergeDeep}}})
	wantProblem(t, err, ErrLookupOptions, "lookup_option")
}

func TestMarshalWritesNothingThatPuppet8Refuses(t *testing.T) {
	for value, code := range map[any]safecfg.Code{Interpolated("%{osfamily}"): ErrLegacyFact, strings.Repeat("x", 3<<20): ErrJRuby} {
		if _, err := Marshal(map[string]any{"a": value}); !errors.Is(err, code) {
			t.Errorf("error %v, want %s", err, code)
		}
	}
}
