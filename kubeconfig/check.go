package kubeconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// Check returns the faults of the file as it now is, in the order of their files
// and lines. It reads the certificates and keys that the file names.
//
// Errors include dangling references, duplicate names, names that YAML takes for
// booleans or numbers, bad URLs, expired certificates, and a key that is not its
// certificate's. Warnings include a context that goes anonymous, a named file
// that cannot be read, credentials in a file that others can read, and an entry that
// an earlier file of a list hides.
func (f *File) Check() (found []safecfg.Problem) {
	for _, s := range f.all() {
		found = append(found, s.Check()...)
	}
	return append(found, problem.Of(f.ready())...)
}

func (f *File) check(s *source) problem.List {
	c := checker{File: f, thorough: true}
	if secrets := s.readableSecrets(); len(secrets) > 0 {
		c.found.Warn(s.exposed(secrets[0]))
	}
	return c.check(s)
}

// checkText returns the errors that show without a look at any certificate or other file.
func (f *File) checkText() problem.List { return checker{File: f}.check(f.sources...) }

// broughtIn returns the problems of one severity that are due to the edits. It looks
// at the resulting state of all files, whichever verbs led there.
func (f *File) broughtIn(severity safecfg.Severity) problem.List {
	if !slices.ContainsFunc(f.all(), func(s *source) bool { return f.edited == nil || s.Doc.Edited() }) {
		return nil
	}
	check := func(state *File) problem.List {
		return checker{File: state, strict: true, thorough: true, only: f.edited}.check(state.sources...)
	}
	edit := problem.Edit{After: check(f), Before: func() problem.List { return check(f.original()) }, Allowed: f.first().Allowed()}
	for _, s := range f.sources {
		edit.Guard.Add(s.newlyExposed()...)
	}
	edit.Guard.Add(f.allowedErrors...)
	return edit.BroughtIn(severity)
}

// original returns f as it was read.
func (f *File) original() *File {
	original := &File{}
	for _, s := range f.sources {
		original.sources = append(original.sources, s.with(s.Original()))
	}
	original.buildIndex()
	return original
}

// A checker applies the rules.
type checker struct {
	*File
	strict   bool         // it judges an edit
	thorough bool         // it also reads certificates and files, and finds text that clients ignore
	only     map[ref]bool // unless nil, it passes over entries that these do not bear on
	found    problem.List
}

// refuseOrWarn adds a wrong result that a file from elsewhere may have, being a sample
// or for another machine, but that no edit may bring in.
func (c *checker) refuseOrWarn(p safecfg.Problem) {
	if !c.strict {
		p.Severity = safecfg.Warning
	}
	c.found.Add(p)
}

func (c checker) check(sources ...*source) problem.List {
	for _, s := range sources {
		if c.only == nil {
			c.document(s)
		}
		if name := s.current().Text(); name != "" && c.sources[s.position].current() == c.current() && !c.has(ref{contextKind, name}) {
			c.found.Add(s.current().Problem(ErrDangling, fmt.Sprintf("there is no context %q", name), "use one that exists; if the file is one of a list, name the whole list"))
		}
	}
	for _, e := range entries(sources, kinds...) {
		if !c.hidden(e) {
			c.entry(e)
		} else if c.shadowed(e) {
			c.found.Warn(e.item.Problem(ErrShadowed, fmt.Sprintf("clients use the different %s of this name in %s", e.kind, c.get(e.ref()).source.Path), remedyForHidden))
		}
	}
	return c.found
}

func (c *checker) document(s *source) {
	c.found.Add(shape.CheckTypes(s.root())...)
	if version := s.root().Get("apiVersion"); version.Text() != "" && version.Text() != "v1" {
		c.found.Add(version.Problem(safecfg.ErrInvalidValue, "a kubeconfig's version is v1", "write v1"))
	}
	if c.thorough {
		c.found.Add(shape.DuplicateKeys(s.Doc)...)
		c.found.Add(s.Doc.ExtraDocuments("kubectl reads only the first document", "merge the documents, in place of joining them")...)
	}
}

func (c *checker) entry(e entry) {
	own := c.only == nil || c.only[e.ref()]
	// In a list, any edit may change what a context's names stand for.
	if e.kind == contextKind && (own || len(c.sources) > 1 || c.only[e.refersTo(clusterKind)] || c.only[e.refersTo(userKind)]) {
		c.context(e)
	}
	if !own {
		return
	}
	if c.only != nil { // or the document's types include this entry's
		c.found.Add(shape.CheckTypes(e.item)...)
	}
	c.found.Add(checkFields(e)...)
	if server := e.text("server"); e.kind == clusterKind && server != "" && !strings.Contains(server, "://") {
		c.refuseOrWarn(e.at("server").Problem(safecfg.ErrInvalidValue, "the server has no scheme, so clients send it no credentials", "begin it with https://"))
	}
	if c.thorough {
		c.credentials(e)
	}
}

const remedyForAnonymous = "give it a token, a certificate or a plugin; allow this code if it is meant to have none"

func (c *checker) context(context entry) {
	if dangling := c.dangling(context); dangling != nil {
		c.found.Add(dangling...)
		return
	}
	c.found.Warn(c.crossWired(context)...)
	server, anonymous := c.get(context.refersTo(clusterKind)).text("server"), c.get(context.refersTo(userKind)).anonymous()
	switch {
	case anonymous && serverurl.IsHTTPS(server):
		c.refuseOrWarn(context.at("user").Problem(ErrAnonymous, "the context has no credentials, so clients ask for a password or go anonymous", remedyForAnonymous))
	case !anonymous && strings.HasPrefix(strings.ToLower(server), "http://"):
		p := context.at("user").Problem(ErrAnonymous, "clients send no credentials to a server on plain HTTP", "use the server's https URL")
		if serverurl.IsLoopback(server) { // as is kubectl proxy, which has its own
			p.Severity = safecfg.Warning
		}
		c.refuseOrWarn(p)
	}
}

func (f *File) dangling(context entry) (found problem.List) {
	if cluster := context.refersTo(clusterKind); !f.has(cluster) {
		found.Add(context.at("cluster").Problem(ErrDangling,
			fmt.Sprintf("there is no %s, so clients fall back to localhost or their own pod's cluster", cluster), "add it, or set the context's cluster"))
	}
	if user := context.refersTo(userKind); user.name != "" && !f.has(user) {
		found.Add(context.at("user").Problem(ErrDangling,
			fmt.Sprintf("there is no %s, so clients ask for a password or go anonymous", user), "set the context again, with no user, to find the one it needs"))
	}
	return found
}
