package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Container names one of a file's control-plane containers.
type Container struct {
	Program   Program
	Namespace string
	Workload  string // the name of the Deployment, StatefulSet, DaemonSet or static pod
	Name      string
}

// matches reports whether c has every field that is set in want.
func (c Container) matches(want Container) bool {
	return c == Container{cmp.Or(want.Program, c.Program), cmp.Or(want.Namespace, c.Namespace), cmp.Or(want.Workload, c.Workload), cmp.Or(want.Name, c.Name)}
}

// Containers returns the containers that [File.Select] can choose from, in order.
func (f *File) Containers() []Container {
	if f.inner() == nil {
		return nil
	}
	containers := make([]Container, len(f.pods))
	for i, p := range f.pods {
		containers[i] = p.name()
	}
	return containers
}

// Select directs the calls that follow to one container, for a file that has several.
// The fields of c that are set must fit exactly one.
func (f *File) Select(c Container) error {
	if err := f.inner().Ready(); err != nil {
		return err
	}
	p, err := f.find(c)
	if err == nil {
		p.volumes = nil // which the containers of one pod share
		f.selected, f.pod, f.Command = c, p, p.command
	}
	return err
}

func (f *File) find(want Container) (*pod, error) {
	found := slices.DeleteFunc(slices.Clone(f.pods), func(p *pod) bool { return !p.name().matches(want) })
	if len(found) == 1 {
		return found[0], nil
	}
	const mostNamed = 8
	var choices []string
	for _, p := range f.pods[:min(len(f.pods), mostNamed)] {
		choices = append(choices, fmt.Sprintf("%s in the container %q of %q", cmp.Or(p.program, "another program"), p.name().Name, p.name().Workload))
	}
	remedy := "choose with Select, or with --component, --workload and --container: " + strings.Join(choices, ", ")
	if len(found) == 0 {
		return nil, f.file.Doc.Root().Problem(safecfg.ErrNotFound, "the file has no such container", remedy)
	}
	return nil, found[1].container.Problem(ErrAmbiguousCommand, "more than one control-plane container could be meant", remedy)
}

// choose returns the selected pod, or else one on which every call says what to do.
func (f *File) choose() *pod {
	p, err := f.find(f.selected)
	if err != nil {
		p = &pod{noContainer: err, noFlags: err, workload: f.file.Doc.Root()}
		p.bind(f)
	}
	return p
}

func (p *pod) name() Container {
	metadata := cmp.Or(p.workload, p.root).Get("metadata")
	return Container{p.program, metadata.Get("namespace").Text(), metadata.Get("name").Text(), p.container.Get("name").Text()}
}

// workloadPods returns a pod for each control-plane container of the file's workloads.
func workloadPods(doc *yamledit.Doc) []*pod {
	var pods []*pod
	for _, root := range doc.Roots() {
		objects := []*yamledit.Node{root}
		if strings.HasSuffix(root.Get("kind").Text(), "List") {
			objects = slices.Collect(root.Get("items").Items())
		}
		for _, object := range objects {
			if !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, object.Get("kind").Text()) || object.Get("apiVersion").Text() != "apps/v1" {
				continue
			}
			template := object.Get("spec", "template")
			for container := range template.Get("spec", "containers").Items() {
				if running := processOf(template, container); running.program != "" {
					pods = append(pods, &pod{process: running, root: template, workload: object})
				}
			}
		}
	}
	return pods
}
