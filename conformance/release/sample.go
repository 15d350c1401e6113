package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/internal/release"
)

// shares are the programs' parts of a sample, in percent.
var shares = map[release.Program]int{release.Etcd: 20, release.APIServer: 40, release.ControllerManager: 28, release.Scheduler: 12}

// sample returns a program's share of count random edits. One in five changes two
// flags that begin with the same word, and one in six a gate, plugin, controller or API.
func (n *node) sample(p release.Program, seed uint64, count int) ([]edit, error) {
	flags := n.askFlags(p, nil)
	toggles, err := n.toggles(p, flags)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(flags, namesSurroundings)
	r := rand.New(rand.NewPCG(seed, uint64(slices.Index(programs, p))))
	names := slices.Sorted(maps.Keys(flags))
	draw := func(name string) edit {
		listed, _ := listedValues(p, name, flags[name]) // generate has read them
		known := slices.Concat(listed, strings.Fields(choicesOf(p)[name].candidates))
		return set(name, randomValue(r, flags[name], cmp.Or(valueOf(n.stock[p], name), flags[name].byDefault), known))
	}
	var edits []edit
	for len(edits) < count*shares[p]/100 {
		name := pick(r, names)
		e := draw(name)
		switch roll := r.IntN(30); {
		case roll < 6:
			word, _, _ := strings.Cut(name, "-")
			e = draw(pick(r, slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !strings.HasPrefix(other, word) }))).applyTo(e)
		case roll < 11 && len(toggles) > 0:
			if e = slices.Clone(pick(r, toggles)); r.IntN(3) == 0 {
				e[0] = nameOf(e[0]) + "=" + mistype(r, valueOf(e[:1], nameOf(e[0])))
			}
		case roll == 11:
			e = edit{mistype(r, name) + "=" + valueOf(e, name)}
		}
		if !needsDefaultRoute(e) && !n.isJudged(p, e) && nameOf(e[0]) == strings.Trim(strings.ToLower(nameOf(e[0])), " -") {
			edits = append(edits, e)
		}
	}
	return edits, nil
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// randomValue returns a value of a flag's type, or a slip away from one.
func randomValue(r *rand.Rand, f flagInfo, usual string, known []string) string {
	magnitude := math.Pow(10, r.Float64()*4) // from 1 to 10,000
	if r.IntN(4) == 0 {
		magnitude = -magnitude
	}
	value := cmp.Or(usual, pick(r, []string{"example", "a,b", "a=b", "10", "https://127.0.0.1:2390"}))
	switch {
	case f.kind == release.Bool:
		value = pick(r, []string{"true", "false", "True", "0", "on"})
	case f.kind == release.Int:
		value = strconv.Itoa(int(magnitude))
	case f.kind == release.Float:
		value = strconv.FormatFloat(magnitude/100, 'f', 2, 64)
	case f.kind == release.Duration:
		value = fmt.Sprint(int(magnitude), pick(r, []string{"s", "s", "m", "h"}))
	case len(known) > 0:
		value = strings.Trim(pick(r, known), `"`)
	}
	if isText := f.kind != release.Bool && borderline[f.kind] == nil; r.IntN(6) == 0 || isText && r.IntN(2) == 0 {
		return mistype(r, value)
	}
	return value
}

// mistype makes one slip in text. It leaves digits alone, as they may be of an address.
func mistype(r *rand.Rand, text string) string {
	i := r.IntN(len(text) + 1)
	switch slip := r.IntN(5); {
	case slip == 0:
		return strings.ToUpper(text)
	case slip == 1:
		return text + pick(r, []string{",", " ", "s", "k", "/"})
	case slip == 2 && strings.Contains(text, ","):
		return strings.ReplaceAll(text, ",", ", ")
	case i == len(text) || '0' <= text[i] && text[i] <= '9':
		return text + "x"
	}
	return text[:i] + text[i+1:]
}
