package node

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/grammar"
	"github.com/safecfg/safecfg/manifest"
)

// A pod is a manifest. One that is missing or unreadable has no Command, and so no flags.
type pod struct {
	*manifest.File
	path     string
	identity manifest.Identity
	files    []controlplane.FileFlag
}

// newPod takes a nil file too. What cannot be read is the manifest's own check to report.
func newPod(path string, file *manifest.File) pod {
	p := pod{path: path, File: cmp.Or(file, new(manifest.File))}
	p.identity, _ = p.Identity()
	p.files = p.Files()
	return p
}

// flag returns the value that counts, or "".
func (p pod) flag(name string) string {
	if values, _ := p.Flag(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// items returns those of a list, whatever the program's type for it.
func (p pod) items(name string) []string {
	values, _ := p.Flag(name)
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func (p pod) prefixes(flag string) []netip.Prefix {
	return grammar.Subnets(strings.Join(p.items(flag), ","))
}

func (p pod) urls(flag string) (urls []*url.URL) {
	for _, item := range p.items(flag) {
		if u, err := url.Parse(item); err == nil && u.Port() != "" {
			urls = append(urls, u)
		}
	}
	return urls
}

// fileIn returns the first file in a flag, or the zero value.
func (p pod) fileIn(flag string) controlplane.FileFlag {
	if i := slices.IndexFunc(p.files, func(f controlplane.FileFlag) bool { return f.Flag == flag }); i >= 0 {
		return p.files[i]
	}
	return controlplane.FileFlag{}
}

// fileOf returns where the file in a flag is on this machine, or "".
func (s *state) fileOf(p pod, flag string) string {
	if name := p.fileIn(flag).HostPath; name != "" {
		return s.path(name)
	}
	return ""
}

func (p pod) problem(flag string, code safecfg.Code, message, remedy string) safecfg.Problem {
	return problemIn(p.path, "--"+flag, code, message, remedy)
}
