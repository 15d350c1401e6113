package hiera

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A dataFile is a file that some node may read.
type dataFile struct {
	rules.LevelSpec
	path      string
	hierarchy string
	rank      int  // from the highest
	fixed     bool // every node reads it
	literal   int  // how much of the level's path is no variable
}

var (
	variables = lazy.Regexp(`(%\{[^}]*\}\**)+`)

	// deployed matches the directory that an environment has on its server.
	deployed = lazy.Regexp(`^/etc/puppet.*/environments/%\{[^}]*environment\}/`)
)

// findAll takes each variable for a wildcard. A file that several levels match belongs
// to the one that spells most of its path.
func (h *Hierarchy) findAll() map[string]dataFile {
	all, rank := map[string]dataFile{}, 0
	for _, hierarchy := range rules.HierarchyFields {
		for _, l := range h.config.Levels[hierarchy] {
			for i, n := range l.Locations {
				if l.Kind == "mapped_paths" && i < 2 || strings.HasPrefix(l.Kind, "uri") {
					continue
				}
				template := deployed().ReplaceAllString(filepath.ToSlash(join(l.Datadir, n.Text())), "")
				pattern := variables().ReplaceAllString(template, "*")
				paths, _ := ruby.Glob(h.config.dir, pattern) // past the limit, the level has no files to check
				for _, path := range paths {
					rank++
					file := dataFile{l, path, hierarchy, rank, pattern == template, len(pattern) - strings.Count(pattern, "*")}
					if other := all[absolute(path)]; file.literal > other.literal && filepath.Base(path) != configName {
						all[absolute(path)] = file
					}
				}
			}
		}
	}
	return all
}

// Backend returns the backend by which some node would read the file at path, or ""
// if no level leads to it. It needs no facts.
func (h *Hierarchy) Backend(path string) Backend {
	if h.ready() != nil {
		return ""
	}
	return Backend(h.all()[absolute(path)].Backend)
}

// Load is [Load] by the rules of the file's backend. Lookups and checks share the
// File, so it must not be edited.
func (h *Hierarchy) Load(path string) (*File, error) {
	if err := h.ready(); err != nil {
		return nil, err
	}
	file := h.all()[absolute(path)]
	return h.load(cmp.Or(file.path, path), file.Backend)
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
	// An undefined variable only drops a level.
	problems := append(problem.List(h.config.file.Check()).Allow([]safecfg.Code{ErrLegacyFact, ErrBadVariable}), h.config.Problems...)
	if exists(filepath.Join(h.config.dir, environmentName)) {
		problems.Add(h.config.CheckOutsideModule()...)
	}
	c := levelCheck{h: h.with("", nil), problems: problems, manifests: sync.OnceValue(h.readManifests)}
	c.h.lenient = true // there are no facts
	c.read()
	for i := range c.levels {
		c.check(i)
	}
	problems = c.problems
	slices.SortFunc(problems, func(a, b safecfg.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Error(), b.Error()))
	})
	return slices.Compact(problems)
}

// A levelCheck finds the faults that show across levels.
type levelCheck struct {
	h         *Hierarchy
	levels    []*level // one for each file, or for the files of a level that every node reads
	fixed     []int    // the indexes of the latter
	options   rules.OptionSet
	manifests func() manifests
	problems  problem.List
}

func (c *levelCheck) read() {
	var last dataFile
	decrypts := slices.ContainsFunc(c.h.config.Levels["hierarchy"], func(l rules.LevelSpec) bool { return Backend(l.Backend) == EYAML })
	for _, file := range slices.SortedFunc(maps.Values(c.h.all()), func(a, b dataFile) int { return a.rank - b.rank }) {
		c.problems.Add(file.CheckOptions()...)
		f, err := c.h.load(file.path, file.Backend)
		if err != nil || file.hierarchy != "hierarchy" || f.failure(rules.LookupOptionsKey) != nil {
			continue // the file's own check reports it
		}
		if !file.fixed || !last.fixed || file.Node != last.Node {
			if c.levels = append(c.levels, &level{LevelSpec: file.LevelSpec}); file.fixed {
				c.fixed = append(c.fixed, len(c.levels)-1)
			}
		}
		c.levels[len(c.levels)-1].add(f)
		if decrypts { // or else the global layer may
			c.problems.Warn(undecrypted(f)...)
		}
		_ = c.options.Add(f.root().Get(rules.LookupOptionsKey), readLiteral) // likewise
		last = file
	}
}

// check looks up the keys of one level, for a node that has only the fixed ones besides.
func (c *levelCheck) check(index int) {
	own, node := c.levels[index], *c.h
	for _, i := range slices.Compact(slices.Sorted(slices.Values(append([]int{index}, c.fixed...)))) {
		node.environment = append(node.environment, c.levels[i])
	}
	if own.byKey[rules.LookupOptionsKey] != nil {
		node.sets = new(cache[layersID, *rules.OptionSet])
	}
	for name, nodes := range own.byKey {
		s := node.newSearch(withLookups)
		found := s.topLevel(nil, name, false)
		if p := (safecfg.Problem{}); errors.As(found.err, &p) && (p.Code == ErrLoop || p.Code == ErrMerge && !s.incomplete) {
			c.problems.Add(p)
		}
		if found.err != nil || found.merge != MergeFirst || found.nodes[0] != nodes[0] || nodes[0].Kind() != yamledit.Mapping || nodes[0].Len() == 0 {
			continue // an empty hash is meant to hide
		}
		var all []*yamledit.Node
		for _, l := range node.environment {
			all = append(all, l.byKey[name]...)
		}
		if len(all) > 1 {
			c.checkHiding(name, all[0], all[1])
		}
	}
}

// checkHiding is quiet if any file's lookup_options name a merge, or a manifest may.
func (c *levelCheck) checkHiding(name string, high, low *yamledit.Node) {
	lost := 0
	for key := range low.Entries() {
		if rules.EntryLike(key, high) == nil {
			lost++
		}
	}
	if options, err := c.options.Find(name); lost == 0 || err != nil || options.Get("merge") != nil {
		return
	}
	// Data outside hiera.yaml's directory has its manifests elsewhere too.
	if strings.HasPrefix(absolute(high.File()), absolute(c.h.config.dir)) && !c.manifests().mayMerge(name) {
		p := hiddenEntries(high, low, lost)
		p.Remedy += "; if that is meant, say so with merge: first"
		c.problems.Warn(p)
	}
}
