package check

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
)

// A Kind is a kind of file that can be checked.
type Kind string

// The kinds.
const (
	Hiera      Kind = "hiera"
	Hierarchy  Kind = "hierarchy"
	Kubeconfig Kind = "kubeconfig"
	StaticPod  Kind = "static-pod"
	Workload   Kind = "workload" // that runs a part of the control plane
	Kubeadm    Kind = "kubeadm"
	Config     Kind = "config" // of the kubelet, the API server and the like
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

// namedAsConfig is for the endings, besides those of data, under which a file that
// does not parse was meant to. Any other may be prose or a program that quotes YAML.
func namedAsConfig(path string) bool {
	return slices.Contains([]string{"", ".conf", ".config", ".kubeconfig", ".manifest"}, filepath.Ext(path))
}

// mayBeConfig spares reading the lines of the programs, sources and texts of a directory.
func mayBeConfig(data []byte) bool {
	isUTF16 := bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
	has := func(word string) bool { return bytes.Contains(data, []byte(word)) }
	return isUTF16 || !has("\x00") && (has("apiVersion") || has("kind:") || has("clusters") || has("ansible-playbook"))
}

// likelyKinds returns each kind that the file may be. Its package has the last word.
func (f *file) likelyKinds(text string) []Kind {
	var kinds []Kind
	documents := outlines(text)
	first := documents[0]
	if first.kind == "Pod" && f.mayBeStatic(text, documents) {
		kinds = append(kinds, StaticPod)
	}
	for _, o := range documents {
		if kind := kindOfObject(o, text); kind != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if slices.ContainsFunc(documents, isWorkload) && (namesKubeProgram(text) || strings.Contains(text, "etcd")) {
		kinds = append(kinds, Workload)
	}
	switch {
	case slices.Contains(kinds, Kubeadm) && !f.named && slices.ContainsFunc(documents, isThirdParty):
		return nil // another installer's input, from which that makes kubeadm's
	case slices.Contains(kinds, Kubeadm): // which checks the kubelet's documents beside its own
		return slices.DeleteFunc(kinds, func(kind Kind) bool { return kind == Config })
	case len(kinds) > 0:
	case filepath.Base(f.path) == "hiera.yaml":
		return []Kind{Hierarchy}
	case first.isList:
		if namedAsData(f.path) || filepath.Ext(f.path) == "" {
			return []Kind{Ansible}
		}
	case (first.apiVersion == "" || first.kind == "") && f.isHieradata(first):
		return []Kind{Hiera}
	}
	return kinds
}

func kindOfObject(o outline, text string) Kind {
	has := func(key string) bool { return slices.Contains(o.keys, key) }
	switch group, _, _ := strings.Cut(o.apiVersion, "/"); {
	case group == "kubeadm.k8s.io", o.kind == "ConfigMap" && strings.Contains(text, "kubeadm-config") && strings.Contains(text, "ClusterConfiguration"):
		return Kubeadm
	case strings.HasSuffix(group, ".config.k8s.io"), group == "audit.k8s.io", group == "apiserver.k8s.io",
		(group == "" || group == "v1") && (strings.HasSuffix(o.kind, "Configuration") || o.kind == "EncryptionConfig"):
		return Config
	case o.apiVersion != "v1" && o.apiVersion != "":
	case o.apiVersion != "" && (o.kind == "Service" || o.kind == "ServiceList" || o.kind == "List" && strings.Contains(text, "Service")):
		return Service
	case o.kind == "Config" && (o.apiVersion != "" || strings.Contains(text, "users:")),
		(o.kind == "Config" || o.kind == "") && has("clusters") && (has("contexts") || has("current-context")):
		return Kubeconfig
	}
	return ""
}

func isThirdParty(o outline) bool {
	group, _, _ := strings.Cut(o.apiVersion, "/")
	return strings.Contains(group, ".") && !strings.Contains(group, ".k8s.") && !strings.HasPrefix(group, "kube")
}

func isWorkload(o outline) bool {
	return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "List"}, o.kind)
}

var staticPodDirectory = lazy.Regexp(`/(etc/kubernetes/manifests|pod-manifests|kubelet\.d)/$`)

// holdsStaticPods is narrow, as many a directory of pods for the API server is named
// manifests too. Those may do much that the kubelet alone cannot.
func (f *file) holdsStaticPods() bool { return staticPodDirectory().MatchString(f.directory()) }

func (f *file) mayBeStatic(text string, documents []outline) bool {
	isBundle := slices.ContainsFunc(documents[1:], func(o outline) bool { return o.kind != "" })
	// Applications run etcd too, though not on the node's network.
	return f.holdsStaticPods() || !isBundle && (namesKubeProgram(text) || strings.Contains(text, "etcd") && strings.Contains(text, "hostNetwork"))
}

func namesKubeProgram(text string) bool {
	return slices.ContainsFunc([]string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "hyperkube"},
		func(name string) bool { return strings.Contains(text, name) })
}

var taskDirectory = lazy.Regexp(`/(tasks|handlers|playbooks)/`)

// seemsTasks is for a list that does not parse.
func (f *file) seemsTasks(text string) bool {
	return namedAsData(f.path) && taskDirectory().MatchString(f.dir.inRepository) && !f.inTemplates() &&
		(strings.Contains("\n"+text, "\n- name:") || strings.Contains("\n"+text, "\n- hosts:"))
}

// directory returns the file's absolute directory, with slashes and ending in one.
// Standard input has none.
func (f *file) directory() string {
	if f.path == Stdin {
		return ""
	}
	return f.dir.slashed()
}
