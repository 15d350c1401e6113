package hiera

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Backend returns the backend by which some node would read the file at path, or ""
// if no level leads to it. It needs no facts.
func (h *Hierarchy) Backend(path string) Backend {
	if h.ready() != nil {
		return ""
	}
	return Backend(h.dataFiles()[environment.Absolute(path)].Backend)
}

// Load is [Load] by the rules of the file's backend. Lookups and checks share the
// File, so it must not be edited.
func (h *Hierarchy) Load(path string) (*File, error) {
	if err := h.ready(); err != nil {
		return nil, err
	}
	file := h.dataFiles()[environment.Absolute(path)]
	return h.load(cmp.Or(file.Path, path), file.Backend)
}

// Check returns the faults of hiera.yaml, and those that show only across levels:
// loops, merges that fail, a hash that hides the other entries of a lower one, and
// encrypted values that no backend decrypts. It needs no facts: it sets each file
// beside those that every node reads. The faults of a data file itself are found by
// [File.Check].
func (h *Hierarchy) Check() []safecfg.Problem {
	if err := h.ready(); err != nil {
		return problem.Of(err)
	}
	// An undefined variable only drops a level, and a level's name is not interpolated.
	problems := problem.List(h.config.file.Check()).Allow([]safecfg.Code{ErrLegacyFact, ErrBadVariable})
	problems = slices.DeleteFunc(problems, func(p safecfg.Problem) bool {
		return p.Severity == safecfg.Warning && strings.HasSuffix(p.Path, "].name")
	})
	problems.Add(h.config.Problems...)
	if environment.Exists(filepath.Join(h.config.dir, environment.SettingsName)) {
		problems.Add(h.config.CheckOutsideModule()...)
	}
	c := levelCheck{h: h.with("", nil), problems: problems}
	c.h.lenient = true // there are no facts
	c.read()
	for i := range c.levels {
		c.check(i)
	}
	return unique(c.problems)
}

// unique sorts problems by their places, and drops the repeats.
func unique(problems problem.List) problem.List {
	slices.SortFunc(problems, func(a, b safecfg.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Error(), b.Error()))
	})
	return slices.Compact(problems)
}

// A levelCheck finds the faults that show across levels.
type levelCheck struct {
	h        *Hierarchy
	levels   []*level         // one for each file, or for the files of a level that every node reads
	fixed    []int            // the indexes of the latter
	options  *rules.OptionSet // of all the files
	problems problem.List
}

func (c *levelCheck) read() {
	var last environment.DataFile
	var options []*yamledit.Node
	decrypts := slices.ContainsFunc(c.h.config.Levels["hierarchy"], func(l rules.LevelSpec) bool { return Backend(l.Backend) == EYAML })
	for _, file := range slices.SortedFunc(maps.Values(c.h.dataFiles()), func(a, b environment.DataFile) int { return a.Rank - b.Rank }) {
		c.problems.Add(file.CheckOptions()...)
		f, err := c.h.load(file.Path, file.Backend)
		if err != nil || file.Hierarchy != "hierarchy" || f.failure(rules.LookupOptionsKey) != nil {
			continue // the file's own check reports it
		}
		if !file.Fixed || !last.Fixed || file.Node != last.Node {
			if c.levels = append(c.levels, &level{LevelSpec: file.LevelSpec}); file.Fixed {
				c.fixed = append(c.fixed, len(c.levels)-1)
			}
		}
		c.levels[len(c.levels)-1].add(f)
		if decrypts { // or else the global layer may
			c.problems.Warn(undecrypted(f)...)
		}
		last, options = file, append(options, f.root().Get(rules.LookupOptionsKey))
	}
	c.options = rules.ReadOptions(readLiteral, options...)
}

// check looks up the keys of one level, for a node that has only the fixed ones besides.
func (c *levelCheck) check(index int) {
	var levels []*level
	for _, i := range slices.Compact(slices.Sorted(slices.Values(append([]int{index}, c.fixed...)))) {
		levels = append(levels, c.levels[i])
	}
	node, own := *c.h, c.h.newLayer(levels, "")
	node.environment = func() *layer { return own }
	for name, nodes := range c.levels[index].byKey {
		s := node.newSearch(withLookups)
		found := s.topLevel(nil, name, false)
		if p := (safecfg.Problem{}); errors.As(found.err, &p) && (p.Code == ErrLoop || p.Code == ErrMerge && !s.incomplete) {
			c.problems.Add(p)
		}
		if found.err != nil || found.merge() != MergeFirst || found.nodes[0] != nodes[0] || nodes[0].Kind() != yamledit.Mapping || nodes[0].Len() == 0 {
			continue // an empty hash is meant to hide
		}
		if all := values(name, own); len(all) > 1 {
			c.checkHiding(name, all[0], all[1])
		}
	}
}

// checkHiding is quiet if any file's lookup_options name a merge, or a manifest may.
func (c *levelCheck) checkHiding(name string, high, low *yamledit.Node) {
	lost := missingEntries(low, high)
	if options, err := rules.FindOptions(name, c.options); lost == 0 || err != nil || options.Node.Get("merge") != nil {
		return
	}
	// Data outside hiera.yaml's directory has its manifests elsewhere too.
	if strings.HasPrefix(environment.Absolute(high.File()), environment.Absolute(c.h.config.dir)) && !c.h.options.Reader.Site.mayMerge(name) {
		p := hiddenEntries(high, low, lost)
		p.Remedy += "; if that is meant, say so with merge: first"
		c.problems.Warn(p)
	}
}

// undecrypted finds the encrypted values of a file whose backend is not eyaml.
func undecrypted(f *File) (problems problem.List) {
	for n := range f.root().Walk() {
		if f.reader.Backend != EYAML && rules.IsEncrypted(n.Text()) {
			problems.Add(n.Problem(ErrNotDecrypted, "the value is encrypted, and its level's backend returns it as it stands",
				"move it to a level with lookup_key: eyaml_lookup_key"))
		}
	}
	return problems
}
