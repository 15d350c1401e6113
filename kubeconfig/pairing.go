package kubeconfig

import (
	"fmt"
	"maps"
	"slices"

	"github.com/safecfg/safecfg/internal/pki"
	"github.com/safecfg/safecfg/internal/problem"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
)

// An endpoint is what makes two entries the same cluster: the server and the CA.
type endpoint struct {
	server string // normalised
	ca     string // a digest of the certificates, however they are stored
}

func (e entry) server() string { return serverurl.Normalize(e.text("server")) }

func (e entry) endpoint() endpoint {
	data, field, err := e.pem("certificate-authority")
	if err != nil { // all that is known of this CA is where it is said to be
		return endpoint{e.server(), "unread " + e.source.resolve(field)}
	}
	return endpoint{e.server(), pki.Digest(data)}
}

// sameClusters returns the entries with the server and CA of cluster. No CA is read
// unless two entries share the server, and then each is digested once.
func (f *File) sameClusters(cluster entry) map[entry]int {
	if same := f.servers.groupOf(cluster); len(same) == 1 {
		return same
	}
	return f.endpoints.groupOf(cluster)
}

// A pairing is a cluster and a user that contexts of one file name together.
type pairing struct {
	cluster, user ref
	position      int // of the file in its list
}

func (e entry) pairing() pairing {
	return pairing{e.refersTo(clusterKind), e.refersTo(userKind), e.source.position}
}

func (e entry) references() []ref { return []ref{e.refersTo(clusterKind), e.refersTo(userKind)} }

// A use is a cluster or user as contexts name it: with one other entry, or in one file.
type use struct {
	of, with ref
	in       *source
}

func groupUses(context entry) (pairing, []use) {
	p := context.pairing()
	return p, []use{{of: p.user, with: p.cluster}, {of: p.user, in: context.source}, {of: p.cluster, in: context.source}}
}

// pairs reports whether some context shows that the user belongs to one of the clusters.
func (f *File) pairs(clusters map[entry]int, user ref) bool {
	candidates := f.pairings.get(user)
	if len(candidates) > len(clusters) { // one user may serve a whole fleet
		candidates = map[pairing]int{}
		for cluster := range clusters {
			maps.Copy(candidates, f.uses.get(use{of: user, with: cluster.ref()}))
		}
	}
	for p := range candidates {
		if clusters[f.get(p.cluster)] > 0 && f.asWritten(p) {
			return true
		}
	}
	return false
}

// asWritten reports whether the cluster and user in force are those that p's own file means.
func (f *File) asWritten(p pairing) bool {
	return !f.shadowedIn(p.position, p.cluster) && !f.shadowedIn(p.position, p.user)
}

// shadowed reports whether an earlier file has a different entry of the same name.
func (f *File) shadowed(e entry) bool {
	return f.hidden(e) && f.get(e.ref()).fingerprint() != e.fingerprint()
}

// shadowedIn reports whether the file at a position has an entry r that is shadowed.
func (f *File) shadowedIn(position int, r ref) bool {
	return slices.ContainsFunc(f.named[r], func(e entry) bool { return e.source.position == position && f.shadowed(e) })
}

const remedyForHidden = "rename one of the two, in an edit of that file alone and not of the list"

// crossWired finds a context that the list joins with a cluster or user which an
// earlier file has for something else, as when both files have an "admin".
func (f *File) crossWired(context entry) problem.List {
	p := context.pairing()
	cluster, user := f.get(p.cluster), f.get(p.user)
	if cluster.source == user.source || cluster.item == nil || user.anonymous() {
		return nil
	}
	for _, e := range []entry{cluster, user} {
		// An entry that its own file does not use is there to override, not by chance.
		if f.shadowedIn(p.position, e.ref()) && len(f.uses.get(use{of: e.ref(), in: e.source})) > 0 && !f.pairs(f.sameClusters(cluster), p.user) {
			cause := fmt.Sprintf("%s has another %s, so credentials go to a server that they were not made for", e.source.Path, e.ref())
			return problem.List{context.at(string(e.kind)).Problem(ErrCrossWired, cause, remedyForHidden)}
		}
	}
	return nil
}
