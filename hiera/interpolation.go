package hiera

import (
	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera/internal/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// Interpolated is text whose %{...} expressions Puppet is meant to evaluate:
//
//	f.Set("motd::host", hiera.Interpolated("%{facts.networking.fqdn}"))
//
// Every other string is literal. Never convert text from a user: an expression can
// look up any other key, secrets included.
type Interpolated string

// Quote is [cpuset.Quote] for templates that generate Hiera data. It also keeps
// Puppet from interpolating any text that is not [Interpolated].
func Quote(value any) (string, error) {
	quoted, err := cpuset.Quote(value)
	if _, wanted := value.(Interpolated); wanted {
		return quoted, err
	}
	return rules.Escape(quoted), err
}

// readLiteral reads text for no node in particular.
func readLiteral(n *yamledit.Node, text string) (any, error) {
	if literal, fixed := rules.Unescape(text); fixed {
		return literal, nil
	}
	for p := range rules.Pieces(text) {
		if _, fault := p.Key(text); fault.Code != "" {
			return nil, fault.At(n)
		}
	}
	return Interpolated(text), nil
}
