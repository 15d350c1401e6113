package manifest

import (
	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A report collects a pod's problems.
type report struct {
	*pod
	problem.List
	hazard safecfg.Severity // of what no edit may bring in, though a file that has it may work
}

func (r *report) addHazard(p safecfg.Problem) {
	if r.hazard == safecfg.Warning {
		p.Severity = safecfg.Warning
	}
	r.Add(p)
}

// podsOf returns the pods of file, which is f's own, as it was read, or parsed anew.
func (f *File) podsOf(file *configfile.File) []*pod {
	if file.Doc == f.file.Doc {
		return f.pods
	}
	return f.readPods(file.Doc)
}

func (f *File) check(file *configfile.File) []safecfg.Problem {
	found := f.inspect(file, safecfg.Warning)
	found.Add(file.Doc.Duplicates(safecfg.Warning)...) // the last wins
	if isStatic(file.Doc) {
		found.Add(file.Doc.ExtraDocuments("the kubelet reads only the first document of a manifest", "give each pod a file of its own")...)
	}
	return found
}

func (f *File) verify(file *configfile.File) []safecfg.Problem { return f.inspect(file, safecfg.Error) }

func (f *File) inspect(file *configfile.File, hazard safecfg.Severity) (found problem.List) {
	var checked *yamledit.Node
	for _, p := range f.podsOf(file) {
		r := report{pod: p, hazard: hazard}
		if p.root != checked { // the containers of one pod follow each other
			checked = p.root
			r.checkPod()
		}
		r.Add(p.command.Check()...)
		if p.noFlags == nil && p.program != "" {
			r.checkIdentity()
			r.checkProbes()
		}
		found.Add(r.List...)
	}
	return found
}

// guard judges the change to each container that was there before.
func (f *File) guard(*configfile.File) (found []safecfg.Problem) {
	before := map[Container][]*pod{} // by the whole name, and by the program alone
	for _, p := range f.before {
		before[p.name()] = append(before[p.name()], p)
		before[Container{Program: p.program}] = append(before[Container{Program: p.program}], p)
	}
	for _, p := range f.pods {
		same := before[p.name()]
		if alike := before[Container{Program: p.program}]; same == nil && len(alike) == 1 { // it was renamed
			same = alike
		}
		if len(same) > 0 {
			found = append(found, p.command.CheckChange(same[0].command.Original())...)
			before[p.name()] = same[1:]
		}
	}
	return found
}
