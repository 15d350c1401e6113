package podyaml

import (
	"github.com/safecfg/safecfg/controlplane"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// ReadEnv returns the variables in a list such as env.
func ReadEnv(list *yamledit.Node) []controlplane.Variable {
	variables := make([]controlplane.Variable, 0, list.Len())
	for item := range list.Items() {
		variables = append(variables, controlplane.Variable{
			Name: item.Get("name").Text(), Value: item.Get("value").Text(), Indirect: !item.Get("valueFrom").IsNull(),
		})
	}
	return variables
}

// WriteVariable makes one change in a list such as env.
func (l *NamedList) WriteVariable(change controlplane.Change[controlplane.Variable]) error {
	if change.New == nil {
		return l.Delete(change.Name)
	}
	entries := []yamledit.Entry{Text("name", change.Name)}
	if value := change.New[len(change.New)-1].Value; value != "" { // as kubeadm writes it
		entries = append(entries, Text("value", value))
	}
	return l.Put(change.Name, yamledit.Map(entries...))
}
