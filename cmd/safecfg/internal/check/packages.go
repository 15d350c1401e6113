package check

import (
	"errors"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/hiera"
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
		return problemsOf(hiera.Parse(data))
	case Kubeconfig:
		if f.path == stdinPath {
			return problemsOf(kubeconfig.Parse(data))
		}
		return problemsOf(kubeconfig.Load(f.path)) // its mode and its directory count too
	case StaticPod:
		pod, err := manifest.Parse(data)
		if err == nil && !sure && pod.Program() == "" && !f.holdsStaticPods() {
			return nil, errOtherKind
		}
		return problemsOf(pod, err)
	case Kubeadm:
		return problemsOf(kubeadm.Parse(data))
	case Service:
		problems, err := service.Validator{MinNodePort: settings.minNodePort, MaxNodePort: settings.maxNodePort}.CheckFile(data)
		if !sure && errors.Is(err, safecfg.ErrWrongType) { // a List of other things
			return nil, errOtherKind
		}
		return problems, err
	case Script:
		f.sweep = sweep.Script(f.path, data, f.run.variables())
		return nil, nil
	}
	return nil, f.sweepTasks(data)
}

func (f *file) sweepTasks(data []byte) error {
	doc, err := yamledit.Parse(f.path, data, yamledit.Kubernetes())
	if err == nil {
		f.sweep = sweep.Tasks(doc, f.run.variables())
	}
	if f.sweep == nil && (err == nil || !f.named && !f.seemsTasks(decode(data))) {
		return errOtherKind
	}
	return err
}

func problemsOf[F interface{ Check() []safecfg.Problem }](f F, err error) ([]safecfg.Problem, error) {
	if err != nil {
		return nil, err
	}
	return f.Check(), nil
}
