package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/lazy"
)

// Templates and patches are not what their consumer gets, so their errors mean
// nothing. But braces alone do not make a template: they are common in annotations
// and values. A file is one if its name says so, or if a placeholder is why it fails.

func namedAsTemplate(path string) bool {
	return slices.Contains([]string{".j2", ".jinja", ".jinja2", ".erb", ".epp", ".tpl", ".tmpl", ".gotmpl", ".template", ".in"}, filepath.Ext(path))
}

var (
	// placeholder matches what template engines, format strings, envsubst, sed and
	// people fill in.
	placeholder = lazy.Regexp(`\{\{|\{%[-+ ]|<%|\$\{\w+[.:}-]|\$[A-Z][A-Z0-9_]+\b|__\w+__|` +
		`(?:^|[^%])\{\w+\}|<[\w. /-]+>|@+[A-Z]\w*@|%%?[A-Z]\w*%|(?:^|[^%])%(?:\(\w+\))?[sdv]\b|\b(?:CHANGE|REPLACE)_?(?:ME|WITH)|: ["']?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+["']?\s*$`)

	// barePlaceholder matches one that stands where YAML has its syntax.
	barePlaceholder = lazy.Regexp(`(?m)^[^"'#\n]*(\{\{|\{%[-+ ]|<%)|^\s*\$\{\w+`)

	// unquotedTag matches one that begins a value, which no program would be given.
	unquotedTag = lazy.Regexp(`^\s*(?:[^"'#\s]+:\s|-\s)?\s*(\{\{|\{%[-+ ]|<%)`)

	yttDirective = lazy.Regexp(`(?m)(^|\s)#@ `)

	patchName = lazy.Regexp(`\+(strategic|merge)\.|/patches/[^/]+$`)
)

func (f *file) inTemplates() bool {
	return f.path != Stdin && strings.Contains(f.dir.inRepository, "/templates/")
}

// isFinal reports whether the file is as its consumer gets it, so that a
// placeholder in it is a fault: one that was never filled in.
func (f *file) isFinal() bool {
	dir := f.directory()
	return f.path == Stdin ||
		strings.Contains(dir, "/etc/kubernetes/") && !f.inTemplates() && !strings.Contains(dir, "/patches/")
}

// failsAsTemplate reports whether a placeholder is behind a syntax error.
func (f *file) failsAsTemplate(text string) bool {
	switch {
	case !errors.Is(f.problems.Err(), safecfg.ErrSyntax), f.seemsTasks(text): // Ansible parses tasks before it fills them in
		return false
	case f.isHieradata(outlines(text)[0]) && !f.inTemplates(): // its values are often other programs' templates
		return errorOn(text, f.problems, unquotedTag().MatchString)
	}
	return barePlaceholder().MatchString(text) || errorOn(text, f.problems, placeholder().MatchString)
}

// holdsPlaceholders reports whether one is behind an error in a file that parses.
func (f *file) holdsPlaceholders(text string) bool {
	if f.is(Hiera) {
		return errorOn(text, f.problems, unquotedTag().MatchString)
	}
	// A key that was never filled in is worth a false alarm: it stops the API server.
	if strings.Contains(text, "EncryptionConfig") && !f.inTemplates() {
		return false
	}
	return yttDirective().MatchString(text) || errorOn(text, f.problems, placeholder().MatchString)
}

// errorOn reports whether an error stands on a line that matches.
func errorOn(text string, problems []safecfg.Problem, matches func(string) bool) bool {
	lines := strings.Split(text, "\n")
	return slices.ContainsFunc(problems, func(p safecfg.Problem) bool {
		if p.Severity != safecfg.Error || p.Line < 1 || p.Line > len(lines) {
			return false
		}
		code, _, _ := strings.Cut(lines[p.Line-1], " #")
		lines[p.Line-1] = "" // one look is enough: JSON may have all its errors on one line
		return matches(code)
	})
}

// isPatch reports whether kubeadm or kustomize would merge the file into an object.
func (f *file) isPatch(text string) bool {
	for d := range f.dir.upward {
		if d.patches()[f.absolute] {
			return true
		}
	}
	return !f.is(Hiera) && (patchName().MatchString(filepath.ToSlash(f.absolute)) || strings.Contains(text, "$patch:"))
}
