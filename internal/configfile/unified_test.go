package configfile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLineDiffsRebuildTheNewText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	lines := func() (lines []string) {
		for range r.IntN(1 + r.IntN(400)) {
			lines = append(lines, fmt.Sprint(r.IntN(40)))
		}
		return lines
	}
	for range 300 {
		old, now := lines(), lines()
		got := slices.Clone(old)
		for _, d := range slices.Backward(diffLines(old, now)) {
			got = slices.Replace(got, d.Start, d.End, now[d.ReplStart:d.ReplEnd]...)
		}
		if !slices.Equal(got, now) {
			t.Fatalf("from %v got %v, want %v", old, got, now)
		}
	}
}

func TestThousandsOfChangesShowNoUnchangedLine(t *testing.T) {
	var before, after strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&before, "same%d\nold%[1]d\n", i)
		fmt.Fprintf(&after, "same%d\nnew%[1]d\n", i)
	}
	if diff := unified("f", before.String(), after.String(), 0, func(line int) int { return line }); strings.Contains(diff, "same") || strings.Count(diff, "+new") != 3000 {
		t.Errorf("got %.200s", diff)
	}
}
