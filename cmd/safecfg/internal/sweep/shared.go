package sweep

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/yamledit"
)

// Variables holds the Ansible variables that pin the calls of other files, as a
// role's defaults do with
//
//	kubectl: "{{ bin_dir }}/kubectl --kubeconfig {{ admin_conf }}"
//
// Which definition a task gets depends on the inventory, so a variable counts only
// if all of its definitions pin.
type Variables map[string]string

// HoldsVariables reports whether Ansible would look for variables in a file at
// this path.
func HoldsVariables(path string) bool {
	isHome := func(name string) bool { return oneOf(name, "defaults vars group_vars host_vars") }
	return slices.Contains([]string{".yml", ".yaml", ".json", ""}, filepath.Ext(path)) &&
		slices.ContainsFunc(strings.Split(filepath.Dir(path), string(filepath.Separator)), isHome)
}

// Add takes in the definitions of a file of variables, if it parses.
func (v Variables) Add(name string, data []byte) {
	doc, err := yamledit.Parse(name, data, yamledit.Kubernetes())
	if err != nil {
		return
	}
	for key, node := range doc.Root().Entries() {
		value := node.Text()
		pins := strings.Contains(value, "--kubeconfig") || strings.Contains(value, kubeconfigName+"=")
		if !pins {
			v[key.Text()] = ""
		} else if _, defined := v[key.Text()]; !defined {
			v[key.Text()] = value
		}
	}
}
