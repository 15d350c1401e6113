package hiera

import (
	"cmp"
	"context"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/hiera/internal/environment"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
)

// permissions returns the function that makes a new file readable for Puppet, which
// passes over one that it cannot reach in silence.
func (r Reader) permissions(ctx context.Context) (func(*configfile.File, *atomicfile.Permissions), error) {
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
		like, found := nearestPermissions(ctx, dir)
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

// nearestPermissions lists a directory once for all the files that one change makes in it.
func nearestPermissions(ctx context.Context, dir string) (like atomicfile.Permissions, found bool) {
	type key string
	type result struct {
		like  atomicfile.Permissions
		found bool
	}
	r := atomicfile.Once(ctx, key(dir), func() (r result) {
		r.like, r.found = environment.NearestPermissions(dir)
		return r
	})
	return r.like, r.found
}
