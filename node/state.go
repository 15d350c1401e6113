package node

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"slices"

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
	writes writes

	etcd, server, manager, scheduler pod

	config     *kubeadm.File // nil if there is none, which its methods bear
	cluster    kubeadm.Cluster
	configured manifest.Identity // what config says of a node

	// Of two states that differ only in their manifests and kubeadm configurations, the
	// costly checks that would find the same in both are left out.
	settled   []controlplane.FileFlag // those that both have
	sameFiles bool                    // the two have the same references

	found problem.List
}

func (l layout) read(staged writes) *state { return state{layout: l}.with(staged) }

// with returns the state after some writes. It shares the pods that they leave alone.
func (s state) with(staged writes) *state {
	s.writes, s.found = staged, nil
	for i, p := range []*pod{&s.etcd, &s.server, &s.manager, &s.scheduler} {
		if p.path == "" || staged.of(p.path) != nil {
			path := s.manifest(programs()[i])
			*p = newPod(path, parse(&s, path, manifest.Parse))
		}
	}
	s.config = parse(&s, s.kubeadm, kubeadm.Parse)
	s.cluster, _ = s.config.Cluster() // a joining node's has none
	s.configured, _ = s.config.Identity()
	return &s
}

// compare returns the node before and after the writes.
func (l layout) compare(staged writes) (before, after *state) {
	before = l.read(nil)
	after = before.with(staged)
	if slices.ContainsFunc(staged, func(w *atomicfile.Write) bool { return !isSame(w.Path, l.kubeadm) && l.program(w.Path) == "" }) {
		return before, after
	}
	now := after.files()
	before.settled = slices.DeleteFunc(before.files(), func(f controlplane.FileFlag) bool { return !slices.Contains(now, f) })
	before.sameFiles = reflect.DeepEqual(before.references(), after.references())
	after.settled, after.sameFiles = before.settled, before.sameFiles
	return before, after
}

// references returns what the costly checks take from the manifests and from kubeadm's configuration.
func (s *state) references() []any {
	reserved, _ := s.config.ReservedSystemCPUs()
	return []any{
		s.files(), s.server.identity, s.server.Release(), s.server.flag(serviceRange), s.server.flag("etcd-servers"), s.etcd.identity,
		s.configured, s.cluster.Endpoint, s.cluster.Version, reserved,
	}
}

func (s *state) files() []controlplane.FileFlag {
	return slices.Concat(s.etcd.files, s.server.files, s.manager.files, s.scheduler.files)
}

// pods returns those that the node has.
func (s *state) pods() []pod {
	return slices.DeleteFunc([]pod{s.etcd, s.server, s.manager, s.scheduler}, func(p pod) bool { return p.Command == nil })
}

type writes []*atomicfile.Write

// of returns the write that concerns a file on this machine, or nil.
func (staged writes) of(file string) *atomicfile.Write {
	if len(staged) == 0 {
		return nil
	}
	info, err := os.Stat(file)
	if err != nil {
		file = atomicfile.Resolve(file)
	}
	for _, w := range staged {
		if err == nil && os.SameFile(info, w.OldInfo) || err != nil && w.OldInfo == nil && w.Path == file {
			return w
		}
	}
	return nil
}

func (s *state) exists(file string) bool {
	if w := s.writes.of(file); w != nil {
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
	if w := s.writes.of(file); w != nil {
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
