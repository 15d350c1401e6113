package componentconfig

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/componentconfig"
)

func (n node) request(t *testing.T, method, path, body string) (status int, text string) {
	request, err := http.NewRequestWithContext(t.Context(), method, serverURL+"/api/v1/namespaces/kube-public/"+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := n.client.Do(request)
	must(t, err)
	data, err := io.ReadAll(response.Body)
	must(t, err, response.Body.Close())
	return response.StatusCode, string(data)
}

// stores reports whether etcd has written text to its log.
func (n node) stores(t *testing.T, text string) bool {
	logs, err := filepath.Glob(n.root + "/var/lib/etcd/member/wal/*.wal")
	must(t, err)
	return slices.ContainsFunc(logs, func(path string) bool {
		data, err := os.ReadFile(path)
		must(t, err)
		return bytes.Contains(data, []byte(text))
	})
}

func TestANodeMadeByTheLibraryEncryptsItsSecrets(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	n := newNode(t)
	expect := func(want int, method, path, body string) {
		t.Helper()
		if status, text := n.request(t, method, path, body); status != want {
			t.Fatalf("%s %s: got %d, want %d: %s", method, path, status, want, text)
		}
	}
	editKeys := func(edit func(*componentconfig.File) error) error {
		_, err := componentconfig.Edit(t.Context(), n.file("encryption-provider-config"), edit)
		return err
	}

	stop, err := n.startServer(t)
	must(t, err)
	expect(http.StatusCreated, "POST", "secrets", `{"metadata": {"name": "old"}, "stringData": {"a": "hidden-text"}}`)
	expect(http.StatusCreated, "POST", "configmaps", `{"metadata": {"name": "old"}, "data": {"a": "open-text"}}`)
	if !n.stores(t, "k8s:enc:secretbox:v1:first:") || n.stores(t, "hidden-text") || !n.stores(t, "open-text") {
		t.Error("the Secret, and that alone, should be stored encrypted")
	}
	expect(http.StatusCreated, "POST", "serviceaccounts", `{"metadata": {"name": "default"}}`)
	expect(http.StatusForbidden, "POST", "pods", `{"metadata": {"name": "a"}, "spec": {"hostPID": true, "containers": [{"name": "a", "image": "a"}]}}`)
	stop()
	if log, err := os.ReadFile(n.root + "/var/log/kubernetes/audit.log"); !bytes.Contains(log, []byte(`"name":"old"`)) {
		t.Errorf("the audit log lacks the Secret: %v", err)
	}

	must(t, editKeys(func(f *componentconfig.File) error { return f.RotateKey("second", nil) }))
	stop, err = n.startServer(t)
	must(t, err)
	expect(http.StatusOK, "GET", "secrets/old", "")
	expect(http.StatusOK, "PUT", "secrets/old", `{"metadata": {"name": "old"}, "stringData": {"a": "hidden-text"}}`)
	if stop(); !n.stores(t, "k8s:enc:secretbox:v1:second:") {
		t.Error("the new key is not in use")
	}

	must(t, editKeys(func(f *componentconfig.File) error {
		f.Allow(componentconfig.ErrStrandedData)
		return f.RemoveKey("first")
	}))
	stop, err = n.startServer(t)
	must(t, err)
	defer stop()
	expect(http.StatusOK, "GET", "secrets/old", "")
}

var starts = flag.Int("starts", 3, "how many mutations of each file to start the API server on")

// mutations returns copies of a value, each with one part of it changed or left out.
func mutations(value any) []any {
	all := []any{nil, "", "Other", 7, []any{}, object{}}
	switch value := value.(type) {
	case []any:
		for i := range value {
			all = append(all, append(slices.Clone(value), value[i]))
			for _, changed := range mutations(value[i]) {
				all = append(all, slices.Replace(slices.Clone(value), i, i+1, changed))
			}
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			for _, changed := range mutations(value[key]) {
				next := maps.Clone(value)
				if next[key] = changed; changed == nil {
					delete(next, key)
				}
				all = append(all, next)
			}
		}
	}
	return all
}

func TestAStartingServerAgreesOnMutatedFiles(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	n, random := newNode(t), rand.New(rand.NewPCG(1, 2))
	verdicts := map[string]int{}
	for _, file := range files {
		var value any
		original, err := os.ReadFile(n.file(file.flag))
		must(t, err, yaml.Unmarshal(original, &value))
		all := mutations(value)
		for _, i := range random.Perm(len(all))[:min(*starts, len(all))] {
			data, err := yaml.Marshal(all[i])
			must(t, err, os.WriteFile(n.file(file.flag), data, 0o600))
			f, ours := componentconfig.Parse(data)
			for _, p := range f.Check() {
				if p.Severity == safecfg.Error {
					ours = p
				}
			}
			stop, theirs := n.startServer(t)
			stop()
			if verdicts[fmt.Sprint("starts: ", theirs == nil)]++; (ours == nil) != (theirs == nil) {
				t.Errorf("%s\nwe say %v; the server says %v", data, ours, theirs)
			}
		}
		must(t, os.WriteFile(n.file(file.flag), original, 0o600))
	}
	t.Log(verdicts)
}
