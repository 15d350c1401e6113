package configfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// unified returns a unified diff of two texts. The library's own formatter
// misnumbers a hunk that has no context. If both texts leave out the same lines,
// lineInFile gives the real index of one of the first.
func unified(name, before, after string, context int, lineInFile func(int) int) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	diffs := diffLines(old, now)
	if len(diffs) == 0 {
		return ""
	}
	var out strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			if out.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	fmt.Fprintf(&out, "--- %s\n+++ %[1]s\n", name)
	for len(diffs) > 0 {
		size := 1
		for size < len(diffs) && diffs[size].Start-diffs[size-1].End <= 2*context {
			size++
		}
		first, last := diffs[0], diffs[size-1]
		above, below := min(context, first.Start), min(context, len(old)-last.End)
		left := lineInFile(first.Start) - first.Start
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(left+first.Start-above, left+last.End+below), span(left+first.ReplStart-above, left+last.ReplEnd+below))
		at := first.Start - above
		for _, d := range diffs[:size] {
			write(" ", old[at:d.Start])
			write("-", old[d.Start:d.End])
			write("+", now[d.ReplStart:d.ReplEnd])
			at = d.End
		}
		write(" ", old[at:at+below])
		diffs = diffs[size:]
	}
	return out.String()
}

// span spells the lines [from, to) for a hunk's header.
func span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

// diffLines returns the runs of lines that differ. The search gives up after some
// dozens of differences, so it is shown only the lines that both sides have.
func diffLines(old, now []string) []lcs.Diff {
	oldAt, oldSymbols, newAt, newSymbols := sharedLines(old, now)
	var diffs []lcs.Diff
	var i, j, oldDone, newDone int
	match := func(oldLine, newLine int) {
		if oldLine > oldDone || newLine > newDone {
			diffs = append(diffs, lcs.Diff{Start: oldDone, End: oldLine, ReplStart: newDone, ReplEnd: newLine})
		}
		oldDone, newDone = oldLine+1, newLine+1
	}
	end := lcs.Diff{Start: len(oldAt)}
	for _, d := range append(lcs.DiffRunes(oldSymbols, newSymbols), end) {
		for ; i < d.Start; i, j = i+1, j+1 {
			match(oldAt[i], newAt[j])
		}
		i, j = d.End, d.ReplEnd
	}
	match(len(old), len(now))
	return diffs
}

// sharedLines returns, for each side, the index of each line that the other side
// has too, and a symbol for its text.
func sharedLines(old, now []string) (oldAt []int, oldSymbols []rune, newAt []int, newSymbols []rune) {
	symbols := make(map[string]rune, len(old))
	for i, line := range old {
		symbols[line] = rune(i)
	}
	shared := make([]bool, len(old))
	for j, line := range now {
		if symbol, ok := symbols[line]; ok {
			newAt, newSymbols, shared[symbol] = append(newAt, j), append(newSymbols, symbol), true
		}
	}
	for i, line := range old {
		if symbol := symbols[line]; shared[symbol] {
			oldAt, oldSymbols = append(oldAt, i), append(oldSymbols, symbol)
		}
	}
	return oldAt, oldSymbols, newAt, newSymbols
}
