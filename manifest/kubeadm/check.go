package kubeadm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/configfile"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/facts"
	"github.com/safecfg/safecfg/manifest/kubeadm/internal/grammar"
)

// A checker collects a file's problems.
type checker struct {
	config
	*reading
	problem.List
	editing bool
}

func (r *reading) check(f *configfile.File) []safecfg.Problem { return r.problems(f.Doc, false) }

func (r *reading) verify(f *configfile.File) []safecfg.Problem { return r.problems(f.Doc, true) }

// report records problems as errors if that is sure, and otherwise as warnings.
func (c *checker) report(sure bool, problems ...safecfg.Problem) {
	if sure {
		c.Add(problems...)
	} else {
		c.Warn(problems...)
	}
}

// hazard records what kubeadm accepts, but what is likely to do harm afterwards. It
// is a warning in a file that has it, and an error for an edit to bring in.
func (c *checker) hazard(problems ...safecfg.Problem) { c.report(c.editing, problems...) }

func (r *reading) problems(doc *yamledit.Doc, editing bool) problem.List {
	if isConfigMap(doc) && !r.inConfigMap { // what it holds is judged apart
		return nil
	}
	config, err := readConfig(doc, r.release)
	c := checker{config, r, problem.Of(err), editing}
	forKubeadm := slices.ContainsFunc(doc.Roots(), isKubeadms)
	c.report(forKubeadm, doc.Duplicates(safecfg.Error)...)
	if forKubeadm {
		c.checkSeparators()
	}
	for _, root := range doc.Roots() {
		if c.byKind[kindOf(root)] == root || forKubeadm && !isOurs(root) && !root.IsNull() {
			c.checkDocument(root)
		}
	}
	if c.kubelet == nil {
		c.Add(component.Check(nil, c.kubeletOptions())...)
	}
	c.checkAddresses()
	return c.List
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
	if first > 0 && empty && !c.inConfigMap {
		refuse(first, noKind, "remove the --- before it, and keep only its comments")
	}
}

func (c *checker) checkDocument(root *yamledit.Node) {
	kind := kindOf(root)
	switch {
	case kind == "" || root.Get("apiVersion").Text() == "":
		c.Add(root.Problem(safecfg.ErrWrongType, "the document lacks its kind or its apiVersion", "give both"))
		return
	case isKubeadms(root) && !c.checkAPIVersion(root):
		return
	case !isOurs(root):
		c.Add(root.Get("kind").Problem(safecfg.ErrWrongType, "kubeadm reads no such document", didYouMean(kind, kinds, "check its kind and its apiVersion, or move it to another file")))
		return
	case !isKubeadms(root) && c.join != nil && c.init == nil && c.cluster == nil:
		c.hazard(root.Get("kind").Problem(ErrUnsupported, "kubeadm join ignores this document, and takes the "+kind+" from the cluster",
			"use kubeletExtraArgs or a kubeadm patch, or change it in the cluster's ConfigMap"))
		return
	case c.inConfigMap && kind != clusterKind:
		c.Add(root.Get("kind").Problem(ErrPerNode, "the ConfigMap may contain only the ClusterConfiguration, which every node shares", "keep the "+kind+" in a file of the node's own"))
	}
	if isKubeadms(root) {
		c.Add(schema.Check(root, c.version)...)
		c.checkValues(root)
	} else {
		c.Add(component.Check(root, c.kubeletOptions())...)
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
	n, api := root.Get("apiVersion"), apiVersion(root)
	if strings.HasPrefix(api, "v1alpha") && !c.version.Known() { // of releases before the table
		c.Warn(n.Problem(ErrUnsupported, "only releases before 1.15 read this version", migrateRemedy))
	} else {
		c.expectKnown(facts.APIVersions, n, api, "API version", ErrUnsupported, migrateRemedy)
	}
	_, _, hasSchema := schema.Releases(kubeadmGroup+api, clusterKind)
	if hasSchema && isOurs(root) && understood(root) != nil {
		c.Add(n.Problem(ErrUnsupported, api+" has no "+kindOf(root), "use a later version"))
		return false
	}
	return hasSchema
}

// expectKnown checks a name that only some releases of kubeadm know.
func (c *checker) expectKnown(about facts.Topic, n *yamledit.Node, name, noun string, code safecfg.Code, remedy string) {
	all := facts.Measured()
	at, next := facts.Around(c.version)
	known, everKnown := about.Texts(at), slices.Contains(about.Texts(all...), name)
	if c.version.Known() && c.version.Minor < at || slices.Contains(known, name) {
		return
	}
	if !everKnown {
		remedy = didYouMean(name, known, "use one of "+strings.Join(known, ", "))
	}
	p := n.Problem(code, fmt.Sprintf("kubeadm 1.%d does not take this %s", max(c.version.Minor, at), noun), remedy)
	switch nextKnows := slices.Contains(about.Texts(next), name); {
	case c.version.Minor > at && nextKnows: // between two releases that were measured
	case nextKnows && !c.release.Known(): // kubeadm also installs the release before its own
		p.Remedy = fmt.Sprintf("use kubeadm 1.%d, or raise kubernetesVersion", next)
		c.hazard(p)
	case !c.version.Known() && everKnown, c.version.Minor > slices.Max(all) && problem.Nearest(name, known) == "":
		c.Warn(p)
	default:
		c.Add(p)
	}
}

// checkAddresses finds each node that would take the address of its default route.
func (c *checker) checkAddresses() {
	roots := c.controlPlanes()
	if len(roots) == 0 && c.cluster != nil && !c.inConfigMap && understood(c.cluster) == nil {
		roots = append(roots, c.cluster)
	}
	for _, root := range roots {
		if n := localEndpoint(root).Get("advertiseAddress"); isEmpty(n) || grammar.ParseAddress(n.Text()).IsUnspecified() {
			c.hazard(root.Get("kind").Problem(ErrNoAddress,
				"the file pins no advertiseAddress, so kubeadm would put the control plane on the address of the default route",
				"before you run kubeadm on this file, give it the node's identity"))
		}
	}
}
