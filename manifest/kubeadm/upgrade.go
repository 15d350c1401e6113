package kubeadm

import (
	"cmp"
	"fmt"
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
	next := controlplane.FromContainer(r.container(r.args(), r.mounts()))
	asItIs := func(_, value string) string { return value }
	return slices.Concat(
		changes("--%s", flagTexts(r.running), flagTexts(next), podyaml.RedactFlag),
		changes("mounts[%s]", mountTexts(r.running), mountTexts(next), asItIs),
		changes("env[%s]", r.variableTexts(r.running), r.variableTexts(next), asItIs),
	), nil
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
	command, err := running.Command()
	if err != nil {
		return rewrite{}, err
	}
	s, err := f.section(command.Program())
	if err != nil {
		return rewrite{}, err
	}
	c := s.config
	switch own := release.ParseVersion(command.Release()); {
	case c.version.Known():
	case own.Major == 1:
		c.version = own
	case own.Known() && own.Minor < 6:
		c.version = release.Version{Major: 1, Minor: 33} // the last to install that etcd
	}
	return rewrite{c.pod(command.Program(), id), command}, nil
}

// firstExact is the first release after those that gained flags in patch releases.
const firstExact = 31

func (r rewrite) args() []arg {
	own := r.ownArgs()
	follow := func(name string, want func(values []string) bool) {
		if values, _ := r.running.RawFlag(name); want(values) {
			own = slices.DeleteFunc(own, func(a arg) bool { return a.name == name })
			for _, value := range values {
				own = append(own, arg{name: name, value: value})
			}
		}
	}
	always := func([]string) bool { return true }
	is := func(value string) func([]string) bool {
		return func(values []string) bool { return slices.Equal(values, []string{value}) }
	}
	for _, name := range podyaml.IdentityFlags(r.program) {
		if name != "config-file" && (name != "secure-port" || r.program == controlplane.APIServer) {
			follow(name, always)
		}
	}
	follow("initial-cluster-state", is("existing")) // of a member that joined
	follow("cluster-signing-cert-file", is(""))     // on a node that lacks the CA's key
	follow("cluster-signing-key-file", is(""))
	if r.minor < 20 { // which compute them
		for _, suffix := range [...]string{"", "-ipv4", "-ipv6"} {
			follow("node-cidr-mask-size"+suffix, always)
		}
	}
	if r.minor < firstExact { // these were backported
		for _, name := range [...]string{"port", "experimental-initial-corrupt-check", "experimental-watch-progress-notify-interval"} {
			follow(name, func(values []string) bool {
				return values == nil || is("0")(values) || is("true")(values) || is("5s")(values)
			})
		}
	}
	return r.pod.args(own)
}

// mounts leaves out the trust stores that the node does not have.
func (r rewrite) mounts() []mount {
	has := mountTexts(r.running)
	return slices.DeleteFunc(r.pod.mounts(), func(m mount) bool { return m.optional && has[m.Name].meaning == "" })
}

// inherits reports whether kubeadm copies a variable from its own environment,
// which the configuration does not tell.
func (r rewrite) inherits(name string) bool {
	return r.program != controlplane.Etcd && strings.HasSuffix(strings.ToLower(name), "_proxy") &&
		!slices.ContainsFunc(podyaml.ReadEnv(r.get("extraEnvs")), func(v controlplane.Variable) bool { return v.Name == name })
}

// A text is a flag, a mount or a variable, as it is compared and as it is shown.
type text struct {
	meaning string
	shown   []string // once they are redacted
}

func flagTexts(c *controlplane.Command) map[string]text {
	texts := map[string]text{}
	flags, _ := c.Flags() // of a command whose identity could be read
	for name, values := range flags {
		items, _ := c.FlagItems(name)
		texts[name] = text{strings.Join(items, "\x00"), values}
	}
	return texts
}

// mountTexts gives each mount as HOST:CONTAINER:ro (Type).
func mountTexts(c *controlplane.Command) map[string]text {
	texts := map[string]text{}
	for _, m := range c.Mounts() {
		s := path.Clean(cmp.Or(m.HostPath, m.Name)) + ":" + path.Clean(m.MountPath)
		if m.ReadOnly {
			s += ":ro"
		}
		if m.Type != "" {
			s += " (" + string(m.Type) + ")"
		}
		texts[m.Name] = text{s, []string{s}}
	}
	return texts
}

func (r rewrite) variableTexts(c *controlplane.Command) map[string]text {
	texts := map[string]text{}
	for _, v := range c.Env() {
		if v.Name != "" && !r.inherits(v.Name) {
			texts[v.Name] = text{v.Value, []string{safecfg.Redacted}}
		}
	}
	return texts
}

func changes(pathFormat string, before, after map[string]text, redact func(name, value string) string) []safecfg.Change {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var found []safecfg.Change
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, had := before[name]
		now, has := after[name]
		op := safecfg.Modified
		switch {
		case !had:
			op = safecfg.Added
		case !has:
			op = safecfg.Removed
		case old.meaning == now.meaning:
			continue
		}
		show := func(t text) string {
			for i, value := range t.shown {
				t.shown[i] = redact(name, value)
			}
			return strings.Join(t.shown, " ")
		}
		found = append(found, safecfg.Change{Path: fmt.Sprintf(pathFormat, name), Op: op, Old: show(old), New: show(now)})
	}
	return found
}
