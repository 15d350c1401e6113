package kubeadm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// UpgradeChanges returns what would happen to the flags, mounts and variables of pod
// if kubeadm wrote it anew from f, as the next upgrade will. A [safecfg.Removed]
// change is an edit that only the manifest has, and a [safecfg.Added] one is only in
// f. Paths read --event-ttl, mounts[audit-log] or env[NAME]; values are redacted.
//
// It goes by f's kubernetesVersion, so it leaves out what a newer kubeadm changes in
// its own flags. Nor does it read kubeadm's patches. That an upgrade would move the
// node is for [manifest.File.Check] to report.
func (f *File) UpgradeChanges(pod *manifest.File) ([]safecfg.Change, error) {
	r, err := f.rewrite(pod)
	if err != nil {
		return nil, err
	}
	before, after := r.parts(r.running), r.parts(controlplane.FromContainer(r.container(r.args(), r.mounts())))
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []safecfg.Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, had := before[name]
		now, has := after[name]
		op := safecfg.Modified
		switch {
		case !had:
			op = safecfg.Added
		case !has && old.inherited:
			continue
		case !has:
			op = safecfg.Removed
		case old.meaning == now.meaning:
			continue
		}
		changes = append(changes, safecfg.Change{Path: name, Op: op, Old: old.shown, New: now.shown})
	}
	return changes, nil
}

// A rewrite is the pod that kubeadm would write in the place of one that runs. What
// the configuration cannot tell, it takes from that one.
type rewrite struct {
	pod
	running *controlplane.Command
}

func (f *File) rewrite(running *manifest.File) (rewrite, error) {
	id, err := running.Identity()
	if err != nil {
		return rewrite{}, err
	}
	command := running.Command
	s, err := f.section(command.Program())
	if err != nil {
		return rewrite{}, err
	}
	c := s.config
	switch own := release.ParseVersion(command.Release()); {
	case own.Major == 1 && (!c.version.Known() || c.version == release.Version{Major: 1, Minor: own.Minor}): // as from stable-1.34
		c.version = own
	case !c.version.Known() && own.Known() && own.Minor < 6:
		c.version = release.Version{Major: 1, Minor: 33} // the last to install that etcd
	}
	return rewrite{c.pod(command.Program(), id), command}, nil
}

func (r rewrite) args() []arg {
	own := r.ownArgs()
	// follow takes a flag as the pod has it: always, or if it is absent or has one of these values.
	follow := func(name string, only ...string) {
		if values, _ := r.running.RawFlag(name); only == nil || values == nil || len(values) == 1 && slices.Contains(only, values[0]) {
			own = slices.DeleteFunc(own, func(a arg) bool { return a.name == name })
			for _, value := range values {
				own = append(own, arg{name: name, value: value})
			}
		}
	}
	for _, name := range podyaml.IdentityFlags(r.program) {
		if name != "config-file" && (name != "secure-port" || r.program == controlplane.APIServer) {
			follow(name)
		}
	}
	follow("initial-cluster-state", "existing") // of a member that joined
	for _, name := range [...]string{"cluster-signing-cert-file", "cluster-signing-key-file"} {
		if values, _ := r.running.RawFlag(name); values != nil {
			follow(name, "") // on a node that lacks the CA's key
		}
	}
	if r.minor < 20 { // which compute them
		for _, suffix := range [...]string{"", "-ipv4", "-ipv6"} {
			follow("node-cidr-mask-size" + suffix)
		}
	}
	if r.minor < 31 { // which gained these in patch releases
		follow("port", "0")
		follow("experimental-initial-corrupt-check", "true")
		follow("experimental-watch-progress-notify-interval", "5s")
	}
	return r.pod.args(own)
}

// mounts leaves out the trust stores that the node does not have.
func (r rewrite) mounts() []mount {
	return slices.DeleteFunc(r.pod.mounts(), func(m mount) bool {
		return m.optional && !slices.ContainsFunc(r.running.Mounts(), func(has controlplane.Mount) bool { return has.Name == m.Name })
	})
}

// inherits reports whether kubeadm copies a variable from its own environment,
// which the configuration does not tell.
func (r rewrite) inherits(name string) bool {
	return r.program != controlplane.Etcd && strings.HasSuffix(strings.ToLower(name), "_proxy")
}

// A part is a flag, a mount or a variable, as it is compared and as it is shown.
type part struct {
	meaning, shown string
	inherited      bool
}

// parts returns those of a command by their paths.
func (r rewrite) parts(c *controlplane.Command) map[string]part {
	parts := map[string]part{}
	flags, _ := c.Flags() // of a command whose identity could be read
	for name, values := range flags {
		for i, value := range values {
			values[i] = podyaml.RedactFlag(name, value)
		}
		items, _ := c.FlagItems(name)
		parts["--"+name] = part{meaning: strings.Join(items, "\x00"), shown: strings.Join(values, " ")}
	}
	for _, m := range c.Mounts() {
		s := path.Clean(cmp.Or(m.HostPath, m.Name)) + ":" + path.Clean(m.MountPath)
		if m.ReadOnly {
			s += ":ro"
		}
		if m.Type != "" {
			s += " (" + string(m.Type) + ")"
		}
		parts["mounts["+m.Name+"]"] = part{meaning: s, shown: s}
	}
	for _, v := range c.Env() {
		if v.Name != "" {
			parts["env["+v.Name+"]"] = part{v.Value, safecfg.Redacted, r.inherits(v.Name)}
		}
	}
	return parts
}
