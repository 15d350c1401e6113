package kubeadm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A checker collects a file's problems.
type checker struct {
	config
	*rules.Checker
	inConfigMap bool
	isStated    bool // the release is the caller's, not the file's
}

func (f *File) check(file *configfile.File) []safecfg.Problem { return f.problems(file, false) }

func (f *File) verify(file *configfile.File) []safecfg.Problem { return f.problems(file, true) }

func (f *File) problems(file *configfile.File, editing bool) problem.List {
	doc := file.Doc
	config, err := readConfig(doc, f.release)
	reader := config.kubeletReader()
	reader.Editing = editing
	c := checker{config, rules.NewChecker(valueRules, reader), file.IsEmbedded(), f.release.Known()}
	c.Add(problem.Of(err)...)
	forKubeadm := slices.ContainsFunc(doc.Roots(), isKubeadms)
	if forKubeadm {
		c.Add(doc.Duplicates(safecfg.Error)...)
	} else {
		c.Add(doc.Duplicates(safecfg.Warning)...)
	}
	if forKubeadm && !c.inConfigMap { // whose text kubeadm decodes whole
		c.checkSeparators()
	}
	for _, root := range []*yamledit.Node{c.init, c.join} {
		if root != nil && !c.inConfigMap && understood(root) == nil {
			c.checkKubeletFlags(root.Get(kubeletArgsKeys...))
		}
	}
	for _, root := range doc.Roots() {
		if c.byKind[kindOf(root)] == root || forKubeadm && !isOurs(root) && !root.IsNull() {
			c.checkDocument(root)
		}
	}
	if c.kubelet == nil {
		c.Add(component.Check(nil, c.Reader)...)
	}
	c.checkAddresses()
	return c.Found
}

// checkSeparators finds what a YAML parser passes over, but kubeadm does not: it cuts
// the file at each ---, and wants a kind in every piece.
func (c *checker) checkSeparators() {
	const noKind = "kubeadm cuts the file at each ---, and refuses a part that has no kind, even one of comments or empty lines"
	refuse := func(line int, message, remedy string) {
		p := problem.InFile(c.doc.Name(), safecfg.ErrWrongType, message, remedy)
		p.Line = line
		c.Add(p)
	}
	number, first, empty := 0, 0, true // the last two are of the piece being read
	for line := range strings.Lines(c.doc.Text()) {
		number++
		rest, separates := strings.CutPrefix(line, "---")
		rest = strings.TrimSpace(strings.TrimPrefix(rest, "\ufeff"))
		blank := rest == "" || rest[0] == '#'
		switch {
		case separates && !blank:
			refuse(number, "kubeadm refuses text on the line of a ---", "begin the document on the next line")
		case separates && first > 0:
			if empty {
				refuse(first, noKind, "remove the --- after it, and keep only its comments")
			}
			first, empty = 0, true
			continue
		}
		first, empty = cmp.Or(first, number), empty && (blank || rest[0] == '%' || rest == "null")
	}
	if first > 0 && empty {
		refuse(first, noKind, "remove the --- before it, and keep only its comments")
	}
}

func (c *checker) checkDocument(root *yamledit.Node) {
	switch kind := c.Field(root).At("kind"); {
	case kind.Text() == "" || root.Get("apiVersion").Text() == "":
		c.Field(root).Refuse(safecfg.ErrWrongType, "the document lacks its kind or its apiVersion", "give both")
	case isKubeadms(root) && !c.checkAPIVersion(root):
	case !isOurs(root):
		kind.Refuse(safecfg.ErrWrongType, "kubeadm reads no such document", didYouMean(kind.Text(), kinds, "check its kind and its apiVersion, or move it to another file"))
	case !isKubeadms(root) && c.join != nil && c.init == nil && c.cluster == nil:
		kind.Hazard(ErrUnsupported, "kubeadm join ignores this document, and takes the "+kind.Text()+" from the cluster",
			"use kubeletExtraArgs or a kubeadm patch, or change it in the cluster's ConfigMap")
	case c.inConfigMap && root != c.cluster:
		kind.Refuse(ErrPerNode, "the ConfigMap may contain only the ClusterConfiguration, which every node shares", "keep the "+kind.Text()+" in a file of the node's own")
	case isKubeadms(root):
		c.Add(schema.Check(root, c.version)...)
		c.checkValues(c.Field(root))
	default:
		c.Add(component.Check(root, c.Reader)...)
	}
}

func didYouMean(name string, candidates []string, otherwise string) string {
	if near := problem.Nearest(name, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return otherwise
}

// checkAPIVersion reports whether the fields of a kubeadm document can be judged.
func (c *checker) checkAPIVersion(root *yamledit.Node) bool {
	f, api := c.Field(root).At("apiVersion"), apiVersion(root)
	if strings.HasPrefix(api, "v1alpha") && !c.version.Known() { // of releases before the table
		f.Warn(ErrUnsupported, "only releases before 1.15 read this version", migrateRemedy)
	} else {
		c.expectKnown(apiVersions, f, api, "API version", ErrUnsupported, migrateRemedy)
	}
	hasSchema := schema.Has(kubeadmGroup+api, clusterKind)
	if hasSchema && isOurs(root) && understood(root) != nil {
		f.Refuse(ErrUnsupported, api+" has no "+kindOf(root), "use a later version")
		return false
	}
	return hasSchema
}

// expectKnown checks a name that only some releases of kubeadm know, by the facts about it.
func (c *checker) expectKnown(about string, f rules.Field, name, noun string, code safecfg.Code, remedy string) {
	at, next := measuredAround(c.version)
	releases, known := releasesWith(about, name), facts().All(about, always, at)
	if c.version.Known() && c.version.Minor < at || releases.Covers(at) {
		return
	}
	if releases.Last == 0 {
		remedy = didYouMean(name, known, "use one of "+strings.Join(known, ", "))
	}
	switch cause := fmt.Sprintf("kubeadm 1.%d does not take this %s", max(c.version.Minor, at), noun); {
	case releases.Covers(next) && c.version.Minor > at: // between two releases that were measured
	case releases.Covers(next) && !c.isStated: // kubeadm also installs the release before its own
		f.Hazard(code, cause, fmt.Sprintf("use kubeadm 1.%d, or raise kubernetesVersion", next))
	case !c.version.Known() && releases.Last > 0, c.version.Minor > facts().Newest && problem.Nearest(name, known) == "":
		f.Warn(code, cause, remedy)
	default:
		f.Refuse(code, cause, remedy)
	}
}

// checkAddresses finds each node that would take the address of its default route.
func (c *checker) checkAddresses() {
	roots := c.controlPlanes()
	if len(roots) == 0 && c.cluster != nil && !c.inConfigMap && understood(c.cluster) == nil {
		roots = append(roots, c.cluster)
	}
	for _, root := range roots {
		if n := localEndpoint(root).Get("advertiseAddress"); isEmpty(n) || grammar.Address(n.Text()).IsUnspecified() {
			c.Field(root).At("kind").Hazard(ErrNoAddress,
				"the file pins no advertiseAddress, so kubeadm would put the control plane on the address of the default route",
				"before you run kubeadm on this file, give it the node's identity")
		}
	}
}
