// Release asks the real programs of one release what they accept.
//
//	release [FLAGS] BINDIR generate DATADIR [NAME...]
//	release [FLAGS] BINDIR sweep
//	release [FLAGS] BINDIR cases FILE
//	release [FLAGS] BINDIR sample SEED COUNT
//
// The flags are -etcd, -only and -skip. BINDIR holds kubeadm, the three kube-* servers and, without -etcd, etcd.
// Generate updates the tables of internal/release; given names, it starts the programs
// only to ask about those flags. The other verbs print verdicts
// in the form of controlplane/testdata/starts, and log each one with which safecfg
// disagrees. It needs root, to make its namespaces. See docs/releases.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

const usage = "usage: release [FLAGS] BINDIR generate DATADIR [NAME...] | sweep | cases FILE | sample SEED COUNT"

func main() {
	log.SetFlags(0)
	etcd := flag.String("etcd", "", "the etcd `program`")
	only := flag.String("only", "", "the `programs` to ask, between commas")
	skip := flag.String("skip", "", "a `pattern` for files of verdicts, whose edits are not tried again")
	flag.Parse()
	if flag.NArg() < 2 {
		log.Fatal(usage)
	}
	if err := isolate(); err != nil {
		log.Fatal(err)
	}
	n, err := newNode(flag.Arg(0), *etcd)
	if err != nil {
		log.Fatal(err)
	}
	chosen := slices.DeleteFunc(slices.Clone(programs), func(p release.Program) bool {
		return *only != "" && !slices.Contains(strings.Split(*only, ","), string(p))
	})
	if n.judged, err = readJudged(*skip); err != nil {
		log.Fatal(err)
	}
	err = n.run(chosen, flag.Arg(1), flag.Args()[2:])
	n.close()
	if err != nil {
		log.Fatal(err)
	}
}

func (n *node) run(chosen []release.Program, verb string, args []string) error {
	for _, p := range chosen {
		var edits []edit
		var err error
		judge := func(p release.Program, edits []edit, report func(result)) error {
			return n.screen(p, edits, func(e edit) bool { return n.refusal(p, e) != "" }, report)
		}
		switch {
		case verb == "generate" && len(args) > 0:
			if err := n.generate(p, args[0], args[1:]); err != nil {
				return err
			}
			continue
		case verb == "sweep" && len(args) == 0:
			edits, err = n.sweep(p)
		case verb == "cases" && len(args) == 1:
			edits, err = readCases(args[0], p)
		case verb == "sample" && len(args) == 2:
			seed, seedErr := strconv.ParseUint(args[0], 10, 64)
			count, countErr := strconv.Atoi(args[1])
			edits, err = n.sample(p, seed, count)
			judge, err = n.oneByOne, cmp.Or(seedErr, countErr, err)
		default:
			return errors.New(usage)
		}
		if err != nil {
			return err
		}
		edits = slices.DeleteFunc(edits, func(e edit) bool { return n.isJudged(p, e) })
		v := n.versions[p]
		fmt.Printf("%s\t%v.%d\t%s\n", p, v, v.Patch, strings.Join(n.stock[p], "\t"))
		if err := judge(p, edits, func(r result) {
			n.logDifference(p, r)
			if r.verdict == starts || len(r.edits) == 1 { // otherwise it is for a person to find the pair
				fmt.Printf("%s\t%s\n", r.verdict, strings.Join(union(r.edits), "\t"))
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
