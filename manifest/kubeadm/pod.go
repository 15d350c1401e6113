package kubeadm

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

var programs = []controlplane.Program{controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler, controlplane.Etcd}

// A pod is what kubeadm makes of the ClusterConfiguration for one program on one node.
type pod struct {
	config
	certificatesDir string
	program         controlplane.Program
	node            manifest.Identity // a zero field is not known
	minor           int               // the measured release whose defaults hold
}

func (c config) pod(program controlplane.Program, node manifest.Identity) pod {
	p := pod{config: c, certificatesDir: c.setting("certificatesDir"), program: program, node: node}
	p.minor, _ = measuredAround(c.version)
	if !c.version.Known() { // the last that reads the document
		p.minor = cmp.Or(releasesWith(apiVersions, apiVersion(c.cluster)).Last, p.minor)
	}
	return p
}

var sectionKeys = map[controlplane.Program][]string{
	controlplane.APIServer: {"apiServer"}, controlplane.ControllerManager: {"controllerManager"},
	controlplane.Scheduler: {"scheduler"}, controlplane.Etcd: {"etcd", "local"},
}

// keys returns the way from the root to the program's section, and on through more.
func (p pod) keys(more ...string) []string { return slices.Concat(sectionKeys[p.program], more) }

func (p pod) get(more ...string) *yamledit.Node { return p.cluster.Get(p.keys(more...)...) }

// place returns the node at which to report what has no node of its own.
func (p pod) place() *yamledit.Node { return cmp.Or(p.get(), p.cluster) }

func (c config) hasExternalEtcd() bool { return !c.cluster.Get("etcd", "external").IsNull() }

// release returns the program's own release, or for etcd perhaps kubeadm's.
func (p pod) release() release.Version {
	if tag := p.get("imageTag").Text(); p.program == controlplane.Etcd && tag != "" {
		return release.ParseVersion(tag)
	}
	return p.version
}

// defaults returns the flags or the mounts that kubeadm gives the program on this cluster.
func (p pod) defaults(kind string) []release.Row {
	etcd := p.release()
	oldEtcd := etcd.Major == 3 && etcd.Minor < 6
	holds := map[string]bool{
		always: true, "on-host": true, "pod-subnet": p.setting("networking.podSubnet") != "",
		"local-etcd": !p.hasExternalEtcd(), "external-etcd": p.hasExternalEtcd(), "before-3.6": oldEtcd, "from-3.6": !oldEtcd,
	}
	return slices.DeleteFunc(slices.Clone(facts().Rows[string(p.program)+" "+kind]), func(r release.Row) bool { return !r.Covers(p.minor) || !holds[r.Property] })
}

// unknown stands in kubeadm's flags for what only the node can tell. As a reference
// to a variable, it keeps the rules from judging them.
const (
	unknownVariable = "KUBEADM_NODE"
	unknown         = "$(" + unknownVariable + ")"
)

// placeholders returns what the ${name}s in kubeadm's flags stand for that are not just settings.
func (p pod) placeholders() map[string]string {
	address, host, port, loopback := unknown, unknown, unknown, "127.0.0.1"
	family := p.node.Address
	if family.IsValid() {
		address, host = family.String(), family.String()
	} else if services := grammar.Subnets(p.setting("networking.serviceSubnet")); services != nil {
		family = services[0].Addr()
	}
	if family.Is6() {
		host, loopback = "["+host+"]", "[::1]"
	}
	if p.node.Port != 0 {
		port = strconv.Itoa(int(p.node.Port))
	}
	return map[string]string{
		"address": address, "host": host, "port": port, "loopback": loopback, "node": cmp.Or(strings.ToLower(p.node.Member), unknown),
		"certificatesDir": strings.TrimSuffix(path.Clean(p.certificatesDir), "/"),
	}
}

// fill replaces each ${name} by its placeholder, or else by the setting of that name.
func (p pod) fill(text string, placeholders map[string]string) string {
	return os.Expand(text, func(name string) string {
		if value, ok := placeholders[name]; ok {
			return value
		}
		return p.setting(name)
	})
}

// The extra arguments that kubeadm reads to decide on its own flags and mounts.
const (
	authorizationConfig = "authorization-config"
	etcdClientURLs      = "advertise-client-urls"
	pluginDirectory     = "flex-volume-plugin-dir"
)

// ownArgs returns the flags that kubeadm gives the program unasked.
func (p pod) ownArgs() []arg {
	var args []arg
	placeholders := p.placeholders()
	for _, f := range p.defaults("flag") {
		name, value, _ := strings.Cut(p.fill(f.Value, placeholders), "=")
		switch {
		case name == "etcd-servers":
			value = cmp.Or(argValue(p.cluster.Get("etcd", "local", "extraArgs"), etcdClientURLs), value)
		case name == "authorization-mode" && argValue(p.get("extraArgs"), authorizationConfig) != "":
			continue
		}
		if value != "" {
			args = append(args, arg{name: name, value: value})
		}
	}
	if gate := p.cluster.Get("featureGates", "IPv6DualStack"); gate != nil && p.program != controlplane.Etcd && p.minor < 24 {
		args = append(args, arg{name: "feature-gates", value: "IPv6DualStack=" + gate.Scalar().Text})
	}
	return args
}

// args returns the program's flags in kubeadm's order: those of own that no extra
// argument replaces, and the extra ones.
func (p pod) args(own []arg) []arg {
	extra, replaced := readArgs(p.get("extraArgs")), map[string]bool{}
	for _, a := range extra {
		replaced[a.name] = true // kubeadm does not take underscores for dashes
	}
	args := slices.DeleteFunc(slices.SortedFunc(slices.Values(own), compareArgs), func(a arg) bool { return replaced[a.name] })
	if !listsArgs(p.cluster) {
		slices.SortFunc(extra, compareArgs)
	}
	if args = append(args, extra...); p.version.Known() && podyaml.SortsFlags(p.version) {
		slices.SortFunc(args, compareArgs)
	}
	return args
}

func compareArgs(a, b arg) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.value, b.value))
}

// A mount is one of kubeadm's own, or an extra volume.
type mount struct {
	controlplane.Mount
	node     *yamledit.Node // nil for kubeadm's own
	optional bool           // kubeadm makes it only if the host has the directory
}

func (p pod) ownMounts() []mount {
	var mounts []mount
	placeholders := map[string]string{"certificatesDir": p.certificatesDir} // not cleaned here
	for _, f := range p.defaults("mount") {
		part := strings.Split(f.Value, ":")
		name, dir := part[0], p.fill(part[1], placeholders)
		if name == "flexvolume-dir" {
			dir = cmp.Or(argValue(p.get("extraArgs"), pluginDirectory), dir)
		}
		mounts = append(mounts, mount{
			Mount:    controlplane.Mount{Name: name, HostPath: dir, MountPath: dir, Type: controlplane.PathType(part[2]), ReadOnly: part[3] == "ro"},
			optional: f.Property == "on-host",
		})
	}
	if p.program == controlplane.APIServer {
		mounts = append(mounts, p.etcdMounts(mounts)...)
	}
	return mounts
}

// etcdMounts returns the mounts for an external etcd's files. kubeadm compares bare
// prefixes, so it takes /etc/kubernetes/pki-etcd to be mounted already.
func (p pod) etcdMounts(others []mount) []mount {
	dirOf := func(file string) string { return path.Dir(p.setting("etcd.external." + file)) }
	var mounts []mount
	for _, dir := range slices.Sorted(slices.Values([]string{dirOf("caFile"), dirOf("certFile"), dirOf("keyFile")})) {
		if dir != "." && !slices.ContainsFunc(slices.Concat(others, mounts), func(m mount) bool { return strings.HasPrefix(dir, m.HostPath) }) {
			mounts = append(mounts, mount{Mount: controlplane.Mount{
				Name: "etcd-certs-" + strconv.Itoa(len(mounts)), HostPath: dir, MountPath: dir, Type: controlplane.PathDirectoryOrCreate, ReadOnly: true,
			}})
		}
	}
	return mounts
}

// mounts returns kubeadm's own mounts and then the extra volumes. Of those with one
// name, only the last counts.
func (p pod) mounts() []mount {
	mounts := p.ownMounts()
	for item := range p.get("extraVolumes").Items() {
		mounts = append(mounts, mount{node: item, Mount: controlplane.Mount{
			Name: item.Get("name").Text(), HostPath: item.Get("hostPath").Text(), MountPath: item.Get("mountPath").Text(),
			ReadOnly: isTrue(item.Get("readOnly")), Type: controlplane.PathType(item.Get("pathType").Text()),
		}})
	}
	last := make(map[string]*yamledit.Node, len(mounts))
	for _, m := range mounts {
		last[m.Name] = m.node
	}
	return slices.DeleteFunc(mounts, func(m mount) bool { return last[m.Name] != m.node })
}

// container returns all that the program is started with.
func (p pod) container(args []arg, mounts []mount) controlplane.Container {
	c := controlplane.Container{Program: p.program, Args: convert(args, arg.word), Env: podyaml.ReadEnv(p.get("extraEnvs")), Static: true}
	if v := p.release(); v.Known() {
		c.Release = v.String() + "." + strconv.Itoa(v.Patch)
	}
	c.Mounts = convert(mounts, func(m mount) controlplane.Mount { return m.Mount })
	return c
}
