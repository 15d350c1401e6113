package cpuset

import (
	"errors"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
)

// sysfs returns a machine of two nodes and four cores, with CPU 7 offline, and
// with the given files changed. An empty text removes the file.
func sysfs(changes map[string]string) fstest.MapFS {
	files := map[string]string{
		"cpu/online": "0-6", "node/online": "0-2", "node/node0/cpulist": "0-1,4-5", "node/node1/cpulist": "2-3,6-7", "node/node10/cpulist": " ",
	}
	for cpu := range 7 {
		files[fmt.Sprintf("cpu/cpu%d/topology/thread_siblings_list", cpu)] = fmt.Sprintf("%d,%d", cpu%4, cpu%4+4)
	}
	for name, text := range changes {
		files[name] = text
	}
	fsys := fstest.MapFS{}
	for name, text := range files {
		if text != "" {
			fsys["devices/system/"+name] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
	}
	return fsys
}

func machine() Topology {
	return Topology{
		Online: MustParse("0-6"),
		Cores:  []Set{MustParse("0,4"), MustParse("1,5"), MustParse("2,6"), MustParse("3")},
		Nodes:  map[int]Set{0: MustParse("0-1,4-5"), 1: MustParse("2-3,6"), 10: {}},
	}
}

func TestReadTopology(t *testing.T) {
	oneNode := machine()
	oneNode.Nodes = map[int]Set{0: oneNode.Online}
	isolating := machine()
	isolating.Isolated = MustParse("2-3")
	for name, tt := range map[string]struct {
		changes map[string]string
		want    Topology
	}{
		"offline CPUs are left out": {nil, machine()},
		"the newer name is read":    {map[string]string{"cpu/cpu0/topology/thread_siblings_list": "", "cpu/cpu0/topology/core_cpus_list": "0,4"}, machine()},
		"isolated CPUs are read":    {map[string]string{"cpu/isolated": "2-3"}, isolating},
		"a file may end in a NUL":   {map[string]string{"cpu/online": "0-6\n\x00", "cpu/isolated": "\x00"}, machine()},
		"no NUMA is one node":       {map[string]string{"node/online": "", "node/node0/cpulist": "", "node/node1/cpulist": "", "node/node10/cpulist": ""}, oneNode},
	} {
		got, err := ReadTopology(sysfs(tt.changes))
		if diff := cmp.Diff(tt.want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, diff %s", name, err, diff)
		}
	}
}

func TestReadTopologyNamesTheFileAtFault(t *testing.T) {
	for _, tt := range []struct {
		file, text string
		code       safecfg.Code
	}{
		{"cpu/online", "", safecfg.ErrNotFound},
		{"cpu/online", " ", safecfg.ErrInvalidValue},
		{"cpu/cpu2/topology/thread_siblings_list", "", safecfg.ErrNotFound},
		{"cpu/cpu2/topology/thread_siblings_list", "3", safecfg.ErrInvalidValue},
		{"cpu/cpu4/topology/thread_siblings_list", "4", safecfg.ErrInvalidValue},
		{"node/node1/cpulist", "00000000,000000cc", ErrAmbiguous},
	} {
		_, err := ReadTopology(sysfs(map[string]string{tt.file: tt.text}))
		var p safecfg.Problem
		if !errors.As(err, &p) || p.Code != tt.code || p.File != "devices/system/"+tt.file {
			t.Errorf("%s with %q: error %v, want %s", tt.file, tt.text, err, tt.code)
		}
	}
}

func TestReadTopologyRefusesNil(t *testing.T) {
	if _, err := ReadTopology(nil); !errors.Is(err, safecfg.ErrInvalidValue) {
		t.Errorf("error %v", err)
	}
}
