package service

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// CheckFile finds the faults of each Service in a YAML or JSON manifest, which may
// have several documents and Lists. The problems come in the order of their
// lines, and the caller fills in their File.
//
// Errors are what kubectl or every release of the server would refuse. Warnings
// are what only some releases would, and allow-lists that fail open.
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
	if len(services) == 0 {
		return nil, problem.New(safecfg.ErrWrongType, "", "the file has no Service", "give one with apiVersion v1 and kind Service")
	}

	problems := doc.Duplicates(safecfg.Warning) // kubectl takes the last
	for _, n := range services {
		problems = append(problems, v.check(n)...)
	}
	slices.SortStableFunc(problems, func(a, b safecfg.Problem) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems), nil
}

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

func (v Validator) check(n *yamledit.Node) []safecfg.Problem {
	src := decode(n)
	if src.mistyped {
		return src.problems // the server would not get as far as validation
	}
	problems := src.problems
	add := func(p safecfg.Problem, badValue any) {
		at := src.place(p.Path, badValue).Problem(p.Code, p.Message, p.Remedy)
		p.Line, p.Column = at.Line, at.Column
		problems = append(problems, p)
	}
	addAll := func(errs field.ErrorList, code safecfg.Code, severity safecfg.Severity) {
		for i, p := range problemsOf(code, errs...) {
			p.Severity = severity
			add(p, errs[i].BadValue)
		}
	}

	r := v.review(&src.svc, nil)
	addAll(r.errs, safecfg.ErrInvalidValue, safecfg.Error)
	addAll(slices.Concat(r.newerOnly, r.olderOnly), ErrServerVersion, safecfg.Warning)
	path := rangesField
	if annotation := annotationPath(rangesAnnotation); len(r.spec.LoadBalancerSourceRanges) == 0 && src.places[annotation] != nil {
		path = annotation
	}
	gaps := Access{}.gaps(&src.svc, v)
	if isLoadBalancer(r.spec) && src.places[path] != nil && len(sourceRanges(&src.svc)) == 0 {
		gaps.Add(emptyAllowList(path))
	}
	for _, p := range gaps {
		p.Path, p.Severity = strings.Replace(p.Path, rangesField, path, 1), safecfg.Warning
		add(p, nil)
	}
	return problems
}
