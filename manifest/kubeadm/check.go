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

// hazard records what kubeadm accepts, but what is likely to do harm afterwards. It
// is a warning in a file that has it, and an error for an edit to bring in.
func (c *checker) hazard(problems ...safecfg.Problem) {
	if c.editing {
		c.Add(problems...)
	} else {
		c.Warn(problems...)
	}
}

func (r *reading) problems(doc *yamledit.Doc, editing bool) problem.List {
	if isConfigMap(doc) && !r.inConfigMap { // what it holds is judged apart
		return nil
	}
	c := checker{reading: r, editing: editing}
	c.config, _ = readConfig(doc, r.release)
	forKubeadm := slices.ContainsFunc(doc.Roots(), isKubeadms)
	if forKubeadm {
		c.Add(doc.Duplicates(safecfg.Error)...)
		c.checkEmptyDocuments()
	} else {
		c.Add(doc.Duplicates(safecfg.Warning)...)
	}
	for _, kind := range kinds {
		root, err := c.document(kind)
		if c.Add(problem.Of(err)...); root != nil {
			c.checkDocument(root)
		}
	}
	for _, root := range doc.Roots() {
		if forKubeadm && !isOurs(root) && !root.IsNull() {
			c.checkDocument(root)
		}
	}
	if kubelet, _ := c.document(kubeletKind); kubelet == nil {
		c.Add(component.Check(nil, c.kubeletOptions())...)
	}
	c.checkAddresses()
	return c.List
}

// checkEmptyDocuments finds what a YAML parser passes over, but kubeadm does not: it
// cuts the file at each ---, and wants a kind in every piece.
func (c *checker) checkEmptyDocuments() {
	first, empty := 0, true // of the piece being read
	endPiece := func() {
		if first > 0 && empty {
			p := problem.InFile(c.doc.Name(), safecfg.ErrWrongType, "kubeadm refuses a document that has only comments or empty lines",
				"remove the --- beside them")
			p.Line = first
			c.Add(p)
		}
		first, empty = 0, true
	}
	number := 0
	for line := range strings.Lines(c.doc.Text()) {
		number++
		rest, separates := strings.CutPrefix(line, "---")
		if separates && first > 0 {
			endPiece()
			continue
		}
		rest = strings.TrimSpace(strings.TrimPrefix(rest, "\ufeff"))
		first, empty = cmp.Or(first, number), empty && (rest == "" || rest[0] == '#')
	}
	if !c.inConfigMap {
		endPiece()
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
	case c.inConfigMap && kind != clusterKind:
		c.Add(root.Get("kind").Problem(ErrPerNode, "the ConfigMap may contain only the ClusterConfiguration, which every node shares", "keep the "+kind+" in a file of the node's own"))
	}
	if isKubeadms(root) {
		c.Add(schema.Check(root, c.version)...)
	}
	switch kind {
	case clusterKind:
		c.checkCluster(root)
		c.checkPods()
	case initKind:
		c.checkInit(root)
	case joinKind:
		c.checkJoin(root)
	case resetKind:
		c.checkReset(root)
	case upgradeKind:
		c.checkUpgrade(root)
	default:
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
	case !c.version.Known() && everKnown, c.version.Minor > all[len(all)-1] && problem.Nearest(name, known) == "":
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
