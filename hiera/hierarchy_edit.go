package hiera

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/configfile"
)

// Edit is [Edit] for the file that a level of the environment has for the node: the
// one that [Hierarchy.Path] returns. It then looks up each key that the edit may
// reach. It writes nothing if a lookup fails, if what was set is not in force
// ([ErrHiddenValue]), or if the node would lose what a lower level gives it: entries of
// a hash or merged items ([ErrHiddenEntries]), or an encrypted value ([ErrPlainSecret]).
func (h *Hierarchy) Edit(ctx context.Context, level string, edit func(*File) error) ([]safecfg.Change, error) {
	path, backend, err := h.target(level)
	if err != nil {
		return nil, err
	}
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	h.forget() // the files may have changed since, and one is about to
	defer h.forget()
	return h.reader(backend).Edit(ctx, path, func(f *File) error {
		f.hierarchy = h
		f.Allow(h.options.Allow...)
		if err := edit(f); err != nil {
			return err
		}
		return f.levelProblems().Err()
	})
}

// Path returns the file that the named level has for the node, which need not exist.
// Of a list of paths, it is the first. To choose another, or one of several that a
// glob finds, give that file's path in place of the name.
func (h *Hierarchy) Path(level string) (string, error) {
	path, _, err := h.target(level)
	return path, err
}

func (h *Hierarchy) target(name string) (path, backend string, _ error) {
	if err := h.ready(); err != nil {
		return "", "", err
	}
	if err := h.config.Problems.Err(); err != nil {
		return "", "", err
	}
	var names []string
	for _, spec := range h.config.Levels["hierarchy"] {
		l := &level{LevelSpec: spec}
		if err := h.locate(h.config.dir, l); err != nil {
			return "", "", err
		}
		i := slices.IndexFunc(l.places, func(at location) bool { return environment.Absolute(at.path) == environment.Absolute(name) })
		switch names = append(names, strconv.Quote(l.Name)); {
		case i < 0 && l.Name != name:
			continue
		case rules.NeedsRuby(l.Backend):
			return "", "", l.Node.Problem(ErrBackend, "only Puppet can read this level", "choose another")
		case i < 0 && len(l.places) != 1 && !strings.HasPrefix(l.Kind, "path"):
			return "", "", l.Node.Problem(safecfg.ErrInvalidValue, fmt.Sprintf("the level has %d files for this node", len(l.places)),
				"give the path of one in place of the level's name; for a glob, create the file first")
		}
		place := l.places[max(i, 0)]
		switch {
		case !place.complete:
			return "", "", l.Node.Problem(ErrBadVariable, "a variable in the level's path is not defined, is empty or leads out of its directory",
				"give the fact or variable that the node has")
		case place.path != filepath.Clean(place.path):
			return "", "", l.Node.Problem(safecfg.ErrInvalidValue, "the level's path ends in a slash or has .. after what is no directory, so Puppet finds no file there",
				"correct it in hiera.yaml")
		}
		return place.path, l.Backend, nil
	}
	return "", "", h.config.file.refuse(ErrNotFound, "", "there is no level "+strconv.Quote(name), "give one of "+strings.Join(names, ", "))
}
