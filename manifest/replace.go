package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// Replace makes f a copy of other that keeps f's identity, as [File.KeepIdentity]
// does. Inside [Edit] it installs a regenerated manifest in one write.
//
// If other has another identity, [File.Warnings] says which was kept. To take the
// other, first allow [ErrIdentity].
func (f *File) Replace(other *File) error {
	var notes []safecfg.Problem
	err := f.inner().Replace(other.inner(), func(file *configfile.File) error {
		next := &File{file: file, release: f.release}
		next.read()
		if keeps, err := next.canKeep(f); !keeps {
			return err
		}
		offered := next.pod.describeIdentity()
		if f.file.Allows(ErrIdentity) {
			notes = f.pod.compareIdentity(offered, "is replaced by", "move the certificates and the clients too")
			return nil
		}
		err := next.KeepIdentity(f)
		notes = next.pod.compareIdentity(offered, "is kept in the place of",
			"to take the other identity, allow identity, and for another data directory stranded-data too")
		return err
	})
	if err == nil {
		f.notes = append(f.notes, notes...)
		f.read()
	}
	return err
}

// describeIdentity returns the parts of the pod's identity, as they may be shown.
func (p *pod) describeIdentity() map[string]string {
	parts := map[string]string{}
	for _, name := range guardedFlags(p.program) {
		parts["--"+name] = podyaml.RedactFlag(name, p.value(name))
	}
	parts["the data directory"] = p.file("data-dir").HostPath
	return parts
}

// compareIdentity returns a warning for each part of the identity that other gives differently.
func (p *pod) compareIdentity(other map[string]string, verb, remedy string) (found problem.List) {
	own := p.describeIdentity()
	for _, part := range slices.Sorted(maps.Keys(own)) {
		if own[part] != other[part] {
			found.Warn(p.container.Problem(ErrIdentity, fmt.Sprintf("%s %q %s %q", part, own[part], verb, other[part]), remedy))
		}
	}
	return found
}
