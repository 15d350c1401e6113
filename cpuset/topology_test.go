package cpuset

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg"
)

func TestReserveTakesWholeCores(t *testing.T) {
	const anyNode = -1
	for _, tt := range []struct {
		node, cores int
		want        string
		err         error
	}{
		{anyNode, 0, "", nil},
		{anyNode, 1, "0,4", nil},
		{anyNode, 4, "0-6", nil},
		{anyNode, 5, "", ErrTooFewCores},
		{anyNode, -1, "", safecfg.ErrInvalidValue},
		{1, 1, "2,6", nil},
		{1, 3, "", ErrTooFewCores},
		{10, 1, "", ErrTooFewCores},
		{2, 1, "", safecfg.ErrNotFound},
	} {
		got, err := machine().Reserve(tt.cores)
		if tt.node != anyNode {
			got, err = machine().ReserveOnNode(tt.node, tt.cores)
		}
		if got.String() != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("%d cores of node %d: got %v, %v; want %s, %v", tt.cores, tt.node, got, err, tt.want, tt.err)
		}
	}
}

func TestReserveKeepsToOneNodeAndOffIsolatedCPUs(t *testing.T) {
	// Even cores are on one node and odd ones on the other. The boot CPU's is node 1.
	alternating := Topology{
		Online: MustParse("0-11"),
		Nodes:  map[int]Set{1: MustParse("0-11:2"), 0: MustParse("1-11:2"), 2: {}},
	}
	for cpu := range 6 {
		core, _ := New(cpu, cpu+6)
		alternating.Cores = append(alternating.Cores, core)
	}
	onNode0 := func(t Topology, n int) (Set, error) { return t.ReserveOnNode(0, n) }
	for _, tt := range []struct {
		name     string
		reserve  func(Topology, int) (Set, error)
		cores    int
		isolated string
		want     string
		err      error
	}{
		{"the boot CPU's node comes first", Topology.Reserve, 2, "", "0,2,6,8", nil},
		{"then the next", Topology.Reserve, 4, "", "0-2,4,6-8,10", nil},
		{"one isolated thread rules out its core", Topology.Reserve, 2, "8", "0,4,6,10", nil},
		{"the boot CPU may be isolated", Topology.Reserve, 1, "0", "2,8", nil},
		{"isolated cores do not count", Topology.Reserve, 2, "1-5", "", ErrTooFewCores},
		{"spreading takes turns", Topology.ReserveSpread, 3, "1", "0,2-3,6,8-9", nil},
		{"a named node too", onNode0, 1, "1", "3,9", nil},
	} {
		alternating.Isolated = MustParse(tt.isolated)
		got, err := tt.reserve(alternating, tt.cores)
		if got.String() != tt.want || !errors.Is(err, tt.err) || len(alternating.Check(got, Set{})) > 0 {
			t.Errorf("%s: got %v, %v; want %s, %v", tt.name, got, err, tt.want, tt.err)
		}
	}
	if got := alternating.Check(MustParse("1,7"), Set{}); len(got) != 1 || got[0].Code != ErrOverlap {
		t.Errorf("reserving an isolated CPU gives %v", got)
	}
}

func TestTheRestIsNeverEmpty(t *testing.T) {
	if got, err := machine().Rest(MustParse("0,4")); err != nil || got.String() != "1-3,5-6" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := machine().Rest(MustParse("0-7")); !errors.Is(err, ErrEmpty) {
		t.Errorf("with nothing left: %v", err)
	}
}

func TestCheck(t *testing.T) {
	for _, tt := range []struct {
		reserved, isolated string
		want               []string
	}{
		{"0,4", "1-3,5-6", nil},
		{"3", "", nil},
		{"0,4", "0-1,4-5", []string{"isolated: the set has reserved CPUs: 0,4; take them out of one of the sets [cpu-overlap]"}},
		{"3,7-8", "", []string{"reserved: the set has CPUs that are not online: 7-8; choose from 0-6 [cpu-offline]"}},
		{"0-1,5", "4", []string{
			"reserved: the set cuts cores in two: it has 0 but not 4; take whole cores [split-core]",
			"isolated: the set cuts cores in two: it has 4 but not 0; take whole cores [split-core]",
		}},
	} {
		var got []string
		for _, p := range machine().Check(MustParse(tt.reserved), MustParse(tt.isolated)) {
			got = append(got, p.Error())
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("reserved %s, isolated %s: %s", tt.reserved, tt.isolated, diff)
		}
	}
}
