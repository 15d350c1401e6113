package kubeadm

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// A section is one program's part of the ClusterConfiguration, as the
// [controlplane.Origin] of its command.
type section struct {
	pod
	file       *File // nil if it is only judged
	unreadable error

	own   []arg // kubeadm's flags, replaced or not
	words []arg // the command's, as they were read

	extraArgs    argList
	extraVolumes *podyaml.NamedList
	extraEnvs    *podyaml.NamedList
}

func newSection(p pod) *section {
	s := &section{pod: p, own: p.ownArgs()}
	s.words = p.args(s.own)
	s.extraArgs, s.unreadable = newArgList(p.cluster, p.keys("extraArgs")...)
	s.extraVolumes = podyaml.NewNamedList(false, p.cluster, p.keys("extraVolumes")...)
	s.extraEnvs = podyaml.NewNamedList(false, p.cluster, p.keys("extraEnvs")...)
	if p.program == controlplane.Etcd && p.hasExternalEtcd() {
		s.unreadable = p.cluster.Get("etcd", "external").Problem(ErrUnsupported, "etcd is external, so kubeadm does not run it", "configure it where it runs")
	}
	return s
}

func (s *section) container() controlplane.Container {
	c := s.pod.container(s.words, s.mounts())
	c.Origin = s.origin()
	return c
}

func (s *section) origin() *controlplane.Origin {
	return &controlplane.Origin{Write: s.write, Locate: s.locate, Codes: s.file.inner(), Unreadable: s.unreadable, Permanent: convert(s.own, arg.flag)}
}

func (s *section) isOwn(flag string) bool {
	return slices.ContainsFunc(s.own, func(a arg) bool { return a.name == flag })
}

func (s *section) locate(flag string, word int) safecfg.Problem {
	if s.cluster == nil {
		return safecfg.Problem{}
	}
	if 0 <= word && word < len(s.words) && s.words[word].node != nil {
		return s.words[word].node.Problem("", "", "")
	}
	if extra := s.extraArgs.byFlag[flag]; len(extra) > 0 {
		return extra[len(extra)-1].node.Problem("", "", "")
	}
	p := s.place().Problem("", "", "")
	if p.Path = strings.Join(s.keys(), "."); flag != "" {
		p.Path = yamledit.ItemPath(p.Path, "--"+flag)
	}
	return p
}

func (s *section) write(d controlplane.Difference) error {
	if s.unreadable != nil {
		return s.unreadable
	}
	err := s.doc.Atomically(func() error {
		var errs []error
		for _, change := range d.Flags {
			errs = append(errs, s.writeFlag(change))
		}
		for _, change := range d.Mounts {
			errs = append(errs, s.writeMount(change))
		}
		for _, change := range d.Env {
			errs = append(errs, s.writeVariable(change))
		}
		return errors.Join(errs...)
	})
	if err != nil || s.changesDefaults(d) {
		s.file.reload()
	}
	return err
}

// changesDefaults reports whether kubeadm adds other flags or mounts after d than before.
func (s *section) changesDefaults(d controlplane.Difference) bool {
	return slices.ContainsFunc(d.Flags, func(f controlplane.Change[string]) bool {
		return f.Name == authorizationConfig || f.Name == etcdClientURLs || f.Name == pluginDirectory || f.New == nil && s.isOwn(f.Name)
	}) || slices.ContainsFunc(d.Mounts, func(m mountChange) bool { return m.New == nil && s.isOwnMount(m.Name) })
}

// refuse returns a problem with a flag, unless the caller has allowed its code.
func (s *section) refuse(flag string, code safecfg.Code, message, remedy string) error {
	p := s.locate(flag, -1)
	p.Code, p.Message, p.Remedy = code, message, remedy
	return problem.List{p}.Allow(s.file.file.Allowed()).Err()
}

func (s *section) writeFlag(change controlplane.Change[string]) error {
	name, extra := change.Name, s.extraArgs.byFlag[change.Name]
	perNode := func(value string) bool { return s.isPerNode(name, value) }
	var err error
	switch unchanged := slices.Equal(change.Old, change.New); {
	case unchanged && !slices.ContainsFunc(extra, func(a arg) bool { return !a.valueNode().IsString() }):
		return nil
	case unchanged:
	case slices.ContainsFunc(change.New, perNode) && !slices.ContainsFunc(extra, func(a arg) bool { return perNode(a.value) }):
		cause, remedy := s.whyPerNode(name)
		err = s.refuse(name, ErrPerNode, cause, remedy)
	case len(change.New) == 0 && s.keepsAdding(name):
		return s.place().Problem(ErrDefault, "kubeadm sets --"+name+" by itself, and extraArgs cannot take a flag away",
			"give it another value, or reset it to kubeadm's")
	case len(change.New) > 1 && !listsArgs(s.cluster):
		return s.place().Problem(controlplane.ErrRepeatedFlag, apiVersion(s.cluster)+" holds one value a flag, so kubeadm would drop the repeats of --"+name,
			migrateRemedy+", or use a kubeadm patch")
	case s.sortsRepeats(name) && !slices.IsSorted(change.New):
		err = s.refuse(name, controlplane.ErrRepeatedFlag, reorderCause+name, reorderRemedy)
	}
	if err == nil && s.isOwn(name) && slices.ContainsFunc(extra, func(a arg) bool { return a.name != name }) {
		err = s.extraArgs.set(name, nil) // spelt with underscores, it would not replace kubeadm's own
	}
	if err != nil {
		return err
	}
	return s.extraArgs.set(name, change.New)
}

// keepsAdding reports whether kubeadm would add a flag that the caller wants gone.
// To remove one of the node's own is to leave it to the node.
func (s *section) keepsAdding(flag string) bool {
	if slices.Contains(podyaml.IdentityFlags(s.program), flag) && len(s.extraArgs.byFlag[flag]) > 0 {
		return false
	}
	return s.isOwn(flag) && (flag != "authorization-mode" || len(s.extraArgs.byFlag[authorizationConfig]) == 0)
}

const (
	perNodeCause  = " belongs to one node, but every control-plane node shares the ClusterConfiguration"
	perNodeRemedy = "leave it out, and give each node its identity in its own InitConfiguration or JoinConfiguration"

	reorderCause  = "this release of kubeadm sorts the repeats of --"
	reorderRemedy = "use a kubeadm patch, or a kubernetesVersion from 1.32.12, 1.33.8, 1.34.4 or 1.35.1 on"
)

func (p pod) whyPerNode(flag string) (cause, remedy string) {
	if flag == "secure-port" && p.program != controlplane.APIServer {
		return "kubeadm keeps the probes of " + string(p.program) + " on its default port, whatever --secure-port says", "leave it out, or move both with a kubeadm patch"
	}
	return "--" + flag + perNodeCause, perNodeRemedy
}

// isPerNode reports whether a flag with this value cannot be right on every node.
func (p pod) isPerNode(name, value string) bool {
	switch name {
	case "bind-address":
		address, err := netip.ParseAddr(value)
		return err == nil && !address.IsUnspecified() && (!address.IsLoopback() || p.program == controlplane.APIServer)
	case "listen-client-urls", "listen-peer-urls", "listen-metrics-urls":
		return slices.ContainsFunc(strings.Split(value, ","), func(listener string) bool {
			u, err := url.Parse(listener)
			return err == nil && podyaml.CanAdvertise(grammar.Address(u.Hostname()))
		})
	}
	return slices.Contains(podyaml.IdentityFlags(p.program), name)
}

func (p pod) isPerNodeVariable(name string) bool {
	return slices.ContainsFunc(podyaml.IdentityFlags(p.program), func(flag string) bool { return name != "" && release.Program(p.program).Variable(flag) == name })
}

func (p pod) sortsRepeats(name string) bool {
	return podyaml.SortsFlags(p.version) && release.Program(p.program).Kind(name, p.release()) != release.Pairs
}

func (s *section) isOwnMount(name string) bool {
	return slices.ContainsFunc(s.ownMounts(), func(m mount) bool { return m.Name == name })
}

type mountChange = controlplane.Change[controlplane.Mount]

func (s *section) writeMount(change mountChange) error {
	old := s.extraVolumes.Last(change.Name)
	m := cmp.Or(change.New...) // kubeadm keeps one mount of a name
	switch {
	case change.New == nil && old == nil && s.isOwnMount(change.Name):
		return s.place().Problem(ErrDefault, "kubeadm mounts "+change.Name+" by itself", "give another mount that name, or use a kubeadm patch")
	case change.New == nil:
		return s.extraVolumes.Delete(change.Name)
	case old == nil && slices.ContainsFunc(s.ownMounts(), func(own mount) bool { return own.Mount == m }):
		return nil
	case s.program == controlplane.Etcd:
		return s.place().Problem(ErrUnsupported, "kubeadm has no extraVolumes for etcd", "keep the file beside etcd's certificates, or use a kubeadm patch")
	}
	entries := []yamledit.Entry{podyaml.Text("name", m.Name), podyaml.Text("hostPath", m.HostPath), podyaml.Text("mountPath", cmp.Or(m.MountPath, m.HostPath))}
	if m.ReadOnly || old.Get("readOnly") != nil {
		entries = append(entries, yamledit.Entry{Key: "readOnly", Value: yamledit.Bool(m.ReadOnly)})
	}
	if m.Type != "" || old.Get("pathType") != nil {
		entries = append(entries, podyaml.Text("pathType", string(m.Type)))
	}
	return s.extraVolumes.Put(m.Name, yamledit.Map(entries...))
}

func (s *section) writeVariable(v controlplane.Change[controlplane.Variable]) error {
	switch isNew := v.New != nil && s.extraEnvs.Last(v.Name) == nil; {
	case isNew && !listsArgs(s.cluster):
		return s.place().Problem(ErrUnsupported, "extraEnvs came with v1beta4", migrateRemedy)
	case isNew && s.isPerNodeVariable(v.Name):
		if err := s.refuse("", ErrPerNode, v.Name+perNodeCause, perNodeRemedy); err != nil {
			return err
		}
	}
	return s.extraEnvs.WriteVariable(v)
}
