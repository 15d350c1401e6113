package sweep

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// In a test's source, a mark stands just before each call that must be reported.
const mark = "▶"

func marked(source string) (clean string, want []string) {
	for i, line := range strings.Split(source, "\n") {
		column := 1
		parts := strings.Split(line, mark)
		for _, part := range parts[:len(parts)-1] {
			column += utf8.RuneCountInString(part)
			want = append(want, fmt.Sprintf("%d:%d %s", i+1, column, ErrUnpinned))
		}
	}
	return strings.ReplaceAll(source, mark, ""), want
}

func places(problems []safecfg.Problem) (got []string) {
	for _, p := range problems {
		got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Code))
	}
	return got
}

// read sweeps a file as its kind, and returns nil for one of neither.
func read(name string, data []byte, shared Variables) *Report {
	if IsScript(name, data) {
		return Script(name, Text(data), shared)
	}
	if doc, err := yamledit.Parse(name, data, yamledit.Kubernetes()); err == nil {
		return Tasks(doc, shared)
	}
	return nil
}

func check(name string, data []byte, shared Variables) []safecfg.Problem {
	return Warnings([]*Report{read(name, data, shared)})[0]
}

// checkMarks sweeps each source in the ways that people save it.
func checkMarks(t *testing.T, file string, sources map[string]string) {
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			clean, want := marked(source)
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
			if err != nil {
				t.Fatal(err)
			}
			for form, data := range map[string]string{
				"plain": clean, "BOM": "\uFEFF" + clean, "UTF-16": utf16,
				"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
			} {
				if diff := cmp.Diff(want, places(check(file, []byte(data), nil))); diff != "" {
					t.Fatalf("%s (-want +got):\n%s", form, diff)
				}
			}
		})
	}
}

func TestWhichFilesAreSwept(t *testing.T) {
	for _, tt := range []struct {
		name, data string
		want       bool
	}{
		{"lib.sh", "", true},
		{"LIB.SH", "", true},
		{"install.sh.j2", "kubectl", true},
		{"install", "#!/bin/sh -e\n", true},
		{"install", "#! /usr/bin/env -S bash -e\n", true},
		{"install", "#!/usr/bin/python3\n", false},
		{"install.sh", "#!/usr/bin/env fish\n", false},
		{"Makefile", "#!/usr/bin/env bash\n", false},
		{"tasks/checks/a.yml", "- fail: {msg: no}", true},
		{"site.yml", "#!/usr/bin/env ansible-playbook\n---\n- hosts: all", true},
		{"a.yaml", "- name: a\n  command: ls", true},
		{"a.yaml", "- community.general.make: {}", true},
		{"role/tasks/main.yml", "- file: {path: /a}", true},
		{"containers.yaml", "- {name: a, image: b, command: [kubectl, get, pods]}", false},
		{"patch.yaml", "- {op: remove, path: /a}", false},
		{"list.yaml", "- shell", false},
		{"job.yaml", "kind: Job\ncommand: kubectl get pods", false},
		{"broken.yaml", "- hosts: [", false},
	} {
		if got := read(tt.name, []byte(tt.data), nil) != nil; got != tt.want {
			t.Errorf("%s with %q is swept: %v, want %v", tt.name, tt.data, got, tt.want)
		}
	}
}

func TestMessagesNameTheCauseAndNoArgument(t *testing.T) {
	for source, want := range map[string]string{
		"oc login --token=SECRET":                    "oc login names no kubeconfig",
		"kubectl SECRET":                             "kubectl names no kubeconfig",
		"helm list --kubeconfig=":                    "helm list has an empty --kubeconfig",
		"KUBECONFIG= kubectl get pods":               "has an empty KUBECONFIG",
		"KUBECONFIG=/a\nkubectl get pods":            "set but not exported",
		"export KUBECONFIG=/a; sudo kubectl get all": "through sudo",
		"kubectl --context SECRET get pods":          "has that context's name",
		"oc get pods --config SECRET":                "which kubectl and oc 4 refuse",
		"kubectl get 'SECRET":                        "does not parse",
	} {
		got := check("a.sh", []byte(source), nil)
		if len(got) != 1 || !strings.Contains(got[0].Message, want) || strings.Contains(got[0].Error(), "SECRET") ||
			got[0].File != "a.sh" || got[0].Severity != safecfg.Warning || got[0].Remedy == "" {
			t.Errorf("%q gave %v, want one warning that says %q", source, got, want)
		}
	}
}

func TestWhatCannotBeSweptIsSaid(t *testing.T) {
	for source, want := range map[string][]string{
		"kubectl get a\nfi\nkubectl get b":            {"1:1 unpinned-command", "2:1 syntax"},
		"kubectl get a\nfi":                           {"1:1 unpinned-command"},
		"kubectl get a\nexit 0\n\x1f\x8b)( kubectl'":  {"1:1 unpinned-command"},
		strings.Repeat("$(", 1<<20) + "kubectl get a": {"1:1 limit"},
	} {
		if diff := cmp.Diff(want, places(check("a.sh", []byte(source), nil))); diff != "" {
			t.Errorf("%.50q (-want +got):\n%s", source, diff)
		}
	}
}

// Each of these would take for ever, or all memory, if it were followed to the end.
func TestExpansionIsBounded(t *testing.T) {
	calls, vars := "f0() { :; }\n", "- vars:\n    v0: x\n"
	for i := range 60 {
		calls += fmt.Sprintf("f%d() { f%d; f%[2]d; }\n", i+1, i)
		vars += fmt.Sprintf("    v%d: '%s'\n", i+1, strings.Repeat(fmt.Sprintf("{{ v%d }}", i), 100))
	}
	for _, tt := range []struct {
		file, source string
		want         safecfg.Code
	}{
		{"a.sh", calls + "f60\nkubectl get a", ErrUnpinned},
		{"a.sh", "x=a\n" + strings.Repeat("x=$x$x\n", 100) + "kubectl get $x", ErrUnpinned},
		{"a.sh", "f() { f; kubectl get a; }; f", ErrUnpinned},
		{"a.sh", `x='eval "$x"'; eval "$x"`, safecfg.ErrLimit},
		{"a.sh", "kubectl get a" + strings.Repeat(" && :", 100_000), safecfg.ErrLimit},
		{"a.yml", vars + "  shell: kubectl get {{ v60 }}", safecfg.ErrLimit},
	} {
		if got := check(tt.file, []byte(tt.source), nil); len(got) == 0 || got[0].Code != tt.want {
			t.Errorf("%.50q gave %v, want %s", tt.source, places(got), tt.want)
		}
	}
}

// FuzzCheck holds that no input is too much, and that each finding is a warning at
// a place in the file, in order.
func FuzzCheck(f *testing.F) {
	for _, sources := range []map[string]string{scripts(), playbooks()} {
		for _, source := range sources {
			clean, _ := marked(source)
			f.Add([]byte(clean))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lines := strings.Split(Text(data), "\n")
		for _, file := range []string{"a.sh", "tasks/main.yml"} {
			var last safecfg.Problem
			for _, p := range check(file, data, nil) {
				inOrder := p.Line > last.Line || p.Line == last.Line && p.Column >= last.Column
				if p.Severity != safecfg.Warning || !inOrder || p.Line < 1 || p.Line > len(lines) || p.Column < 1 || p.Column > len(lines[p.Line-1])+1 {
					t.Fatalf("got %v after %v", p, last)
				}
				last = p
			}
		}
	})
}
