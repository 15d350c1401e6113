package problem

import "strings"

// Nearest returns the candidate of which name is most likely a misspelling, or ""
// if none is close: within one slip for a name of up to five bytes, and two for a
// longer one. A slip is a letter added, dropped, changed, or swapped with the next.
// Case does not count. Of equally close candidates, the first in sorted order wins.
func Nearest(name string, candidates []string) string {
	best, limit := "", 2
	if len(name) <= 5 {
		limit = 1
	}
	name = strings.ToLower(name)
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > limit {
			continue
		}
		if d := distance(name, strings.ToLower(candidate)); d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// distance counts the slips between a and b.
func distance(a, b string) int {
	twoBack, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoBack, previous, row = previous, row, twoBack
		row[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
