package hiera_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
	"github.com/safecfg/safecfg/hiera"
)

// site returns a node of an environment with ten levels, and the keys spread over them.
// One key in seven is merged, and one in seven has a fact in it.
func site(b *testing.B, keys int) node {
	files := map[string]string{
		"facts.json": `{"role": "web", "networking": {"ip": "192.0.2.1"}}`,
		"hiera.yaml": "version: 5\nhierarchy:\n",
	}
	for i := range 10 {
		files["hiera.yaml"] += fmt.Sprintf("- {name: l%d, path: 'l%d/%%{facts.role}.yaml'}\n", i, i)
		files[fmt.Sprintf("data/l%d/web.yaml", i)] = string(commented(keys / (10 - i) / (10 - i)))
	}
	n, options := node{Warm: true}, "lookup_options:\n"
	for i := range keys {
		if n.Keys = append(n.Keys, keyOf(i)); i%7 == 6 {
			options += "  " + keyOf(i) + ": {merge: deep}\n"
		}
	}
	files["data/l9/web.yaml"] += options
	n.Environment = environment(b, files)
	n.Facts = filepath.Join(n.Environment, "facts.json")
	return n
}

// BenchmarkHieraLookupAll times all the keys of a node beside a Puppet that has started:
// with the files read already, and with both sides reading them anew. -environment and
// -facts add a control repository.
func BenchmarkHieraLookupAll(b *testing.B) {
	load := func(n node) *hiera.Hierarchy {
		h, err := hiera.LoadHierarchy(filepath.Join(n.Environment, "hiera.yaml"), hiera.Options{FactsFile: n.Facts})
		must(b, err)
		return h
	}
	nodes := []node{site(b, 1000), site(b, 10_000)}
	if *controlRepo != "" {
		n := node{Environment: *controlRepo, Facts: *factFiles, Warm: true}
		n.Keys, _ = load(n).Keys()
		nodes = append(nodes, n)
	}
	for _, n := range nodes {
		h := load(n)
		contenders := []contender[node]{
			{"safecfg", func(n node) (_ []byte, err error) {
				if !n.Again {
					h = load(n)
				}
				for i := 0; i < len(n.Keys) && err == nil; i++ {
					_, err = h.Lookup(n.Keys[i])
				}
				return nil, err
			}},
			{"puppet", func(n node) ([]byte, error) {
				if answer := puppet8.ask(b, n)[0]; answer.Error != "" {
					return nil, fmt.Errorf("puppet: %s", answer.Error)
				}
				return nil, nil
			}},
		}
		puppet8.ask(b, n)
		race(b, fmt.Sprint(len(n.Keys), "-keys-and-reading"), n, contenders)
		n.Again = true
		race(b, fmt.Sprint(len(n.Keys), "-keys"), n, contenders)
	}
}

func BenchmarkHieraLookupCommand(b *testing.B) {
	n, home := site(b, 1000), b.TempDir()
	run := func(args ...string) func(string) ([]byte, error) {
		return func(key string) ([]byte, error) {
			out, err := exec.CommandContext(b.Context(), args[0], append(args[1:], key, "--facts", n.Facts)...).Output()
			if err == nil && !strings.Contains(string(out), "192.0.2.1") {
				err = fmt.Errorf("%s prints %q", args[0], out)
			}
			return out, err
		}
	}
	race(b, "1000-keys", keyOf(995), []contender[string]{
		{"safecfg", run(rig.BuildCommand(b), "hiera", "lookup", filepath.Join(n.Environment, "hiera.yaml"))},
		{"puppet", run(rig.Program(b, "ruby", ""), "/usr/bin/puppet", "lookup", "--environmentpath", filepath.Dir(n.Environment),
			"--confdir", home, "--vardir", home, "--codedir", home, "--logdir", home, "--rundir", home)},
	})
}

// BenchmarkHieraGlob has no peer: ten times the files should take ten times as long.
func BenchmarkHieraGlob(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		files := map[string]string{"hiera.yaml": "{version: 5, hierarchy: [{name: all, glob: '**/*.yaml'}]}"}
		for i := range n {
			files[fmt.Sprintf("data/%03d/%d.yaml", i/1000, i)] = fmt.Sprintf("k%d: 1\n", i)
		}
		race(b, fmt.Sprint(n, "-files"), filepath.Join(environment(b, files), "hiera.yaml"), []contender[string]{
			{"safecfg", func(path string) ([]byte, error) {
				h, err := hiera.LoadHierarchy(path, hiera.Options{})
				for i := 0; i < n && err == nil; i++ {
					_, err = h.Lookup(fmt.Sprint("k", i))
				}
				return nil, err
			}},
		})
	}
}
