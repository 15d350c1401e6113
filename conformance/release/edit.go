package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/release"
)

// An edit is changes to a program's stock flags. Each is name=value, which takes
// the place of the stock flag, or a bare name, which removes it.
type edit []string

func nameOf(flag string) string {
	name, _, _ := strings.Cut(flag, "=")
	return name
}

func valueOf(flags []string, name string) (value string) {
	for _, flag := range flags {
		if text, ok := strings.CutPrefix(flag, name+"="); ok {
			value = text
		}
	}
	return value
}

func (e edit) changes(name string) bool {
	return slices.ContainsFunc(e, func(change string) bool { return nameOf(change) == name })
}

func (e edit) applyTo(stock []string) []string {
	flags := slices.DeleteFunc(slices.Clone(stock), func(flag string) bool { return e.changes(nameOf(flag)) })
	for _, change := range e {
		if strings.Contains(change, "=") {
			flags = append(flags, change)
		}
	}
	return flags
}

const (
	pki        = "/etc/kubernetes/pki/"
	auditRules = "audit-policy-file=/etc/kubernetes/audit.yaml"
	webhook    = "=/etc/kubernetes/webhook.conf"
)

// features turn on what the flags with a prefix belong to.
var features = map[string]edit{
	"audit-log-":                        {auditRules, "audit-log-path=-"},
	"audit-log-batch-":                  {"audit-log-mode=batch"},
	"audit-log-batch-throttle-":         {"audit-log-batch-throttle-enable=true", "audit-log-batch-throttle-qps=10", "audit-log-batch-throttle-burst=10"},
	"audit-webhook-":                    {auditRules, "audit-webhook-config-file" + webhook},
	"authentication-token-webhook-v":    {"authentication-token-webhook-config-file" + webhook},
	"authorization-webhook-v":           {"authorization-mode=Node,RBAC,Webhook", "authorization-webhook-config-file" + webhook},
	"distributed-tracing-":              {"enable-distributed-tracing=true"},
	"experimental-distributed-tracing-": {"experimental-enable-distributed-tracing=true"},
	"experimental-watch-progress-":      {"watch-progress-notify-interval"},
	"log-rotation-":                     {"enable-log-rotation=true", "log-outputs=stderr,etcd.log"},
	"oidc-":                             {"oidc-issuer-url=https://127.0.0.1:1", "oidc-client-id=kubernetes"},
}

// set returns the edit that gives a flag a value, with its feature turned on.
func set(name, value string) (e edit) {
	for _, prefix := range slices.Sorted(maps.Keys(features)) {
		if strings.HasPrefix(name, prefix) {
			e = append(e, features[prefix]...)
		}
	}
	return edit{name + "=" + value}.applyTo(e)
}

// refusal returns why safecfg refuses an edit, or "" if it does not.
func (n *node) refusal(p release.Program, e edit) string {
	c := release.Command{Program: p, Version: n.versions[p]}
	for _, flag := range e.applyTo(n.stock[p]) {
		name, value, _ := strings.Cut(flag, "=")
		c.Args = append(c.Args, release.Arg{Name: p.Canonical(name), Value: value})
	}
	for _, f := range release.Check(c) {
		if f.Severity == safecfg.Error {
			return f.Message
		}
	}
	return ""
}
