package kubeconfig

import (
	"encoding/json"
	"fmt"

	"github.com/safecfg/safecfg/internal/yamledit"
	"github.com/safecfg/safecfg/kubeconfig/internal/serverurl"
	"github.com/safecfg/safecfg/kubeconfig/internal/shape"
)

// A Cluster holds the fields to set in a cluster entry. Those left at their zero
// value stay as they are; [File.Unset] removes one. It prints and marshals to
// JSON without the password of its proxy.
type Cluster struct {
	// Server is the API server's URL, which a new cluster needs. See [ServerURL].
	Server string

	// Give at most one of these three. It replaces the other two.
	CA       []byte // in PEM, to embed
	CAFile   string // a relative path starts from the kubeconfig's directory
	Insecure bool   // accept any certificate, and so any impostor

	TLSServerName string // the name in the server's certificate, if not the URL's host
	ProxyURL      string // http, https or socks5
}

// SetCluster adds or changes a cluster. Its contexts keep their users, so change
// the server only of a cluster that has moved, and give another cluster a new
// entry.
func (f *File) SetCluster(name string, c Cluster) error {
	var p patch
	p.pem("certificate-authority", c.CA, c.CAFile)
	if c.Insecure {
		p.put(yamledit.Bool(true), "insecure-skip-tls-verify")
	}
	if len(p.writes) > 0 {
		p.drops, p.credentials = append(FieldCA.keys(), FieldInsecure.keys()...), true
	}
	p.text(c.ProxyURL, "proxy-url")
	p.text(c.Server, "server")
	p.text(c.TLSServerName, "tls-server-name")
	return f.transact(func(t *transaction) {
		r := ref{clusterKind, name}
		isNew := c.Server != "" && c.Server != f.get(r).text("server")
		if _, err := serverurl.ParseStrictly(c.Server); t.set(r, p) && isNew {
			t.try(f.unlessAllowed(placeAt(f.get(r).at("server"), err)))
		}
	})
}

func (c Cluster) redacted() any {
	return struct {
		Server, CA, CAFile      string `json:",omitempty"`
		Insecure                bool   `json:",omitempty"`
		TLSServerName, ProxyURL string `json:",omitempty"`
	}{shape.ShowURL(c.Server), shape.ShowSecret(string(c.CA)), shape.ShowPath(c.CAFile), c.Insecure, c.TLSServerName, shape.ShowURL(c.ProxyURL)}
}

// Format prints c redacted, for every verb.
func (c Cluster) Format(s fmt.State, _ rune) { fmt.Fprintf(s, "%+v", c.redacted()) }

// MarshalJSON returns c redacted, for a log.
func (c Cluster) MarshalJSON() ([]byte, error) { return json.Marshal(c.redacted()) }
