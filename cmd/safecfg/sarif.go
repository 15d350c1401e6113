package main

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
)

// The part of SARIF 2.1.0 that code scanning services read.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID safecfg.Code `json:"id"`
	}
	sarifResult struct {
		RuleID  safecfg.Code     `json:"ruleId"`
		Level   safecfg.Severity `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations [1]struct {
			Physical sarifLocation `json:"physicalLocation"`
		} `json:"locations"`
	}
	sarifLocation struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region,omitzero"`
	}
)

func sarifOf(problems []safecfg.Problem) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(problems))}
	rules := []sarifRule{}
	for i, p := range problems {
		if !slices.Contains(rules, sarifRule{p.Code}) {
			rules = append(rules, sarifRule{p.Code})
		}
		result := &run.Results[i]
		result.RuleID, result.Level = p.Code, p.Severity
		result.Message.Text = safecfg.Problem{Path: p.Path, Message: p.Message, Remedy: p.Remedy}.Error()
		at := &result.Locations[0].Physical
		at.Artifact.URI, at.Region.Line, at.Region.Column = fileURI(p.File), p.Line, p.Column
	}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "safecfg", rules
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: [1]sarifRun{run}}
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
