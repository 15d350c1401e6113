package client

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/util/homedir"

	"github.com/safecfg/safecfg/internal/atomicfile"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// noKuberc is the value of KUBERC with which kubectl reads no preferences.
const noKuberc = "off"

// pluginPolicy returns the kuberc that kubectl would read, with nothing in it but the
// policy on credential plugins: its aliases and defaults can choose another server.
// The result is nil if there is no such policy.
func pluginPolicy() ([]byte, error) {
	const maxSize = 1 << 20
	named := os.Getenv("KUBERC")
	if named == noKuberc || named == os.DevNull || strings.EqualFold(os.Getenv("KUBECTL_KUBERC"), "false") {
		return nil, nil
	}
	path := cmp.Or(named, filepath.Join(homedir.HomeDir(), ".kube", "kuberc"))
	data, _, err := atomicfile.Read(path, maxSize)
	if errors.Is(err, fs.ErrNotExist) && named == "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return policyIn(path, data)
}

// policyIn keeps every document, as each kubectl takes the first of a version that it knows.
func policyIn(path string, data []byte) ([]byte, error) {
	doc, err := yamledit.Parse(path, data, yamledit.Kubernetes())
	if err != nil {
		return nil, err
	}
	var policy []byte
	found := false
	for _, root := range doc.Roots() {
		var kept []yamledit.Entry
		for key, value := range root.Entries() {
			isPolicy := strings.HasPrefix(key.Text(), "credentialPlugin")
			if found = found || isPolicy; isPolicy || key.Text() == "apiVersion" || key.Text() == "kind" {
				kept = append(kept, yamledit.Entry{Key: key.Text(), Value: value.Value()})
			}
		}
		text, err := yamledit.Marshal(yamledit.Map(kept...), yamledit.Kubernetes())
		if err != nil {
			return nil, err
		}
		policy = append(append(policy, "---\n"...), text...)
	}
	if !found {
		return nil, nil
	}
	return policy, nil
}
