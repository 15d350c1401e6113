package sweep

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAVariableOfAnotherFilePinsIfAllItsDefinitionsDo(t *testing.T) {
	shared := Variables{}
	shared.Add("defaults/main.yml", []byte(`
kubectl: "{{ bin_dir }}/kubectl --kubeconfig {{ admin }}"
helm: helm --kubeconfig /a
oc: oc
options: --kubeconfig=/a`))
	shared.Add("group_vars/all.yml", []byte("{kubectl: KUBECONFIG=/b kubectl, helm: helm, oc: oc --kubeconfig=/a}"))

	tasks, want := marked(`
- shell: "{{ kubectl }} get pods"
- shell: "▶{{ helm }} list"
- shell: "▶{{ oc }} get pods"
- shell: "oc {{ options }} get pods"
- {shell: "▶{{ kubectl }} get pods", vars: {kubectl: kubectl}}`)
	if diff := cmp.Diff(want, places(check("tasks/main.yml", []byte(tasks), shared))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
