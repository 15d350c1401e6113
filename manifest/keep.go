package manifest

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// KeepIdentity gives f, a regenerated manifest, the identity of the one that the
// node runs. Call it before f is written, so that the pod restarts once and on the
// right address; [File.Replace] does.
//
// The flags of previous say what its identity is. An annotation or a probe that
// disagrees with them is not carried over. What kubeadm derives from the address
// goes back with it, such as the [::1] in the --etcd-servers of an IPv6 node. Where f
// listens on the wildcard address, as an ordinary edit could have asked, that stays.
//
// etcd's data directory is kept too, with its mount. From then on [File.Bytes] judges
// the change from previous, as that is what the node will go through.
//
// If either manifest's identity is out of reach, as inside a shell script, the call
// fails. Between two workloads, or two pods that are no part of the control plane, it
// does nothing.
func (f *File) KeepIdentity(previous *File) error {
	keeps, err := f.canKeep(previous)
	if !keeps {
		return err
	}
	from := previous.readPods(previous.file.Doc)[0] // which no later edit of previous changes
	err = f.move(nil, func(p *pod) error {
		old := p.identity()
		if err := p.copyIdentityFlags(from, old); err != nil {
			return err
		}
		if err := p.copyAnnotation(from); err != nil {
			return err
		}
		if err := p.align(old); err != nil {
			return err
		}
		return p.copyProbes(from, old)
	})
	if err == nil {
		f.before = []*pod{from}
	}
	return err
}

// canKeep reports whether previous has an identity for f, or why f cannot take it.
func (f *File) canKeep(previous *File) (bool, error) {
	if err := cmp.Or(f.inner().Ready(), previous.inner().Ready()); err != nil {
		return false, err
	}
	p, from := f.pod, previous.pod
	switch {
	case p.isStatic() != from.isStatic(), p.isStatic() && p.program != from.program && p.noContainer == nil && from.noContainer == nil:
		return false, f.file.Doc.Root().Problem(safecfg.ErrWrongType, "the two manifests run different programs, or only one is a static pod",
			"give two manifests of the same pod")
	case !p.isStatic(), !p.mayHaveIdentity() && !from.mayHaveIdentity():
		return false, nil
	case p.program == "" && p.noFlags == nil && from.noFlags == nil:
		return false, p.root.Problem(ErrAmbiguousCommand, "the pod has an address to keep, but it is unclear which program it runs",
			"name its container after the program, such as kube-apiserver")
	}
	err := cmp.Or(from.noFlags, p.noFlags)
	return err == nil, err
}

// file returns the path in a flag, which is zero if there is none.
func (p *pod) file(flag string) controlplane.FileFlag {
	return cmp.Or(slices.DeleteFunc(p.command.Files(), func(f controlplane.FileFlag) bool { return f.Flag != flag })...)
}

// mayHaveIdentity reports whether anything in the pod speaks of an identity, even
// if we cannot tell which program that is of.
func (p *pod) mayHaveIdentity() bool {
	if p.annotation(endpointAnnotation) != nil || p.annotation(etcdAnnotation) != nil {
		return true
	}
	advertises := func(word *yamledit.Node) bool {
		text := strings.ReplaceAll(word.Text(), "_", "-")
		return strings.Contains(text, "-advertise-address") || strings.Contains(text, "-advertise-client-urls")
	}
	for container := range p.root.Get("spec", "containers").Items() {
		if processOf(p.root, container).program != "" || slices.ContainsFunc(words(container), advertises) {
			return true
		}
	}
	return false
}

func (p *pod) copyIdentityFlags(from *pod, old Identity) error {
	adapt := p.adaptServer
	if p.program == Etcd {
		adapt = p.adaptMember
	}
	wanted, err := adapt(from, old)
	var copied []string
	errs := []error{err}
	for _, name := range wanted {
		if p.isWildcard(name) && p.keepsIdentity(name, from.flagValues) { // it suits any node, and kubeadm writes it only when asked
			continue
		}
		if copied = append(copied, name); from.raw(name) != nil {
			errs = append(errs, p.command.SetFlagRaw(name, from.raw(name)...))
		} else {
			errs = append(errs, p.command.RemoveFlag(name))
		}
		if variable := p.variable(name); from.env().Last(variable) == nil {
			errs = append(errs, p.command.RemoveEnv(variable))
		}
	}
	return errors.Join(append(errs, p.copyVariables(from, from.variablesOf(copied)))...)
}

// isWildcard reports whether a flag has only the wildcard address.
func (p *pod) isWildcard(flag string) bool {
	urls := p.endpoints(flag)
	return parseAddr(p.value(flag)).IsUnspecified() || urls != nil && !slices.ContainsFunc(urls, func(e endpoint) bool { return !e.address.IsUnspecified() })
}

// adaptServer returns the flags to copy: those of a server's identity, and those that
// depend on it. One that from lacks, it moves instead.
func (p *pod) adaptServer(from *pod, old Identity) (toCopy []string, err error) {
	toCopy, address := podyaml.IdentityFlags(p.program), from.identity().Address
	if address != old.Address && slices.Equal(p.localURLs("etcd-servers", old.Address), from.localURLs("etcd-servers", address)) {
		toCopy = append(toCopy, "etcd-servers")
	}
	switch {
	case p.program != APIServer, from.bindsOne(), p.bindsOne() && !address.IsValid():
		toCopy = append(toCopy, "bind-address")
	case p.bindsOne(): // which may be another node's
		err = p.command.SetFlag("bind-address", address.String())
	}
	return toCopy, err
}

// adaptMember is adaptServer for etcd.
func (p *pod) adaptMember(from *pod, old Identity) (toCopy []string, err error) {
	toCopy = podyaml.IdentityFlags(Etcd)
	for _, name := range [...]string{"data-dir", "wal-dir"} {
		own, kept := p.file(name), from.file(name)
		if kept.HostPath == "" || kept.HostPath == own.HostPath {
			continue
		}
		if own.Mount.MountPath == kept.Mount.MountPath && own.Mount.Name != kept.Mount.Name {
			err = errors.Join(err, p.command.RemoveMount(own.Mount.Name))
		}
		toCopy, err = append(toCopy, name), errors.Join(err, p.command.SetMount(kept.Mount))
	}
	if p.raw("initial-cluster-state") == nil {
		toCopy = append(toCopy, "initial-cluster-state") // a member that joined must not found a cluster
	}
	address, foreign := from.identity().Address, map[netip.Addr]bool{}
	noted := []endpoint{parseEndpoint(p.annotation(etcdAnnotation).Text())}
	for _, e := range slices.Concat(noted, p.endpoints("advertise-client-urls"), p.endpoints("listen-client-urls"), p.endpoints("listen-peer-urls")) {
		foreign[e.address] = isExternal(e.address) && e.address != address
	}
	for _, e := range from.listeners() {
		delete(foreign, e.address)
	}
	for _, name := range extraListeners() {
		urls := p.endpoints(name)
		switch i := slices.IndexFunc(urls, func(e endpoint) bool { return foreign[e.address] }); {
		case i >= 0 && !address.IsValid(),
			len(urls) > 0 && address != old.Address && slices.Equal(p.localURLs(name, old.Address), from.localURLs(name, address)):
			toCopy = append(toCopy, name)
		case i >= 0:
			err = errors.Join(err, p.moveURLs(name, urls[i].address, address, 0, 0))
		}
	}
	return toCopy, err
}

// localURLs returns a flag's URLs less what differs from node to node: the node's
// own address, and the IP family of loopback.
func (p *pod) localURLs(name string, own netip.Addr) []endpoint {
	urls := p.endpoints(name)
	for i, e := range urls {
		if e.address.IsLoopback() {
			urls[i] = endpoint{scheme: e.scheme, host: "localhost", port: e.port}
		} else if own.IsValid() && e.address == own {
			urls[i] = endpoint{scheme: e.scheme, port: e.port}
		}
	}
	return urls
}

// copyVariables copies the named variables in their order, as each can refer only
// to earlier ones.
func (p *pod) copyVariables(from *pod, wanted map[string]bool) error {
	nameOf := func(variable *yamledit.Node) string { return variable.Get("name").Text() }
	pick := func(owner *pod) []*yamledit.Node {
		return slices.DeleteFunc(slices.Collect(owner.container.Get("env").Items()), func(v *yamledit.Node) bool { return !wanted[nameOf(v)] })
	}
	have, want := pick(p), pick(from)
	var errs []error
	if slices.EqualFunc(have, want, func(a, b *yamledit.Node) bool { return nameOf(a) == nameOf(b) }) {
		for i, variable := range have {
			errs = append(errs, variable.Set(want[i].Value()))
		}
		return errors.Join(errs...)
	}
	first := cmp.Or(have...)
	for _, variable := range want {
		_, err := podyaml.InsertItem(p.container, []string{"env"}, variable.Value(), first)
		errs = append(errs, err)
	}
	for _, variable := range have {
		errs = append(errs, podyaml.RemoveTidily(variable))
	}
	return errors.Join(errs...)
}

// copyAnnotation leaves no address in kubeadm's annotation but the node's own, as
// the next upgrade would move the node there.
func (p *pod) copyAnnotation(from *pod) error {
	key, own := endpointAnnotation, ""
	switch id := p.identity(); {
	case p.program == Etcd:
		key, own = etcdAnnotation, p.value("advertise-client-urls")
	case p.program != APIServer:
		return nil
	case id.Address.IsValid() && id.Port != 0:
		own = netip.AddrPortFrom(id.Address, id.Port).String()
	}
	switch previous := from.annotation(key).Text(); {
	case previous != "":
		return p.annotate(key, previous)
	case p.annotation(key) == nil:
		return nil
	case own == "" || strings.Contains(own, "$("):
		return podyaml.RemoveTidily(p.annotation(key))
	case p.program == Etcd:
		own = p.advertised("advertise-client-urls").text
	}
	return p.annotate(key, own)
}

// copyProbes keeps probes where the previous manifest had them on purpose, such as
// on the loopback address, or where only they spell out the address or the port.
func (p *pod) copyProbes(from *pod, old Identity) error {
	if p.program == Etcd || p.program != APIServer && p.bound() != from.bound() { // the probes follow flags that are not from's
		return nil
	}
	id := from.identity()
	models := slices.DeleteFunc(from.serverProbes(id.Port), func(model probe) bool {
		return !from.reaches(model.host(), id) || !p.reaches(model.host(), id)
	})
	var errs []error
	for _, target := range p.serverProbes(cmp.Or(id.Port, old.Port)) {
		if len(models) > 0 {
			model := models[max(0, slices.IndexFunc(models, func(model probe) bool { return model.name == target.name }))]
			errs = append(errs, target.setHost(model.host()), target.setPort(cmp.Or(id.Port, model.port())))
		} else if !id.Address.IsValid() && isExternal(target.address()) {
			errs = append(errs, target.setHost("")) // the kubelet then asks the node's address
		}
	}
	return errors.Join(errs...)
}
