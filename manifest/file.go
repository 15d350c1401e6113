package manifest

import (
	"cmp"
	"context"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// maxSize is the size of the largest manifest that the kubelet reads.
const maxSize = 10 << 20

// A File is the manifest of a static pod or of workloads, and the edits made to it.
// A call that fails leaves it as it was. Many goroutines may read a File, or one may
// edit it.
//
// It has the verbs of the container's [controlplane.Command], such as SetFlag, SetMount,
// SetOIDC and Apply. A flag that is there keeps its place, and a new flag or mount goes
// where kubeadm would put it. A call fails with [ErrIdentity] if it would change the node's
// identity, and one that concerns a flag with [ErrShellScript] if that is inside a script.
//
// Get one from [Parse], [Load] or [Edit]. On the zero File every call fails.
type File struct {
	// Command is that of the container which calls go to. Select puts another here.
	*controlplane.Command

	file     *configfile.File
	release  string    // as the caller stated it
	selected Container // likewise

	pods   []*pod // one for each container that can be edited
	pod    *pod   // the one that calls go to
	before []*pod // whose commands, as they were read, are what runs now

	notes      problem.List // the warnings of calls, which no state shows
	duplicates problem.List // the other files that define the pod, which only Edit looks for
}

func (f *File) inner() *configfile.File {
	if f == nil {
		return nil
	}
	return f.file
}

// current returns the pod that calls go to. That of the zero File has nothing
// within reach.
func (f *File) current() *pod {
	if err := f.inner().Ready(); err != nil {
		return &pod{noContainer: err, noFlags: err}
	}
	return f.pod
}

func (f *File) format() configfile.Format {
	return configfile.Format{
		Dialect:   podyaml.Dialect(),
		MaxSize:   maxSize,
		Accept:    accept,
		Check:     f.check,
		Verify:    f.verify,
		Guard:     f.guard,
		Redaction: podyaml.Redaction(),
	}
}

func isStatic(doc *yamledit.Doc) bool { return doc.Root().Get("kind").Text() == "Pod" }

func accept(doc *yamledit.Doc) error {
	if isStatic(doc) || len(workloadPods(doc)) > 0 {
		return nil
	}
	return doc.Root().Problem(safecfg.ErrWrongType, "the file neither begins with a Pod, nor has a workload that runs a part of the control plane",
		"name a static pod's manifest, such as /etc/kubernetes/manifests/kube-apiserver.yaml")
}

// hold makes f the File of what has been read in its format.
func (f *File) hold(file *configfile.File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	f.file = file
	f.read()
	f.before = f.pods
	return f, nil
}

// read makes f's pods anew from its document. The Command stays the same one, as a
// method value such as f.SetFlag is bound to it.
func (f *File) read() {
	old := f.pod
	f.pods = f.readPods(f.file.Doc)
	if f.pod = f.choose(); old != nil {
		old.command, f.pod.command = old.command.Original(), f.Command // the guard may still need the first
		controlplane.Reset(f.Command, f.pod.describe())
	}
	f.Command = f.pod.command
}

func (f *File) readPods(doc *yamledit.Doc) []*pod {
	var pods []*pod
	if isStatic(doc) {
		pods = []*pod{staticPod(doc.Root())}
	} else {
		pods = workloadPods(doc)
	}
	for _, p := range pods {
		p.bind(f)
	}
	return pods
}

// Parse reads a manifest in YAML or JSON, of at most 10 MiB. If the text is not a
// Pod, and has no workload that runs a part of the control plane, the error is
// [safecfg.ErrWrongType].
func Parse(data []byte) (*File, error) {
	f := new(File)
	return f.hold(configfile.Parse(f.format(), data))
}

// Load is like [Parse] for the file at path. To change that file, use [Edit].
func Load(path string) (*File, error) {
	f := new(File)
	return f.hold(configfile.Load(f.format(), path))
}

// Edit locks and reads the manifest at path, calls edit, and atomically replaces
// the file with the verified result. If edit fails or changes nothing, nothing is
// written and the pod does not restart. The kubelet never sees the lock or the
// temporary file.
//
// While another file in a static-pod directory defines the same pod, Edit refuses
// with [ErrDuplicatePod]: see [CheckFolder].
func Edit(ctx context.Context, path string, edit func(*File) error) ([]safecfg.Change, error) {
	if edit == nil {
		return nil, configfile.NilEdit(path)
	}
	f := new(File)
	return configfile.Edit(ctx, f.format(), path, func(file *configfile.File) error {
		f, _ = f.hold(file, nil)
		var err error
		if f.duplicates, err = findDuplicates(file); err != nil {
			return err
		}
		name := podName(file.Doc)
		if err := edit(f); err != nil {
			return err
		}
		if podName(file.Doc) != name {
			f.duplicates, err = findDuplicates(file)
		}
		return cmp.Or(err, f.duplicates.Allow(file.Allowed()).Err())
	})
}

// SetRelease says by which release's rules to judge the manifest, in the place of
// the one in the image's tag: "1.37" for an image that is pinned by its digest, or
// to [File.Check] before an upgrade. For etcd, a release of Kubernetes stands for
// the etcd that its kubeadm installs.
func (f *File) SetRelease(name string) error {
	if err := f.inner().Ready(); err != nil {
		return err
	}
	for _, p := range f.pods {
		if err := controlplane.New(p.program, "", nil).SetRelease(name); err != nil {
			return err
		}
	}
	f.release = name
	f.read()
	return nil
}

// Bytes returns the manifest with its edits, verified. It refuses a result with an
// error that the edits brought in, or that [controlplane.Command.CheckChange] finds.
// An error that the file already had does not block them; [File.Check] reports it.
func (f *File) Bytes() ([]byte, error) { return f.inner().Bytes() }

// Check returns the manifest's problems in the order of their lines: those of
// [controlplane.Command.Check], identity places that disagree, probes that cannot
// succeed, and what makes the kubelet drop the pod. It reads no other file.
func (f *File) Check() []safecfg.Problem { return f.inner().Check() }

// Allow makes errors with these codes warnings, for the edits made to f. The calls
// that give [ErrIdentity] heed it only if it comes first.
func (f *File) Allow(codes ...safecfg.Code) { f.inner().Allow(codes...) }

// Warnings returns the warnings that the edits brought in, and as warnings the
// errors that were allowed.
func (f *File) Warnings() []safecfg.Problem {
	if f.inner() == nil {
		return nil
	}
	return slices.Concat(f.notes, f.duplicates.Allow(f.file.Allowed()).Only(safecfg.Warning), f.file.Warnings())
}

// Changes returns what the edits have changed. A value that is not known to be
// harmless is redacted, as is that of every environment variable.
func (f *File) Changes() []safecfg.Change { return f.inner().Changes() }

// Diff returns the edits as a unified diff, redacted as [File.Changes] is.
func (f *File) Diff() string { return f.inner().Diff() }
