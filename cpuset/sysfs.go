package cpuset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	var t Topology
	var err error
	if t.Online, err = readList(sysfs, cpuDir+"/online"); err != nil {
		return Topology{}, err
	}
	if t.Online.IsEmpty() {
		return Topology{}, inconsistent(cpuDir+"/online", "no CPU is online")
	}
	if t.Cores, err = readCores(sysfs, t.Online); err != nil {
		return Topology{}, err
	}
	if t.Nodes, err = readNodes(sysfs, t.Online); err != nil {
		return Topology{}, err
	}
	if t.Isolated, err = readList(sysfs, cpuDir+"/isolated"); err != nil && !errors.Is(err, safecfg.ErrNotFound) {
		return Topology{}, err
	}
	return t, nil
}

func readCores(sysfs fs.FS, online Set) ([]Set, error) {
	var cores []Set
	coreOf := map[int]Set{}
	for cpu := range online.All() {
		// Every kernel has the older name; the newer came with Linux 5.3.
		dir := fmt.Sprintf("%s/cpu%d/topology/", cpuDir, cpu)
		name := dir + "thread_siblings_list"
		if _, err := fs.Stat(sysfs, dir+"core_cpus_list"); err == nil {
			name = dir + "core_cpus_list"
		}
		core, err := readList(sysfs, name)
		if err != nil {
			return nil, err
		}
		core = core.Intersection(online)
		if known, ok := coreOf[cpu]; ok && known == core {
			continue
		}
		if !core.Contains(cpu) {
			return nil, inconsistent(name, fmt.Sprintf("CPU %d is not among its own siblings", cpu))
		}
		for thread := range core.All() {
			if _, taken := coreOf[thread]; taken {
				return nil, inconsistent(name, fmt.Sprintf("CPU %d is in two cores", thread))
			}
			coreOf[thread] = core
		}
		cores = append(cores, core)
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
	file, err := sysfs.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Set{}, inFile(name, problem.New(safecfg.ErrNotFound, "", "the file is missing", "give the root of a Linux sysfs, such as /sys"))
	} else if err != nil {
		return Set{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, longest+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return Set{}, err
	}
	if len(data) > longest {
		return Set{}, inFile(name, problem.New(safecfg.ErrLimit, "", "the file is too long for a CPU list", "give the root of a Linux sysfs, such as /sys"))
	}
	cpus, err := Parse(string(data))
	if p := (safecfg.Problem{}); errors.As(err, &p) {
		return Set{}, inFile(name, p)
	}
	return cpus, err
}

func inconsistent(name, cause string) error {
	return inFile(name, invalid(cause, "read the topology again while no CPU is going on or offline"))
}

func inFile(name string, p safecfg.Problem) error {
	p.File = name
	return p
}
