package node

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/hiera"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// Manifest opens /etc/kubernetes/manifests/PROGRAM.yaml, which may be any static
// pod's. To edit flags, use [Change.Apply].
func (c *Change) Manifest(program controlplane.Program) (*manifest.File, error) {
	f, err := open(c, func(l layout) string { return l.manifest(program) }, manifest.Edit)
	if errors.Is(err, fs.ErrNotExist) {
		err = problem.Caused(problemIn(c.manifest(program), "", ErrMissingFile, "the node has no manifest of "+string(program),
			"check the root, and that the program runs on this node; before kubeadm init, edit the kubeadm configuration alone"), err)
	}
	return f, err
}

// Kubeadm opens the kubeadm configuration. If the node has none, the error is
// [safecfg.ErrNotFound].
func (c *Change) Kubeadm() (*kubeadm.File, error) {
	if c.ready() == nil && c.kubeadm == "" {
		return nil, problemIn(c.root, "", safecfg.ErrNotFound, "the node has no kubeadm configuration",
			"name one: the kubeadm-config ConfigMap of kube-system, saved to a file, will do")
	}
	return open(c, func(l layout) string { return l.kubeadm }, kubeadm.Edit)
}

// Kubelet opens the kubelet's configuration, /var/lib/kubelet/config.yaml.
func (c *Change) Kubelet() (*componentconfig.File, error) {
	return c.Config(kubeletConfig, componentconfig.Kubelet)
}

// Config opens a configuration file, such as an audit policy, which is judged by the
// release and the flags of its reader. A missing one is made.
func (c *Change) Config(path string, kind componentconfig.Kind) (*componentconfig.File, error) {
	return open(c, at(path), func(ctx context.Context, path string, edit func(*componentconfig.File) error) ([]safecfg.Change, error) {
		return componentconfig.EditOrCreate(ctx, path, kind, func(f *componentconfig.File) error {
			c.read(c.batch.Writes()).describeReader(f)
			return edit(f)
		})
	})
}

// Kubeconfig opens a kubeconfig. A missing one is made.
func (c *Change) Kubeconfig(path string) (*kubeconfig.File, error) {
	return open(c, at(path), kubeconfig.Edit)
}

// Hiera opens a file of hieradata. A missing one is made.
func (c *Change) Hiera(path string) (*hiera.File, error) { return open(c, at(path), hiera.Edit) }

func at(path string) func(layout) string { return func(l layout) string { return l.path(path) } }

// WriteFile makes data, which may not be empty, the content of any other file, such
// as a CA's certificate. The mode is that of a new file. The result does not show
// the data. A node that has no kubeadm configuration gets one in this way, under one of
// its default names, and [Change.Kubeadm] then opens that.
func (c *Change) WriteFile(path string, data []byte, mode fs.FileMode) error {
	if err := c.ready(); err != nil {
		return err
	}
	switch file := c.path(path); {
	case c.program(file) != "":
		return problemIn(file, "", safecfg.ErrInvalidValue, "the kubelet takes every file in this directory for a pod", "use Manifest, or choose another directory")
	case len(data) == 0 || mode.Perm() == 0:
		return problemIn(file, "", safecfg.ErrInvalidValue, "the data is empty, or the mode lets nobody read it", "give both")
	case c.kubeadm == "" && slices.Contains(c.usualKubeadmConfigs(), file):
		c.kubeadm = file
	}
	return c.replace(c.path(path), mode.Perm(), func([]byte) []byte { return bytes.Clone(data) })
}

// replace stages what edit makes of a file's text.
func (c *Change) replace(file string, mode fs.FileMode, edit func([]byte) []byte) error {
	options := atomicfile.Options{MaxSize: maxFileSize, CreateMode: mode}
	change := safecfg.Change{Path: "content", Op: safecfg.Added, New: safecfg.Redacted}
	return c.fail(atomicfile.Update(c.ctx, file, options, func(resolved string, old []byte, info fs.FileInfo) ([]byte, error) {
		data := edit(old)
		if bytes.Equal(data, old) {
			return old, nil
		}
		if info != nil {
			change.Op, change.Old = safecfg.Modified, safecfg.Redacted
		}
		c.files = append(c.files, File{Path: file, Changes: []safecfg.Change{change}})
		c.noteReplacement(resolved, replacement{file, old})
		return data, nil
	}))
}

// in places the problems in a file.
func in(file string, problems []safecfg.Problem) []safecfg.Problem {
	for i := range problems {
		problems[i].File = file
	}
	return problems
}
