package service

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/release"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/service/internal/apiserver"
	"github.com/safecfg/safecfg/service/internal/specs"
)

// CheckFile finds the faults of each Service in a YAML or JSON manifest, which may
// have several documents and Lists. The problems come in the order of their
// lines, and the caller fills in their File.
//
// Errors are what kubectl or every release of the server would refuse. Warnings
// are what only some releases would, and allow-lists that fail open. A [Validator]
// with a Release gives that release's errors instead.
//
// The error is for a file that does not parse or, as [safecfg.ErrWrongType], has
// no Service.
func CheckFile(data []byte) ([]safecfg.Problem, error) { return Validator{}.CheckFile(data) }

// CheckFile is [CheckFile] for v's cluster.
func (v Validator) CheckFile(data []byte) ([]safecfg.Problem, error) {
	doc, err := yamledit.Parse("", data, yamledit.Kubernetes())
	if err != nil {
		return nil, err
	}
	var services []*yamledit.Node
	for _, root := range doc.Roots() {
		services = appendServices(services, root)
	}
	if len(services) == 0 && !slices.ContainsFunc(doc.Roots(), isServiceList) {
		return nil, problem.New(safecfg.ErrWrongType, "", "the file has no Service", "give one with apiVersion v1 and kind Service")
	}

	problems := doc.Duplicates(safecfg.Warning) // kubectl takes the last
	for _, n := range services {
		problems = append(problems, checkService(doc, n, apiserver.Cluster(v))...)
	}
	slices.SortStableFunc(problems, func(a, b safecfg.Problem) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems), nil
}

func isServiceList(n *yamledit.Node) bool { return n.Get("kind").Text() == "ServiceList" }

// appendServices adds n if it is a Service, or those in it if it is a list.
func appendServices(services []*yamledit.Node, n *yamledit.Node) []*yamledit.Node {
	if n.Get("apiVersion").Text() != "v1" {
		return services // other groups, such as Knative's, have a Service too
	}
	switch kind := n.Get("kind").Text(); kind {
	case "Service":
		return append(services, n)
	case "List", "ServiceList":
		for item := range n.Get("items").Items() {
			if kind == "ServiceList" && item.Kind() == yamledit.Mapping && item.Get("kind").IsNull() {
				services = append(services, item)
			} else {
				services = appendServices(services, item)
			}
		}
	}
	return services
}

func checkService(doc *yamledit.Doc, n *yamledit.Node, cluster apiserver.Cluster) problem.List {
	problems := schema.CheckAs(n, release.Version{}, "v1", "Service")
	var svc corev1.Service
	if err := (schema.Document{Doc: doc, Root: n}).Get("", &svc); err != nil {
		if p := new(safecfg.Problem); problems.Err() == nil && errors.As(err, p) {
			problems.Add(*p)
		}
		return problems // the server would not get as far as validation
	}
	add := func(p safecfg.Problem, severity safecfg.Severity, badValue any) {
		at := locate(n, p.Path, badValue).Problem(p.Code, p.Message, p.Remedy)
		p.Line, p.Column, p.Severity = at.Line, at.Column, severity
		problems.Add(p)
	}

	r := cluster.Review(&svc, nil)
	for _, err := range r.Errors {
		add(problemsOf(safecfg.ErrInvalidValue, err)[0], safecfg.Error, err.BadValue)
	}
	for _, err := range slices.Concat(r.NewerOnly, r.OlderOnly) {
		add(problemsOf(ErrServerVersion, err)[0], safecfg.Warning, err.BadValue)
	}
	path, list := rangesField, n.Get("spec", rangesKey)
	if annotation := n.Get("metadata", "annotations", specs.RangesAnnotation); list.Len() == 0 && annotation != nil {
		path, list = annotationPath(specs.RangesAnnotation), annotation
	}
	if specs.IsLoadBalancer(&svc.Spec) && list != nil && len(specs.SourceRanges(&svc)) == 0 {
		add(emptyAllowList(path), safecfg.Warning, nil)
	}
	for _, p := range (Access{}).gaps(svc.Spec, allowListOf(&svc), cluster) {
		p.Path = strings.Replace(p.Path, rangesField, path, 1)
		add(p, safecfg.Warning, nil)
	}
	return problems
}

var pathStep = lazy.Regexp(`\[([^\]]*)\]|(\w+)`)

// locate returns where the file has the field at one of the server's paths, or its
// nearest parent. Of a label, the path names the map and the bad value is the key.
func locate(n *yamledit.Node, path string, badValue any) *yamledit.Node {
	for _, step := range pathStep().FindAllStringSubmatch(path, -1) {
		next := n.Get(step[1] + step[2])
		if i, err := strconv.Atoi(step[1]); err == nil && n.Kind() == yamledit.Sequence {
			next = n.Item(i)
		} else if next == nil && step[2] == "clusterIPs" {
			next = n.Get("clusterIP")
		}
		if next == nil {
			break
		}
		n = next
	}
	if key, ok := badValue.(string); ok && n.Get(key) != nil {
		if n = n.Get(key); validation.IsQualifiedName(key) != nil {
			return n.Key()
		}
	}
	if n.Key() != nil && (n.Kind() != yamledit.Scalar || n.IsNull()) {
		return n.Key() // a block begins on the line after
	}
	return n
}
