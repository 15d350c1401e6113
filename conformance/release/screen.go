package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// A result is a verdict on edits that were made together.
type result struct {
	edits   []edit
	verdict verdict
	log     []byte
}

// difference says how safecfg disagrees with a result. It is "" if it agrees.
func (n *node) difference(p release.Program, r result) string {
	e := union(r.edits)
	switch refusal := n.refusal(p, e); {
	case r.verdict == starts && refusal != "":
		return fmt.Sprintf("refused, but starts: %s %q: %s", p, e, refusal)
	case r.verdict != starts && refusal == "":
		return fmt.Sprintf("accepted, but %s: %s %q: %s", r.verdict, p, e, complaint(r.log))
	}
	return ""
}

func (n *node) logDifference(p release.Program, r result) {
	if difference := n.difference(p, r); difference != "" {
		log.Print(difference)
	}
}

// union returns one edit with the changes of all.
func union(edits []edit) edit {
	var all edit
	for _, e := range edits {
		before := all
		for _, change := range e {
			if !slices.Contains(before, change) {
				all = append(all, change)
			}
		}
	}
	return all
}

// switches are flags that can make a program ignore others, and so hide their faults.
var switches = []string{
	"allocate-node-cidrs", "config", "config-file", "disable-http2-serving", "emulated-version", "enable-priority-and-fairness",
	"kube-api-qps", "leader-elect", "secure-port", "watch-cache",
}

// screen gets a verdict on each edit with few starts, which are what costs time.
// An edit that is likely fatal, a removal, or of a switch, is tried alone. The others are
// tried many at once, and halved for as long as the program does not start.
func (n *node) screen(p release.Program, edits []edit, likelyFatal func(edit) bool, report func(result)) error {
	var batches [][]edit
	for _, e := range edits {
		if isRemoval := !strings.Contains(e[0], "="); isRemoval || likelyFatal(e) || slices.ContainsFunc(switches, e.changes) {
			if err := n.bisect(p, []edit{e}, report); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(batches, func(batch []edit) bool {
			all := union(batch)
			return !conflict(all, e) && (n.refusal(p, union([]edit{all, e})) == "" || n.refusal(p, all) != "" || n.refusal(p, e) != "")
		})
		if i < 0 {
			i, batches = len(batches), append(batches, nil)
		}
		batches[i] = append(batches[i], e)
	}
	for _, batch := range batches {
		if err := n.bisect(p, batch, report); err != nil {
			return err
		}
	}
	return nil
}

// subject returns what a change is about: its flag, or an item of a flag whose repeats add up.
func subject(change string) (flag, item string) {
	flag, value, _ := strings.Cut(change, "=")
	if slices.Contains([]string{"controllers", "disable-admission-plugins", "enable-admission-plugins", "feature-gates", "runtime-config"}, flag) {
		if value = strings.TrimPrefix(value, "*,"); !strings.Contains(value, ",") && !strings.HasPrefix(value, "All") && !strings.HasPrefix(value, "api/") {
			item = nameOf(value)
		}
	}
	return flag, item
}

// conflict reports whether two edits say different things about one subject.
func conflict(a, b edit) bool {
	for _, x := range a {
		for _, y := range b {
			xFlag, xItem := subject(x)
			yFlag, yItem := subject(y)
			if x != y && xFlag == yFlag && (xItem == "" || yItem == "" || strings.TrimPrefix(xItem, "-") == strings.TrimPrefix(yItem, "-")) {
				return true
			}
		}
	}
	return false
}

func (n *node) bisect(p release.Program, edits []edit, report func(result)) error {
	v, log, err := n.judge(p, union(edits))
	if err != nil {
		return err
	}
	if v == starts || len(edits) == 1 {
		report(result{edits, v, log})
		return nil
	}
	explained := false
	for half := range slices.Chunk(edits, (len(edits)+1)/2) {
		err := n.bisect(p, half, func(r result) {
			explained = explained || r.verdict != starts
			report(r)
		})
		if err != nil {
			return err
		}
	}
	if !explained { // only together are they fatal
		report(result{edits, v, log})
	}
	return nil
}

// oneByOne gets a verdict on each edit alone.
func (n *node) oneByOne(p release.Program, edits []edit, report func(result)) error {
	for _, e := range edits {
		if err := n.bisect(p, []edit{e}, report); err != nil {
			return err
		}
	}
	return nil
}
