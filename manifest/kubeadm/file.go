package kubeadm

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A File is a kubeadm or kubelet configuration, and the edits made to it. A call
// that fails leaves it as it was. Many goroutines may read a File, or one may edit it.
//
// Get one from [Parse], [Load], [Edit] or a [Cluster]. On the zero File every call fails.
type File struct {
	file    *configfile.File
	release release.Version   // zero for the one that the file names
	built   bool              // by a Cluster
	notes   []safecfg.Problem // what Replace kept

	// The commands that Component has handed out. Their own edits keep them true,
	// so that many edits take linear time, and every other edit reads them anew.
	mu       sync.Mutex // for readers, who may add one
	commands map[controlplane.Program]*controlplane.Command
}

func (f *File) format() configfile.Format {
	dialect := yamledit.Kubernetes()
	dialect.Label = label
	return configfile.Format{
		Dialect:   dialect,
		Embedded:  inConfigMap,
		Accept:    accept,
		Check:     f.check,
		Verify:    f.verify,
		Guard:     f.guard,
		Redaction: redaction(),
	}
}

// inConfigMap returns where the ConfigMap kubeadm-config has the configuration, if doc is that.
func inConfigMap(doc *yamledit.Doc) []string {
	if keys := []string{"data", clusterKind}; kindOf(doc.Root()) == "ConfigMap" && doc.Root().Get(keys...).IsString() {
		return keys
	}
	return nil
}

func accept(doc *yamledit.Doc) error {
	if slices.ContainsFunc(doc.Roots(), isKubeadms) || slices.ContainsFunc(doc.Roots(), isOurs) {
		return nil
	}
	return doc.Root().Problem(safecfg.ErrWrongType, "no document here is a kubeadm or kubelet configuration",
		"name a kubeadm.yaml, the kubeadm-config ConfigMap, or a kubelet's config.yaml")
}

// hold makes f stand for file.
func (f *File) hold(file *configfile.File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	f.file = file
	return f, nil
}

// Parse reads a configuration, or the kubeadm-config ConfigMap, in YAML or JSON.
// For any other text the error is [safecfg.ErrWrongType].
func Parse(data []byte) (*File, error) {
	f := &File{}
	return f.hold(configfile.Parse(f.format(), data))
}

// Load is like [Parse] for the file at path. To change that file, use [Edit].
func Load(path string) (*File, error) {
	f := &File{}
	return f.hold(configfile.Load(f.format(), path))
}

// Edit locks and reads the file at path, calls edit, and atomically replaces the
// file with the verified result. If edit fails or changes nothing, nothing is written.
func Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	f := &File{}
	return configfile.Edit(ctx, f.format(), path, func(file *configfile.File) error {
		f.file = file
		return edit(f)
	})
}

// Save makes the file at path a copy of f, identity included, in one [Edit]. That undoes
// any edit that only the file at path has. If it is missing it is made, with the mode
// 0600 since it may hold a token. As in [File.Replace], a ConfigMap at path stays, and
// one around f is not copied.
func (f *File) Save(ctx context.Context, path string) ([]safecfg.Change, error) {
	if _, err := f.Bytes(); err != nil {
		return nil, err
	}
	format := (&File{release: f.release}).format()
	format.CreateMode = 0o600
	format.Accept = func(doc *yamledit.Doc) error {
		if doc.Text() == "" {
			return nil
		}
		return accept(doc)
	}
	return configfile.Edit(ctx, format, path, func(old *configfile.File) error {
		if old.Allow(f.file.Allowed()...); old.Doc.Text() == "" {
			old.Allow(ErrNoAddress) // a new file has none to lose
		}
		return old.Replace(f.file, nil)
	})
}

// inner returns nil for the zero File, which package configfile answers for.
func (f *File) inner() *configfile.File {
	if f == nil {
		return nil
	}
	return f.file
}

func (f *File) config() (config, error) {
	if err := f.inner().Ready(); err != nil {
		return config{}, err
	}
	return readConfig(f.file.Doc, f.release)
}

// withCluster is like config for a call that needs the ClusterConfiguration.
func (f *File) withCluster() (config, error) {
	c, err := f.config()
	switch {
	case err != nil:
		return c, err
	case c.cluster == nil:
		return c, c.doc.Root().Problem(safecfg.ErrNotFound, "the file has no ClusterConfiguration", "take it from the ConfigMap kube-system/kubeadm-config")
	}
	return c, understood(c.cluster)
}

// edit runs one call, and takes it back if it fails.
func (f *File) edit(edit func(config) error) error {
	c, err := f.config()
	if err != nil {
		return err
	}
	defer f.reload()
	return c.doc.Atomically(func() error { return edit(c) })
}

// SetRelease says by which release's rules to judge the file, as in "1.37": the one
// that an upgrade will bring, or for a JoinConfiguration, which names none, the
// cluster's. It does not change kubernetesVersion.
func (f *File) SetRelease(name string) error {
	version, err := release.ParseKubernetes(name)
	if err := cmp.Or(f.inner().Ready(), err); err != nil {
		return err
	}
	f.release = version
	f.reload()
	return nil
}

// Allow lets the edits made to f bring in problems with these codes, which
// [File.Warnings] then returns. Call it before the edits.
func (f *File) Allow(codes ...safecfg.Code) { f.inner().Allow(codes...) }

// Bytes returns the file with its edits, verified. It refuses a result with an
// error that the edits brought in, one that lets more people in or the administrator
// no longer, and one that leaves etcd's data behind. An error that the file already
// had does not block the edits; [File.Check] reports it.
func (f *File) Bytes() ([]byte, error) { return f.inner().Bytes() }

// Check returns the file's problems in the order of their lines: what kubeadm or
// the kubelet would refuse, what would stop the pods made from it, one node's values
// in the ClusterConfiguration, and an address left to the default route. The rules
// are those of its kubernetesVersion. Check reads no other file.
func (f *File) Check() []safecfg.Problem { return f.inner().Check() }

// Warnings returns the warnings that the edits brought in, and the allowed errors.
func (f *File) Warnings() []safecfg.Problem {
	if f.inner() == nil {
		return nil
	}
	return append(f.file.Warnings(), f.notes...)
}

// Changes returns what the edits have changed. It shows only the values that are
// known to be no credentials.
func (f *File) Changes() []safecfg.Change { return f.inner().Changes() }

// Diff returns the edits as a unified diff, redacted as [File.Changes] is.
func (f *File) Diff() string { return f.inner().Diff() }
