package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/internal/podyaml"
)

// The kinds of document that kubeadm reads.
const (
	clusterKind = "ClusterConfiguration"
	initKind    = "InitConfiguration"
	joinKind    = "JoinConfiguration"
	upgradeKind = "UpgradeConfiguration"
	resetKind   = "ResetConfiguration"
	kubeletKind = "KubeletConfiguration"
	proxyKind   = "KubeProxyConfiguration"
)

var kinds = []string{clusterKind, initKind, joinKind, upgradeKind, resetKind, kubeletKind, proxyKind}

const kubeadmGroup = "kubeadm.k8s.io/"

// componentAPIs has the API version of each kind that kubeadm only passes on.
var componentAPIs = map[string]string{kubeletKind: "kubelet.config.k8s.io/v1beta1", proxyKind: "kubeproxy.config.k8s.io/v1alpha1"}

// A config is the documents of a file, as one release reads them. A document that
// the file lacks is nil.
type config struct {
	doc                          *yamledit.Doc
	byKind                       map[string]*yamledit.Node
	cluster, init, join, kubelet *yamledit.Node
	version                      release.Version
}

// readConfig reads doc for the stated release, or else for the one that it names. Of
// two documents of a kind it takes the first, and returns an error as well.
func readConfig(doc *yamledit.Doc, stated release.Version) (config, error) {
	byKind, found := map[string]*yamledit.Node{}, problem.List{}
	for _, root := range doc.Roots() {
		switch kind := kindOf(root); {
		case !isOurs(root):
		case byKind[kind] != nil:
			found.Add(root.Get("kind").Problem(safecfg.ErrDuplicateKey, "the file has a second "+kind, "merge the two documents"))
		default:
			byKind[kind] = root
		}
	}
	version := cmp.Or(stated, parseVersion(byKind[clusterKind].Get("kubernetesVersion").Text()))
	return config{doc, byKind, byKind[clusterKind], byKind[initKind], byKind[joinKind], byKind[kubeletKind], version}, found.Err()
}

// parseVersion reads a kubernetesVersion, such as v1.34.3, ci/v1.34.3 or stable-1.34.
func parseVersion(text string) release.Version {
	text = text[strings.IndexByte(text, '/')+1:]
	return release.ParseVersion(strings.TrimPrefix(strings.TrimPrefix(text, "stable-"), "latest-"))
}

func kindOf(root *yamledit.Node) string { return root.Get("kind").Text() }

func isKubeadms(root *yamledit.Node) bool {
	return strings.HasPrefix(root.Get("apiVersion").Text(), kubeadmGroup)
}

// isOurs reports whether a document is of one of the kinds, in any version.
func isOurs(root *yamledit.Node) bool {
	group, _, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	if api, ok := componentAPIs[kindOf(root)]; ok {
		return strings.HasPrefix(api, group+"/")
	}
	return isKubeadms(root) && slices.Contains(kinds, kindOf(root))
}

// ensure returns the document of a kind, which it adds if it is missing.
func (c config) ensure(kind string) (*yamledit.Node, error) {
	if root := c.byKind[kind]; root != nil {
		return root, nil
	}
	api := componentAPIs[kind]
	if api == "" {
		i := slices.IndexFunc(c.doc.Roots(), isKubeadms)
		if i < 0 {
			return nil, c.doc.Root().Problem(safecfg.ErrNotFound, "the file has no kubeadm document to take the apiVersion from", "start from a ClusterConfiguration")
		}
		api = c.doc.Roots()[i].Get("apiVersion").Text()
		if !schema.Has(api, kind) {
			return nil, c.doc.Roots()[i].Get("apiVersion").Problem(ErrUnsupported, "this version has no "+kind, migrateRemedy)
		}
	}
	err := c.doc.AppendDocument(yamledit.Map(podyaml.Text("apiVersion", api), podyaml.Text("kind", kind)))
	roots := c.doc.Roots()
	return roots[len(roots)-1], err
}

const migrateRemedy = "convert the file with kubeadm config migrate"

// apiVersion returns a kubeadm document's version, such as v1beta3.
func apiVersion(root *yamledit.Node) string {
	return strings.TrimPrefix(root.Get("apiVersion").Text(), kubeadmGroup)
}

// understood returns an error unless we know the fields of a kubeadm document.
func understood(root *yamledit.Node) error {
	if schema.Has(root.Get("apiVersion").Text(), kindOf(root)) {
		return nil
	}
	return root.Get("apiVersion").Problem(ErrUnsupported, "the fields of "+kindOf(root)+" in this version are not known", migrateRemedy)
}

// listsArgs reports whether a document's extra arguments are a list, not a mapping.
func listsArgs(root *yamledit.Node) bool {
	return apiVersion(root) != "v1beta2" && apiVersion(root) != "v1beta3"
}

// hasPatches reports whether kubeadm changes the pods in ways that the file does not tell.
func (c config) hasPatches() bool {
	return !c.init.Get("patches").IsNull() || !c.join.Get("patches").IsNull()
}

func convert[T, U any](items []T, f func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, f(item))
	}
	return converted
}

func isEmpty(n *yamledit.Node) bool { return n.Len() == 0 && n.Text() == "" }

func isTrue(n *yamledit.Node) bool { return n.Equal(yamledit.Bool(true)) }

// texts returns the items of a list.
func texts(list *yamledit.Node) []string {
	return convert(slices.Collect(list.Items()), (*yamledit.Node).Text)
}

func textList(words []string) yamledit.Value { return yamledit.Seq(convert(words, yamledit.String)...) }

// putText sets a nested field, unless value is empty.
func putText(root *yamledit.Node, value string, keys ...string) error {
	if value == "" {
		return nil
	}
	return root.PutPath(keys, yamledit.String(value))
}
