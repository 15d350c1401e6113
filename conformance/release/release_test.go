package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/safecfg/safecfg/conformance/internal/rig"
)

var (
	seed  = flag.Uint64("seed", 1, "of the sample of edits")
	count = flag.Int("edits", 50, "the size of the sample")
)

func TestMain(m *testing.M) {
	if err := isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func TestSampleAgreesWithTheNewestRelease(t *testing.T) {
	n, err := newNode(filepath.Dir(rig.Program(t, "kube-apiserver", "1.37.2")), "")
	if err != nil {
		t.Fatal(err)
	}
	defer n.close()
	verdicts := map[verdict]int{}
	for _, p := range programs {
		edits, err := n.sample(p, *seed, *count)
		if err != nil {
			t.Fatal(err)
		}
		if err := n.oneByOne(p, edits, func(r result) {
			verdicts[r.verdict]++
			if difference := n.difference(p, r); difference != "" {
				t.Error(difference)
			}
		}); err != nil {
			t.Fatal(err)
		}
	}
	if t.Log(verdicts); verdicts[starts] == 0 || verdicts[exits] == 0 {
		t.Error("the sample does not try both directions")
	}
}
