package check

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/cmd/safecfg/internal/sweep"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest"
)

// A Kind is a kind of file that can be checked.
type Kind string

// The kinds.
const (
	Hiera      Kind = "hiera"
	Kubeconfig Kind = "kubeconfig"
	StaticPod  Kind = "static-pod"
	Kubeadm    Kind = "kubeadm" // or the kubelet's configuration
	Service    Kind = "service"
	Script     Kind = "script"
	Ansible    Kind = "ansible"
)

func namedAsData(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".eyaml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func namedAsKey(path string) bool {
	return slices.Contains([]string{".key", ".pem", ".crt", ".pub"}, filepath.Ext(path))
}

// mayBeConfig spares parsing the programs, sources and texts of a folder.
func mayBeConfig(data []byte) bool {
	isUTF16 := bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
	has := func(word string) bool { return bytes.Contains(data, []byte(word)) }
	return isUTF16 || !has("\x00") && (has("apiVersion") || has("kind:") || has("clusters"))
}

func isScript(path string, data []byte) bool {
	return !namedAsData(path) && sweep.KindOf(path, data) == sweep.Script
}

// kindsOf returns each kind that the file is. doc is nil if it does not parse.
func (f *file) kindsOf(data []byte, doc *yamledit.Doc) []Kind {
	if doc == nil {
		return nil
	}
	var kinds []Kind
	if doc.Root().Get("kind").Text() == "Pod" && f.isStatic(data, doc) {
		kinds = append(kinds, StaticPod)
	}
	for _, root := range doc.Roots() {
		if kind := kindOfObject(root); kind != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	switch root := doc.Root(); {
	case len(kinds) > 0:
	case root.Kind() == yamledit.Sequence && sweep.KindOf(f.path, data) == sweep.Ansible:
		return []Kind{Ansible}
	case (root.Get("apiVersion") == nil || root.Get("kind") == nil) && f.isHieradata(root):
		return []Kind{Hiera}
	}
	return kinds
}

func kindOfObject(n *yamledit.Node) Kind {
	kind, version := n.Get("kind").Text(), n.Get("apiVersion").Text()
	switch {
	case strings.HasPrefix(version, "kubeadm.k8s.io/"), kind == "KubeletConfiguration":
		return Kubeadm
	case version != "v1" && version != "":
	case (kind == "Service" || kind == "ServiceList") && version != "":
		return Service
	case kind == "Config" && version != "",
		(kind == "Config" || kind == "") && n.Get("clusters") != nil && (n.Get("contexts") != nil || n.Get("current-context") != nil):
		return Kubeconfig
	case kind == "List":
		for item := range n.Get("items").Items() {
			if kindOfObject(item) == Service {
				return Service
			}
		}
	}
	return ""
}

var (
	staticPodFolder = lazy.Regexp(`/(etc/kubernetes/manifests|pod-manifests|kubelet\.d)/$`)
	classParameter  = lazy.Regexp(`^[a-z]\w*(::\w+)+$`)
	hieraFolder     = lazy.Regexp(`/(hiera|hieradata|hiera_data)/([^./][^/]*/)*$`)
	kindLine        = lazy.Regexp(`(?m)^\s*"?kind"?: *["']?(Pod|Service|Config|\w+Configuration)\b`)
	parameterLine   = lazy.Regexp(`(?m)^[a-z]\w*(::\w+)+:(\s|$)`)
	kubeconfigLine  = lazy.Regexp(`(?m)^(kind: Config\s*$|current-context:)`)
	taskFolder      = lazy.Regexp(`/(tasks|handlers|playbooks)/`)
	taskLine        = lazy.Regexp(`(?m)^- (name|hosts):`)
)

// isStatic tells a static pod from one for the API server, which may do much that
// the kubelet alone cannot. Many a folder of the second sort is named manifests.
func (f *file) isStatic(data []byte, doc *yamledit.Doc) bool {
	if staticPodFolder().MatchString(f.folder()) {
		return true
	}
	if slices.ContainsFunc(doc.Roots()[1:], func(n *yamledit.Node) bool { return n.Get("kind") != nil }) {
		return false // a bundle for kubectl
	}
	pod, err := manifest.Parse(data)
	if err != nil {
		return true
	}
	// Applications run etcd too, though not on the node's network.
	return pod.Program() != "" && (pod.Program() != manifest.Etcd || doc.Root().Get("spec", "hostNetwork") != nil)
}

func (f *file) isHieradata(root *yamledit.Node) bool {
	if !namedAsData(f.path) && f.path != stdinPath {
		return false
	}
	for key := range root.Entries() {
		if name := key.Text(); name == "lookup_options" || classParameter().MatchString(name) {
			return true
		}
	}
	return root.Kind() != yamledit.Sequence && f.placedAsHieradata()
}

// placedAsHieradata goes by the file's name and its folders: one named for Hiera,
// or one that a hiera.yaml names.
func (f *file) placedAsHieradata() bool {
	if base := filepath.Base(f.path); !namedAsData(base) || base == "hiera.yaml" || strings.HasPrefix(base, ".") {
		return false
	}
	dir, path := f.folder(), absolute(f.path)
	isAnsibleRole := strings.Contains(dir, "/roles/hiera/")
	if filepath.Ext(path) == ".eyaml" || hieraFolder().MatchString(dir) && !isAnsibleRole {
		return true
	}
	for l := range f.survey.layouts.above(path) {
		if slices.ContainsFunc(l.datadirs, func(datadir string) bool { return strings.HasPrefix(path, datadir) }) {
			return true
		}
	}
	return false
}

// seemsOurs reports whether a file that does not parse was meant to be of a kind
// that is checked, so that its syntax error is worth telling.
func (f *file) seemsOurs(data []byte) bool {
	if namedAsData(f.path) {
		return f.seemsHieradata(data) || f.seemsTasks(data) || kindLine().Match(data)
	}
	return slices.Contains([]string{"", ".conf", ".config", ".kubeconfig"}, filepath.Ext(f.path)) && kubeconfigLine().Match(data)
}

func (f *file) seemsHieradata(data []byte) bool {
	return f.placedAsHieradata() || namedAsData(f.path) && parameterLine().Match(data)
}

func (f *file) seemsTasks(data []byte) bool {
	dir := f.folder()
	return namedAsData(f.path) && taskFolder().MatchString(dir) && !strings.Contains(dir, "/templates/") && taskLine().Match(data)
}
