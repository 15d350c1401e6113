package kubeconfig

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// untrustedUses finds the files and plugins that an untrusted source names at and
// below top.
func (s *source) untrustedUses(top *yamledit.Node) (found problem.List) {
	if !s.untrusted {
		return nil
	}
	for _, n := range shape.Files(top) {
		found.Add(localFile(n))
	}
	for _, n := range shape.Plugins(top) {
		found.Add(n.Problem(ErrPlugin, "a kubeconfig that came from bytes may not run a plugin",
			"use a token or a certificate; allow this code only if you trust the kubeconfig's author"))
	}
	return found
}

// checkTrust judges the files and plugins of an untrusted kubeconfig that is copied into
// this one. On disk they would be trusted from then on; in memory, this one loses its own
// trust. Those that it has already count too, as they would go to the other's server.
func (t *transaction) checkTrust(from *source) {
	uses := from.untrustedUses(from.root()).Allow(from.Allowed()).Only(safecfg.Error)
	if t.first().dir != "" {
		t.refuse(uses...)
	} else if t.err == nil && len(uses) > 0 {
		t.first().untrusted = true
	}
}

// inheritTrust is for a File that was made from parts of another.
func (f *File) inheritTrust(from *File) {
	f.first().untrusted = from.first().untrusted
	f.Allow(from.first().Allowed()...)
}

func localFile(n *yamledit.Node) safecfg.Problem {
	return n.Problem(ErrLocalFile, "a kubeconfig that came from bytes may not read a local file",
		"embed the data; allow this code only if you trust the kubeconfig's author")
}
