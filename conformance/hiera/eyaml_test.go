package hiera_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/hiera"
)

// eyamlSite returns an environment whose levels are secrets.eyaml and common.yaml, and a
// function that encrypts text for it, as a "string" or as a "block" of lines.
func eyamlSite(t *testing.T, files map[string]string) (dir string, encrypt func(text, style string) string) {
	keys := t.TempDir()
	eyaml := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), rig.Program(t, "ruby", ""), append([]string{"/usr/bin/eyaml"}, args...)...)
		cmd.Dir = keys
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	eyaml("createkeys")
	files["facts.json"] = `{"x": "VAR"}`
	files["hiera.yaml"] = fmt.Sprintf(`version: 5
hierarchy:
  - name: secrets
    path: secrets.eyaml
    lookup_key: eyaml_lookup_key
    options: {pkcs7_private_key: %[1]s/keys/private_key.pkcs7.pem, pkcs7_public_key: %[1]s/keys/public_key.pkcs7.pem}
  - {name: common, path: common.yaml}
`, keys)
	return environment(t, files), func(text, style string) string { return eyaml("encrypt", "--string", text, "--output", style) }
}

func TestEyamlDecryptsWhatIsWrittenAndWhatIsLeft(t *testing.T) {
	dir, encrypt := eyamlSite(t, map[string]string{"data/common.yaml": "{users: {ops: x}, lookup_options: {users: {merge: deep}}}"})
	inline, block := strings.TrimSpace(encrypt("0,20", "string")), encrypt("two words", "block")
	h, err := hiera.LoadHierarchy(filepath.Join(dir, "hiera.yaml"), hiera.Options{})
	must(t, err)
	edit := func(level string, edit func(*hiera.File) error) error {
		_, err := h.Edit(t.Context(), level, edit)
		return err
	}
	must(t, edit("secrets", func(f *hiera.File) error { return f.Replace(parse(t, []byte("left: >\n"+block))) }))
	must(t, edit("secrets", func(f *hiera.File) error {
		folded, err := f.Get("left")
		return errors.Join(err, f.Set("copied", folded), f.Set("inline", inline), f.Set("users.app", "pw="+inline), f.Set("plain", "%{x} 0,20"))
	}))
	inCommon := func(f *hiera.File) error { return f.Set("misplaced", inline) }
	if err := edit("common", inCommon); !errors.Is(err, hiera.ErrNotDecrypted) {
		t.Errorf("at a level that does not decrypt: error %v", err)
	}
	must(t, edit("common", func(f *hiera.File) error { f.Allow(hiera.ErrNotDecrypted); return inCommon(f) }))

	want := []rig.Answer{
		{Value: "two words"}, {Value: "two words"}, {Value: "0,20"}, {Value: map[string]any{"app": "pw=0,20", "ops": "x"}}, {Value: "%{x} 0,20"}, {Value: inline},
	}
	got := puppet7.ask(t, node{Environment: dir, Keys: []string{"left", "copied", "inline", "users", "plain", "misplaced"}})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnEyamlLevelReadsPlainDataAsWeDo(t *testing.T) {
	dir, _ := eyamlSite(t, map[string]string{"data/common.yaml": "a: lower\nb: [x]"})
	for _, text := range []string{
		"", "a: ~", "a: 0,20", "a: '%{x}'", `a: "%{alias('b')}"`, `a: ["%{literal('%')}{x}"]`, "a: {'%{x}': '%{x}'}", "a: {80: x}", ":a: 1", "a: {:b: 1}",
		"a: ::1", "c: 2021-01-01", "- a", "a: |\n  x\n", "a: [z]\nlookup_options: {a: {merge: unique}}", "lookup_options:",
	} {
		must(t, os.WriteFile(filepath.Join(dir, "data", "secrets.eyaml"), []byte(text), 0o644))
		t.Run(text, func(t *testing.T) {
			agreeOnNode(t, puppet7, node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: []string{"a"}}, new(count))
		})
	}
}
