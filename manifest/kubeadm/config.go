package kubeadm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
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

const (
	kubeadmGroup = "kubeadm.k8s.io/"
	kubeletAPI   = "kubelet.config.k8s.io/v1beta1"
	proxyAPI     = "kubeproxy.config.k8s.io/v1alpha1"
)

// A config is the documents of a file, as one release reads them. A document that
// the file lacks is nil.
type config struct {
	doc                 *yamledit.Doc
	cluster, init, join *yamledit.Node
	version             release.Version
}

// readConfig reads doc for the stated release, or else for the one that it names.
func readConfig(doc *yamledit.Doc, stated release.Version) (config, error) {
	c := config{doc: doc}
	var errs [3]error
	c.cluster, errs[0] = c.document(clusterKind)
	c.init, errs[1] = c.document(initKind)
	c.join, errs[2] = c.document(joinKind)
	named := c.cluster.Get("kubernetesVersion").Text()
	c.version = cmp.Or(stated, release.ParseVersion(named[strings.IndexByte(named, '/')+1:]))
	return c, errors.Join(errs[:]...)
}

func kindOf(root *yamledit.Node) string { return root.Get("kind").Text() }

func isKubeadms(root *yamledit.Node) bool {
	return strings.HasPrefix(root.Get("apiVersion").Text(), kubeadmGroup)
}

// isOurs reports whether a document is of one of the kinds, in any version.
func isOurs(root *yamledit.Node) bool {
	group, _, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	switch kindOf(root) {
	case kubeletKind:
		return strings.HasPrefix(kubeletAPI, group+"/")
	case proxyKind:
		return strings.HasPrefix(proxyAPI, group+"/")
	}
	return isKubeadms(root) && slices.Contains(kinds, kindOf(root))
}

// document returns the first document of a kind, and an error if there is a second.
func (c config) document(kind string) (*yamledit.Node, error) {
	var found *yamledit.Node
	for _, root := range c.doc.Roots() {
		if kindOf(root) != kind || !isOurs(root) {
			continue
		}
		if found != nil {
			return found, root.Get("kind").Problem(safecfg.ErrDuplicateKey, "the file has a second "+kind, "merge the two documents")
		}
		found = root
	}
	return found, nil
}

// ensure is like document, but adds one that is missing.
func (c config) ensure(kind string) (*yamledit.Node, error) {
	if root, err := c.document(kind); root != nil {
		return root, err
	}
	api := map[string]string{kubeletKind: kubeletAPI, proxyKind: proxyAPI}[kind]
	if api == "" {
		i := slices.IndexFunc(c.doc.Roots(), isKubeadms)
		if i < 0 {
			return nil, c.doc.Root().Problem(safecfg.ErrNotFound, "the file has no kubeadm document to take the apiVersion from", "start from a ClusterConfiguration")
		}
		api = c.doc.Roots()[i].Get("apiVersion").Text()
		if _, _, ok := schema.Releases(api, kind); !ok {
			return nil, c.doc.Roots()[i].Get("apiVersion").Problem(ErrUnsupported, "this version has no "+kind, migrateRemedy)
		}
	}
	if err := c.doc.AppendDocument(yamledit.Map(podyaml.Text("apiVersion", api), podyaml.Text("kind", kind))); err != nil {
		return nil, err
	}
	return c.document(kind)
}

const migrateRemedy = "convert the file with kubeadm config migrate"

// apiVersion returns a kubeadm document's version, such as v1beta3.
func apiVersion(root *yamledit.Node) string {
	return strings.TrimPrefix(root.Get("apiVersion").Text(), kubeadmGroup)
}

// understood returns an error unless we know the fields of a kubeadm document.
func understood(root *yamledit.Node) error {
	if _, _, ok := schema.Releases(root.Get("apiVersion").Text(), kindOf(root)); ok {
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

// texts returns the items of a list.
func texts(list *yamledit.Node) []string {
	var all []string
	for item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}

func textList(words []string) yamledit.Value {
	items := make([]yamledit.Value, len(words))
	for i, word := range words {
		items[i] = yamledit.String(word)
	}
	return yamledit.Seq(items...)
}

// putText sets a nested field, unless value is empty.
func putText(root *yamledit.Node, value string, keys ...string) error {
	if value == "" {
		return nil
	}
	return root.PutPath(keys, yamledit.String(value))
}

// deletePath removes a nested field, if it is there.
func deletePath(root *yamledit.Node, keys []string) error {
	if root.Get(keys...) == nil {
		return nil
	}
	return root.Get(keys[:len(keys)-1]...).Delete(keys[len(keys)-1])
}
