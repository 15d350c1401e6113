package check

import (
	"errors"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
	"github.com/safecfg/safecfg/service"
)

// errOtherKind says that a file turned out not to be of the kind that it seemed.
var errOtherKind = errors.New("the file is of another kind")

// problemsAs parses the file, once, with the package of one kind.
func (f *file) problemsAs(kind Kind, data []byte, sure bool) ([]safecfg.Problem, error) {
	settings := f.dir.settings
	switch kind {
	case Hiera:
		return f.checkHieradata(data, sure)
	case Hierarchy:
		return f.checkHierarchy()
	case Kubeconfig:
		if paths := kubeconfig.SplitList(f.path); len(paths) > 1 {
			return problemsOf(kubeconfig.LoadList(paths...))
		}
		if f.inTemplates() { // its mode, and the files that it names, are not those that it will have
			return problemsOf(kubeconfig.Parse(data))
		}
		return problemsOf(open(f.path, data, kubeconfig.Load, kubeconfig.Parse))
	case StaticPod, Workload:
		pod, err := manifest.Parse(data)
		if err == nil && !sure && kind == StaticPod && pod.Program() == "" && !f.holdsStaticPods() {
			return nil, errOtherKind
		}
		if f.holdsStaticPods() || strings.HasSuffix(f.dir.path, "manifests") {
			f.pod = pod
		}
		return problemsIn(settings.release, pod, err)
	case Kubeadm:
		config, err := kubeadm.Parse(data)
		return problemsIn(settings.release, config, err)
	case Config:
		config, err := open(f.path, data, componentconfig.Load, componentconfig.Parse)
		return problemsIn(settings.release, config, err)
	case Service:
		return service.Validator{MinNodePort: settings.minNodePort, MaxNodePort: settings.maxNodePort, Release: settings.release}.CheckFile(data)
	}
	return nil, f.sweepTasks(data)
}

func (f *file) sweepTasks(data []byte) error {
	doc, err := yamledit.Parse(f.path, data, yamledit.Kubernetes())
	if err == nil {
		f.sweep = sweep.Tasks(doc, f.run.variables())
	}
	if f.sweep == nil && (err == nil || !f.named && !f.seemsTasks(sweep.Text(data))) {
		return errOtherKind
	}
	return err
}

// open is for the kinds of file whose name, mode or directory counts too.
func open[F any](path string, data []byte, load func(string) (F, error), parse func([]byte) (F, error)) (F, error) {
	if path == Stdin {
		return parse(data)
	}
	return load(path)
}

// problemsIn judges a file by a release or, if that is empty, by its own.
func problemsIn[F interface {
	SetRelease(string) error
	Check() []safecfg.Problem
}](release string, f F, err error) ([]safecfg.Problem, error) {
	if err == nil && release != "" {
		err = f.SetRelease(release)
	}
	return problemsOf(f, err)
}

func problemsOf[F interface{ Check() []safecfg.Problem }](f F, err error) ([]safecfg.Problem, error) {
	if err != nil {
		return nil, err
	}
	return f.Check(), nil
}
