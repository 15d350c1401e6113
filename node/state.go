package node

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// A state is a node's files as they are, or as some writes would leave them. It
// collects what the checks find.
type state struct {
	layout
	writes []*atomicfile.Write

	pods         []pod
	config       *kubeadm.File // nil if there is none, which its methods bear
	cluster      kubeadm.Cluster
	kubeletFlags []kubeletFlagFile

	// other is the state that this one is compared with, if any. The costly checks of
	// files that are the same in both are left out, as they would find nothing new.
	other     *state
	sameFiles bool // the two differ only in their manifests and kubeadm configurations

	found problem.List
}

// A pod is a manifest. The zero pod is one that the node lacks, and has no flags.
type pod struct {
	*controlplane.Command
	file     *manifest.File
	path     string
	identity manifest.Identity
	files    []controlplane.FileFlag
}

func (l layout) read(writes []*atomicfile.Write) *state {
	return (&state{layout: l, writes: writes}).loadAll()
}

// compare returns the node before and after the writes, as each other's other.
func (l layout) compare(writes []*atomicfile.Write) (before, after *state) {
	before = l.read(nil)
	before.sameFiles = !slices.ContainsFunc(writes, func(w *atomicfile.Write) bool { return !isSame(w.Path, l.kubeadm) && l.program(w.Path) == "" })
	before.other = &state{layout: l, writes: writes, other: before, sameFiles: before.sameFiles}
	return before, before.other.loadAll()
}

func (s *state) loadAll() *state {
	for _, program := range programs() {
		if p := s.load(program); p.Command != nil {
			s.pods = append(s.pods, p)
		}
	}
	if s.kubeadm != "" {
		s.config = parse(s, s.kubeadm, kubeadm.Parse)
		s.cluster, _ = s.config.Cluster() // a joining node's has none
	}
	s.loadKubeletFlags()
	return s
}

func (s *state) load(program controlplane.Program) pod {
	p := pod{path: s.manifest(program)}
	if s.unchanged(p.path) && s.other.pod(program).Command != nil {
		return s.other.pod(program)
	}
	// What cannot be read is the manifest's own check to report.
	p.file = parse(s, p.path, manifest.Parse)
	if p.file != nil {
		if _, err := p.file.Flags(); err == nil {
			p.Command = p.file.Command
		}
	}
	p.identity, _ = p.file.Identity()
	p.files = p.Files()
	return p
}

func (s *state) pod(program controlplane.Program) pod {
	if i := slices.IndexFunc(s.pods, func(p pod) bool { return p.Program() == program }); i >= 0 {
		return s.pods[i]
	}
	return pod{}
}

// write returns the write that concerns a file on this machine, or nil.
func (s *state) write(file string) *atomicfile.Write {
	if len(s.writes) == 0 {
		return nil
	}
	info, err := os.Stat(file)
	for _, w := range s.writes {
		if err == nil && os.SameFile(info, w.OldInfo) || err != nil && w.OldInfo == nil && w.Path == atomicfile.Resolve(file) {
			return w
		}
	}
	return nil
}

// unchanged reports whether a file on this machine is the same in the other state.
func (s *state) unchanged(file string) bool {
	return s.other != nil && s.write(file) == s.other.write(file)
}

// differs reports whether one of the node's files, other than a manifest or the kubeadm
// configuration, is not known to be the same in the other state.
func (s *state) differs(name string) bool { return !s.sameFiles && !s.unchanged(s.path(name)) }

// filesDiffer is differs for the files in some flags, which may name others there.
func (s *state) filesDiffer(p pod, flags ...string) bool {
	return s.other == nil || slices.ContainsFunc(p.files, func(f controlplane.FileFlag) bool {
		return slices.Contains(flags, f.Flag) && (!slices.Contains(s.other.pod(p.Program()).files, f) || s.differs(f.HostPath))
	})
}

func (s *state) exists(file string) bool {
	if w := s.write(file); w != nil {
		return !w.Remove
	}
	return exists(file)
}

// bytes returns the content of a file on this machine. It reports one that is there
// and cannot be read.
func (s *state) bytes(file string) (data []byte, ok bool) {
	if file == "" {
		return nil, false
	}
	if w := s.write(file); w != nil {
		return w.New, !w.Remove
	}
	data, _, err := atomicfile.Read(file, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.report(problem.Of(err)...)
	}
	return data, err == nil
}

// parse returns a file, or nil if it is missing or, which it reports, unreadable.
func parse[F any](s *state, file string, parse func([]byte) (*F, error)) *F {
	data, ok := s.bytes(file)
	if !ok {
		return nil
	}
	f, err := parse(data)
	s.report(in(file, problem.Of(err))...)
	return f
}

// report adds the problems that have not been found yet, as several flags may name
// one file.
func (s *state) report(problems ...safecfg.Problem) {
	for _, p := range problems {
		if !slices.Contains(s.found, p) {
			s.found.Add(p)
		}
	}
}

func (s *state) warn(problems ...safecfg.Problem) {
	var warnings problem.List
	warnings.Warn(problems...)
	s.report(warnings...)
}

// flag returns the value that counts, or "".
func (p pod) flag(name string) string {
	if values, _ := p.Flag(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// items returns those of a list, whatever the program's type for it.
func (p pod) items(name string) []string {
	values, _ := p.Flag(name)
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// fileIn returns the first file in a flag, or the zero value.
func (p pod) fileIn(flag string) controlplane.FileFlag {
	if i := slices.IndexFunc(p.files, func(f controlplane.FileFlag) bool { return f.Flag == flag }); i >= 0 {
		return p.files[i]
	}
	return controlplane.FileFlag{}
}

// fileOf returns where the file in a flag is on this machine, or "".
func (s *state) fileOf(p pod, flag string) string {
	if name := p.fileIn(flag).HostPath; name != "" {
		return s.path(name)
	}
	return ""
}

func (p pod) problem(flag string, code safecfg.Code, message, remedy string) safecfg.Problem {
	return problemIn(p.path, "--"+flag, code, message, remedy)
}
