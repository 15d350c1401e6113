package componentconfig

import (
	"errors"
	"maps"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/internal/schema/component"
)

// CPU has the settings of the kubelet's CPU manager, which work only together.
// A zero field is not in the file.
type CPU struct {
	Policy         string            `json:"cpuManagerPolicy,omitempty"`        // none or static
	Options        map[string]string `json:"cpuManagerPolicyOptions,omitempty"` // of the static policy, such as full-pcpus-only: "true"
	Reserved       cpuset.Set        `json:"reservedSystemCPUs,omitzero"`       // kept from pods
	TopologyPolicy string            `json:"topologyManagerPolicy,omitempty"`   // none, best-effort, restricted or single-numa-node
}

// CPU returns the CPU settings in a kubelet's file.
func (f *File) CPU() (CPU, error) {
	if err := f.need(Kubelet); err != nil {
		return CPU{}, err
	}
	if _, err := component.CPUs(f.file.Doc.Root().Get("reservedSystemCPUs")); err != nil {
		return CPU{}, err
	}
	var cpu CPU
	err := f.Get("", &cpu)
	return cpu, err
}

// SetCPU sets all the CPU settings of a kubelet's file. If the kubelet will not start
// until its cpu_manager_state is removed, [File.Warnings] says so with [ErrCPUState].
func (f *File) SetCPU(cpu CPU) error {
	if err := f.need(Kubelet); err != nil {
		return err
	}
	old, unreadable := f.CPU()
	set := func(path string, value any, isZero, isSame bool) error {
		switch {
		case isSame && unreadable == nil:
			return nil
		case isZero:
			return f.Delete(path)
		}
		return f.Set(path, value)
	}
	return f.file.Doc.Atomically(func() error {
		return errors.Join(
			set("cpuManagerPolicy", cpu.Policy, cpu.Policy == "", cpu.Policy == old.Policy),
			set("cpuManagerPolicyOptions", cpu.Options, len(cpu.Options) == 0, maps.Equal(cpu.Options, old.Options)),
			set("reservedSystemCPUs", cpu.Reserved, cpu.Reserved.IsEmpty(), cpu.Reserved == old.Reserved),
			set("topologyManagerPolicy", cpu.TopologyPolicy, cpu.TopologyPolicy == "", cpu.TopologyPolicy == old.TopologyPolicy))
	})
}

// Merge returns the configuration that a kubelet gets from its file and its drop-ins,
// of which later ones win. Check that, to judge them together.
func Merge(file *File, dropIns ...*File) (*File, error) {
	if err := file.need(Kubelet); err != nil {
		return nil, err
	}
	data, err := file.file.Doc.Bytes()
	if err != nil {
		return nil, err
	}
	merged, err := Parse(data)
	if err != nil {
		return nil, err
	}
	merged.reader = file.reader
	merged.reader.Partial = false
	for _, dropIn := range dropIns {
		if err := dropIn.need(Kubelet); err != nil {
			return nil, err
		}
		var values map[string]any
		if err := dropIn.Get("", &values); err != nil {
			return nil, err
		}
		if err := merged.Overlay("", values); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
