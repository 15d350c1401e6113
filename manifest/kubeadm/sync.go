package kubeadm

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// Sync makes pod what kubeadm would write from f: its flags in kubeadm's order, its
// mounts, variables, image and probes. That undoes what [File.UpgradeChanges] lists.
// The pod keeps its identity as in [manifest.File.Replace], the proxy variables that
// kubeadm gave it, and all that f does not speak of, such as comments and resources.
//
// It fails if f has an unknown field or a value of the wrong type. It fails with
// [ErrUnsupported] if f names another minor release than pod runs, which is a job for
// kubeadm upgrade, and if f has patches, which it does not read. Allow the code on f
// to go on all the same.
func (f *File) Sync(pod *manifest.File) error {
	r, err := f.rewrite(pod)
	if err != nil {
		return err
	}
	if err := r.checkSyncable().Allow(f.file.Allowed()).Err(); err != nil {
		return err
	}
	data, err := pod.Bytes()
	if err != nil {
		return err
	}
	doc, err := yamledit.Parse("", data, podyaml.Dialect())
	if err != nil {
		return err
	}
	if err := r.writePod(doc.Root()); err != nil {
		return err
	}
	if data, err = doc.Bytes(); err != nil {
		return err
	}
	next, err := manifest.Parse(data)
	if err != nil {
		return err
	}
	if bind, _ := next.Flag("bind-address"); bind != nil && r.program != controlplane.APIServer {
		// Replace keeps any that the pod has. Only one of the node's own must stay.
		if err := pod.SetFlag("bind-address", bind...); err != nil && !errors.Is(err, manifest.ErrIdentity) {
			return err
		}
	}
	return pod.Replace(next)
}

func (r rewrite) checkSyncable() (found problem.List) {
	for _, root := range append(r.controlPlanes(), r.cluster) { // a misspelt extraArgs would take every flag away
		found.Add(schema.Check(root, r.version)...)
	}
	if runs := release.ParseVersion(r.running.Release()); runs.Major == 1 && runs.Minor != r.version.Minor {
		found.Add(r.cluster.Get("kubernetesVersion").Problem(ErrUnsupported, "the configuration is for "+r.version.String()+", but the node runs "+runs.String(),
			"take the configuration from the kubeadm-config ConfigMap, or change the release with kubeadm upgrade"))
	}
	if r.hasPatches() {
		found.Add(cmp.Or(r.init.Get("patches"), r.join.Get("patches")).Problem(ErrUnsupported, "what kubeadm's patches do to flags, mounts and variables would be lost",
			"allow unsupported if they change none of those"))
	}
	return found
}

func (r rewrite) writePod(root *yamledit.Node) error {
	spec := root.Get("spec")
	var container *yamledit.Node
	foreign := map[string]bool{} // the volumes that other containers mount
	for _, c := range slices.AppendSeq(slices.Collect(spec.Get("containers").Items()), spec.Get("initContainers").Items()) {
		if container == nil && c.Get("command").First().Text() == string(r.program) && c.Get("args").IsNull() {
			container = c
			continue
		}
		for m := range c.Get("volumeMounts").Items() {
			foreign[m.Get("name").Text()] = true
		}
	}
	if container == nil {
		return r.place().Problem(ErrUnsupported, "the manifest does not start "+string(r.program)+" as kubeadm's do", "edit its flags one by one")
	}
	mounts, volumes := r.volumes()
	for volume := range spec.Get("volumes").Items() {
		name := volume.Get("name").Text()
		if _, ours := volumes[name]; foreign[name] && !ours {
			volumes[name] = volume.Value()
		}
	}
	mountList := sortedByName(mounts)
	if r.program == controlplane.Etcd { // whose data comes first
		slices.Reverse(mountList)
	}
	return errors.Join(
		container.Put("command", textList(append([]string{string(r.program)}, convert(r.args(), arg.word)...))),
		container.Put("image", yamledit.String(r.image(container.Get("image").Text()))),
		putList(container, "env", sortedByName(r.variables(container.Get("env")))),
		putList(container, "volumeMounts", mountList), putList(spec, "volumes", sortedByName(volumes)),
		r.writeProbes(container),
	)
}

func sortedByName[V any](items map[string]V) []V {
	return convert(slices.Sorted(maps.Keys(items)), func(name string) V { return items[name] })
}

func putList(n *yamledit.Node, key string, items []yamledit.Value) error {
	if len(items) == 0 {
		return n.Delete(key)
	}
	return n.Put(key, yamledit.Seq(items...))
}

func (r rewrite) volumes() (mounts, volumes map[string]yamledit.Value) {
	mounts, volumes = map[string]yamledit.Value{}, map[string]yamledit.Value{}
	for _, m := range r.mounts() {
		entries := []yamledit.Entry{podyaml.Text("mountPath", m.MountPath), podyaml.Text("name", m.Name)}
		if m.ReadOnly {
			entries = append(entries, yamledit.Entry{Key: "readOnly", Value: yamledit.Bool(true)})
		}
		source := yamledit.Map(podyaml.Text("path", m.HostPath), podyaml.Text("type", string(m.Type)))
		mounts[m.Name], volumes[m.Name] = yamledit.Map(entries...), yamledit.Map(yamledit.Entry{Key: "hostPath", Value: source}, podyaml.Text("name", m.Name))
	}
	return mounts, volumes
}

func (r rewrite) variables(running *yamledit.Node) map[string]yamledit.Value {
	variables := map[string]yamledit.Value{}
	for v := range running.Items() {
		if name := v.Get("name").Text(); r.inherits(name) {
			variables[name] = v.Value()
		}
	}
	for v := range r.get("extraEnvs").Items() {
		variables[v.Get("name").Text()] = serialized(v)
	}
	return variables
}

// serialized returns a variable, or a part of it, as kubeadm writes that: with its
// defaults, its keys sorted, and no empty fields.
func serialized(n *yamledit.Node) yamledit.Value {
	if n.Kind() != yamledit.Mapping {
		return n.Value()
	}
	fields := map[string]yamledit.Entry{}
	switch n.Key().Text() {
	case "fieldRef":
		fields["apiVersion"] = podyaml.Text("apiVersion", "v1")
	case "resourceFieldRef":
		fields["divisor"] = podyaml.Text("divisor", "0")
	}
	for key, value := range n.Entries() {
		if !isEmpty(value) {
			fields[key.Text()] = yamledit.Entry{Key: key.Text(), Value: serialized(value)}
		}
	}
	return yamledit.Map(sortedByName(fields)...)
}

// image returns the program's image. What neither the configuration nor the table
// tells stays as it is in the running one.
func (r rewrite) image(running string) string {
	repo, tag, found := strings.Cut(running, "/"+string(r.program)+":")
	if r.minor >= 25 || !found {
		repo = "registry.k8s.io"
	}
	repo = cmp.Or(r.get("imageRepository").Text(), r.setting("imageRepository"), repo)
	version := "v" + strings.TrimPrefix(r.setting("kubernetesVersion"), "v")
	switch {
	case r.program != controlplane.Etcd && release.ParseVersion(version).Known():
		tag = strings.ReplaceAll(version, "+", "_")
	case r.program == controlplane.Etcd && version == facts().Get(patchReleases, always, r.minor):
		tag = facts().Get(etcdTags, always, r.minor) // which other patch releases change
	}
	if tag = cmp.Or(r.get("imageTag").Text(), tag); tag == "" {
		return running
	}
	return repo + "/" + string(r.program) + ":" + tag
}

func (r rewrite) writeProbes(container *yamledit.Node) error {
	var errs []error
	for _, name := range [...]string{"livenessProbe", "readinessProbe", "startupProbe"} {
		if get := container.Get(name, "httpGet"); get != nil && r.program != controlplane.APIServer {
			errs = append(errs, r.aimProbe(get, container.Get("ports")))
		}
	}
	if startup := container.Get("startupProbe"); startup != nil {
		const period, usual = 10 * time.Second, "4m"
		timeout, _ := time.ParseDuration(cmp.Or(
			cmp.Or(r.init, r.join).Get("timeouts", "controlPlaneComponentHealthCheck").Text(), r.cluster.Get("apiServer", "timeoutForControlPlane").Text(), usual))
		errs = append(errs, startup.Put("failureThreshold", yamledit.Int(int64(math.Ceil(float64(timeout)/float64(period))))))
	}
	return errors.Join(errs...)
}

// aimProbe points a probe where the program listens.
func (r rewrite) aimProbe(get, ports *yamledit.Node) error {
	last := map[string]string{}
	for _, a := range r.args() {
		last[a.name] = a.value
	}
	if r.program != controlplane.Etcd {
		if grammar.Address(last["bind-address"]).IsUnspecified() { // the kubelet then asks the node's address
			return get.Delete("host")
		}
		return putText(get, last["bind-address"], "host")
	}
	first, _, _ := strings.Cut(last["listen-metrics-urls"], ",")
	u, err := url.Parse(first)
	if err != nil {
		return r.place().Problem(controlplane.ErrFatalFlag, "--listen-metrics-urls is no list of URLs", "correct the value")
	}
	number, _ := strconv.ParseInt(u.Port(), 10, 32) // without one, the manifest refuses the flag
	port := get.Get("port")
	for item := range ports.Items() {
		if port.IsString() && item.Get("name").Text() == port.Text() {
			port = item.Get("containerPort")
		}
	}
	return errors.Join(putText(get, u.Hostname(), "host"), putText(get, strings.ToUpper(u.Scheme), "scheme"), port.Set(yamledit.Int(number)))
}
