package hiera_test

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

// A puppet is one Puppet on one Ruby. JRuby takes ten seconds to start, so each runs
// from its first question to the end of the tests.
type puppet struct {
	name    string
	version int
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

var (
	puppet7, puppet8, puppetServer = &puppet{name: "7", version: 7}, &puppet{name: "mri", version: 8}, &puppet{name: "jruby", version: 8}

	puppets = []*puppet{puppet7, puppet8, puppetServer}
)

func TestMain(m *testing.M) {
	m.Run()
	for _, p := range puppets {
		p.stop()
	}
}

func (p *puppet) command(tb testing.TB) *exec.Cmd {
	ruby := rig.Program(tb, "ruby", "") // which also makes sure that there is no network
	if p.version == 8 {
		ruby = filepath.Join(os.Getenv("SAFECFG_TOOLS"), "puppet8", p.name, "ruby")
	}
	script, err := os.ReadFile("../internal/rig/puppet-lookup.rb") // which another user may not reach
	must(tb, err)
	return exec.Command(ruby, "-e", string(script))
}

func (p *puppet) start(tb testing.TB, cmd *exec.Cmd) {
	tb.Helper()
	in, err := cmd.StdinPipe()
	must(tb, err)
	out, err := cmd.StdoutPipe()
	must(tb, err)
	cmd.Stderr = os.Stderr
	must(tb, cmd.Start())
	p.cmd, p.in, p.out = cmd, in, json.NewDecoder(out)
	p.out.UseNumber()
}

func (p *puppet) stop() {
	if p.cmd != nil {
		_ = p.in.Close()
		_ = p.cmd.Wait()
	}
}

// A node is some keys to look up in an environment.
type node struct {
	Environment string   `json:"environment"`
	Global      string   `json:"global,omitempty"`
	Facts       string   `json:"facts,omitempty"`
	Merge       string   `json:"merge,omitempty"`
	Warm        bool     `json:"warm,omitempty"`
	Again       bool     `json:"again,omitempty"`
	Keys        []string `json:"keys"`
}

func (p *puppet) ask(tb testing.TB, n node) []rig.Answer {
	tb.Helper()
	if p.cmd == nil {
		p.start(tb, p.command(tb))
	}
	must(tb, json.NewEncoder(p.in).Encode(n))
	var answers []rig.Answer
	must(tb, p.out.Decode(&answers))
	if len(answers) != len(n.Keys) {
		tb.Fatalf("%d answers to %d keys", len(answers), len(n.Keys))
	}
	return answers
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// environment writes files into a new environment, and returns its directory.
func environment(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "production")
	for name, text := range files {
		must(tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// onlyLevel returns a node that has data as its only level, and the fact x: VAR.
func onlyLevel(tb testing.TB, backend string, data []byte, keys ...string) node {
	dir := environment(tb, map[string]string{
		"hiera.yaml": "{version: 5, hierarchy: [{name: only, path: only, data_hash: " + backend + "}]}",
		"data/only":  string(data),
		"facts.json": `{"x": "VAR"}`,
	})
	return node{Environment: dir, Facts: filepath.Join(dir, "facts.json"), Keys: keys, Warm: true}
}

// everyPuppet returns the answers on which all Puppets must agree.
func everyPuppet(t *testing.T, data []byte, keys ...string) []rig.Answer {
	t.Helper()
	n := onlyLevel(t, "yaml_data", data, keys...)
	answers := puppet7.ask(t, n)
	for _, p := range puppets[1:] {
		for i, a := range p.ask(t, n) {
			if (a.Error == "") != (answers[i].Error == "") || !reflect.DeepEqual(normal(a.Value), normal(answers[i].Value)) {
				t.Fatalf("%s: Puppet 7 gives %#v, and 8 on %s %#v", keys[i], answers[i], p.name, a)
			}
		}
	}
	return answers
}
