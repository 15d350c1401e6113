package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// The ways to open a door or strand data that pass through no edit of the file concerned.

// A replacement is a file that is replaced as bytes, and what it had before the first time.
type replacement struct {
	file string
	old  []byte
}

func (c *Change) noteReplacement(resolved string, r replacement) {
	if _, again := c.replaced[resolved]; !again {
		c.replaced[resolved] = r
	}
}

// checkReplacements judges each such file as the whole change leaves it.
func (c *Change) checkReplacements() {
	for _, w := range c.batch.Writes() {
		if r, ok := c.replaced[w.Path]; ok {
			c.checkReplacement(r.file, r.old, w.New)
		}
	}
}

// checkReplacement holds a file to the rules of an edit that leads from old to data, if
// it is of a kind that can open a door or strand data.
func (c *Change) checkReplacement(file string, old, data []byte) {
	var problems problem.List
	if before, after, ok := parseBoth(manifest.Parse, old, data); ok {
		problems = append(problem.List(after.Check()).Since(before.Check()), after.CheckChange(before.Command)...)
	} else if before, after, ok := parseBoth(kubeadm.Parse, old, data); ok {
		problems = replacing(before, after)
	} else if before, after, ok := parseBoth(componentconfig.Parse, old, data); ok {
		problems = replacing(before, after)
	}
	c.problems.Add(in(file, problems.Only(safecfg.Error))...)
}

func parseBoth[F any](parse func([]byte) (F, error), old, data []byte) (before, after F, ok bool) {
	before, beforeErr := parse(old)
	after, afterErr := parse(data)
	return before, after, beforeErr == nil && afterErr == nil
}

// replacing returns the errors in making before a copy of after.
func replacing[F interface {
	Replace(F) error
	Bytes() ([]byte, error)
}](before, after F) problem.List {
	err := before.Replace(after)
	if err == nil {
		_, err = before.Bytes()
	}
	return problem.Of(err)
}

// checkRedirectedFlags judges a flag of the API server that names another file as an edit
// from the one to the other. Where it cannot, that the file is another stays an error.
func (c *Change) checkRedirectedFlags(before, after *state) {
	var found problem.List
	for _, flag := range []string{"encryption-provider-config", "authentication-config", "authorization-config"} {
		if before.server.fileIn(flag).HostPath == after.server.fileIn(flag).HostPath {
			continue
		}
		file := after.fileOf(after.server, flag)
		old, _ := before.bytes(before.fileOf(before.server, flag))
		data, _ := after.bytes(file)
		if modes := before.server.items("authorization-mode"); flag == "authorization-config" && len(modes) > 0 {
			old = []byte("apiVersion: apiserver.config.k8s.io/v1\nkind: AuthorizationConfiguration\nauthorizers:\n") // what the flag amounted to
			for _, mode := range modes {
				old = fmt.Appendf(old, "- {type: %q, name: %q}\n", mode, strings.ToLower(mode))
			}
		}
		if was, now, ok := parseBoth(componentconfig.Parse, old, data); ok {
			found.Add(in(file, replacing(was, now))...)
			c.problems = slices.DeleteFunc(c.problems, func(p safecfg.Problem) bool {
				return p.Code == controlplane.ErrOtherFile && strings.Contains(p.Path, flag)
			})
		}
	}
	for i, p := range c.problems {
		if p.Code == controlplane.ErrOtherFile {
			c.problems[i].Severity = safecfg.Error
		}
	}
	c.problems.Add(slices.DeleteFunc(found, func(p safecfg.Problem) bool {
		return p.Code != controlplane.ErrOpenAccess && p.Code != controlplane.ErrLockOut && p.Code != controlplane.ErrStrandedData
	})...)
}
