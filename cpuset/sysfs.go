package cpuset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

const (
	cpuDir  = "devices/system/cpu"
	nodeDir = "devices/system/node"
)

// ReadTopology reads a Linux machine's topology from its sysfs, or from a copy:
//
//	topology, err := cpuset.ReadTopology(os.DirFS("/sys"))
//
// CPUs that are offline are left out. A kernel without NUMA gives one node, 0.
func ReadTopology(sysfs fs.FS) (Topology, error) {
	if sysfs == nil {
		return Topology{}, invalid("the file system is nil", `give os.DirFS("/sys")`)
	}
	online, err := readList(sysfs, cpuDir+"/online")
	if err != nil {
		return Topology{}, err
	}
	if online.IsEmpty() {
		return Topology{}, inconsistent(cpuDir+"/online", "no CPU is online")
	}
	t := Topology{Online: online}
	if t.Cores, err = readCores(sysfs, online); err != nil {
		return Topology{}, err
	}
	if t.Nodes, err = readNodes(sysfs, online); err != nil {
		return Topology{}, err
	}
	if t.Isolated, err = readList(sysfs, cpuDir+"/isolated"); err != nil && !errors.Is(err, safecfg.ErrNotFound) {
		return Topology{}, err
	}
	return t, nil
}

func readCores(sysfs fs.FS, online Set) (cores []Set, err error) {
	var placed Set // the CPUs of cores
	for cpu := range online.All() {
		// Every kernel has the older name; the newer came with Linux 5.3.
		name := fmt.Sprintf("%s/cpu%d/topology/core_cpus_list", cpuDir, cpu)
		if _, err := fs.Stat(sysfs, name); err != nil {
			name = path.Dir(name) + "/thread_siblings_list"
		}
		core, err := readList(sysfs, name)
		switch core = core.Intersection(online); {
		case err != nil:
			return nil, err
		case !core.Contains(cpu):
			return nil, inconsistent(name, fmt.Sprintf("CPU %d is not among its own siblings", cpu))
		case !core.overlaps(placed):
			cores, placed = append(cores, core), placed.Union(core)
		case !slices.Contains(cores, core):
			return nil, inconsistent(name, fmt.Sprintf("CPU %d is in two cores", core.Intersection(placed).List()[0]))
		}
	}
	return cores, nil
}

func readNodes(sysfs fs.FS, online Set) (map[int]Set, error) {
	entries, err := fs.ReadDir(sysfs, nodeDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	nodes := map[int]Set{}
	for _, entry := range entries {
		number, isNode := strings.CutPrefix(entry.Name(), "node")
		id, err := strconv.Atoi(number)
		if !isNode || err != nil {
			continue
		}
		cpus, err := readList(sysfs, nodeDir+"/"+entry.Name()+"/cpulist")
		if err != nil {
			return nil, err
		}
		nodes[id] = cpus.Intersection(online)
	}
	if len(nodes) == 0 {
		nodes[0] = online
	}
	return nodes, nil
}

func readList(sysfs fs.FS, name string) (Set, error) {
	const longest = 1 << 20 // more than every CPU takes, written out one by one
	const remedy = "give the root of a Linux sysfs, such as /sys"
	file, err := sysfs.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Set{}, problem.InFile(name, safecfg.ErrNotFound, "the file is missing", remedy)
	} else if err != nil {
		return Set{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, longest+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return Set{}, err
	}
	if len(data) > longest {
		return Set{}, problem.InFile(name, safecfg.ErrLimit, "the file is too long for a CPU list", remedy)
	}
	cpus, err := Parse(string(data))
	if p := (safecfg.Problem{}); errors.As(err, &p) {
		return Set{}, problem.InFile(name, p.Code, p.Message, p.Remedy)
	}
	return cpus, err
}

func inconsistent(name, cause string) error {
	return problem.InFile(name, safecfg.ErrInvalidValue, cause, "read the topology again while no CPU is going on or offline")
}
