package node

import (
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
)

// Kubelet stands for the kubelet in [Result.NeedRestart].
const Kubelet controlplane.Program = "kubelet"

// A Result is what a change did, or in a dry run would do. It is safe to log.
type Result struct {
	// Files are those that changed, in the order of writing.
	Files []File `json:"files,omitempty"`

	// Restarts are the programs that the kubelet restarts, as their manifests changed.
	Restarts []controlplane.Program `json:"restarts,omitempty"`

	// NeedRestart are those that will not notice a changed file until the caller
	// restarts them.
	NeedRestart []controlplane.Program `json:"needRestart,omitempty"`

	// Warnings are those that the change brought in, and the errors that it allowed.
	Warnings []safecfg.Problem `json:"warnings,omitempty"`
}

// A File is one file of a [Result].
type File struct {
	Path    string           `json:"path"` // on this machine, so with the node's root
	Changes []safecfg.Change `json:"changes"`
	Diff    string           `json:"diff,omitempty"` // if [Node.Diff] is set, and the file was not written or restored whole
}

// Changed reports whether any file changed.
func (r Result) Changed() bool { return len(r.Files) > 0 }

// Diff returns the diff of each file, or its changes if it has none.
func (r Result) Diff() string {
	var out strings.Builder
	for _, f := range r.Files {
		if out.WriteString(f.Diff); f.Diff == "" {
			out.WriteString("--- " + f.Path + "\n+++ " + f.Path + "\n")
			for _, change := range f.Changes {
				out.WriteString(change.String() + "\n")
			}
		}
	}
	return out.String()
}

// restarts returns the programs that the changed files restart, and those that read
// one of the files only when they start.
func (s *state) restarts(files []File) (restarts, needRestart []controlplane.Program) {
	for _, f := range files {
		if program := s.program(f.Path); program != "" && len(f.Changes) > 0 && !slices.Contains(restarts, program) {
			restarts = append(restarts, program)
		}
	}
	if s.sameFiles {
		return restarts, nil
	}
	written := func(name string) bool { return s.writes.of(s.path(name)) != nil }
	for _, p := range s.pods() {
		if !slices.Contains(restarts, p.Program()) && slices.ContainsFunc(p.files, func(f controlplane.FileFlag) bool {
			return f.Read && !p.reloads(f) && written(f.HostPath)
		}) {
			needRestart = append(needRestart, p.Program())
		}
	}
	if slices.ContainsFunc(slices.Concat(kubeletFlagFiles(), s.kubeletConfigs(), []string{kubernetesDir + "/kubelet.conf"}), written) {
		needRestart = append(needRestart, Kubelet)
	}
	return restarts, needRestart
}

// reloads reports whether the program notices a new file in a flag by itself. It
// cannot if the file is mounted alone, as the mount stays with the old file.
func (p pod) reloads(f controlplane.FileFlag) bool {
	if f.Mount.HostPath == f.HostPath {
		return false
	}
	switch f.Flag {
	case "authentication-config", "authorization-config", "client-ca-file", "requestheader-client-ca-file",
		"tls-cert-file", "tls-private-key-file", "tls-sni-cert-key", "cert-file", "key-file", "peer-cert-file", "peer-key-file":
		return true
	case "encryption-provider-config":
		return p.flag("encryption-provider-config-automatic-reload") == "true"
	}
	return false
}
