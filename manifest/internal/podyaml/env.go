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
func (l *NamedList) WriteVariable(v controlplane.VariableChange) error {
	switch {
	case v.Removed:
		return l.Delete(v.Name)
	case v.Value == "": // as kubeadm writes it
		return l.Put(v.Name, yamledit.Map(Text("name", v.Name)))
	}
	return l.Put(v.Name, yamledit.Map(Text("name", v.Name), Text("value", v.Value)))
}
