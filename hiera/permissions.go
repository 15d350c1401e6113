package hiera

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/ruby"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// permissions returns the function that makes a new file readable for Puppet, which
// passes over one that it cannot reach in silence.
func (r Reader) permissions() (func(*configfile.File, *atomicfile.Permissions), error) {
	group, err := strconv.Atoi(cmp.Or(r.Group, "-1"))
	if err != nil {
		named, err := user.LookupGroup(r.Group)
		if err != nil {
			return nil, problem.New(safecfg.ErrInvalidValue, "", "there is no group "+strconv.Quote(r.Group), "give one that exists, or its number")
		}
		group, _ = strconv.Atoi(named.Gid)
	}
	return func(file *configfile.File, p *atomicfile.Permissions) {
		if file.Info != nil {
			return
		}
		dir := filepath.Dir(file.Resolved)
		like, found := nearestPermissions(dir)
		if info, err := os.Stat(dir); !found && err == nil {
			like = atomicfile.Permissions{Mode: p.Mode, Owner: -1, Group: atomicfile.PermissionsOf(info).Group}
		}
		p.Mode = cmp.Or(r.Mode, like.Mode&0o664)
		groups, _ := os.Getgroups()
		switch readByGroup := found && p.Mode&0o044 == 0o040; {
		case os.Geteuid() == 0:
			p.Owner, p.Group = like.Owner, like.Group
		case readByGroup, slices.Contains(groups, like.Group): // if we may not give it, the write fails
			p.Group = like.Group
		}
		if group >= 0 {
			p.Group = group
		}
	}, nil
}

// nearestPermissions returns those that most data files in dir have, or else in the
// directories above it, up to the top of the data.
func nearestPermissions(dir string) (commonest atomicfile.Permissions, found bool) {
	const levels, sample = 5, 50
	for range levels {
		name := filepath.Base(dir)
		pattern, isTop := "*.{yaml,yml,eyaml,json}", name == "data" || strings.HasPrefix(name, "hiera")
		paths, _ := ruby.Glob(dir, pattern)
		if isTop && len(paths) == 0 {
			paths, _ = ruby.Glob(dir, "*/"+pattern)
		}
		counts := map[atomicfile.Permissions]int{}
		for _, path := range paths[:min(len(paths), sample)] {
			if info, err := os.Stat(path); err == nil && filepath.Base(path) != configName {
				p := atomicfile.PermissionsOf(info)
				if counts[p]++; counts[p] > counts[commonest] {
					commonest, found = p, true
				}
			}
		}
		_, noConfig := os.Stat(filepath.Join(dir, configName))
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); found || isTop || noConfig == nil || err != nil || info.Mode()&0o002 != 0 { // such as /tmp
			break
		}
	}
	return commonest, found
}
